import pytest
from support.plans import FLUTE, PIANO, compiled, musicxml, notes, pitches, plan, problems

from scorewright.core.errors import PlanError
from scorewright.core.score.source_layout import SourceLayout

CLARINET = [*FLUTE, {"id": "cl", "name": "Kl. in B"}]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (plan("C4/1", "C4/2. D4/2"), "error: bar 2, s: 5 beats in a bar of 4"),
        (plan("C4/1", "C4/2 D4/4"), "Notes start at @1 @3"),
        (plan("C4/4"), 'add "length": "pickup"'),
        (plan(["C4/1", "@4 D4/2"]), "bar 1, s, voice 2: 5 beats"),
        (plan(["C4/1"] * 5), "more than 4 voices"),
        (plan("C4/1 @9 !p"), "after the bar's end"),
        (
            plan({"length": "free", "p.1": "C4/2", "p.2": "C3/4"}, parts=PIANO),
            "p.2: 1 beats where the longest staff has 2",
        ),
        (plan({"p": "C4/1"}, parts=PIANO), "write p.1 and p.2"),
        (plan({"s": "R", "tiem": "3/4"}), "did you mean time"),
        (plan("R", {"bar": "x"}), 'entry 2 of "bars": bar: should be a valid integer'),
        (plan("R", {"bar": "5-6"}), "'5-6' is several bars, and a plan has one entry a bar; send this entry with"),
        (plan({"s": 5}), "a staff takes a string"),
        (plan({"s": "R", "repeat": "twice"}), "repeat: should be 'start', 'end' or 'both'"),
        (plan({"s": "R", "key": {"x": 1}}), "key: 'x' is neither a staff"),
        (plan({"s": "R", "time": None}), 'has no metre; add "time"'),
        (plan("=2", "=1"), "copies itself"),
        (plan("=7"), "copies bar 7, which is not written"),
        (plan("C4/1!staff:2"), "has no staff 2"),
        (plan({"multirest": 2}, "C4/1"), "every staff rests"),
        (plan("R", parts=[{"id": "s", "name": "Klarinetto"}]), "did you mean"),
        (plan("R", parts=[{"id": "s", "instrument": "flute", "transpose": [0, -9]}]), "0 steps are not -9 semitones"),
        (plan("C3/1", parts=FLUTE), "warning: bar 1, s, `C3/1`: C3 is outside the written range of flute"),
        (plan("C1/1"), "seven ledger lines in the treble clef"),
        (plan("C4/2~ D4"), "warning: bar 1, s, `C4/2~`: the tied C4 is not followed by the same pitch"),
        (plan("(C4/2 D4", "E4/1"), "starts a slur that never ends"),
        (plan("C4/2 D4)"), "ends a slur that never began"),
        (plan("C4/1!8va", "C4/1"), "put !8-end on its last note"),
        (plan("C4/2'ah_' r"), "no further note to run to"),
        (plan("C4/1!end"), "!end ends nothing"),
        (plan("C4/2. <D4/8 E4", "C4/1"), "a beam lacks its other end"),
        (plan({"s": "R", "repeat": "start"}), 'if the source stops mid-piece, "barline": "single"'),
        (plan("(C4/1", {"s": "(C4/2 D4)", "barline": "single"}), "starts a slur that never ends"),
        (plan("C4/1!ped", "R", "R", "R", "R"), "!ped never ends"),
        (plan("C4/2~ E4/4 C4"), "only to a chord or another voice"),
        (plan(["C4/4~ r", "@3 C4/2"]), "a tie passes over no rest"),
        (plan({"s": "R", "jump": "D.S. al Coda", "sign": "segno"}), 'add "jump": "To Coda"'),
        (plan({"key": -2, "s": "R"}, parts=CLARINET), "cl: clarinet in Bb has the key of the parts that do not"),
    ],
)
def test_a_problem_says_where_and_what_to_do(document, expected):
    assert any(expected in problem for problem in problems(document)), problems(document)


@pytest.mark.parametrize(
    "document",
    [
        plan(["C5/1", "@2 E4/4"]),
        plan("C4/4 s/2."),
        plan({"key": -1.0, "s": "R", "tempo": None}, subtitle=None),
        plan({"length": "pickup", "s": "C4/8"}, "C4/1"),
        plan("C4/4 D4", "E4/1 F4", time="free"),
        plan("C4/1!<", "C4/1!f"),
        plan("C4/2!ped D4!ped!ped-end"),
        plan("C4/2. <D4/8 E4", "F4/8> r r/2."),
        plan({"key": {"*": -2, "cl": 0}, "s": "R"}, parts=CLARINET),
        plan("R", parts=[{"id": "s", "name": "Nyckelharpa!", "sound": "strings.nyckelharpa", "program": 111}]),
    ],
)
def test_sound_plans_have_no_problems(document):
    assert problems(document) == []


