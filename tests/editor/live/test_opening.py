"""Editors of their own, for the tests that end or block one."""

import zipfile
from pathlib import Path

import pytest
from support.actions import bars
from support.editors import person_enters, require_headless_editor

from scorewright.core.errors import MissingProgramError, UsageError
from scorewright.editor.actions.table import ACTIONS
from scorewright.editor.live import headless
from scorewright.editor.live.bindings import all_bindings, binding_of
from scorewright.editor.live.commands import EDITOR_ACTIONS
from scorewright.editor.live.errors import EditorError, NoEditorError
from scorewright.editor.live.session import session_for
from scorewright.pipeline.operations import live
from scorewright.pipeline.operations.doctor import doctor
from scorewright.pipeline.operations.passages import write_passage
from scorewright.plugin.connection import Connection, read_connection

pytestmark = pytest.mark.usefixtures("own_state")
PASSAGE = {"bars": [{"bar": 3, "flute": "A4/1"}]}


@pytest.fixture
def score(pristine, tmp_path):
    (path := tmp_path / "duet.mscz").write_bytes(pristine)
    others = set(headless._started)
    yield path
    for binding in all_bindings():
        headless.end_headless(binding.process_id, Path(binding.private_folder))
    for process_id in set(headless._started) - others:
        end(process_id)


def end(process_id):
    process = headless._started.pop(process_id)
    process.kill()
    process.wait()


def test_doctor_tries_every_action_and_checks_what_the_editor_saves():
    require_headless_editor()
    checks = {check.name: check for check in doctor(live=True).checks}
    assert [check for check in checks.values() if check.state == "problem"] == []
    assert {checks[name].state for name in (*ACTIONS, *EDITOR_ACTIONS)} == {"ok"}
    assert (checks["addNote"].detail, checks["addSlur"].detail) == ("native", "through the file")
    assert all_bindings() == []


def test_a_dialog_is_an_error_and_the_editor_can_still_be_ended(score, monkeypatch):
    live.open_score(score, headless=True)
    binding, whole = binding_of(score), score.read_bytes()
    person_enters(score, 79, measure=5)
    monkeypatch.setenv("SCOREWRIGHT_EDITOR_TIMEOUT", "2")
    # MuseScore asks whether to save.
    with session_for(score) as session, pytest.raises(EditorError, match="not sent again; look for an open dialog"):
        session.reload()
    monkeypatch.delenv("SCOREWRIGHT_EDITOR_TIMEOUT")
    with pytest.raises(EditorError, match="answer the dialog"):
        write_passage(score, PASSAGE)
    live.close_score(score)
    assert (score.read_bytes(), binding_of(score)) == (whole, None)
    assert not Path(binding.private_folder).exists()
    assert not Path(f"/proc/{binding.process_id}").exists()


def test_the_installed_plugin_in_a_persons_own_musescore(score, tmp_path, monkeypatch):
    for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    (tmp_path / "MuseScore").mkdir()
    (tmp_path / "MuseScore" / "MuseScore3.ini").write_text(headless.QUIET_SETTINGS)
    with pytest.raises(MissingProgramError, match="install-plugin"):
        live.open_score(score)
    folder = live.install_plugin(port=headless.free_port(), folder=tmp_path / "Plugins").folder
    connection, others = read_connection(folder), set(headless._started)
    monkeypatch.setenv("SCOREWRIGHT_MUSESCORE_WS", connection.url)
    assert live.open_score(score).status == live.editor_connect().status == "connected"
    (process_id,) = set(headless._started) - others

    assert live.bind_score(score, target={"numStaves": 9}).mismatches == {"numStaves": {"expected": 9, "actual": 2}}
    assert live.bind_score(score, target={"target": {"numStaves": 2}}).status == "bound"
    (namesake := tmp_path / "elsewhere" / score.name).parent.mkdir()
    namesake.write_bytes(before := score.read_bytes())
    with pytest.raises(EditorError, match="but not to this file"):
        live.bind_score(namesake)
    assert (namesake.read_bytes(), binding_of(namesake)) == (before, None)

    Connection(connection.port).write(folder)
    with pytest.raises(EditorError, match="wrong token"):
        write_passage(score, PASSAGE)
    connection.write(folder)

    person_enters(score, 79, measure=5)
    assert live.close_score(score).closed
    assert (bars(score, 5)[:2], live.editor_status().open_score) == ("G5", None)

    live.open_score(score)
    end(process_id)
    with pytest.raises(NoEditorError, match="its editor is closed"):
        live.editor_command("getScore")
    assert write_passage(score, PASSAGE).changed == "3"


def test_a_file_that_is_too_new_is_refused_before_a_dialog_asks(score):
    with zipfile.ZipFile(score) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".mscx"))
        (newer := score.with_suffix(".mscx")).write_bytes(archive.read(name).replace(b'"3.01"', b'"4.20"'))
    with pytest.raises(UsageError, match=r"format 4\.20, which is too new"):
        live.open_score(newer, headless=True)
