"""Figured bass and fingerings, read from pages that MuseScore and LilyPond printed, and from digits added to them."""

from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from support.plans import compiled, plan
from support.printed_plans import printed_symbols
from support.proofreading import printed

from scorewright.core.notation.time import QUARTER
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import Box, Glyph, PageSymbols, Word
from scorewright.omr.pdf.content.fonts import Code, Font
from scorewright.omr.pdf.content.ink import read_ink
from scorewright.omr.pdf.glyphs.figure_fonts import take_figures
from scorewright.omr.pdf.page import read_symbols

HERE = Path(__file__).parent
CELLO = [{"id": "s", "instrument": "cello"}]
CONTINUO = plan(
    "C3/4!figures'#' D3!figures'6 #4 2' E2!figures'5b' C2!figures'6\\\\'",
    ["G2/1!figures'6 4'", "@3 !figures'5 3'"],
    "A2/4!figures'(6)' B2!figures'[b]7' C3!figures'4+' D3!figures'11 9'",
    "E3/4!figures^'#' F3!figures^'b' G3!figures^'6 5' A3!figures^'n'",
    "C3/2!figures'7_ 5' D3!figures'6'",
    parts=CELLO,
)
BARE = plan(*["C3/4 D3 E3 F3"] * 2, parts=CELLO)


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return printed_symbols(tmp_path_factory.mktemp("figures"), {"bare": BARE})["bare"][0]


def bars_of(reading):
    return compiled(reading.plan).score.bars


def figures(bars, staff=0):
    return [
        " | ".join(
            f"{onset / QUARTER + 1:g}:{'^' if mark.side else ''}{mark.value}"
            for onset, mark in bar.staves[staff].directions
            if mark.name == "figures"
        )
        for bar in bars
    ]


def notes(bars, staff=0):
    return [[note for event in bar.staves[staff].voices[0] for note in event.notes] for bar in bars]


def fingerings(bars, staff=0):
    return [
        " ".join(f"{note.step}:{mark.name[0]}{mark.value}" for note in own for mark in note.marks)
        for own in notes(bars, staff)
    ]


def with_words(page, columns, drop=2.0, **style):
    """The page with each column of texts under one of its notes, in a text font."""
    staff, words = page.staves[0], []
    heads = sorted(glyph.box.x for glyph in page.glyphs if glyph.name == "head-black")
    for x, column in zip(heads, columns.split("|"), strict=False):
        for row, text in enumerate(column.split()):
            top, half = staff.bottom + (drop + 2 * row) * staff.space, 0.45 * len(text) * staff.space
            box = Box(x - half, top, x + half, top + 1.3 * staff.space)
            words.append(Word(text, box, box.bottom, 2 * staff.space, **style))
    return replace(page, words=page.words + words)


def test_musescores_figures_come_back_and_change_no_note(tmp_path):
    reading = assemble([read_symbols(pymupdf.open(printed(tmp_path, CONTINUO))[0], "1")])
    bars = bars_of(reading)
    assert figures(bars) == figures(compiled(CONTINUO).score.bars)
    assert not any(note.alter or note.marks for own in notes(bars) for note in own)
    assert reading.findings == []


def test_lilyponds_figures_and_fingerings():
    reading = assemble([read_symbols(pymupdf.open(HERE / "figures_lilypond.pdf")[0], "1")])
    bars = bars_of(reading)
    assert figures(bars, 1) == [
        "1:#6 | 2:# | 3:6\\ | 4:5/",
        "1:6 4 | 2:5 n3 | 3:[6] | 4:b7 b",
        "1:6_ 5_ | 2:_ _ | 3:_ 4 | 4:10 +4",
        "1:4 | 3:3",
    ]
    assert fingerings(bars) == [
        "C:f1 D:f2 E:f3 F:f4-5",
        "C:f1 E:f3 G:f5 D:f2 A:f4",
        "G:s3 A:s2 B:pi C:pm",
        "D:pa C:f0",
    ]
    assert not any(note.alter or note.marks for own in notes(bars, 1) for note in own)
    assert reading.findings == []


def test_figures_typed_as_lyrics(bare):
    bars = bars_of(assemble([with_words(bare, "6|#|6 5|b7|4 2|7♭ 5|#6|3")]))
    assert figures(bars) == ["1:6 | 2:# | 3:6 5 | 4:b7", "1:4 2 | 2:7b 5 | 3:#6 | 4:3"]
    assert fingerings(bars) == ["", ""]
    assert not any(event.lyrics for bar in bars for event in bar.staves[0].voices[0])


def test_accidentals_alone_are_figures_unless_they_suit_their_notes(bare):
    assert figures(bars_of(assemble([with_words(bare, "♭|♯|♯")]))) == ["1:b | 2:# | 3:#", ""]
    assert figures(bars_of(assemble([with_words(bare, "♯||♭|♯", drop=-7)]))) == ["", ""]


def test_a_left_hands_fingering_is_no_figured_bass(bare):
    bars = bars_of(assemble([with_words(bare, "5|4|3|2|1|31|2|1")]))
    assert figures(bars) == ["", ""]
    assert fingerings(bars) == ["C:f5 D:f4 E:f3 F:f2", "C:f1 D:f31 E:f2 F:f1"]


@pytest.mark.parametrize("columns", ["6|4|2|1|6|1|1|7", "6|7|8|9", "6"], ids=["trombone", "counting", "one"])
def test_other_numbers_are_no_figured_bass(bare, columns):
    assert figures(bars_of(assemble([with_words(bare, columns)]))) == ["", ""]


def test_a_number_that_is_read_as_nothing_is_listed(bare):
    (finding,) = assemble([with_words(bare, "|6")]).findings
    assert "“6”" in finding.message


def test_a_guessed_figure_is_a_doubt(bare):
    box = with_words(bare, "6").words[-1].box
    reading = assemble([replace(bare, glyphs=[*bare.glyphs, Glyph("figure-6", box, 0.4)])])
    assert figures(bars_of(reading))[0] == "1:6"
    assert ["unclear" in finding.message for finding in reading.findings] == [True]


@pytest.mark.parametrize(
    ("font", "code", "names"),
    [
        ("Bravura", "\uea5c", ["figure-6-backslashed"]),
        ("Bravura", "\ued13", ["finger-3"]),
        ("Bravura", "\ued19", ["finger-i"]),
        ("Bravura", "\ue838", ["string-5"]),
        ("OpusFiguredBassStd", "f", ["figure-4", "figure-sharp"]),
        ("OpusFiguredBassStd", "\uf04d", ["figure-flat", "figure-7"]),
        ("Times", "6", []),
    ],
)
def test_fonts_for_figures(font, code, names):
    character = read_ink(pymupdf.open(HERE / "figures_lilypond.pdf")[0]).characters[0]
    character.face.font, character.face.code = Font(font), Code(code, "", 0.5)
    symbols = PageSymbols("1", 1, 1, 1)
    assert len(take_figures([character], symbols)) == (0 if names else 1)
    assert [glyph.name for glyph in symbols.glyphs] == names
