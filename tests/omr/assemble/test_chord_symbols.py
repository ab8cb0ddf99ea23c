"""Chord symbols and diagrams, read from pages that MuseScore and LilyPond printed, and from lettering added to them."""

from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from support.plans import compiled, plan
from support.printed_plans import printed_symbols

from scorewright.core.notation.time import QUARTER
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import Box, Grid, Point, Stroke, Word
from scorewright.omr.pdf.content.fonts import Code, Font
from scorewright.omr.pdf.glyphs.chord_fonts import chord_spellings
from scorewright.omr.pdf.glyphs.own_codes import own_label
from scorewright.omr.pdf.page import read_symbols

HERE = Path(__file__).parent
BLANK = plan(*["C5/4 C5 C5 C5"] * 4)
IN_F = plan({"s": "C5/4 C5 C5 C5", "key": -1}, *["C5/4 C5 C5 C5"] * 3)
SUNG = plan("C5/4'A' C5'La' C5'Do' C5'Am'", "C5/2'E' C5'Es'", {"s": "C5/1'A'", "rehearsal": "B"}, title="Song in G")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return printed_symbols(tmp_path_factory.mktemp("chords"), {"blank": BLANK, "in F": IN_F, "sung": SUNG})


def harmony(reading):
    """Each bar's chord symbols, diagrams and other words, with the beat of those that do not start it."""
    return [
        " ".join(
            (f"{onset / QUARTER + 1:g}:" if onset else "") + mark.value
            for onset, mark in bar.staves[0].directions
            if mark.name in ("chord", "diagram", "text", "tech")
        )
        for bar in compiled(reading.plan).score.bars
    ]


def read(name):
    return assemble([read_symbols(pymupdf.open(HERE / name)[0], "1")])


def test_musescores_jazz_font():
    assert harmony(read("chords_musejazz.pdf")) == [
        *("Fmaj7", "Em7b5 3:A7b9", "Dm7 4:Dm7/C", "Bb6 3:Bdim7"),
        *("F/C 3:D9", "Gm9 3:Csus4 4:C+", "Ebmaj7 3:Db7 4:C13", "F6"),
    ]


def test_lilyponds_raised_figures_drawn_triangles_and_diagrams():
    reading = read("chords_lilypond.pdf")
    assert harmony(reading) == [
        *("BbΔ", "Ebø 3:Ab7b9", "F#°7 2:C+ 3:G7sus4/D", "C6/9 3:AmΔ", "D9(13)", "N.C. 3:Bb9/Ab"),
        *("C x32010 3:F 3:133211 barre 1", "Eb xx5343 barre 3"),
    ]
    assert [finding.message for finding in reading.findings] == ["bar 7: the fingering of chord diagrams is left out"]
    assert (len(reading.plan["parts"]), "subtitle" in reading.plan) == (1, False)


def test_syllables_titles_and_rehearsal_marks_are_no_chords(pages):
    assert harmony(assemble(pages["sung"])) == ["", "", ""]


def lettered(page, *bars, rule=False):
    """The page with lettering over each bar's first note. A word is its text, or (text, right, up, size) in ems."""
    staff, words, strokes = page.staves[0], list(page.words), list(page.strokes)
    em = 2.2 * staff.space
    heads = sorted(glyph.box.left for glyph in page.glyphs if glyph.name == "head-black")
    for x, pieces in zip(heads[::4], bars, strict=False):
        for text, right, up, size in [(pieces, 0, 0, 1)] if isinstance(pieces, str) else pieces:
            left, baseline = x + right * em, staff.top - (1 + up) * em
            box = Box(left, baseline - 0.7 * size * em, left + 0.55 * size * em * len(text), baseline)
            words.append(Word(text, box, baseline, size * em))
    if rule:
        strokes.append(Stroke(*(Point(heads[0] + right * em, staff.top - 1.85 * em) for right in (0, 1)), 0.3))
    return assemble([replace(page, words=words, strokes=strokes)])


