"""Late voices, small notes, triplets and the ambitus, read from pages that MuseScore and LilyPond printed."""

from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from support.plans import PIANO, musicxml, notes, plan
from support.printed_plans import printed_symbols

from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import Point, Stroke
from scorewright.omr.pdf.page import read_symbols

SCALE = "C5/4 D5 E5 F5"
DUET = [{"id": "fl", "name": "Flute"}, {"id": "ob", "name": "Oboe"}]
PLANS = {
    "under a held note": plan({"s": ["E5/1", "@2 G4/4 A4/2"]}, {"s": ["E5/2 D5", "A4/2 @4 F4/4"]}),
    "in the other hand": plan({"p.1": "E5/1", "p.2": "@2.5 C3/8 E3 G3 C3/4"}, parts=PIANO),
    "triplet in a pickup": plan({"length": "pickup", "s": "3:2{G4/8 A4 B4}"}, SCALE),
    "unnumbered triplet in a pickup": plan(
        {"length": "pickup", "p.1": "3:2h{G4/8 A4 B4}", "p.2": "G3/4"}, {"p.1": "C5/1", "p.2": "C3/1"}, parts=PIANO
    ),
    "the same against another player": plan(
        {"length": "pickup", "fl": "3:2h{G4/8 A4 B4}", "ob": "G4/4"}, {"fl": "C5/1", "ob": "E4/1"}, parts=DUET
    ),
    "a lone triplet pickup that the last bar completes": plan(
        {"length": "pickup", "s": "3:2h{G4/8 A4 B4}"}, SCALE, {"length": "pickup", "s": "C5/2."}
    ),
    "a lone triplet pickup before triplets": plan(
        {"length": "pickup", "s": "3:2h{G4/8 A4 B4}"}, "3:2{C5/8 D5 E5} F5/4 E5/2", "C5/1"
    ),
    "three plain eighths as a pickup": plan({"length": "pickup", "s": "<G4/8 A4 B4>"}, SCALE, "C5/1"),
    "two voices on overlaid stems": plan(
        {"s": ["G5/4 G5 F5/2", "C4/1", "C5/8 B4 C5/4 A4/4 B4"]}, {"s": ["E5/2 D5", "C4/1", "G4/2. G4/4"]}
    ),
    "fingerings over two voices": plan({"s": ["A4/2!finger:2 A4/8!finger:3 B4", "A4/8 E4!finger:2 C4 E4"]}, time="3/4"),
    "a last eighth": plan({"s": ["E5/2 D5", "@4.5 G4/8"]}),
    "a bracket under two voices": plan({"s": ["E5/4 @3 D5/2", "3:2{G4/4 F4/8} F4/4 G4/2"]}),
    "a bracket above": plan(SCALE, "3:2{G4/4 G4/8} A4/4 G4/2"),
    "small heads": plan("[A4!small D5]/2 [G4 E5!small]/4 C5", "[F4!small C5]/1"),
    "cue notes": plan(SCALE, {"s": ["cue{r/4 C5/4 D5/8 E5 F5/4}", "R"]}, "r/4 C5/2."),
    "small notes beside full ones": plan(
        SCALE,
        {"s": "C5/4 D5 E5 r/8 D5/16!small F5!small", "barline": "double"},
        SCALE,
        "G4/8!small C5!small F5!small D5!small B4/4 A4",
    ),
    "small notes": plan(SCALE, "r/4!small C5/4!small D5/8!small E5!small F5/4!small", "r/4 C5/2."),
}
GUESSED = plan(*({"s": ["E5/1", f"@{beat} G4/4"]} for beat in (2, 3)))
UNDECIDED = plan({"length": "pickup", "s": "3:2h{G4/8 A4 B4}"}, SCALE, "3:2{C5/8 D5 E5} F5/4 E5/2")


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    return printed_symbols(tmp_path_factory.mktemp("voices"), PLANS | {"guessed": GUESSED, "undecided": UNDECIDED})


def small_notes(root):
    return [note.findtext("pitch/step") for note in root.xpath("//note[type/@size='cue']")]


