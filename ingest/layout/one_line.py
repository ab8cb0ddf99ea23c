"""Telling one-line percussion staves from table rules, underlining, voltas and pedal lines."""

from dataclasses import replace

import numpy as np

from scorewright.ingest.arrays import Gray, longest_run
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band
from scorewright.ingest.layout.strokes import Stroke, find_strokes
from scorewright.ingest.layout.tracing import Trace

MIN_LENGTH_SP = 20
MAX_CRACK_SP = 1.5
MIN_COVER = 0.85
# A line with more ink around it is part of a picture.
MAX_INK_AROUND = 0.35
# How nearly its two ends must agree with those of a staff beside it.
MAX_OVERHANG_SP = 2.0
CLEF_REACH_SP = (0.5, 4.0)
# In square staff spaces, on each side of the line.
MIN_CLEF_INK = 0.2


def one_line_staves(traces: list[Trace], darkness: Gray, staves: list[Band]) -> list[Band]:
    found = []
    for trace in traces:
        band = Band.along(trace, darkness)
        inked = band.line_darkness[0] > band.threshold
        left, right = longest_run(inked, MAX_CRACK_SP * band.space)
        if right - left < MIN_LENGTH_SP * band.space or inked[left:right].mean() < MIN_COVER:
            continue
        line = replace(band, left=left, right=right)
        if line.ink[:, left:right].mean() > MAX_INK_AROUND:
            continue
        if any(
            staff.top(right) - staff.space < line.top(right) < staff.bottom(right) + staff.space for staff in staves
        ):
            continue
        if staff := _as_staff(line, staves):
            found.append(staff)
    return found


def _as_staff(line: Band, staves: list[Band]) -> Band | None:
    barlines = [stroke for stroke in find_strokes(line) if stroke.cover > 0.9 and stroke.head < 0.4]
    slack = MAX_OVERHANG_SP * line.space
    for other in sorted(staves, key=lambda staff: abs(staff.middle - line.middle))[:2]:
        # The part's name may run into the line.
        if abs(other.right - line.right) < slack and -5 * slack < line.left - other.left < slack:
            staff = replace(line, left=max(line.left, other.left))
            if (len(barlines) >= 2 and _has_clef(staff)) or _shares_barlines(barlines, other):
                return staff
    # A table's verticals run on to the next rule, but a one-line staff's barlines stop short on both sides.
    ticks = [
        stroke
        for stroke in barlines
        if max(stroke.above, stroke.below) < 1.6 and abs(stroke.above - stroke.below) < 0.3
    ]
    closed = bool(ticks) and line.right - ticks[-1].x < slack
    return line if closed and len(ticks) >= 2 and _has_clef(line) else None


def _shares_barlines(barlines: list[Stroke], other: Band) -> bool:
    inner = [stroke.x for stroke in barlines if other.left + 4 * other.space < stroke.x < other.right - 2 * other.space]
    theirs = [stroke.x for stroke in find_strokes(other) if stroke.score() > 0 or stroke.above + stroke.below > 2.5]
    return sum(any(abs(x - their) < 0.5 * other.space for their in theirs) for x in inner) >= max(2, 0.6 * len(inner))


def _has_clef(line: Band) -> bool:
    near, far = (line.left + line.pixels(distance) for distance in CLEF_REACH_SP)
    above = line.symbols[TOP_ROW - ROWS_PER_SPACE : TOP_ROW - 3, near:far]
    below = line.symbols[TOP_ROW + 4 : TOP_ROW + ROWS_PER_SPACE + 1, near:far]
    return bool(min(np.count_nonzero(above), np.count_nonzero(below)) > MIN_CLEF_INK * ROWS_PER_SPACE * line.space)
