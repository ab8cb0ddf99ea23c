from pathlib import Path

import pytest

from scorewright.editor.edits.gate import ForeignFileError
from scorewright.editor.outputs.installing import install_plugin, restore_plugin
from scorewright.plugin import install


@pytest.fixture
def folder(own_state, tmp_path):
    return install_plugin(4, tmp_path / "Plugins", force=False)[0]


def test_a_later_release_replaces_our_own_plugin_and_is_undone(folder, monkeypatch):
    main, files = folder / install.MAIN_FILE, install.plugin_files(folder)
    monkeypatch.setattr(install, "plugin_files", lambda _: files | {main: b"// later"})
    assert install_plugin(4, None, force=False) == (folder, "")
    assert main.read_bytes() == b"// later"
    assert restore_plugin(4, force=False) == (folder, True, "")
    assert main.read_bytes() == files[main]
    assert restore_plugin(4, force=False) == (folder, False, "")


def test_restoring_loses_no_file_that_somebody_added(folder):
    (folder / "mine.js").write_text("mine")
    with pytest.raises(ForeignFileError, match="--force"):
        restore_plugin(4, force=False)
    kept = restore_plugin(4, force=True)[2]
    assert (folder.exists(), Path(kept, "mine.js").read_text()) == (False, "mine")