@pytest.mark.parametrize("name", PLANS)
def test_a_printed_plan_comes_back(printed, name):
    reading = assemble(printed[name])
    wanted, read = musicxml(PLANS[name]), musicxml(reading.plan)
    assert notes(read) == notes(wanted)
    assert small_notes(read) == small_notes(wanted)
    assert len(read.findall(".//cue")) == len(wanted.findall(".//cue"))
    assert "doubt" not in str(reading.plan)


def test_a_pickup_that_may_be_a_triplet_has_a_doubt(printed):
    assert [each.bar for each in assemble(printed["undecided"]).findings if "may be a triplet" in each.message] == [1]


def test_an_upright_number_makes_a_triplet_of_a_pickup(printed):
    page = printed["triplet in a pickup"][0]
    upright = replace(page, words=[replace(word, italic=False) for word in page.words])
    assert notes(musicxml(assemble([upright]).plan)) == notes(musicxml(PLANS["triplet in a pickup"]))


def test_a_scanned_bracket_is_no_ending(printed):
    """The detector gives a tuplet's bracket as one line, and its number stands across that."""
    page = printed["a bracket above"][0]
    space, number = page.staves[0].space, next(word for word in page.words if word.text == "3").box
    halves = [line for line in page.strokes if line.start.x != line.end.x and abs(line.start.y - number.y) < space]
    left, right = min(line.start.x for line in halves), max(line.end.x for line in halves)
    y = number.y - space / 10
    bracket = [((left, y), (right, y)), *(((x, y), (x, y + 1.2 * space)) for x in (left, right))]
    kept = [line for line in page.strokes if max(line.start.y, line.end.y) > number.bottom + space]
    strokes = [*kept, *(Stroke(Point(*start), Point(*end), space / 10) for start, end in bracket)]
    reading = assemble([replace(page, strokes=strokes, is_scanned=True)])
    assert notes(musicxml(reading.plan)) == notes(musicxml(PLANS["a bracket above"]))
    assert "volta" not in str(reading.plan)


def test_an_entry_that_only_the_spacing_places_has_a_doubt(printed):
    reading = assemble(printed["guessed"])
    assert notes(musicxml(reading.plan)) == notes(musicxml(GUESSED))
    assert [finding.bar for finding in reading.findings if "judged by the spacing" in finding.message] == [1, 2]


@pytest.mark.parametrize(("page", "listed"), [(0, 1), (1, 0)], ids=["ambitus", "heavy lines"])
def test_lilypond(page, listed):
    reading = assemble([read_symbols(pymupdf.open(Path(__file__).with_name("voices_lilypond.pdf"))[page], "1")])
    tune = plan(
        {"length": "pickup", "key": 2, "s": "3:2{A3/8 B3 C4}"},
        {"s": ["D5/1", "@2 F4/4 A4/2"]},
        {"s": ["Bb5/2 A5", "G4/2 @4 G3/4"]},
        "3:2{D4/4 E4 F4} [A4!small D5]/2",
        "3:2h{A4/8 B4 A4} G4/4 F4/2",
    )
    read = musicxml(reading.plan)
    assert notes(read) == notes(musicxml(tune))
    assert small_notes(read) == ["A"]
    assert not any("barline" in bar for bar in reading.plan["bars"][:-1])
    assert ["ambitus" in finding.message for finding in reading.findings] == [True] * listed


def test_a_page_on_a_dark_backdrop():
    with pymupdf.open(Path(__file__).with_name("voices_lilypond.pdf")) as source:
        page = pymupdf.open().new_page(width=source[0].rect.width, height=source[0].rect.height * 2)
        page.draw_rect(page.rect, color=None, fill=(0.3, 0.3, 0.3))
        page.draw_rect((2, 2, page.rect.width - 2, page.rect.height - 2), color=None, fill=(1, 1, 1))
        page.show_pdf_page(page.rect, source, 0)
        plain, backed = (assemble([read_symbols(each, "1")]).plan["bars"] for each in (source[0], page))
    assert backed == plain
