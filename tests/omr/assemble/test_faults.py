"""What the assembler does with a page that is wrong, or that it does not understand."""

import copy
import random
import re

import pymupdf
import pytest
from support.plans import PIANO, compiled, musicxml, notes, plan, saved
from support.printed_plans import printed_symbols, signs

from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.reading import UnreadPage
from scorewright.omr.model.symbols import UNKNOWN, UNREAD_LINE, Box, Glyph, Word
from scorewright.omr.pdf.page import read_symbols
from scorewright.pipeline.operations.build import build
from scorewright.pipeline.operations.musescore import musescore_convert

TUNE = plan("C5/4 D5 E5 F5", "G5/4. F5/8 E5/4 D5", "C5/2 G4", "C5/1")
BUSY = plan(
    *[{"p.1": ["(E5/8.!p D5/16) 3:2{C#5/8 B4 A4} G4/4~", "r/4 E4/2"], "p.2": "[C3 G3]/4!stacc r/8 F3!< G3/4!end"}] * 5,
    {"p.1": "G4/2.!fermata", "p.2": "R", "repeat": "end"},
    parts=PIANO,
    time="3/4",
)


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    return printed_symbols(tmp_path_factory.mktemp("printed"), {"tune": TUNE, "busy": BUSY})


@pytest.fixture
def tune(printed):
    return copy.deepcopy(printed["tune"][0])


def outside_bar(document, number):
    return [note for note in notes(musicxml(document)) if note[1] != number]


@pytest.mark.parametrize("lost", ["flag-1", "dot"])
def test_a_bar_that_does_not_add_up_is_doubted_and_shifts_no_other(tune, lost):
    tune.glyphs = [glyph for glyph in tune.glyphs if glyph.name != lost]
    reading = assemble([tune])
    assert [bar["bar"] for bar in reading.plan["bars"] if "doubt" in str(bar)] == [2]
    assert outside_bar(reading.plan, 2) == outside_bar(TUNE, 2)
    assert len({bar.length for bar in compiled(reading.plan).score.bars}) == 1


def test_an_unknown_glyph_is_a_finding_with_its_place(tune):
    box = min((glyph.box for glyph in tune.glyphs if glyph.name == "head-half"), key=lambda box: box.left)
    box = box._replace(left=box.left + 20, right=box.right + 20)
    tune.glyphs.append(Glyph(UNKNOWN, box))
    (finding,) = [finding for finding in assemble([tune]).findings if "unknown symbol" in finding.message]
    left, top, right, bottom = map(int, finding.region.split(","))
    assert (finding.bar, finding.staff) == (3, 1)
    assert left < 100 * box.x / tune.width < right < left + 15
    assert top < 100 * box.y / tune.height < bottom < top + 15


def test_words_and_marks_that_are_left_out_ask_for_no_look(tune):
    staff = tune.staves[0]
    foot = Box(100, tune.height - 40, 160, tune.height - 30)
    tune.words.append(Word("A.12", foot, foot.bottom, 10))
    tune.glyphs.append(Glyph("trem-2", Box(staff.right - 30, staff.top - 22, staff.right - 25, staff.top - 18)))
    reading = assemble([tune])
    assert [(finding.severity, finding.detail) for finding in reading.remarks] == [
        ("note", "a tremolo that belongs to no note is left out"),
        ("note", "words apart from the music are left out: “A.12”"),
    ]
    assert "doubt" not in str(reading.plan)


def test_the_bars_of_an_unread_page_stay_unwritten(tune):
    assert compiled(assemble([tune, UnreadPage("2", 3), tune]).plan).unwritten == [5, 6, 7]


@pytest.mark.parametrize("seed", range(25))
def test_any_symbols_give_a_valid_plan(printed, seed):
    dice, page = random.Random(seed), copy.deepcopy(printed["busy"][0])
    names = [glyph.name for glyph in page.glyphs]
    for glyph in dice.sample(page.glyphs, seed):
        glyph.name = dice.choice(names)
    for symbols in (page.glyphs, page.strokes, page.beams, page.curves, page.words):
        symbols[:] = [symbol for symbol in symbols if dice.random() > 0.08]
    reading = assemble([page])
    result = compiled(reading.plan)
    assert result.errors == []
    doubts = {
        (bar.number, staff, mark.value)
        for bar in result.score.bars
        for staff, staff_bar in enumerate(bar.staves, 1)
        for _, mark in staff_bar.directions
        if mark.name == "doubt"
    }
    assert doubts == {(each.bar, each.staff, each.detail) for each in reading.findings if each not in reading.remarks}
    assert [each.detail for each in reading.findings if re.search(r'bar \d|\w-\d|head-|["_`]', each.detail)] == []


