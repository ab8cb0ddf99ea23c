import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree
from support.other_programs import editing_mscz
from support.programs import require_musescore_3
from support.saved_scores import made_by_musescore, run_musescore

from scorewright.core.errors import InputError, MissingProgramError, ProgramError, UsageError
from scorewright.editor.edits.editing import edit_score, record_step
from scorewright.editor.edits.history import changes, store
from scorewright.pipeline.operations.edit import edit
from scorewright.pipeline.operations.history import history, redo, undo

# Ends its process, with no cleaning up, just before the nth rename or deletion.
KILLED = """
import os, sys
from pathlib import Path
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.edits.undo import undo_steps
left = int(sys.argv[2])
def die(event, _):
    global left
    if event in ("os.rename", "os.remove") and not (left := left - 1):
        os._exit(9)
sys.addaudithook(die)
if sys.argv[3] == "undo":
    undo_steps(Path(sys.argv[1]))
else:
    with edit_score(Path(sys.argv[1]), "killed") as file:
        file.root.find("Score/metaTag").text = "killed"
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return made_by_musescore(tmp_path_factory.mktemp("history"))


@pytest.fixture
def score(source, tmp_path):
    return shutil.copy(source, tmp_path / "score.mscz")


def step(score, text):
    with edit_score(score, text) as file:
        file.root.find("Score/metaTag").text = text
    return score.read_bytes()


def save_in_musescore(score):
    run_musescore([(score, [score])], score.parent)


def folder(score):
    return score.parent / ".scorewright" / "history" / score.name


def test_undo_and_redo_give_back_the_same_bytes(score):
    states = [score.read_bytes(), step(score, "one"), step(score, "two"), step(score, "three")]
    assert undo(score, steps=2).lines == ["undone: three", "undone: two"]
    assert score.read_bytes() == states[1]
    assert (redo(score).can_redo, score.read_bytes()) == (1, states[2])
    step(score, "another way")
    with pytest.raises(UsageError, match="no step of ours to redo"):
        redo(score)
    undo(score, steps=3)
    assert score.read_bytes() == states[0]
    with pytest.raises(UsageError, match="no step of ours to undo"):
        undo(score)


def test_marks_are_undone_to_compared_and_restored(score):
    marked = step(score, "one")
    history(score, "mark", "before the end")
    edit(score, ["append_bars"])
    edit(score, ["page", "staff_space=1.5"])
    history(score, "mark", "later")
    lines = history(score, "diff", "before the end").lines
    assert [line.split(":")[0].lower() for line in lines] == ["bar 9 added", "style spatium"]
    later = score.read_bytes()
    assert len(undo(score, to="before the end").lines) == 2
    assert score.read_bytes() == marked
    with pytest.raises(InputError, match="would not lead to the mark"):
        undo(score, to="later")
    history(score, "restore", "later")
    assert score.read_bytes() == later
    assert history(score, "forget", "later").marks == ["before the end"]


def test_a_save_by_musescore_is_no_change(score, source):
    edit(score, ["time=2/4", "add_part", "instrument=violin", "position=1", "transpose", "interval=m3"])
    save_in_musescore(score)
    edit(score, ["tempo=90", "page", "paper=a5", "part=1", "pan=1"])
    save_in_musescore(score)
    undo(score, steps=2)
    assert score.read_bytes() == source.read_bytes()


def change_a_note(root):
    note = root.find(".//Note")
    note.find("pitch").text, note.find("tpc").text = "76", "18"


def change_the_style(root):
    require_musescore_3()
    etree.SubElement(root.find("Score/Style"), "staffDistance").text = "9"


def stretch_a_bar(root):
    etree.SubElement(root.findall(".//Measure")[2], "stretch").text = "1.4"


@pytest.mark.parametrize(
    ("change", "shown"),
    [(change_a_note, "D5/4 -> E5/4"), (change_the_style, "staffDistance"), (stretch_a_bar, "bar 3, staff 1 (stretch)")],
)
def test_a_persons_change_stops_undo_and_is_shown(score, source, change, shown):
    edit(score, ["append_bars"])
    with editing_mscz(score) as root:
        change(root)
    save_in_musescore(score)
    theirs = score.read_bytes()
    step(score, "after theirs")
    with pytest.raises(InputError, match=r"undo only 1 step.*restore 1") as refusal:
        undo(score, steps=2)
    (line,) = refusal.value.details
    assert shown in line
    undo(score)
    assert score.read_bytes() == theirs
    history(score, "restore", "1")
    assert score.read_bytes() == source.read_bytes()
    undo(score)
    assert score.read_bytes() == theirs


def test_without_musescore_a_change_still_stops_redo(score, monkeypatch):
    def missing():
        raise MissingProgramError("none")

    monkeypatch.setattr(changes, "find_musescore", missing)
    step(score, "one")
    undo(score)
    with editing_mscz(score) as root:
        change_the_style(root)
    with pytest.raises(InputError, match="someone changed it") as refusal:
        redo(score)
    assert "staffDistance" in refusal.value.details[0]


def test_a_sequence_is_one_step_even_if_it_fails(score, source):
    def sequence():
        with record_step(score, "sequence"):
            step(score, "one")
            with editing_mscz(score) as root:
                change_a_note(root)
            step(score, "two")
            undo(score)

    with pytest.raises(UsageError, match="part of a sequence"):
        sequence()
    assert (undo(score).lines, score.read_bytes()) == (["undone: sequence"], source.read_bytes())


def test_a_save_during_an_edit_is_not_overwritten(score):
    def overtaken():
        with edit_score(score, "slow") as file:
            change_a_note(file.root)
            with editing_mscz(score) as theirs:
                change_the_style(theirs)

    with pytest.raises(InputError, match="another program saved it"):
        overtaken()
    assert history(score).can_undo == 0


def test_edits_at_once_all_land(score):
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda _: edit(score, ["append_bars"]).bars, range(8))
    assert (sorted(counts), history(score).can_undo) == (list(range(9, 17)), 8)


@pytest.mark.parametrize("verb", ["edit", "undo"])
def test_a_kill_at_any_moment_leaves_a_whole_score_and_history(source, tmp_path, verb):
    outcomes = set()
    for moment in range(1, 30):
        (tmp_path / str(moment)).mkdir()
        score = shutil.copy(source, tmp_path / str(moment) / "score.mscz")
        first = step(score, "one")
        code = subprocess.run([sys.executable, "-c", KILLED, score, str(moment), verb], check=False).returncode
        count = history(score).can_undo
        outcomes.add((code, count))
        assert (score.read_bytes() == first) == (count == 1)
        step(score, "next")
        undo(score, steps=count + 1)
        assert score.read_bytes() == source.read_bytes()
        assert {file.name for file in score.parent.iterdir()} == {"score.mscz", ".scorewright"}
        if not code:
            break
    done = 2 if verb == "edit" else 0
    assert outcomes == {(9, 1), (9, done), (0, done)}


@pytest.mark.parametrize(("limit", "value", "kept"), [("MAX_STEPS", 3, 3), ("MAX_STEP_BYTES", 1, 1)])
def test_old_steps_go_and_marks_stay(score, source, monkeypatch, limit, value, kept):
    monkeypatch.setattr(store, limit, value)
    history(score, "mark", "start")
    for number in range(6):
        step(score, str(number))
    assert (history(score).can_undo, len(list(folder(score).glob("*.mscz")))) == (kept, kept + 2)
    history(score, "restore", "start")
    assert score.read_bytes() == source.read_bytes()


def test_a_history_that_cannot_be_used_says_why(score):
    edited = step(score, "one")
    log = folder(score) / "log.json"
    fields = json.loads(log.read_text())
    (folder(score) / f"{fields['done'][0]['before']}.mscz").write_bytes(b"PK")
    for text, message in ((log.read_text(), "lost the copy"), ('{"version": 2}', "upgrade"), ("{", "damaged")):
        log.write_text(text)
        with pytest.raises(InputError, match=message):
            undo(score)
    assert score.read_bytes() == edited


def test_an_edit_that_would_damage_the_score_is_not_saved(score):
    before = score.read_bytes()
    with pytest.raises(ProgramError, match="would leave it unreadable"), edit_score(score, "faulty") as file:
        file.root.find("Score/Staff/Measure").set("len", "long")
    with pytest.raises(InputError, match="met something that it cannot read"), edit_score(score, "faulty") as file:
        int(file.root.findtext(".//durationType"))
    assert score.read_bytes() == before
