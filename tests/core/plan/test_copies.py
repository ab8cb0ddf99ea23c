"""A copy from another staff sounds as its source does."""

import random

import pytest
from support.plans import compiled, musicxml, notes, pitches, plan, problems, saved
from support.random_music import random_plan

from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.patching import apply_patch
from scorewright.core.plan.store import plan_from_document, read_plan

DUO = [{"id": "cl", "instrument": "clarinet in Bb"}, {"id": "vc", "instrument": "cello"}]
KEYS = {"key": {"cl": 1, "vc": -1}}


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ([{**KEYS, "cl": "G4/4 F4 C#4 Cn4", "vc": "=cl notes"}], "G4 F#4 C#4 C4 | F4 E4 B3 Bb3"),
        ([{**KEYS, "vc": "B3/2 Bn3", "cl": "=vc"}], "C4 C#4 | Bb3 B3"),
        ([{**KEYS, "cl": "C#4/1~"}, {"cl": "C4/2 C4", "vc": "=cl"}], "C#4 | C#4 C4 |  | B3 Bb3"),
        ([{**KEYS, "cl": "C#4/1~", "vc": "=cl"}, {"cl": "C4/1", "vc": "B3/1"}], "C#4 | C#4 | B3 | B3"),
        ([{**KEYS, "cl": "C#4/1", "vc": "=cl"}, {"key": 0, "vc": "=1"}, {"vc": "%"}], "C#4 |  |  | B3 | B3 | B3"),
        ([{**KEYS, "cl": "C#4/1", "vc": ["=cl", "@3 B3/2"]}], "C#4 | B3 B3"),
        ([{"key": {"cl": -4, "vc": 6}, "cl": "A4/2 B4", "vc": "=cl"}], "Ab4 Bb4 | F#4 G#4"),
        ([{"cl": "D4/1"}, {"cl": "!instrument'clarinet in A' D4/1", "vc": "=cl"}], "D4 | D4 |  | B3"),
        (
            [{"cl": "D4/1!8va"}, {"cl": "D4/1", "vc": "=cl"}, {"cl": "D4/1!8-end"}],
            "D5 | D5 | D5 |  | C5 | ",
        ),
        (
            [{"vc": "C3/1!8vb"}, {"cl": "D4/1", "vc": "=cl"}, {"vc": "C3/1!8-end"}],
            " | D4 |  | C2 | C4 | C2",
        ),
    ],
)
def test_a_copy_keeps_its_sounding_pitches(bars, expected):
    assert pitches(plan(*bars, parts=DUO)) == expected


def test_a_copy_prints_the_accidentals_of_its_own_key_and_moves_its_chord_symbols():
    cello = musicxml(plan({**KEYS, "cl": "F4/4!chord:D7/F# C#4 C4 F#4", "vc": "=cl"}, parts=DUO)).findall("part")[1]
    assert [note.findtext("accidental") for note in cello.iter("note")] == [None, "natural", None, "natural"]
    assert [cello.findtext(f".//{tag}-step") for tag in ("root", "bass")] == ["C", "E"]


def test_frets_become_notes_on_a_staff_without_strings():
    parts = [{"id": "g", "instrument": "guitar", "clefs": ["tab"]}, DUO[1]]
    root = musicxml(plan({"g": "6f2/2 5f0", "vc": "=g"}, parts=parts))
    assert [note[3] for note in notes(root) if note[0] == 2] == ["F#2", "A2"]
    assert root.find("part[2]//fret") is None


def test_written_takes_the_letters():
    parts = [*DUO, {"id": "db", "instrument": "double bass"}]
    document = plan({"cl": "D4/1", "vc": "=cl", "db": "=vc written"}, {"vc": "C3/1", "db": "=vc"}, parts=parts)
    assert pitches(document) == "D4 |  | C4 | C3 | C4 | C4"


def test_a_patch_sees_a_source_that_is_far_away():
    document = plan({**KEYS, "cl": "F4/1"}, *[{"cl": "R"}] * 30, {"vc": "=1:cl"}, parts=DUO)
    score = compile_plan(plan_from_document(document, "plan")[0], focus=[32]).score
    assert score.bars[31].staves[1].voices[0][0].notes[0].name == "E4"


def test_a_plan_of_format_1_keeps_its_music_and_is_warned_of_other_notes(tmp_path):
    stored = plan({**KEYS, "cl": "B3/2 F3", "vc": "=cl notes"}, parts=DUO, version=1)
    score = compile_plan(read_plan(saved(tmp_path, stored))[0]).score
    assert [event.notes[0].name for event in score.bars[0].staves[1].voices[0]] == ["Bb3", "F3"]
    assert ["takes the letters of cl" in line for line in problems(stored)] == [True]

    patched = apply_patch(stored, {"bar": 2, "cl": "B3/1", "vc": "=cl"}, "plan").document
    assert (patched["version"], [bar["vc"] for bar in patched["bars"]]) == (2, ["=cl notes written", "=cl"])
    assert pitches(patched) == "B3 F#3 | B3 | Bb3 F3 | A3"


@pytest.mark.parametrize("seed", range(12))
def test_random_music_sounds_the_same_in_any_instrument_and_key(seed):
    dice = random.Random(seed)
    document = random_plan(dice)
    document["parts"].append({"id": "x", "instrument": dice.choice(["horn in F", "clarinet in A", "piccolo", "viola"])})
    for bar in document["bars"]:
        bar["x"] = dice.choice(["=p.1", "=p.1 notes"])
        if "key" in bar:
            bar["key"] = {"p": bar["key"], "x": dice.randint(-7, 7)}
    result = compiled(document)
    assert result.errors == []
    shift = result.score.parts[1].instrument.transposition.chromatic
    for bar in result.score.bars:
        source, copy = ([n.midi for v in bar.staves[s].voices for e in v for n in e.notes] for s in (0, 2))
        assert [pitch + shift for pitch in copy] == source
