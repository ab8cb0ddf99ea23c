"""Thin lines outside the staves: voltas, the dashes of an 8va, and tuplets' brackets."""

from collections.abc import Sequence
from math import inf
from statistics import median_high

import numpy as np

from scorewright.omr.model.symbols import PageSymbols, Point, Stroke, Word
from scorewright.omr.scan.measuring.ink import PALE, Ink
from scorewright.omr.scan.measuring.straighten import TracedStaff, nearest_staff
from scorewright.omr.scan.measuring.tracing import trace
from scorewright.omr.scan.network.detections import CELLS_A_SPACE, Detections

LEAST_LENGTH_SP, LEAST_STRENGTH = 1.7, 0.4
LINE_WIDTH_SP = 0.12
# A line with ink along less of its length is dashed.
SOLID_SHARE = 0.8
LEVEL_SLOPE = 0.04
HOOK_SP, LEAST_HOOK_INK = 1.2, 0.75
LONGEST_DASH_GAP_SP, LONGEST_HIDDEN_SP = 3.0, 10.0


def add_lines(ink: Ink, detections: Detections, staves: Sequence[TracedStaff], symbols: PageSymbols) -> None:
    octave_lines = [line for word in symbols.words if word.text in ("8", "8va") if (line := _dashes_after(word, ink))]
    lines, hairlines = list(octave_lines), Ink(ink.image, ink.space, PALE)
    for path in trace(detections.masks["line"]):
        if len(path) < LEAST_LENGTH_SP * CELLS_A_SPACE or path[:, 2].mean() < LEAST_STRENGTH:
            continue
        (left, start, _), (x, y, strength), (right, end, _) = path[0].tolist(), path.mean(axis=0), path[-1].tolist()
        if abs(end - start) < LEVEL_SLOPE * (right - left) + 0.2:
            start = end = float(y)
        is_known = any(abs(line.start.y - y) < 1 and line.start.x < x < line.end.x for line in octave_lines)
        if not is_known and nearest_staff(staves, x, y).distance(y) > 0.4:
            # A tuplet's bracket is broken by its number.
            is_numbered = any(left + 1 < w.box.x < right - 1 and abs(w.box.y - y) < 0.75 for w in symbols.words)
            is_dashed = start == end and not is_numbered and hairlines.across(left, right, y, 0.3).mean() < SOLID_SHARE
            lines.append(Stroke(Point(left, start), Point(right, end), LINE_WIDTH_SP, bool(is_dashed), strength))
    symbols.strokes += lines
    symbols.strokes += [hook for line in lines for end in (line.start, line.end) if (hook := _hook(end, hairlines))]


def _hook(end: Point, ink: Ink) -> Stroke | None:
    for top, bottom in ((end.y, end.y + HOOK_SP), (end.y - HOOK_SP, end.y)):
        rows = ink.down(top, bottom, end.x, 0.4)
        if rows.size and rows.mean() > LEAST_HOOK_INK:
            return Stroke(Point(end.x, top), Point(end.x, bottom), LINE_WIDTH_SP)
    return None


def _dashes_after(word: Word, ink: Ink) -> Stroke | None:
    """The longest row of small, thin marks that starts beside the word. Dashes vary too much for the network."""
    rows, left = [], word.box.right + 0.2
    for y in np.arange(word.box.top, word.box.bottom + 0.3, 0.2).tolist():
        on, above, below = (ink.across(left, ink.image.shape[1] / ink.space, y + off, 0.15) for off in (0, -0.5, 0.5))
        if not on.size or not on.shape == above.shape == below.shape:
            continue
        reached, dashes = 0.0, 0
        blanks = (start for start, end in ink.runs(~on) if end - start > LONGEST_DASH_GAP_SP)
        first_blank = next(blanks, inf)
        for start, end in ink.runs(on & ~above & ~below):
            # A slur that comes near hides some of them.
            if start > first_blank or start - reached > (LONGEST_HIDDEN_SP if dashes > 2 else LONGEST_DASH_GAP_SP):
                break
            if 0.15 < end - start < 2:
                reached, dashes = end, dashes + 1
        rows.append((dashes, y, reached))
    most = max((dashes for dashes, _, _ in rows), default=0)
    if most < 3:
        return None
    _, y, reached = median_high(row for row in rows if row[0] == most)
    return Stroke(Point(left, y), Point(left + reached, y), LINE_WIDTH_SP, True, 0.8)
