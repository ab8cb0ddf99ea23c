import json
from collections import Counter
from pathlib import Path

import pymupdf
import pytest
from lxml import etree
from support import engraved_layouts as mei
from support.page_files import WALTZ, book, first_system, scan_pdf
from support.pdf_variants import (
    turned_and_cropped,
    with_codes_changed,
    with_outlines,
    with_scrambled_codes,
    with_type3_fonts,
)
from support.plans import musicxml, plan
from support.programs import real_musescore

from scorewright.core.process import run_program
from scorewright.editor.musescore.program import headless_environment
from scorewright.omr.pdf.page import read_symbols
from scorewright.omr.pdf.probe import has_drawn_music

FONTS = ("Emmentaler", "Bravura", "Gonville", "MuseJazz")
MUSIC = plan(
    {"key": -2, "rehearsal": "A", "s": "(C5/4.'Of'!p Bn4/8'the') F#4/4'schö-'!stacc G4'nen'!accent"},
    "<A4/8 G4 F4 G4> Ab4/2~",
    "A4/4 r/4 r/8 C4/8 r/16 D4/16 r/8",
    "R",
    "E5/2!< D5/2!end",
    "G4/1!fermata",
    title="Small-Town Song",
)
GLYPHS = {
    **{"clef-g": 1, "digit-4": 2, "flat": 3, "natural": 1, "sharp": 1, "dot": 2, "flag-1": 2, "flag-2": 1},
    **{"head-black": 11, "head-half": 3, "head-whole": 1, "rest-block": 1, "rest-4": 1, "rest-8": 2, "rest-16": 1},
    **{"dyn-p": 1, "accent": 1, "fermata": 1},
}
WORDS = {"Small-Town", "Song", "Of", "the", "schö", "nen", "A"}
# From SMuFL to the keys that Finale's and Sibelius's fonts have them on.
SONATA = {
    **{"\ue050": "&", "\ue084": "4", "\ue260": "b", "\ue261": "n", "\ue262": "#", "\ue1e7": ".", "\ue240": "j"},
    **{"\ue0a4": "œ", "\ue0a3": "˙", "\ue0a2": "w", "\ue4e3": "∑", "\ue4e5": "Œ", "\ue4e6": "‰", "\ue4e7": "≈"},
    **{"\ue520": "p", "\ue4a0": ">", "\ue4a1": ">", "\ue4c0": "U"},
}
FORMS = {
    "as exported": pymupdf.open,
    "outlines": with_outlines,
    "scrambled": with_scrambled_codes,
    "type 3": with_type3_fonts,
    "bitmaps": lambda path: with_type3_fonts(path, bitmaps=True),
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """By font, the PDF that MuseScore makes of `MUSIC` on one line."""
    folder = tmp_path_factory.mktemp("exported")

    def musescore(*arguments):
        run_program([*real_musescore().command, *arguments], timeout=90, environment=headless_environment())

    (folder / "song.musicxml").write_bytes(etree.tostring(musicxml(MUSIC), encoding="UTF-8", xml_declaration=True))
    musescore("-o", folder / "song.mscx", folder / "song.musicxml")
    for font in FONTS:
        root = etree.parse(folder / "song.mscx")
        for name, value in {"musicalSymbolFont": font, "Spatium": "1.4"}.items():
            etree.strip_elements(root, name)
            etree.SubElement(root.find(".//Style"), name).text = value
        root.write(folder / f"{font}.mscx", encoding="UTF-8", xml_declaration=True)
    jobs = [{"in": str(folder / f"{font}.mscx"), "out": str(folder / f"{font}.pdf")} for font in FONTS]
    (folder / "jobs.json").write_text(json.dumps(jobs))
    musescore("-j", folder / "jobs.json")
    return {font: folder / f"{font}.pdf" for font in FONTS}


def names(symbols):
    return Counter("rest-block" if glyph.name == "rest-1" else glyph.name for glyph in symbols.glyphs)


def pdf_of(drawing):
    return pymupdf.open("pdf", drawing.convert_to_pdf())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("font", FONTS)
def test_every_symbol_is_found_however_the_page_is_written(exported, font, form):
    symbols = read_symbols(FORMS[form](exported[font])[0], "1")

    assert names(symbols) == GLYPHS
    assert {word.text for word in symbols.words} >= WORDS
    assert (len(symbols.staves), len(symbols.beams), len(symbols.curves)) == (1, 1, 2)
    assert [hairpin.grows for hairpin in symbols.hairpins] == [True]


# Ghostscript keeps only the low byte of œ, which is where Sonata has sf.
@pytest.mark.parametrize("black_head", ["œ", "S"])
def test_sonatas_codes_are_believed_unless_the_shape_is_plainly_another(exported, black_head):
    symbols = read_symbols(with_codes_changed(exported["Bravura"], SONATA | {"\ue0a4": black_head})[0], "1")

    assert names(symbols) == GLYPHS
    # By shape alone, a whole rest is not told from a half rest.
    assert "rest-1" in [glyph.name for glyph in symbols.glyphs]


def test_lilyponds_glyphs_are_known_by_their_names():
    symbols = read_symbols(pymupdf.open(Path(__file__).with_name("lilypond.pdf"))[0], "1")

    assert names(symbols) == GLYPHS
    assert {word.text for word in symbols.words} >= WORDS - {"A"}
    assert (len(symbols.staves), len(symbols.beams), len(symbols.curves), len(symbols.hairpins)) == (1, 1, 2, 1)


def test_abcm2ps_draws_rests_flags_and_mordents_in_pieces():
    symbols = read_symbols(pymupdf.open(Path(__file__).with_name("abcm2ps.pdf"))[0], "1")

    found = names(symbols)
    assert [found[f"rest-{value}"] for value in (4, 8, 16, 32)] == [1, 3, 2, 1]
    assert {name: count for name, count in found.items() if name.startswith("flag")} == {"flag-1": 1 + 1 + 2 + 3}
    assert (found["mordent"], found["prall"], found["head-black"], found["unknown"]) == (1, 1, 13, 0)
    assert (len(symbols.staves), len(symbols.beams), len(symbols.curves), len(symbols.hairpins)) == (1, 1, 2, 1)


@pytest.mark.parametrize("font", [*mei.FONTS, "Petaluma"])
def test_verovios_outlines_are_named_by_shape(font):
    chord = f'<chord xml:id="c" dur="2">{mei.notes("e4/2 g4/2 c5/2")}</chord>'
    swelling = '<note pname="d" oct="5" dur="4" accid="f"><artic artic="acc-soft"/></note>'
    marks = '<arpeg plist="#c"/><fermata staff="1" tstamp="1"/></measure>'
    first = mei.bar(chord + swelling + mei.notes("r/8 g4/8")).replace("</measure>", marks)
    drawing = mei.drawing(mei.group(mei.staff(1)), first, mei.bar(mei.notes("a4/1")), font=font)

    symbols = read_symbols(pdf_of(drawing)[0], "1")

    found = names(symbols)
    assert found.pop("arpeggio")
    assert found == {
        **{"clef-g": 1, "digit-4": 2, "head-half": 3, "head-black": 2, "head-whole": 1},
        **{"flat": 1, "rest-8": 1, "flag-1": 1, "fermata": 1, "unknown": 1},
    }


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_is_read_as_a_viewer_turns_it(degrees):
    page = turned_and_cropped(WALTZ, degrees)[0]

    symbols, expected = read_symbols(page, "1"), read_symbols(pymupdf.open(WALTZ)[0], "1")

    assert has_drawn_music(page)
    assert names(symbols) == names(expected)
    assert symbols.glyphs[0].box == pytest.approx(expected.glyphs[0].box, abs=0.1)
    assert [word.text for word in symbols.words] == [word.text for word in expected.words]


def test_what_is_cropped_off_or_painted_over_is_not_read():
    page = pymupdf.open(WALTZ)[0]
    whole = read_symbols(page, "1")
    cuts = [(whole.staves[n - 1].bottom + whole.staves[n].top) / 2 for n in (2, 6)]
    page.draw_rect((0, cuts[1], *page.rect.br), color=None, fill=(1, 1, 1))
    page.set_cropbox((10, cuts[0], *page.rect.br))

    symbols = read_symbols(page, "1")

    assert [(staff.left, staff.top) for staff in symbols.staves] == [
        pytest.approx((staff.left - 10, staff.top - cuts[0]), abs=0.1) for staff in whole.staves[2:6]
    ]
    heads = [glyph for glyph in whole.glyphs if glyph.name == "head-black" and cuts[0] < glyph.box.y < cuts[1]]
    assert names(symbols)["head-black"] == len(heads)


def test_a_rounded_frame_is_four_lines_and_no_glyph(exported):
    symbols = read_symbols(pymupdf.open(exported["Bravura"])[0], "1")

    letter = next(word.box for word in symbols.words if word.text == "A")
    sides = [stroke.start.x for stroke in symbols.strokes if stroke.start.y < letter.top < letter.bottom < stroke.end.y]
    assert len(sides) == 2
    assert min(sides) < letter.x < max(sides)


def test_text_a_scan_and_empty_staves_hold_no_drawn_notes(tmp_path):
    text, blank = pymupdf.open(book(tmp_path / "book.pdf", "tb"))
    scan = pymupdf.open(scan_pdf(tmp_path / "scan.pdf", [first_system()]))[0]

    for page in (text, blank, scan):
        assert not has_drawn_music(page)
        assert read_symbols(page, "1") is None
    for line in range(5):
        scan.draw_line((50, 20 + 5 * line), (500, 20 + 5 * line), width=0.5)
    assert has_drawn_music(scan)
    assert read_symbols(scan, "1") is None