def test_parts_are_followed_through_systems_that_hide_staves(tmp_path):
    parts = [
        {"id": name, "name": name.title(), "short_name": short}
        for name, short in (("flute", "Fl."), ("oboe", "Ob."), ("violin", "Vn."))
    ]
    document = plan(
        {"flute": "C6/1", "oboe": "E5/1", "violin": "G4/1"},
        {"starts": "line", "flute": "D6/1", "violin": "A4/1"},
        {"starts": "line", "oboe": "F5/1", "violin": "B4/1"},
        {"starts": "line", "flute": "E6/1", "oboe": "G5/1"},
        parts=parts,
        hide_empty_staves=True,
    )
    build(saved(tmp_path, document), output_path=tmp_path / "trio.mscz")
    musescore_convert(tmp_path / "trio.mscz", output_path=tmp_path / "trio.pdf")
    symbols = read_symbols(pymupdf.open(tmp_path / "trio.pdf")[0], "1")
    assert len(symbols.staves) == 9
    assert notes(musicxml(assemble([symbols]).plan)) == notes(musicxml(document))


def test_black_heads_are_not_small_beside_the_taller_half_heads_of_a_jazz_font(tmp_path):
    hymn = plan("C5/2 D5/4 E5", "F5/2 grace{F5/8} E5/2", "D5/4 B4 C5/2")
    (page,) = printed_symbols(tmp_path, {"hymn": hymn})["hymn"]
    for glyph in page.glyphs:
        if glyph.name == "head-half":
            spare = glyph.box.height / 8
            glyph.box = glyph.box._replace(top=glyph.box.top - spare, bottom=glyph.box.bottom + spare)
    read = assemble([page]).plan
    assert (notes(musicxml(read)), "small" in str(read)) == (notes(musicxml(hymn)), False)


def test_a_curve_over_the_barline_to_another_pitch_is_a_slur(tmp_path):
    tune = plan({"key": -3, "s": "G4/2. (A4/4"}, "An4/2) F#4/2~", "F#4/1")
    (page,) = printed_symbols(tmp_path, {"tune": tune})["tune"]
    read = assemble([page]).plan
    assert (compiled(read).problems, signs(musicxml(read))) == ([], signs(musicxml(tune)))


def test_an_accidental_that_was_nudged_off_its_step_keeps_its_note(printed):
    page = copy.deepcopy(printed["busy"][0])
    rise = 0.45 * page.staves[0].space
    for sharp in (glyph for glyph in page.glyphs if glyph.name == "sharp"):
        sharp.box = sharp.box._replace(top=sharp.box.top - rise, bottom=sharp.box.bottom - rise)
    reading = assemble([page])
    assert (reading.plan, reading.findings) == (assemble(printed["busy"]).plan, [])


def test_a_metre_before_a_repeat_sign_is_the_next_bars(tmp_path):
    tune = plan("C5/1", {"s": "D5/2 E5", "repeat": "end"}, {"time": "3/4", "s": "F5/2."}, "G5/2.")
    (page,) = printed_symbols(tmp_path, {"tune": tune})["tune"]
    shift = 5 * page.staves[0].space
    for digit in sorted((glyph for glyph in page.glyphs if "digit" in glyph.name), key=lambda glyph: glyph.box.x)[2:]:
        digit.box = digit.box._replace(left=digit.box.left - shift, right=digit.box.right - shift)
    reading = assemble([page])
    assert ([bar.get("time") for bar in reading.plan["bars"]], reading.findings) == (["4/4", None, "3/4", None], [])


def test_a_syllable_that_was_hard_to_read_is_kept_and_doubted(tune):
    staff = tune.staves[0]
    heads = sorted((glyph.box for glyph in tune.glyphs if glyph.name.startswith("head")), key=lambda box: box.x)
    baseline = staff.bottom + 4 * staff.space
    for head, text in zip(heads, ("Sing", "a", "song", "of", "six"), strict=False):
        box = head._replace(top=baseline - staff.space, bottom=baseline)
        tune.words.append(Word(text, box, baseline, 2 * staff.space, confidence=0.6 if text == "six" else 0.99))
    bars = assemble([tune]).plan["bars"]
    assert [bar["bar"] for bar in bars if "doubt" in str(bar)] == [2]
    assert "“six” is unclear" in str(bars[1])


def test_lines_in_an_unknown_script_are_one_doubt_for_the_page(tune):
    staff, tune.is_scanned = tune.staves[0], True
    for depth in (4, 7):
        baseline = staff.bottom + depth * staff.space
        box = Box(staff.left, baseline - staff.space, staff.right, baseline)
        tune.words.append(Word(UNREAD_LINE, box, baseline, 2 * staff.space, confidence=0))
    reading = assemble([tune])
    assert [f.needs_a_look for f in reading.findings if "2 lines of words on this page" in f.message] == [True]
    assert "\ufffd" not in str(reading.plan)
