import pytest
from support.actions import BAR, act, bars, note, step

from scorewright.core.errors import ProgramError, UsageError
from scorewright.editor.actions.cursor import Cursor
from scorewright.editor.actions.run import run_on_file
from scorewright.editor.actions.table import check_action
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.mscx.document import ScoreDocument
from scorewright.editor.mscx.structure.parts import rename_part

QUARTER = {"numerator": 1, "denominator": 4}


@pytest.mark.parametrize(
    ("name", "params", "cause"),
    [
        ("add_note", {}, "unknown action 'add_note'; did you mean addNote"),
        ("saveAs", {}, "is reserved"),
        ("addNote", {"pitch": "60", "duration": QUARTER}, "pitch: should be a valid integer, not '60'"),
        ("addNote", {"pitch": True, "duration": QUARTER}, "pitch: should be a valid integer"),
        ("addNote", {"pitch": 128}, "duration: is missing. pitch: should be less than or equal to 127"),
        ("addRest", {"duration": QUARTER, "start_tick": 0}, "start_tick: is unknown; did you mean startTick"),
        ("addRest", {"duration": QUARTER, "startTick": 0, "measure": 1}, "not both"),
        ("addRest", {"duration": {"numerator": 1, "denominator": 12}}, "call addTuplet"),
        ("addRest", {"duration": {"numerator": 1, "denominator": 0}}, "duration.denominator: should be greater"),
        ("addChord", {"pitches": [60, 60], "duration": QUARTER}, "each pitch once"),
        ("addChord", {"pitches": [60], "tpcs": [], "duration": QUARTER}, "as many as pitches"),
        ("addTuplet", {"ratio": {"numerator": 4, "denominator": 3}, "duration": QUARTER}, "1/12, which is no note"),
        ("addDynamic", {"type": "loud"}, "type: should be one of pppppp"),
        ("addStaffText", {"text": "a\x00"}, "control character"),
        ("addKeySignature", {"key": "G#"}, "over seven sharps"),
        ("setTempo", {"bpm": float("nan")}, "finite"),
        ("selectCustomRange", {"startTick": 9, "endTick": 9, "startStaff": 0, "endStaff": 1}, "range is empty"),
        ("ping", [], "should be an object"),
        ("processSequence", {"sequence": [{"action": "ping"}, {"action": "undo"}]}, "at index 1: undo cannot"),
        ("processSequence", {"sequence": [{"action": "goToMeasure"}]}, "at index 0: goToMeasure: measure: is missing"),
    ],
)
def test_parameters_are_checked(name, params, cause):
    with pytest.raises(UsageError, match=cause):
        check_action(name, params)


def test_navigation_reads_without_writing(score):
    before = score.read_bytes()
    moves = [
        (step("goToMeasure", measure=3), (0, 2 * BAR, BAR)),
        (step("nextElement", numElements=6), (0, 3 * BAR + 1280, 320)),
        (step("prevElement"), (0, 3 * BAR + 960, 320)),
        (step("nextStaff"), (1, 3 * BAR + 960, 960)),
        (step("selectCurrentMeasure"), (1, 3 * BAR, BAR)),
        (step("goToFinalMeasure"), (1, 5 * BAR, 1440)),
        (step("prevStaff"), (0, 5 * BAR, 1440)),
        (step("goToStaff", staff=2), (2, 5 * BAR, 1440)),
        (step("getCursorInfo"), (2, 5 * BAR, 1440)),
        (step("goToBeginningOfScore"), (0, 0, BAR)),
        (step("syncStateToSelection"), (0, 0, BAR)),
    ]
    selections = [result["currentSelection"] for result in act(score, *(move for move, _ in moves))]
    assert [(s["startStaff"], s["startTick"], s["totalDuration"]) for s in selections] == [at for _, at in moves]
    assert Cursor.from_wire(selections[0]) == Cursor(tick=2 * BAR, ticks=BAR)
    assert score.read_bytes() == before
    assert [path.name for path in score.parent.iterdir()] == [score.name]


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (step("prevElement"), "only 0 notes and rests lie before"),
        (step("nextElement", numElements=99), "only 12 notes and rests lie after"),
        (step("prevStaff"), "first staff already"),
        (step("selectCustomRange", startTick=0, endTick=1, startStaff=0, endStaff=4), "no staff 3"),
        (step("selectCustomRange", startTick=0, endTick=20_000, startStaff=0, endStaff=1), "at most 11040"),
    ],
)
def test_the_cursor_stays_within_the_score(score, move, cause):
    with pytest.raises(UsageError, match=cause):
        act(score, move)


