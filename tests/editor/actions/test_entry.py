import random

import pytest
from support.actions import BAR, act, bars, fraction, note, step
from support.other_programs import editing_mscz

from scorewright.core.errors import UsageError
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.actions.run import run_on_file
from scorewright.editor.actions.table import check_action
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.mscx.elements.walk import add

TRIPLET = {"ratio": "3/2", "duration": "1/4"}


@pytest.mark.parametrize(
    ("steps", "where", "expected"),
    [
        ([note(60), note(61, "1/8"), note(63, "3/8")], (1,), "C4/4 C#4/8 Eb4/4. r/4"),
        ([note(62, "1/8", startTick=720)], (1,), "r/4 r/8 D4 r/2"),
        # What MuseScore 3.2.3 makes of the same calls.
        ([note(60, "1/1"), note(64, "1/8", startTick=0)], (1,), "E4/8 C4 C4/4 C4/2"),
        ([note(61, "3/4"), note(63, "1/1")], (1, 2), "C#4/2. Eb4/4~ | Eb4/2. r/4"),
        ([note(60, "5/8")], (1,), "C4/2~ C4/8 r r/4"),
        ([note(60, "1/1"), note(67, startTick=480)], (1,), "C4/4 G4 C4/2"),
        ([note(61, tpc=9), note(60, tpc=26), note(59, tpc=7)], (1,), "Db4/4 B#3 Cb4 r"),
        ([note(60, advanceCursorAfterAction=False), note(64, addToChord=True), note(65)], (1,), "[C4 E4]/4 F4 r/2"),
        ([step("addChord", pitches=[67, 60], duration="1/2", voice=1, startTick=480)], (1,), "R; r/4 [C4 G4]/2 r/4"),
        ([note(60, "1/8", measure=6)], (6,), "C4/8 r r r/4."),
        ([step("addTuplet", **TRIPLET), note(60, "1/8"), note(62, "1/4"), note(64)], (1,), "3:2{C4/8 D4/4} E4 r/2"),
        ([step("addTuplet", **TRIPLET), step("addTuplet", **TRIPLET)], (1,), "3:2{r/8 r r} r/4 r/2"),
        (
            [step("addTupletRun", **TRIPLET, pitches=[60, None, 62, 64, 65, 67]), note(69, "1/2")],
            (1,),
            "3:2{C4/8 r D4} 3:2{E4 F4 G4} A4/2",
        ),
        (
            [step("addTuplet", **TRIPLET), step("addTupletRun", ratio="3/2", duration="1/8", pitches=[60, 62, 64])],
            (1,),
            "3:2{3:2{C4/16 D4 E4} r/8 r} r/4 r/2",
        ),
        ([note(72, "1/2", startTick=3 * BAR + 480)], (4,), "G5/4 C5/2 r/4"),
        ([note(72, "1/4", measure=4)], (3, 4), "(C5/4'one' D5'two' E5'three') G5 | C5/4 G5 3:2{A5 G5 F5}"),
        ([note(71, measure=3)], (3,), "(B4/4'one' D5'two' E5'three') G5~"),
        ([step("addRest", duration="1/4", measure=3)], (3,), "r/4 D5'two' E5'three' G5~"),
        ([step("addRest", duration="1/1", measure=3)], (3, 4), "R | G5/2 3:2{A5/4 G5 F5}"),
        ([note(86, "1/2", measure=5)], (5,), "D7/2!8va D7!8-end"),
        (
            [
                step("addGraceNotes", type="grace16", notes=[{"pitch": 71}, {"pitch": 73, "tpc": 9}], measure=4),
                step("addGraceNote", type="grace8after", pitch=77, measure=4),
                step("addGraceSlur", measure=4, graceIndex=1),
            ],
            (4,),
            "grace{B4/16 (Db5} G5/2) after{F5/8} 3:2{A5/4 G5 F5}",
        ),
        ([step("deleteSelection", measure=3)], (3, 4), "R | G5/2 3:2{A5/4 G5 F5}"),
        (
            [
                step("selectCustomRange", startTick=2 * BAR + 960, endTick=4 * BAR - 1, startStaff=0, endStaff=1),
                step("deleteSelection"),
            ],
            (3, 4),
            "C5/4'one' D5'two' r r | r/2 3:2{r/4 r r}",
        ),
    ],
)
def test_notes_overwrite(score, steps, where, expected):
    act(score, *steps)
    assert bars(score, *where) == expected


def test_a_pitch_is_the_sounding_one_and_its_spelling_the_written_one(score):
    act(score, note(64, staff=1), note(64, tpc=8))
    assert bars(score, 1, staff=1).endswith("F#4/4 Gb4 r/2")
    (selected,) = act(score, step("goToMeasure", measure=1, staff=1))
    assert selected["currentSelection"]["elements"]["staff1"][0]["notes"] == [
        {"pitchMidi": 64, "tpc": 20, "pitchName": "F#"}
    ]


