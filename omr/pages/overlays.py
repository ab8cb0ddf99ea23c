"""What the reader saw on a page, drawn for `--verbose`."""

import textwrap
from typing import TYPE_CHECKING

from PIL import Image

from scorewright.core.language.printer import format_staff_bar
from scorewright.core.score.model import Score
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.preparing.overlays import BLUE, GREEN, MAGENTA, ORANGE, PURPLE, RED, TEAL, Overlay, is_wanted
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.model.symbols import UNKNOWN, PageSymbols, beam_ink

if TYPE_CHECKING:
    from scorewright.omr.scan.network.detections import Detections

SURE = 0.6
# So common that their names would hide the page.
_UNLABELLED = ("head-black", "dot")
_MASK_COLOURS = {"staff": TEAL, "stem": BLUE, "barline": BLUE, "beam": ORANGE, "curve": GREEN, "hairpin": PURPLE}
CHARACTER_PX = 12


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
    for stem in symbols.stems:
        overlay.pen.line([stem.root, stem.tip], BLUE, 2)
    for beam in (*symbols.beams, *beam_ink(symbols.stems, symbols.staves[0].space if symbols.staves else 1)):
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


def draw_bars(workdir: Workdir, score: Score) -> None:
    """The bars that a reader assembled, written over their pages."""
    for page in (page for page in read_piece(workdir.path).pages if page.systems):
        overlay = Overlay(page.id, Image.fromarray(workdir.image(workdir.page(page.id))))
        for system in page.systems:
            for printed in (each for each in system.bars if 0 < each.number <= len(score.bars)):
                bar, width = score.bars[printed.number - 1], max(int(printed.right - printed.left) // CHARACTER_PX, 6)
                is_doubted = any(mark.name == "doubt" for each in bar.staves for _, mark in each.directions)
                box = printed.left + 2, system.top, printed.right - 2, system.bottom
                overlay.box(RED if is_doubted else GREEN, box, printed.label)
                for staff, carried in zip(system.staves, system.carried(score.staff_count) or (), strict=False):
                    notes = " | ".join(voice for n in carried for voice in format_staff_bar(bar.staves[n - 1], bar))
                    overlay.text(BLUE, printed.left + 6, staff.bottom + 4, textwrap.fill(notes, width, max_lines=4))
        overlay.save("7-bars", "Under each staff, the draft's text. Red: the reader doubts the bar.")
