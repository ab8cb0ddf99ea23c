"""A plan is written as printed, and the compiler reads it as a player would."""

import pytest
from support.plans import PIANO, musicxml, pitches, plan, problems


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ([{"key": -3, "s": "B4/4 E5 A4 D4"}], "Bb4 Eb5 Ab4 D4"),
        (["F#4/4 F4 F5 Fn4", "G#4/2 G4", "G4/1"], "F#4 F#4 F5 F4 | G#4 G#4 | G4"),
        (["F#4/1~", "F4/2~ F4/4 F4"], "F#4 | F#4 F#4 F4"),
        (["[C#4~ E4]/1", "[C4 Eb4]/2 C4"], "C#4 E4 | C#4 Eb4 C4"),
        ([["F4/2 F4", "@2 F#4/4"]], "F4 F#4 F#4"),
        ([["F4/1", "F#4/2"]], "F#4 F#4"),
        (["F4/2 grace{F#4/8} F4/2"], "F4 F#4 F#4"),
        (["C5/4 C5!8va C#5 C5", "C5/2!8-end C5"], "C5 C6 C#6 C#6 | C6 C5"),
        (["C4/2!15mb!8-end C4"], "C2 C4"),
        (["F4/2 !key:1 F4", "F4/1"], "F4 F#4 | F#4"),
        ([{"key": "F#,Bb", "s": "F4/2 B4"}], "F#4 Bb4"),
        (["F+4/2 F4"], "F(+0.5)4 F(+0.5)4"),
        ([{"key": 1, "s": "F4/1"}, {"key": 0, "s": "=1"}], "F#4 | F4"),
    ],
)
def test_pitches(bars, expected):
    assert pitches(plan(*bars)) == expected
    assert problems(plan(*bars)) == []


def test_a_cross_staff_note_reads_the_staff_it_is_drawn_on():
    document = plan({"key": {"p.2": -1}, "p.1": "B3/4 B3!staff:2 C4!staff:2 C4", "p.2": "C#4/1"}, parts=PIANO)
    assert pitches(document) == "B3 Bb3 C#4 C4 C#4"


def test_a_tie_finds_its_note_in_another_voice_and_another_spelling():
    root = musicxml(plan("G#4/1~", ["C5/1", "G4/1~"], "Ab4/1"))
    assert [tie.get("type") for tie in root.iter("tie")] == ["start", "stop", "start", "stop"]


def test_frets_become_pitches_by_the_tuning():
    parts = [{"id": "s", "instrument": "guitar", "clefs": ["tab"], "strings": ["D2", "A2", "D3", "G3", "B3", "E4"]}]
    assert pitches(plan({"key": 2, "s": "6f0/4 1f1 2f1 3f1"}, parts=parts)) == "D2 F4 C4 G#3"


def test_drums_are_found_by_position_and_notehead():
    root = musicxml(plan("C5/4 C5!head:x G5 F4", parts=[{"id": "s", "instrument": "drum set"}]))
    keys = {player.get("id"): int(player.findtext("midi-unpitched")) - 1 for player in root.iter("midi-instrument")}
    assert [keys[player.get("id")] for player in root.iter("instrument")] == [38, 37, 42, 36]


@pytest.mark.parametrize(
    ("name", "clef", "octaves"),
    [("Tenor", "treble8vb", None), ("Tenor", "treble", "-1"), ("Tenor", "bass", None), ("Piccolo", "treble8va", None)],
)
def test_an_octave_is_in_the_clef_or_the_transposition(name, clef, octaves):
    root = musicxml(plan("R", parts=[{"id": "s", "name": name, "clefs": [clef]}]))
    assert root.findtext(".//transpose/octave-change") == octaves


def test_one_note_of_a_chord_may_be_tied_over_the_next_chord():
    assert pitches(plan("[D4 F#4~]/2 [C4 E4]/4 [D4 F4]", "F4/1")) == "D4 F#4 C4 E4 D4 F#4 | F4"
    assert problems(plan("[D4 F#4~]/2 [C4 E4]/4 [D4 F4]")) == []
    assert "not followed by the same pitch" in problems(plan("F4/2~ E4/4 F4"))[0]