@pytest.mark.parametrize(
    ("bars", "naming", "expected"),
    [
        (["Hm", "B", "Es/G", "fis"], "german", ["Bm", "Bb", "Eb/G", "F#m"]),
        (["Do", "Lam", "Sib7", "Sol/Si"], "do-re-mi", ["C", "Am", "Bb7", "G/B"]),
        (["Re", "fa♯m", "La7", [("si", 0, 0, 1), ("m", 1.2, 0, 0.9)]], "do-re-mi", ["D", "F#m", "A7", "Bm"]),
        (["Do", "re", "Sol7", "Fa"], "do-re-mi", ["C", "Dm", "G7", "F"]),
        (["G(E)", "Em(C♯m)", "(Am7", "D7)"], None, ["G (E)", "Em (C#m)", "(Am7)", "(D7)"]),
        ([[("G", 0, 0, 1), ("(E)", -0.3, 1.1, 1)], "D7"], None, ["G (E)", "D7", "", ""]),
        ([[("C", 0, 0, 1), ("6", 0.6, 0.5, 0.6), ("9", 0.6, 0, 0.6)], "D7"], None, ["C6/9", "D7", "", ""]),
        (
            [[("G7", 0, 0, 1), ("(", 1.1, 0, 1.2), ("♯11", 1.8, 0.5, 0.6), ("♭9", 1.9, 0, 0.6), (")", 2.8, 0, 1.2)]],
            None,
            ["G7(#11b9)", "", "", ""],
        ),
        ([[("C", 0, 0, 1), ("7", 0.6, 0.55, 0.6), ("mi", 0.6, 0, 0.6)], "F"], None, ["Cmi7", "F", "", ""]),
    ],
)
def test_ways_to_letter_a_chord(pages, bars, naming, expected):
    reading = lettered(pages["blank"][0], *bars)
    assert (reading.plan.get("chord_names"), harmony(reading), reading.findings) == (naming, expected, [])


def test_a_chord_over_a_rule_has_the_bass_under_it(pages):
    reading = lettered(pages["blank"][0], [("Am", 0, 1, 1), ("G", 0.2, 0, 1)], "D7", rule=True)
    assert harmony(reading)[0] == "Am/G"


def test_a_table_of_diagrams_over_the_music_is_listed_and_gives_no_chords(pages):
    page = pages["blank"][0]
    space, top = page.staves[0].space, page.staves[0].top - 10 * page.staves[0].space
    grid = Grid(Box(200, top, 200 + 5 * space, top + 4 * space), 6, space)
    name = Word("Em", Box(205, top - 3 * space, 215, top - 1.5 * space), top - 1.5 * space, 2.2 * space)
    reading = lettered(replace(page, grids=[grid], words=[name]), "C", "G7")
    assert harmony(reading) == ["C", "G7", "", ""]
    assert ["a table of chord diagrams" in finding.message for finding in reading.findings] == [True]


def test_a_plain_b_in_a_flat_key_is_german_and_doubted(pages):
    reading = lettered(pages["in F"][0], "F", "B", "C7")
    assert (harmony(reading)[:3], [finding.bar for finding in reading.findings]) == (["F", "Bb", "C7"], [2])


def test_an_unread_glyph_in_a_chord_is_a_doubt(pages):
    reading = lettered(pages["blank"][0], "C", "G7\ufffd/B", "Am")
    assert harmony(reading)[:3] == ["C", "G7/B", "Am"]
    assert [(finding.bar, finding.severity, "G7?/B" in finding.message) for finding in reading.findings] == [
        (2, "warning", True)
    ]


@pytest.mark.parametrize(
    ("font", "codes", "text"),
    [
        ("OpusChordsSansStd", "E¨Œ„Š7", "E♭maj7"),
        ("Inkpen2Chords", "F©‹7(b5)", "F♯m7(♭5)"),
        ("RepriseChordsStd", "\uf047\uf093\uf034", "Gsus4"),
        ("TT1A2t00", "B¨‹7", "B♭m7"),
        ("OpusChords", "C7å", "C7\ufffd"),
        ("MuseJazzMedium", "E\ue10d\ue184/F\ue10c", "E♭dim/F♯"),
        ("JazzCord", "B!@7", "B♭Δ7"),
        ("ItaMus", "AGf", "LaSolfa"),
        ("lilyjazz-chord", "F<@", "F♯ø"),
        ("Times", "©2020 ABBA Music", "©2020 ABBA Music"),
    ],
)
def test_a_chord_fonts_codes_are_spelt(font, codes, text):
    spellings = chord_spellings(Font(font, codes={n: Code(code, "", 0.5) for n, code in enumerate(codes)}))
    assert "".join(spellings.get(code, code) for code in codes) == text


@pytest.mark.parametrize(
    ("font", "code", "label"),
    [
        ("OpusTextStd", "$", "segno"),
        ("HelsinkiText", "\uf05f", "text:‿"),
        ("BroadwayCopyist", "\uf0c7", "bar-repeat-2"),
        ("OpusStd", "_", None),
        ("Times", "$", None),
    ],
)
def test_a_makers_own_codes(font, code, label):
    assert own_label(Font(font), Code(code, "", 0.5)) == label
