"""MuseScore 3 and the MuseScore 4.0 core. The truth is their own export of the score that they printed."""

import json
import zipfile
from pathlib import Path

from lxml import etree

from benchmarks.engravers.content import printed_notes, require_same_notes
from benchmarks.engravers.excerpt import MARGIN_MM
from benchmarks.engravers.job import Engraved, GarbledError, Look, produce
from scorewright.core.errors import InputError
from scorewright.core.storage.archive import read_score_xml

FONTS_3 = ("Emmentaler", "Bravura", "Gonville", "MuseJazz")
FONTS_4 = ("Leland", "Petaluma", "Finale Maestro", "Finale Broadway")
TEXT_FONTS = {"Emmentaler": "MScore Text", "Gonville": "Gootville Text"}
MM_PER_INCH = 25.4
OFFSCREEN = {"QT_QPA_PLATFORM": "offscreen"}
WEBMSCORE = Path(__file__).resolve().with_name("webmscore.cjs")


def engrave_3(source: Path, look: Look) -> Engraved:
    score, batch, pdf, truth = map(source.with_name, ("score.mscx", "batch.json", "score.pdf", "export.musicxml"))
    produce(score, "mscore3", "-o", score, source, environment=OFFSCREEN)
    score.write_bytes(_restyled(score.read_bytes(), look))
    batch.write_text(json.dumps([{"in": str(score), "out": [str(pdf), str(truth)]}]))
    produce(truth, "mscore3", "-j", batch, environment=OFFSCREEN)
    return _checked(source, pdf, truth)


def engrave_4(source: Path, look: Look) -> Engraved:
    imported, score, pdf, truth = map(source.with_name, ("imported.mscz", "score.mscz", "score.pdf", "export.musicxml"))
    produce(imported, "node", WEBMSCORE, source, imported)
    with zipfile.ZipFile(imported) as old, zipfile.ZipFile(score, "w") as new:
        for name in old.namelist():
            new.writestr(name, _restyled(old.read(name), look) if name.endswith((".mss", ".mscx")) else old.read(name))
    produce(truth, "node", WEBMSCORE, score, pdf, truth)
    return _checked(source, pdf, truth)


def _restyled(document: bytes, look: Look) -> bytes:
    root = etree.fromstring(document)
    settings = {
        "musicalSymbolFont": look.font,
        "musicalTextFont": TEXT_FONTS.get(look.font, f"{look.font} Text"),
        "hideEmptyStaves": str(int(look.hide_empty_staves)),
        "createMultiMeasureRests": str(int(look.multi_bar_rests)),
        # MuseScore 3 ignores the paper size of a file that it converts.
        "pageWidth": f"{look.width_mm / MM_PER_INCH:.4f}",
        "pageHeight": f"{look.height_mm / MM_PER_INCH:.4f}",
        "pagePrintableWidth": f"{(look.width_mm - 2 * MARGIN_MM) / MM_PER_INCH:.4f}",
        **{f"page{pages}LeftMargin": f"{MARGIN_MM / MM_PER_INCH:.4f}" for pages in ("Odd", "Even")},
        **look.musescore_style,
    }
    for style in root.iter("Style"):
        etree.strip_elements(style, *settings)
        for name, value in settings.items():
            etree.SubElement(style, name).text = value
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def _checked(source: Path, pdf: Path, truth: Path) -> Engraved:
    try:
        exported = read_score_xml(truth)
    except InputError as error:
        raise GarbledError(f"MuseScore's export cannot be read: {error}") from error
    # A bar that MuseScore imports wrongly is corrupt, and then its export and its page need not agree.
    require_same_notes(printed_notes(read_score_xml(source)), printed_notes(exported))
    return Engraved(pdf, truth, exported.findtext(".//software", "MuseScore"), {})
