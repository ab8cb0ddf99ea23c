"""Editors of their own, for the tests that end or block one."""

import io
import shutil
import zipfile
from pathlib import Path

import pytest
from support.actions import act, bars, note, step
from support.editors import person_enters
from support.programs import real_musescore
from support.saved_scores import shipped_with_musescore

from scorewright.core.errors import UsageError
from scorewright.core.storage.archive import read_archive
from scorewright.editor.actions.in_editor import EDITOR_ACTIONS
from scorewright.editor.actions.table import ACTIONS
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.live import headless
from scorewright.editor.live.bindings import all_bindings, binding_of
from scorewright.editor.live.errors import EditorError, NoEditorError
from scorewright.editor.live.loadable import check_opens
from scorewright.editor.live.session import session_for
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.musescore.program import MuseScore
from scorewright.pipeline.operations import live
from scorewright.pipeline.operations.doctor import doctor
from scorewright.pipeline.operations.passages import write_passage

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


def test_doctor_tries_every_action_and_checks_what_the_editor_saves(version):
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
        session.plugin.request("close")
    monkeypatch.delenv("SCOREWRIGHT_EDITOR_TIMEOUT")
    with pytest.raises(EditorError, match="answer the dialog"):
        write_passage(score, PASSAGE)
    live.close_score(score)
    assert (score.read_bytes(), binding_of(score)) == (whole, None)
    assert not Path(binding.private_folder).exists()
    assert not Path(f"/proc/{binding.process_id}").exists()


def test_closing_says_that_another_programs_change_was_not_saved_over(score, tmp_path):
    live.open_score(score, headless=True)
    act(other := shutil.copy(score, tmp_path / "other.mscz"), note(60, measure=3))
    shutil.copy(other, score)
    closed = live.close_score(score)
    assert (closed.saved, "without saving" in closed.text(), score.read_bytes()) == (False, True, other.read_bytes())


def test_native_edits_reach_a_linked_part(score, tmp_path):
    real_musescore().convert(shipped_with_musescore("Fugue_1.mscx", tmp_path), score)
    act(score, step("appendMeasure", count=1))
    live.open_score(score, headless=True)
    place = {"staff": 1, "measure": len(read_mscz(score).bars)}
    edits = note(107, **place), step("addStaffText", text="Fin!", **place), step("addLyrics", lyrics=["Amen"], **place)
    routes = [live.editor_command(edit["action"], edit["params"]).route for edit in edits]
    whole = b"".join(read_archive(score).values())
    assert routes[:2] == ["native", "native"]
    assert [whole.count(text) for text in (b"<pitch>107<", b">Fin!<", b">Amen<")] == [2, 2, 2]


def test_an_editor_that_has_died_ends_the_binding(score):
    live.open_score(score, headless=True)
    end(binding_of(score).process_id)
    with pytest.raises(NoEditorError, match="its editor is closed"):
        live.editor_command("getScore")
    assert write_passage(score, PASSAGE).changed == "3"


def test_musescore_4_edits_a_file_of_format_3_with_no_dialog(score, version, tmp_path):
    if version < "4":
        pytest.skip("only MuseScore 4 asks about it")
    real_musescore().convert(score, melody := tmp_path / "duet.musicxml")
    MuseScore((shutil.which("mscore3") or pytest.skip("MuseScore 3 is missing"),)).convert(melody, score)
    old = score.read_bytes()
    live.open_score(score, headless=True)
    assert score.read_bytes() == old
    assert live.editor_command("addStaffText", {"measure": 1, "text": "dolce"}).route == "native"
    assert live.editor_command("undo").result["undone"] == "addStaffText"
    with session_for(score) as session:
        assert "dolce" not in zipfile.ZipFile(io.BytesIO(session.as_the_editor_saves_it())).read("duet.mscx").decode()
    assert score.read_bytes() == old

    def edit_while_the_person_does():
        with edit_score(score, "rename") as file:
            file.root.find("Score/metaTag").text = "ours"
            person_enters(score, 79, measure=5)

    with pytest.raises(EditorError, match="edited meanwhile"):
        edit_while_the_person_does()
    assert (live.close_score(score).saved, bars(score, 5)[:2]) == (True, "G5")


@pytest.mark.parametrize(
    ("name", "file_format", "version", "cause"),
    [
        ("a.mscz", "4.20", "3.2.3", r"format 4\.20, which is too new"),
        ("a.mscz", "3.02", "3.5.0", "too new"),
        ("a.mscz", "4.70", "4.6.5", "too new"),
        ("a.mscx", "4.60", "4.6.5", "pipeline convert a.mscx -o a.mscz"),
    ],
)
def test_what_musescore_would_ask_about_is_refused_first(name, file_format, version, cause):
    with pytest.raises(UsageError, match=cause):
        check_opens(Path(name), file_format, version)
