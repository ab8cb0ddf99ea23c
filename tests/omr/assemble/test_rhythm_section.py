"""Percussion staves, slashes, drum kits and tablatures: built, printed by MuseScore, read again and verified."""

import zipfile
from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from lxml import etree
from support.plans import compiled, plan
from support.printed_plans import printed_symbols
from support.proofreading import changed, findings, prepared

from scorewright.core.notation.time import WHOLE
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import Box, Word
from scorewright.omr.pdf.page import read_symbols

DROP_D = ["D2", "A2", "D3", "G3", "B3", "E4"]
BAND = plan(
    {
        "pf": "B4/4!head:slash!stem:none B4!head:slash!stem:none B4/2!head:slash",
        "g.1": ["E4/4!tech'Capo 2' r G4/2~", "D2/2 A2/4 Bb2"],
        "g.2": ["1f0/4 r 2f8/2~", "6f0/2 5f0/4 5f1"],
        "b": "4f0/4!tech'Drop D' 3f2/8 2f0 1f12/4. 1f10/8",
        "dr": ["G5/8!x G5!x G5!x!open G5!x A5/4!x F5!head:diamond", "F4/4 C5!paren E4 D4"],
        "bo": "C5/4!tech_'R' A4!tech_'L' C5/2!tech_'R'",
        "sn": "B4/4 B4!x r B4",
    },
    {
        "pf": "B4/1!head:slash",
        "g.1": "G4/4 [G3 B3] r/2",
        "g.2": "2f8/4 [3f0 2f0] r/2",
        "b": "4f3/4 4f3 3f5 3f5",
        "dr": "B4/4!head:slash B4!head:slash G5!head:circle-x E5!head:triangle",
        "bo": "A4/1",
        "sn": "B4/1",
    },
    parts=[
        {"id": "pf", "name": "Piano", "clefs": ["treble"]},
        {"id": "g", "name": "Guitar", "clefs": ["treble8vb", "tab"], "strings": DROP_D},
        {"id": "b", "name": "Bass Guitar", "clefs": ["tab"], "strings": ["D1", "A1", "D2", "G2"]},
        {
            "id": "dr",
            "name": "Drums",
            "kit": {"F4": 36, "E4": 35, "D4": 35, "C5": 38, "G5 x": 42, "G5 circle-x": 46, "A5 x": 49}
            | {"F5 diamond": 53, "E5 triangle": 56},
        },
        {"id": "bo", "name": "Bongos", "lines": 2},
        {"id": "sn", "name": "Snare Drum", "lines": 1, "kit": {"B4": 38, "B4 x": 37}},
    ],
)


@pytest.fixture(scope="module")
def band(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("band"), BAND)


def read(pdf):
    return assemble([read_symbols(pymupdf.open(pdf)[0], "1")]).plan


def played(document):
    """By staff, each note's bar, onset, length, sound, tie, and the marks that say how it is played."""
    score = compiled(document).score
    staves = [[] for _ in range(score.staff_count)]
    for part in score.parts:
        for bar, staff, _, event in score.events(part):
            for note in event.notes:
                marks = {m[:2] for m in (*event.marks, *note.marks) if m.name in ("head", "paren", "open", "string")}
                sound = (note.name, note.drum.key * (("head", "slash") not in marks)) if note.drum else note.midi
                staves[staff].append((bar.number, event.onset, event.length, sound, note.tie, sorted(marks)))
    return [sorted(notes) for notes in staves]


def test_a_rhythm_section_comes_back(band):
    draft = read(band.parent / "source.pdf")
    assert played(draft) == played(BAND)
    assert "doubt" not in str(draft)
    assert [part.get("strings") for part in draft["parts"][1:3]] == [DROP_D, ["D1", "A1", "D2", "G2"]]
    stickings = compiled(draft).score.bars[0].staves[5].directions
    assert [mark.value for _, mark in stickings] == ["R", "L", "R"]


def test_slashes_are_silent_and_the_capo_and_the_open_hi_hat_sound(band):
    with zipfile.ZipFile(band.parent / "source.mscz") as archive:
        root = etree.fromstring(archive.read(next(name for name in archive.namelist() if name.endswith(".mscx"))))
    assert root.xpath("//Note[head='slash']/play/text()") == ["0"] * 6
    assert root.xpath("//StaffText/capoId/text()") == ["3"] or root.xpath("//Capo/fretPosition/text()") == ["2"]
    assert root.xpath("//Chord[Articulation/subtype='brassMuteOpen']/Note/pitch/text()") == ["46"]


def test_the_right_plan_has_no_findings(band, tmp_path):
    assert findings(band, tmp_path, BAND) == []


