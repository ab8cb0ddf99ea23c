import pytest
from support.actions import BAR, act, bars, note, step

from scorewright.core.errors import UsageError

SCALE = [note(pitch) for pitch in (60, 62, 64, 64)]
FIRST_THREE = step("selectCustomRange", startTick=0, endTick=1440, startStaff=0, endStaff=1)

# The step, the bar that it makes, and the kind that lists and deletes it.
MARKS = [
    (step("addDynamic", type="mp", startTick=480), "C4/4 D4!mp E4 E4", "dynamic"),
    (step("addDynamic", type="sff"), "C4/4!dyn:sff D4 E4 E4", "dynamic"),
    (step("addArticulation", type="staccato"), "C4/4!stacc D4!stacc E4!stacc E4", "articulation"),
    (step("addArticulation", type="marcatotenuto", startTick=0), "C4/4!marcato!tenuto D4 E4 E4", "articulation"),
    (step("addOrnament", type="shortTrill", startTick=480), "C4/4 D4!prall E4 E4", "ornament"),
    (step("addTremolo", type="r32", startTick=0), "C4/4!trem:3 D4 E4 E4", "tremolo"),
    (step("addArpeggio", type="down", startTick=0), "C4/4!arp:down D4 E4 E4", "arpeggio"),
    (step("addFermata", type="long", startTick=960), "C4/4 D4 E4!fermata:square E4", "fermata"),
    (step("addSlur"), "(C4/4 D4 E4) E4", "slur"),
    (step("addSlur", startTick=480, ticks=960), "C4/4 (D4 E4 E4)", "slur"),
    (step("addTie", startTick=960, pitch=64), "C4/4 D4 E4~ E4", "tie"),
    (step("addHairpin", type="cresc"), "C4/4!< D4 E4!end E4", "hairpin"),
    (step("addHairpin", type="dimline", ticks=480), "C4/4!dashes'dim.' D4!dashes-end E4 E4", "hairpin"),
    (step("addLyrics", lyrics=["A-", "", "<men>"], startTick=0), "C4/4'A-' D4 E4'<men>' E4", "lyrics"),
    (step("addStaffText", text="R&B <soft>"), "C4/4!tech'R&B <soft>' D4 E4 E4", "text"),
    (step("addChordSymbol", text="F#m7/A"), "C4/4!chord:F#m7/A D4 E4 E4", "chordSymbol"),
    (step("addRehearsalMark", text="A", staff=1), "C4/4!rehearsal:A D4 E4 E4", "rehearsalMark"),
    (step("setTempo", bpm=60, beatUnit="dottedQuarter", text="Lento"), "C4/4!tempo'Lento 4.=60' D4 E4 E4", "tempo"),
    (step("addClef", type="alto", startTick=960), "C4/4 D4 !clef:alto E4 E4", "clef"),
]


def first_bar(score):
    return bars(score, 1).removeprefix("!key:0 ")


@pytest.mark.parametrize(("mark", "expected", "kind"), MARKS, ids=[expected for _, expected, _ in MARKS])
def test_a_mark_is_set_once_listed_and_deleted(score, mark, expected, kind):
    listing = step("getNotations", kind=kind, endMeasure=1)
    assert act(score, *SCALE, FIRST_THREE, mark)[-1]["changed"]
    assert first_bar(score) == expected
    once = score.read_bytes()
    *_, again, listed = act(score, FIRST_THREE, mark, listing)
    assert score.read_bytes() == once
    assert again["changed"] is False
    assert listed["notations"]
    act(score, *(step("deleteNotation", kind=kind, startTick=found["startTick"]) for found in listed["notations"]))
    assert first_bar(score) == "C4/4 D4 E4 E4"


def test_a_mark_takes_the_place_of_its_rival(score):
    rivals = [step("addDynamic", type=name) for name in ("p", "f")] + [step("setTempo", bpm=bpm) for bpm in (50, 92.5)]
    rivals += [step("addHairpin", type="cresc"), step("addHairpin", type="dim", startTick=480, ticks=960)]
    act(score, *SCALE, FIRST_THREE, *rivals)
    assert first_bar(score) == "C4/4!f!tempo'4=92.5' D4!> E4 E4!end"


def test_accidentals_and_noteheads(score):
    act(
        score,
        step("addChord", pitches=[60, 66], duration="1/1", advanceCursorAfterAction=False),
        step("setAccidental", pitch=66, type="flat"),
        step("setAccidental", pitch=60, type="natural", bracket="parentheses"),
        step("setNoteHead", pitch=66, type="cross"),
    )
    assert first_bar(score) == "[C4 Gb4!head:x]/1"
    assert act(score, step("setAccidental", pitch=60, type="natural", bracket="parentheses"))[0]["changed"] is False
    act(score, step("setNoteHead", pitch=66, type="normal"))
    assert first_bar(score) == "[C4 Gb4]/1"


def test_lyrics_pass_over_rests_and_tied_notes(score):
    act(score, step("addLyrics", lyrics=list("abcde"), verse=1))
    assert bars(score, 3, 4) == "(C5/4'one|a' D5'two|b' E5'three|c') G5~'|d' | G5/2 3:2{A5/4'|e' G5 F5}"


def test_notations_are_listed_in_the_units_that_set_them(score):
    (listed,) = act(score, step("getNotations", staff=0, startTick=2 * BAR, endTick=2 * BAR + 1))
    place = {"staff": 0, "measure": 3, "startTick": 2 * BAR, "voice": 0}
    assert listed["notations"] == [
        {"kind": "slur", **place, "ticks": 960},
        {"kind": "lyrics", **place, "text": "one", "verse": 0},
    ]


@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        (step("addArticulation", type="accent"), "no note starts at tick 0"),
        (step("addSlur", measure=3), "needs two notes"),
        (step("addSlur", measure=3, ticks=100), "no note or rest starts at tick 3940"),
        (step("addTie", measure=3), "same pitch does not follow"),
        (step("addLyrics", lyrics=["la"] * 10), "10 syllables, but only 9 notes"),
        (step("setAccidental", measure=3, pitch=72, type="flat"), "cannot be written with a flat"),
        (step("addGraceSlur", measure=3), "has 0 grace notes"),
        (step("addClef", type="bass", staff=2), "staff 2 is a percussion staff"),
        (step("deleteNotation", kind="clef"), "opening clef"),
    ],
)
def test_a_mark_with_no_place_is_refused(score, mark, cause):
    with pytest.raises(UsageError, match=cause):
        act(score, mark)


def test_a_drum_keeps_the_notehead_of_its_drumset(score):
    snare = step("addPercussionNote", pitches=[38], duration="1/4", staff=2, advanceCursorAfterAction=False)
    with pytest.raises(UsageError, match="that of its drumset"):
        act(score, snare, step("setNoteHead", pitch=38, type="cross"))
