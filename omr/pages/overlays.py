"""What the reader saw on a page, drawn for `--verbose`."""

from typing import TYPE_CHECKING

from PIL import Image

from scorewright.ingest.preparing.overlays import BLUE, GREEN, MAGENTA, ORANGE, PURPLE, RED, TEAL, Overlay, is_wanted
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.model.symbols import UNKNOWN, PageSymbols

if TYPE_CHECKING:
    from scorewright.omr.scan.network.detections import Detections

SURE = 0.6
# So common that their names would hide the page.
_UNLABELLED = ("head-black", "dot")
_MASK_COLOURS = {"staff": TEAL, "stem": BLUE, "barline": BLUE, "beam": ORANGE, "curve": GREEN, "hairpin": PURPLE}


def draw_detections(page_id: str, clean: Image.Image, detections: "Detections") -> None:
    overlay, space = Overlay(page_id, clean), detections.space
    for name, mask in detections.masks.items():
        overlay.picture.paste(_MASK_COLOURS.get(name, "grey"), mask=Image.fromarray(mask).resize(clean.size))
    for peak in detections.peaks["glyph"]:
        x, y, across, down = peak.x * space, peak.y * space, peak.width * space / 2, peak.height * space / 2
        _draw_glyph(overlay, (x - across, y - down, x + across, y + down), peak.name, peak.strength)
    overlay.save("3-detections", "The network's masks and glyphs, before any is filtered out. Magenta: doubtful.")


def draw_symbols(workdir: Workdir, symbols: PageSymbols) -> None:
    if not is_wanted(symbols.id, "4-symbols"):
        return
    clean = Image.fromarray(workdir.image(workdir.page(symbols.id)))
    overlay = Overlay(symbols.id, clean)
    for staff in symbols.staves:
        overlay.box(TEAL, (staff.left, staff.top, staff.right, staff.bottom))
    for stroke in symbols.strokes:
        overlay.pen.line([stroke.start, stroke.end], BLUE, max(2, round(stroke.width)))
    for beam in symbols.beams:
        overlay.pen.line([beam.start, beam.end], ORANGE, 4)
    for curve in symbols.curves:
        overlay.pen.line([curve.start, curve.middle, curve.end], GREEN, 3)
    for hairpin in symbols.hairpins:
        overlay.box(PURPLE, hairpin.box, "<" if hairpin.grows else ">")
    for glyph in symbols.glyphs:
        _draw_glyph(overlay, glyph.box, glyph.name, glyph.confidence)
    overlay.save("4-symbols", "Red: glyphs; magenta: doubtful ones; blue: strokes; orange: beams; green: curves.")

    overlay = Overlay(symbols.id, clean)
    for word in symbols.words:
        overlay.box(BLUE if word.confidence >= SURE else MAGENTA, word.box, word.text)
    overlay.save("5-words", "Magenta: doubtful. The labels' font lacks most letters outside ASCII.")

    overlay = Overlay(symbols.id, clean)
    for label, boxes in (("unexplained", symbols.unexplained), ("covered", symbols.covered)):
        for box in boxes:
            overlay.box(RED, box, label)
    overlay.save("6-unexplained-ink", f"Places that no symbol accounts for: {len(symbols.unexplained)}.")


def _draw_glyph(overlay: Overlay, box: tuple[float, ...], name: str, confidence: float) -> None:
    if name == UNKNOWN or confidence < SURE:
        overlay.box(MAGENTA, box, f"{name} {confidence:.1f}")
    else:
        overlay.box(RED, box, "" if name in _UNLABELLED else name.removeprefix("head-"))