@pytest.mark.parametrize(
    ("staff", "text", "words"),
    [
        ("pf", "B4/1", "the page a slash"),
        ("g.2", "2f8/4 [4f5 2f0] r/2", "on string 4, the page fret 0 of string 3"),
        ("b", "4f3/4 4f3 3f5 3f6", "fret 5 of string 3"),
        ("b", "4f3/4. 4f3/8 3f5/4 3f5", "/4., the page"),
        ("dr", "B4/4!head:slash B4!head:slash G5!x E5!head:triangle", "the page the notehead circle-x"),
        ("bo", "C5/1", "the page A4"),
        ("sn", "B4/2 B4", "the page"),
    ],
)
def test_a_slip_is_found(band, tmp_path, staff, text, words):
    found = findings(band, tmp_path, changed(BAND, {2: {staff: text}}))
    assert {each[:2] for each in found} == {(2, compiled(BAND).score.staff_ids.index(staff) + 1)}
    assert words in " ".join(each[3] for each in found)


def test_lilyponds_rhythm_section():
    draft = read(Path(__file__).with_name("rhythm_section.pdf"))
    drums, bongos, claves, piano, guitar = (
        [(sound, WHOLE / length) for _, _, length, sound, _, _ in staff] for staff in played(draft)
    )
    assert [key for (_, key), _ in drums] == [36, 49, 42, 38, 42, 46, 36, 38, 42, 36, 51, 37, 56, 50, 44, 43]
    assert drums[-2] == (("D4", 44), 2)
    assert [key for (_, key), _ in bongos] == [60, 61, 60, 60, 61, 60, 61]
    assert [value for _, value in claves] == [8 / 3, 8, 4, 1]
    assert [value for _, value in piano] == [8 / 3, 8, 2, 1]
    assert guitar == [(40, 4), (45, 8), (50, 8), (55, 2), (59, 2), (45, 4), (64, 2), (45, 4), (50, 4), (67, 2), (50, 4)]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    slashes = "B4/4.!head:slash!stem:none B4!head:slash!stem:none"
    plans = {
        "snare": plan("B4/4 B4/8 B4 r/4 B4", "R", "B4/1", parts=[{"id": "s", "name": "Snare Drum", "lines": 1}]),
        "jig": plan(slashes, slashes, time="6/8"),
        "tab": plan("6f0/4 5f0 2f0 1f0", parts=[{"id": "s", "name": "", "instrument": "guitar", "clefs": ["tab"]}]),
    }
    return plans, printed_symbols(tmp_path_factory.mktemp("bare"), plans)


def test_one_line_alone_on_its_page(bare):
    plans, pages = bare
    assert [(staff.lines, round(staff.space)) for staff in pages["snare"][0].staves] == [(1, 5)]
    assert played(assemble(pages["snare"]).plan) == played(plans["snare"])


def test_a_beat_slash_lasts_a_beat_of_its_metre(bare):
    [page] = bare[1]["jig"]
    undotted = replace(page, glyphs=[glyph for glyph in page.glyphs if glyph.name != "dot"])
    assert played(assemble([undotted]).plan) == played(bare[0]["jig"])


def strings_with(page, words):
    return " ".join(
        compiled(assemble([replace(page, words=page.words + words)]).plan).score.parts[0].instrument.strings
    )


@pytest.mark.parametrize(
    ("text", "strings"),
    [
        ("DADGAD", "D2 A2 D3 G3 A3 D4"),
        ("Tuning: D G D G B D", "D2 G2 D3 G3 B3 D4"),
        ("Open D", "D2 A2 D3 F#3 A3 D4"),
        ("6th = D", "D2 A2 D3 G3 B3 E4"),
        ("Tune down 1/2 step", "D#2 G#2 C#3 F#3 A#3 D#4"),
        ("Capo III", "E2 A2 D3 G3 B3 E4"),
        ("Drop Dead", "E2 A2 D3 G3 B3 E4"),
    ],
)
def test_a_tuning_in_words(bare, text, strings):
    [page] = bare[1]["tab"]
    left, top = page.staves[0].left + 20, page.staves[0].top - 20
    assert strings_with(page, [Word(text, Box(left, top, left + 60, top + 8), top + 8, 10)]) == strings


def test_a_tuning_that_is_not_printed_is_a_stated_guess(bare):
    assert any("taken to be E2 A2 D3 G3 B3 E4" in each.message for each in assemble(bare[1]["tab"]).findings)


def test_a_tuning_in_letters_beside_the_lines(bare):
    [page] = bare[1]["tab"]
    staff = page.staves[0]
    boxes = [Box(staff.left - 8, y - 3, staff.left - 3, y + 3) for y in (staff.top + n * staff.space for n in range(6))]
    letters = [Word(letter, box, box.bottom, 8) for letter, box in zip("dBGDGC", boxes, strict=True)]
    assert strings_with(page, letters) == "C2 G2 D3 G3 B3 D4"


@pytest.mark.parametrize("has_frame", [True, False])
def test_a_table_is_no_percussion(has_frame):
    page = pymupdf.open().new_page()
    for y in (100, 130, 160) if has_frame else (130,):
        page.draw_line((50, y), (540, y), width=0.5)
    for x in (50, 200, 400, 540):
        page.draw_line((x, 100), (x, 160), width=0.5)
        page.insert_text((x + 4, 124), "o x o")
    assert read_symbols(page, "1") is None