def test_reading_the_score(score):
    pong, capabilities, whole, identity, channels, drums = act(
        score,
        *map(step, ("ping", "getCapabilities", "getScore", "getScoreIdentity", "getMidiChannels")),
        step("getDrumset", staff=2),
    )
    assert pong == "pong"
    assert "addNote" in capabilities["commands"]
    assert capabilities["parameters"]["goToMeasure"] == "measure staff? voice?"
    assert "saveAs" in capabilities["reserved_commands"]
    assert identity == {
        "success": True,
        "targetId": "",
        "scoreName": "trio",
        "title": "Trio",
        "numMeasures": 6,
        "numStaves": 3,
    }
    third = whole["analysis"]["measures"][2]
    assert (third["measure"], third["startTick"], third["numElements"]) == (3, 2 * BAR, 6)
    assert third["elements"]["staff0"][3] == {
        "name": "Chord",
        "startTick": 2 * BAR + 1440,
        "durationTicks": 480,
        "voice": 0,
        "isTie": True,
        "isTuplet": False,
        "notes": [{"pitchMidi": 79, "tpc": 15, "pitchName": "G"}],
    }
    assert [part["channels"][0]["midiProgram"] for part in channels["parts"][:2]] == [40, 71]
    assert {36, 38, 42} <= {drum["pitch"] for drum in drums["notes"]}


def test_a_sequence_is_one_undo_step(score):
    before = score.read_bytes()
    sequence = [note(60), step("appendMeasure"), note(62), step("setKeySignature", fifths=1, measure=2)]
    (result,) = act(score, step("processSequence", sequence=sequence))
    assert result["completedIndices"] == [0, 1, 2, 3]
    assert bars(score, 1, 2).endswith("C4/4 D4 r/2 | !key:1 R")
    act(score, step("undo"))
    assert score.read_bytes() == before


def test_a_sequence_that_fails_changes_nothing(score):
    before = score.read_bytes()
    with pytest.raises(UsageError, match="at index 2: addTie: measure 1, staff 0"):
        act(score, step("processSequence", sequence=[note(60), step("appendMeasure"), step("addTie", startTick=0)]))
    assert score.read_bytes() == before


def test_an_edit_that_does_not_read_back_is_named_and_not_saved(score, monkeypatch):
    commit, before = ScoreDocument.commit, score.read_bytes()

    def losing_bar_2(document):
        if 2 in commit(document):
            raise ProgramError("did not read back")

    monkeypatch.setattr(ScoreDocument, "commit", losing_bar_2)
    with pytest.raises(UsageError, match="addNote: did not read back") as raised:
        act(score, note(60), note(62, measure=2), note(64, measure=1))
    assert raised.value.index == 1
    assert score.read_bytes() == before


def test_the_cursor_passes_from_one_run_to_the_next(score):
    call = check_action("addNote", note(60)["params"])
    run_on_file(score, [call], run_on_file(score, [call]).cursor)
    assert bars(score, 1).endswith("C4/4 C4 r/2")


@pytest.mark.parametrize(
    "setting",
    [
        step("setKeySignature", staff=1, measure=2, fifths=-1),
        step("addKeySignature", key="C", mode="minor"),
        step("setTimeSignature", numerator=2, denominator=4),
        step("setPartInstrument", part=1, instrumentId="oboe"),
        step("setInstrumentSound", staff=0, instrumentId="flute"),
        step("setStaffVisible", staff=1, visible=False),
        step("setStaffMute", staff=1, mute=True),
        step("setLayoutBreak", measure=2, type="page"),
        step("setBarline", measure=2, type="endRepeat"),
        step("addClef", type="alto"),
        step("setPageLayout", widthMm=200, heightMm=250, leftMm=18, rightMm=12, topMm=20, bottomMm=16),
    ],
    ids=lambda setting: setting["action"],
)
def test_a_setting_made_twice_is_made_once(score, setting):
    assert act(score, setting)[0]["changed"] is True
    once = score.read_bytes()
    assert act(score, setting)[0]["changed"] is False
    assert score.read_bytes() == once


def test_transposing_takes_its_range_or_else_the_selection(score):
    act(score, step("goToMeasure", measure=5), step("transposeDiatonic", steps=-1))
    act(score, step("transposeChromatic", semitones=12, staff=1, startMeasure=3, endMeasure=3))
    assert (bars(score, 5), bars(score, 3, staff=1)) == ("B6/2!8va C7!8-end", "D5/1")
    with pytest.raises(UsageError, match="select ticks 0 to 1920"):
        act(
            score,
            step("selectCustomRange", startTick=0, endTick=480, startStaff=0, endStaff=1),
            step("transposeDiatonic", steps=1),
        )


def test_staves_are_named_from_0_and_a_name_that_looks_like_one_is_left_alone(score):
    (reply,) = act(score, step("transposeChromatic", staff=1, semitones=-24))
    assert reply["remarks"][-1].startswith("staff 1 is beyond")
    with pytest.raises(UsageError, match="staff 2 is a percussion staff"):
        act(score, step("addClef", staff=2, measure=2, type="bass"))
    with edit_score(score, "rename") as file:
        rename_part(file, file.parts[0], "Upper staff 1")
    with pytest.raises(UsageError, match="the notes of Upper staff 1 cannot"):
        act(score, step("setPartInstrument", part=0, instrumentId="drumset"))
