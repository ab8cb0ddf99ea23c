"""Emits barlines, braces, brackets and multi-bar rests where the layout has them, in the style that the page shows."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from scorewright.ingest.layout.model import System
from scorewright.omr.model.symbols import Box, Glyph, PageSymbols, Point, Stroke, multirest_glyphs
from scorewright.omr.scan.measuring.straighten import TracedStaff
from scorewright.omr.scan.network.detections import CELLS_A_SPACE, Detections

# The lines of a double or repeat barline lie this near to where the layout has it.
REACH_SP = 1.7
THIN_SP, THICK_SP = 0.15, 0.5
# A thick line is at least this wide, and this many times as wide as the page's usual barline.
LEAST_THICK_SP, LEAST_THICK_RATIO = 0.36, 1.7
LEAST_MASK = 0.3
LEAST_BAR_SP = 3.0


class _Line(NamedTuple):
    x: float
    width: float


def add_barlines(
    systems: Sequence[tuple[System, list[TracedStaff]]], image: np.ndarray, detections: Detections, symbols: PageSymbols
) -> None:
    unit = detections.space
    printed = {staff: _printed_lines(staff, image, detections) for _, staves in systems for staff in staves}
    usual = median([line.width for lines in printed.values() for line in lines] or [THIN_SP])
    thick = max(LEAST_THICK_SP, LEAST_THICK_RATIO * usual)
    for system, staves in systems:
        left = min(staff.left for staff in staves)
        symbols.strokes.append(Stroke(Point(left, staves[0].top), Point(left, staves[-1].bottom), THIN_SP))
        places = [bar.right / unit for bar in system.bars]
        if system.carried_from is not None:
            places[-1] = system.carried_from / unit
        barlines = [_majority_pattern(x, [printed[staff] for staff in staves], thick) for x in places]
        # A line may break in the middle of a bar.
        if not any(abs(line.x - places[-1]) < REACH_SP for staff in staves for line in printed[staff]):
            barlines.pop()
        # A repeat sign that follows a key or a metre ends no bar, so the layout does not have it.
        for line in printed[staves[0]]:
            if line.width > thick and all(abs(line.x - x) > LEAST_BAR_SP for x in (left, *places)):
                lines = _majority_pattern(line.x, [printed[staff] for staff in staves], thick)
                if len(lines) > 1:
                    barlines.append(lines)
        _draw(barlines, staves, detections, symbols)
        for group in system.groups:
            box = Box(left - 1.3, staves[group.first - 1].top, left - 0.3, staves[group.last - 1].bottom)
            symbols.glyphs.append(Glyph(group.symbol, box))
        for bar in system.bars:
            if bar.count > 1:
                _add_multirest(max(bar.left, system.header_right) / unit, bar.right / unit, bar.count, staves, symbols)


def _printed_lines(staff: TracedStaff, image: np.ndarray, detections: Detections) -> list[_Line]:
    """The vertical lines of ink that cross the whole staff where the network sees a barline."""
    unit = detections.space
    top, bottom = (staff.top, staff.bottom) if staff.lines > 1 else (staff.top - 0.8, staff.top + 0.8)
    band = image[max(round(top * unit), 0) : round(bottom * unit)]
    cells = detections.masks["barline"][max(round(top * CELLS_A_SPACE), 0) : round(bottom * CELLS_A_SPACE)]
    if not band.size or not cells.size:
        return []
    is_ink = np.concatenate([[False], (band < 150).mean(axis=0) > 0.7, [False]])
    seen = cells.mean(axis=0) / 255
    lines = []
    for start, end in (np.flatnonzero(np.diff(is_ink)).reshape(-1, 2) / unit).tolist():
        near = seen[max(int((start - 0.1) * CELLS_A_SPACE), 0) : int((end + 0.1) * CELLS_A_SPACE) + 1]
        if near.size and near.max() > LEAST_MASK:
            lines.append(_Line((start + end) / 2, end - start))
    return lines


def _majority_pattern(x: float, staves: list[list[_Line]], thick: float) -> list[_Line]:
    """The pattern of thin and thick lines that most of the staves show here."""
    near = [[line for line in lines if abs(line.x - x) < REACH_SP] for lines in staves]
    patterns = [tuple(line.width > thick for line in lines) for lines in near]
    pattern = max(Counter(filter(None, patterns)).items(), key=lambda item: (item[1], len(item[0])), default=((), 0))[0]
    if len(pattern) < 2 and not any(pattern):
        return [_Line(x, THIN_SP)]
    alike = [lines for lines, own in zip(near, patterns, strict=True) if own == pattern]
    return [
        _Line(fmean(lines[n].x for lines in alike), THICK_SP if is_thick else THIN_SP)
        for n, is_thick in enumerate(pattern)
    ]


def _draw(barlines: list[list[_Line]], staves: list[TracedStaff], detections: Detections, symbols: PageSymbols) -> None:
    spans = [(staff.top, staff.bottom) if staff.lines > 1 else (staff.top - 1, staff.top + 1) for staff in staves]
    for upper, lower in pairwise(staves):
        covers = [
            detections.along("barline", (each[0].x, upper.bottom), (each[0].x, lower.top), 3) for each in barlines
        ]
        if covers and fmean(float((cover > LEAST_MASK).mean()) for cover in covers) > 0.7:
            spans.append((upper.bottom, lower.top))
    for line in (line for lines in barlines for line in lines):
        symbols.strokes += [Stroke(Point(line.x, top), Point(line.x, bottom), line.width) for top, bottom in spans]


def _add_multirest(left: float, right: float, count: int, staves: list[TracedStaff], symbols: PageSymbols) -> None:
    """Replace what was detected in a multi-bar rest with a whole rest under the count that the layout has read."""

    def is_part(name: str, box: Box) -> bool:
        is_inside = left < box.x < right and staves[0].top - 4 < box.y < staves[-1].bottom
        return is_inside and (
            name.startswith(("rest-", "head-")) or (name.startswith("digit-") and box.y < staves[0].top)
        )

    symbols.glyphs = [glyph for glyph in symbols.glyphs if not is_part(glyph.name, glyph.box)]
    symbols.glyphs += multirest_glyphs(count, (left + right) / 2, staves[0].top, [staff.middle for staff in staves], 1)
