"""Verovio, whose SVG pages rsvg-convert turns into a PDF: text stays text, and music glyphs become outlines."""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import verovio
from lxml import etree

from benchmarks.engravers.content import (
    Note,
    mark_differences,
    notes_under_octave_lines,
    printed_notes,
    require_same_notes,
)
from benchmarks.engravers.excerpt import MARGIN_MM
from benchmarks.engravers.job import Engraved, GarbledError, Look, produce
from benchmarks.musicxml import Element, pitch_name, rounded_time
from scorewright.core.storage.archive import read_score_xml

FONTS = ("Leipzig", "Bravura", "Leland", "Gootville", "Petaluma")
# Verovio spaces its words for Times. For that name rsvg-convert may take a wider font, and they would collide.
TEXT_FONTS = "FreeSerif, Times New Roman, Times, serif"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
ALTERS = {"ff": -2, "f": -1, "nf": -1, "n": 0, "s": 1, "ns": 1, "ss": 2, "x": 2}
LONG_VALUES = {"breve": "1/2", "long": "1/4"}
MARK_KINDS = {
    "tie": "ties",
    "slur": "slurs",
    "hairpin": "hairpins",
    "dynam": "dynamics",
    "syl": "syllables",
    "harm": "chord symbols",
    **dict.fromkeys(("artic", "fermata", "trill", "turn", "mordent", "breath", "caesura"), "signs"),
}


def engrave(source: Path, look: Look) -> Engraved:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(_options(look))
    if not toolkit.loadFile(str(source)):
        raise GarbledError("Verovio cannot load the score")
    pages = [toolkit.renderToSVG(number + 1) for number in range(toolkit.getPageCount())]
    drawn = [
        group
        for page in pages
        for group in _parse(page).iter("g")
        if group.xpath(".//use | .//path | .//text | .//polyline")
    ]
    score = read_score_xml(source)
    typeset = dict(_typeset_notes(_parse(toolkit.getMEI()), {group.get("id") for group in drawn}))
    require_same_notes(printed_notes(score), set(typeset))
    shifted = {note for note, element in typeset.items() if element.get("oct.ges") not in (None, element.get("oct"))}
    if misplaced := shifted ^ notes_under_octave_lines(score):
        raise GarbledError(f"{len(misplaced)} notes are drawn in the wrong octave, first {min(misplaced)}")
    marks = Counter(map(_mark_kind, drawn))
    pdf = _print(pages, source.parent)
    return Engraved(pdf, source, f"Verovio {toolkit.getVersion()} via rsvg-convert", mark_differences(score, marks))


def _mark_kind(group: Element) -> str:
    # The second half of a mark that crosses systems has no id of its own.
    kind = MARK_KINDS.get(group.get("class", ""), "") if group.get("id") else ""
    # Verovio also files words such as "cresc." under dynamics.
    return "" if kind == "dynamics" and not group.xpath(".//use | .//@font-family[. != 'Times']") else kind


def _options(look: Look) -> dict[str, object]:
    # Verovio measures in tenths of a millimetre, and its unit is half a staff space.
    return {
        "font": look.font,
        "unit": 5 * look.staff_space_mm,
        "pageWidth": round(10 * look.width_mm),
        "pageHeight": round(10 * look.height_mm),
        **{f"pageMargin{side}": 10 * MARGIN_MM for side in ("Left", "Right", "Top", "Bottom")},
        "mmOutput": True,
        "breaks": "auto",
        "condense": "auto" if look.hide_empty_staves else "none",
        "footer": "none",
        "xmlIdSeed": 1,
    }


def _parse(document: str) -> Element:
    root = etree.fromstring(document.encode())
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    return root


def _print(pages: list[str], folder: Path) -> Path:
    # rsvg-convert ignores fonts embedded in the SVG, and would print boxes for the notes in a tempo mark.
    embedded = {font for page in pages for font in re.findall(r"font-woff2;[^,]*base64,([\w+/=]+)", page)}
    for number, font in enumerate(sorted(embedded)):
        packed = folder / f"font-{number}.woff2"
        packed.write_bytes(base64.b64decode(font))
        produce(packed.with_suffix(".ttf"), "woff2_decompress", packed)
        packed.unlink()
    fonts = folder / "fonts.conf"
    fonts.write_text(f"<fontconfig><include>/etc/fonts/fonts.conf</include><dir>{folder}</dir></fontconfig>")
    files = [folder / f"page-{number}.svg" for number in range(len(pages))]
    for file, page in zip(files, pages, strict=True):
        file.write_text(re.sub(r'font-family="Times[^"]*"', f'font-family="{TEXT_FONTS}"', page), encoding="utf-8")
    pdf = folder / "score.pdf"
    produce(pdf, "rsvg-convert", "--format=pdf", "--output", pdf, *files, environment={"FONTCONFIG_FILE": str(fonts)})
    return pdf


def _typeset_notes(mei: Element, drawn_ids: set[str | None]) -> Iterator[tuple[Note, Element]]:
    """The drawn notes, timed by their written values. Verovio's time map is for playback, where graces take time."""
    for bar, measure in enumerate(mei.iter("measure"), 1):
        for layer in measure.iterfind("staff/layer"):
            now = Fraction(0)
            for event in layer.xpath(
                ".//*[self::chord or self::rest or self::space or self::note[not(../self::chord)]]"
            ):
                length = _length(event)
                for note in event.iter("note"):
                    if note.get(XML_ID) in drawn_ids:
                        staff = note.xpath("ancestor-or-self::*/@staff | ancestor::staff/@n")[-1]
                        yield Note(bar, int(staff), rounded_time(now), _pitch(note), rounded_time(length)), note
                now += length


def _length(event: Element) -> Fraction:
    if event.xpath("ancestor-or-self::*/@grace"):
        return Fraction(0)
    value = event.get("dur", "4")
    length = 4 / Fraction(LONG_VALUES.get(value, value)) * (2 - Fraction(1, 2 ** int(event.get("dots", "0"))))
    for tuplet in event.iterancestors("tuplet"):
        length *= Fraction(int(tuplet.get("numbase", "2")), int(tuplet.get("num", "3")))
    # Each note of a tremolo between two is written with the value of both.
    return length / 2 if event.xpath("ancestor::fTrem") else length


def _pitch(note: Element) -> str:
    if note.get("pname") is None:
        # An unpitched note has a place on the staff, counted from the bottom line, which MusicXML calls E4.
        octave, step = divmod(int(note.get("loc", "0")) + 30, 7)
        return pitch_name("CDEFGAB"[step], 0, octave)
    (accidental, *_) = note.xpath(".//@accid") + note.xpath(".//@accid.ges") + ["n"]
    return pitch_name(note.get("pname", ""), ALTERS.get(accidental, 0), int(note.get("oct.ges") or note.get("oct", "")))
