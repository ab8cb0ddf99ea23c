import random

import pytest
from support.chord_spellings import SPELLINGS

from scorewright.core.notation.chord_names import naming_of
from scorewright.core.notation.chord_qualities import parse_quality, semitones_of, usual_spelling
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.diagrams import moved_diagram, parse_diagram


@pytest.mark.parametrize(("tones", "spellings"), SPELLINGS.items())
def test_every_spelling_has_its_tones(tones, spellings):
    for spelling in spellings.split():
        chord = parse_chord(spelling)
        assert (spelling, chord.is_understood, semitones_of(chord.quality)) == (spelling, True, set(tones))
        assert semitones_of(parse_quality(usual_spelling(chord.quality))) == set(tones)


@pytest.mark.parametrize(
    ("piece", "naming", "english"),
    [
        ("Hm B D/Fis Es Asus4 Assus4 Cism7 Des", "german", "Bm Bb D/F# Eb Asus4 Absus4 C#m7 Db"),
        ("H7 B F#m G/h", "german-signs", "B7 Bb F#m G/B"),
        ("B Bes Fis", "english", "B Bb F#"),
        ("B Do7 Fadd9 Faug Esus C6/9 B♭m7/F (Am) nc", "english", "B Do7 Fadd9 Faug Esus C6/9 Bbm7/F (Am) N.C."),
        ("Do7 Rem Sib/Fa Fa#m Fadim Sol7+ La-", "do-re-mi", "C7 Dm Bb/F F#m Fdim Gmaj7 A-"),
        ("DO LAm SOL/SI", "DO-RE-MI", "C Am G/B"),
        ("Ré Mim", "french", "D Em"),
    ],
)
def test_the_piece_as_a_whole_decides_what_its_names_mean(piece, naming, english):
    assert naming_of(piece.split()) == naming
    chords = [parse_chord(text, naming) for text in piece.split()]
    assert [chord.spelt() for chord in chords] == english.split()
    assert [parse_chord(chord.spelt(naming), naming) for chord in chords] == chords


def test_an_unknown_quality_is_kept_as_text_and_no_root_is_refused():
    chord = parse_chord("Cblues/E")
    assert (chord.is_understood, chord.text, chord.bass) == (False, "blues", ("E", 0))
    with pytest.raises(ValueError, match="is no chord symbol"):
        parse_chord("Verse")


@pytest.mark.parametrize("text", ["x32010", "0003", "--0232", "x 10 12 12 12 10 barre 10", "x-5453 from 2"])
def test_a_diagram_prints_as_it_is_typed(text):
    assert str(parse_diagram(text)) == text


@pytest.mark.parametrize("text", ["", "C", "32", "x32010 barre 2", "x32010 from 3", "x 3 2 0 1 99", "x32010 from"])
def test_what_is_no_diagram_is_refused(text):
    with pytest.raises(ValueError, match="is no chord diagram"):
        parse_diagram(text)


@pytest.mark.parametrize(
    ("shape", "semitones", "moved"),
    [
        ("320003", 2, "x02220"),
        ("x32010", -5, "320003"),
        ("022000", 2, "244222 barre 2"),
        ("0003", 2, "2225 barre 2"),
        ("x32010", 12, "x32010"),
    ],
)
def test_a_transposed_diagram_is_a_shape_that_players_use(shape, semitones, moved):
    assert str(moved_diagram(parse_diagram(shape), semitones)) == moved


def test_any_transposed_diagram_sounds_the_transposed_chord():
    def tones(diagram, up):
        return {(a + b + up) % 12 for a, b in zip((4, 9, 2, 7, 11, 4), diagram.frets, strict=True) if b >= 0}

    dice = random.Random(3)
    for _ in range(60):
        diagram, up = parse_diagram("".join(dice.choices("x00123", k=6))), dice.randint(-14, 14)
        assert tones(moved_diagram(diagram, up), 0) == tones(diagram, up)
