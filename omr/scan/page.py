"""The symbols of one scanned page."""

from collections.abc import Sequence

import numpy as np

from scorewright.ingest.layout.model import Staff, System
from scorewright.omr.model.placement import Placement
from scorewright.omr.model.symbols import PageSymbols
from scorewright.omr.scan.measuring.ink import Ink
from scorewright.omr.scan.measuring.straighten import Rail
from scorewright.omr.scan.network.candidates import distinct
from scorewright.omr.scan.network.classes import HEADS
from scorewright.omr.scan.network.detections import look
from scorewright.omr.scan.notes.beam_counts import pool_counts
from scorewright.omr.scan.notes.beams import beamed_groups
from scorewright.omr.scan.notes.false_heads import supported
from scorewright.omr.scan.notes.heads import place_heads
from scorewright.omr.scan.notes.note_symbols import set_notes
from scorewright.omr.scan.notes.stems import find_stems
from scorewright.omr.scan.notes.tremolos import tremolo_bars
from scorewright.omr.scan.signs.barlines import set_barlines
from scorewright.omr.scan.signs.curves import find_curves
from scorewright.omr.scan.signs.details import tell_tenor_clefs, twin_dots
from scorewright.omr.scan.signs.glyphs import set_signs
from scorewright.omr.scan.signs.hairpins import find_hairpins
from scorewright.omr.scan.signs.lines import set_lines
from scorewright.omr.scan.unexplained import find_unexplained


def read_symbols(image: np.ndarray, systems: Sequence[System], page_id: str, unit: float) -> PageSymbols:
    """The symbols in pixels of `image`, a clean page whose layout is `systems`. `unit` is millimetres for each pixel.

    Symbols are set on the layout's straight staves, and so may lie a little off their ink. Text is not read.
    """
    staves = [staff for system in systems for staff in system.staves]
    if not staves:
        return PageSymbols(page_id, image.shape[1], image.shape[0], unit)
    sighting = look(image, staves)
    space, (height, width) = sighting.space, image.shape
    railed = [(system, [Rail(staff, sighting) for staff in system.staves]) for system in systems]
    rails = sorted((rail for _, own in railed for rail in own), key=lambda rail: rail.top)
    symbols = PageSymbols(page_id, width / space, height / space, unit * space, is_scanned=True)
    symbols.staves = [Staff(rail.left, rail.right, rail.top, rail.bottom, rail.lines, rail.space) for rail in rails]
    ink, peaks = Ink(image, space), distinct(sighting.peaks["glyph"])
    tell_tenor_clefs(peaks, rails, ink)
    peaks += twin_dots(peaks, ink)
    heads = place_heads([peak for peak in peaks if peak.name in HEADS], rails, sighting)
    heads, stems = supported(heads, find_stems(heads, sighting), sighting)
    groups = beamed_groups(stems, sighting)
    for group in groups:
        if len(group) > 1:
            pool_counts(group, sighting)
    set_notes(heads, groups, symbols)
    symbols.beams += tremolo_bars([group[0] for group in groups if len(group) == 1], peaks, ink, sighting)
    set_signs([peak for peak in peaks if peak.name not in HEADS], heads, rails, symbols)
    set_barlines(railed, image, sighting, symbols)
    symbols.curves = find_curves(sighting, rails)
    symbols.hairpins = find_hairpins(sighting)
    set_lines(ink, sighting, rails, symbols)
    symbols.unexplained = find_unexplained(image, space, rails, symbols)
    return Placement(space, space).symbols(symbols, width, height)
