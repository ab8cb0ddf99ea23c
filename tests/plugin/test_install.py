import json
import stat
from pathlib import Path

import pytest

from scorewright.core.errors import InputError, UsageError
from scorewright.plugin import install as module
from scorewright.plugin.install import install, installations, restore

OTHERS = '<museScore version="3.01"><Plugin><path>/their/notenames.qml</path><load>1</load></Plugin></museScore>'


@pytest.fixture(autouse=True)
def enabled(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "state_folder", lambda: tmp_path / "state")
    monkeypatch.setattr(module, "plugins_folder", lambda major: tmp_path / f"MuseScore{major}")
    monkeypatch.setattr(module, "data_folder", lambda major: tmp_path)
    (tmp_path / "plugins.xml").write_text(OTHERS)
    return tmp_path / "plugins.xml"


def test_installing_twice_is_installing_once_and_restoring_removes_it(enabled):
    first = install(3)
    connection, folder = first.connection, Path(first.folder)
    assert (install(3), first.connection, first.is_current) == (first, connection, True)
    assert stat.S_IMODE((folder / "connection.json").stat().st_mode) == 0o600
    assert enabled.read_text().count("scorewright.qml") == 1
    assert restore(3) == (folder, False)
    assert (folder.exists(), installations(), enabled.read_text().count(".qml")) == (False, [], 1)
    with pytest.raises(UsageError, match="nothing to restore"):
        restore(3)


def test_each_restore_goes_back_one_install(tmp_path, enabled):
    (theirs := tmp_path / "MuseScore4" / "Scorewright" / "scorewright.qml").parent.mkdir(parents=True)
    theirs.write_text("changed by hand")
    first = install(4).connection
    theirs.write_text("changed again")
    assert (install(4).connection, enabled.read_text()) == (first, OTHERS)
    assert len(list((tmp_path / "MuseScore4").rglob("*.qml"))) == 1
    restore(4)
    assert (installations()[0].connection, theirs.read_text()) == (first, "changed again")
    restore(4)
    assert (list(theirs.parent.iterdir()), theirs.read_text()) == ([theirs], "changed by hand")


def test_nothing_is_written_for_a_damaged_list(tmp_path, enabled):
    enabled.write_text("<museScore")
    with pytest.raises(InputError, match=r"plugins\.xml"):
        install(3)
    assert list(tmp_path.iterdir()) == [enabled]


def test_musescore_4_keeps_its_other_plugins_enabled(tmp_path):
    theirs = [{"uri": "musescore://extensions/colornotes", "actions": [{"code": "main", "exec_point": "manually"}]}]
    (listed := tmp_path / "extensions" / "config.json").parent.mkdir()
    listed.write_text(json.dumps(theirs))
    install(4), install(4)
    assert (len(entries := json.loads(listed.read_text())), entries[:1]) == (3, theirs)
    restore(4)
    assert (json.loads(listed.read_text()), list(listed.parent.rglob("manifest.json"))) == (theirs, [])


def test_plugins_that_were_enabled_in_4_3_are_not_switched_off_by_a_new_list(tmp_path):
    (old := tmp_path / "plugins" / "plugins.json").parent.mkdir()
    old.write_text('[{"codeKey": "notenames", "enabled": true}]')
    assert (install(4).is_current, (tmp_path / "extensions").exists()) == (True, False)