def test_an_error_in_one_bar_moves_no_other():
    result = compiled(plan("C4/1", "D4/1 D4", "oops", "F4/1"))
    assert [problem.bar for problem in result.errors] == [2, 3]
    assert [(event.onset, event.notes[0].name) for event in result.score.bars[3].staves[0].voices[0]] == [(0, "F4")]
    assert len({bar.length for bar in result.score.bars}) == 1


def test_unwritten_bars_are_not_resting_bars():
    bars = [{"p.1": "R"}, {"tempo": "Adagio"}, {"p.1": "C4/1", "partial": True}, {"multirest": 2}]
    assert compiled(plan(*bars, parts=PIANO, bar_count=7)).unwritten == [2, 3, 6, 7]


def test_an_end_that_may_lie_in_unwritten_bars_is_no_problem():
    assert problems(plan({}, "C4/2) (D4~!<", {})) == []


def test_copies():
    document = plan(
        {"p.1": "!clef:alto C4/2'la'!p!stacc D4", "p.2": "E3/1"},
        {"p.1": "=1 notes", "p.2": "=1:p.1"},
        {"same_as": 2, "p.2": ["=p.1", "G3/1"]},
        {"p.1": "%"},
        parts=PIANO,
    )
    assert pitches(document) == "C4 D4 E3 | C4 D4 C4 D4 | C4 D4 C4 D4 G3 | C4 D4"
    second = musicxml(document).findall("part/measure")[1]
    assert [len(second.findall(f".//{tag}")) for tag in ("staccato", "lyric", "p", "clef")] == [2, 1, 1, 0]


def test_a_long_chain_of_copies():
    assert len(notes(musicxml(plan("C4/1", *["%"] * 2000)))) == 2001


def test_the_pages_give_breaks_and_the_bar_count():
    source = SourceLayout(4, True, system_starts=(1, 2, 3), page_starts=(1, 3), most_staves=1)
    result = compiled(plan("R", "R"), source)
    assert ([bar.starts for bar in result.score.bars], result.unwritten) == (["", "line", "page", ""], [3, 4])
    assert "the plan has 5 bars and the pages show 4" in str(compiled(plan(*["R"] * 5), source).problems[0])


def test_a_malformed_header_lists_every_field():
    with pytest.raises(PlanError) as raised:
        compiled({"titel": "x", "parts": [{"name": "Flute", "clef": "bass"}]})
    assert [line.split(": ")[2] for line in raised.value.details] == ["parts 1 id", "parts 1 clef", "titel"]


@pytest.mark.parametrize("field", ["tempo (bpm)", "str"])
def test_an_unknown_field_is_named_whatever_it_looks_like(field):
    with pytest.raises(PlanError) as raised:
        compiled({field: 90})
    assert f"{field}: unknown field" in raised.value.details[0]


@pytest.mark.parametrize(
    ("text", "beat"),
    [("R !clef:bass", 4), ("R !key:2", 4), ("!clef:bass R", 0), ("R @1 !clef:bass", 0), ("R @3 !clef:bass", 2)],
)
def test_a_sign_after_a_whole_bar_rest_comes_at_the_end_of_the_bar(text, beat):
    bar = compiled(plan("C4/1", text)).score.bars[1]
    assert [direction.onset / bar.metre.beat for direction in bar.staves[0].directions] == [beat]


@pytest.mark.parametrize(
    ("bars", "open_end"),
    [
        ([{"repeat": "start", "s": "R"}, {"barline": "single", "s": "R"}], "a repeat (bar 1)"),
        (["R", {"barline": "single", "volta": "1", "s": "R"}], "a first ending (bar 2)"),
        (["R", "[C4 E4]/1~"], "a tie, let ring (bar 2, s)"),
        (["C4/1!ped", "C4/1"], "!ped, drawn to the last barline (bar 1, s)"),
        (["C4/1!<", {"barline": "single", "s": "C4/1"}], "!<, drawn to the last barline (bar 1, s)"),
        (["C4/2 (D4", {"barline": "single", "s": "E4/1"}], "a slur, drawn to the last note (bar 1, s)"),
        (["C4/2 (D4"], "a slur from the last note, not drawn (bar 1, s)"),
    ],
)
def test_what_runs_past_the_last_bar_is_listed_and_is_no_problem(bars, open_end):
    result = compiled(plan(*bars))
    assert (result.problems, result.open_ends) == ([], [open_end])


def test_a_tie_passes_over_a_note_to_another_voice_and_carries_its_accidental():
    document = plan(["s/2 C5/2", "s/4 F#4/8~ D4"], "R")
    assert "not followed" in problems(document)[0]
    document = plan(["s/2. F#4/8~ D4", "G5/1"], ["G5/1", "F4/1"])
    assert (problems(document), pitches(document)) == ([], "F#4 D4 G5 | G5 F#4")