def test_notes_past_the_end_append_bars(score):
    act(score, step("goToFinalMeasure"), note(60, "3/4"), note(62, "9/8"))
    assert [bar.barline for bar in read_mscz(score).bars[5:]] == ["", "", "final"]
    assert bars(score, 6, 9) == "C4/2. | D4/2.~ | D4/4. r"


def test_a_long_line_past_the_end_gets_just_the_bars_that_it_fills(score):
    line = [step("goToFinalMeasure"), *[note(60, "3/4")] * 70, step("getScoreIdentity"), note(62, "1/8")]
    assert act(score, *line)[-2]["numMeasures"] == 75
    assert bars(score, 75, 200) == "C4/2. | D4/8 r r r/4."


def test_a_septuplet_is_reached_by_the_ticks_that_are_reported(score):
    (made,) = act(score, step("addTuplet", ratio="7/4", duration="1/4"))
    act(score, *(note(60, "1/16", startTick=tick) for tick in made["memberTicks"][1::2]))
    assert bars(score, 1) == "7:4{r/16 C4 r C4 r C4 r} r/4 r/2"


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([note(60, staff=3)], "no staff 3; staves count from 0, and the last is 2"),
        ([note(60, measure=7)], "no measure 7"),
        ([note(60, startTick=99_999)], "ends at 11040"),
        ([note(60, startTick=100)], "no note values fill"),
        ([note(60, tpc=15)], "tpc 15 does not spell pitch 60; use 2 or 14 or 26"),
        ([note(60, staff=1, tpc=14)], "writes as 62"),
        ([note(3)], "keep within C0 to B9"),
        ([note(60, "1/2", startTick=4 * BAR - 320)], "past the end of its tuplet"),
        ([step("addTuplet", ratio="3/2", duration="1/2", startTick=1440)], "cannot cross a barline"),
        ([step("addPercussionNote", pitches=[120], duration="1/4", staff=2)], r"no drum with pitch 120; use .*38"),
        ([step("addPercussionNote", pitches=[38], duration="1/4")], "no percussion part"),
        ([step("addGraceNote", type="grace4", pitch=60)], "no note starts at tick 0"),
        ([step("addGraceNote", type="grace4", pitch=60, measure=3, anchorPitch=61)], "no pitch 61; use 72"),
    ],
)
def test_what_cannot_be_entered_changes_nothing(score, steps, cause):
    before = score.read_bytes()
    with pytest.raises(UsageError, match=cause) as raised:
        act(score, note(50, measure=2), step("goToBeginningOfScore"), *steps)
    assert raised.value.index == 2
    assert score.read_bytes() == before


@pytest.mark.parametrize("seed", range(4))
def test_random_entry_sounds_like_a_piano_roll_that_was_painted_over(score, seed):
    chance, roll, steps = random.Random(seed), [None] * 80, [step("addRest", duration="5/1")]
    for _ in range(40):
        start = chance.randrange(64)
        length, pitch = chance.randint(1, min(20, 64 - start)), chance.choice([None, *range(60, 66)])
        place = {"startTick": 120 * start, "duration": f"{length}/16"}
        steps.append(step("addRest", **place) if pitch is None else note(pitch, **place))
        roll[start : start + length] = [pitch] * length
    act(score, *steps)
    found = []
    for bar in read_mscz(score).bars[:5]:
        for event in bar.staves[0].voices[0]:
            assert event.onset == len(found) % 16 * bar.length // 16
            found += [event.notes[0].midi if event.notes else None] * (16 * event.length // bar.length)
    assert found == roll


def test_what_went_with_an_overwritten_note_is_listed(score):
    act(score, note(60), note(62))
    with editing_mscz(score) as root:
        for head in root.iter("Note"):
            add(head, "tuning", 14)
    outcome = run_on_file(score, [check_action("addRest", {"duration": fraction("1/4"), "startTick": 0})])
    assert outcome.results[0]["dropped"] == [f"the setting tuning of a Note (bar 1, {read_mscz(score).staff_ids[0]})"]
    assert read_score_xml(score).xpath("Score/Staff[1]/Measure[1]//Note[tuning]/pitch/text()") == ["62"]


def test_a_run_of_tuplets_past_the_end_keeps_its_first_groups(score):
    act(score, step("addTupletRun", measure=6, pitches=[60, 62, 64] * 4, **TRIPLET))
    last, appended = read_mscz(score).bars[5:]
    assert [sum(len(event.notes) for event in bar.staves[0].voices[0]) for bar in (last, appended)] == [9, 3]
