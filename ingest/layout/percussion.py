"""Telling percussion staves of one to three lines from table rules, underlining, voltas and pedal lines."""

from dataclasses import replace

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray, boxes, longest_run, opened, runs
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band
from scorewright.ingest.layout.strokes import Stroke, find_strokes
from scorewright.ingest.layout.tracing import Trace

MIN_LENGTH_SP = 20
MAX_CRACK_SP = 1.5
# The letters of a name before the line make shorter runs of ink than this.
MIN_OPENING_SP = 2.5
MIN_COVER = 0.85
# A line with more ink around it is part of a picture.
MAX_INK_AROUND = 0.35
# How nearly its two ends must agree with those of a staff beside it.
MAX_OVERHANG_SP = 2.0
CLEF_REACH_SP = (0.5, 4.0)
# In square staff spaces, on each side of the line.
MIN_CLEF_INK = 0.2
# The length of line that clefs, notes and rests lie across. A table's writing stays between its rules.
MIN_CROSSED_SP = 0.6
# A thicker stroke may be half of a percussion clef.
MAX_THIN_SP = 0.28
MAX_OVERSHOOT_SP = 0.3
# The strokes of a picture are seldom as bare as this.
MIN_TICK_SCORE = 2.0
# A black notehead: the disc that fits in it, its height, and its width over its height.
HEAD_CORE_SP, HEAD_HEIGHT_SP, HEAD_SHAPES = 0.55, 1.05, (1.0, 1.6)
# Against the size that the page was taken to have. A lower blob is a rest, or the side of a whole note.
MIN_HEAD_SP = 0.75
MIN_HEADS = 6


def percussion_staves(traces: list[Trace], darkness: Gray, staves: list[Band]) -> list[Band]:
    """The traces that are staves, beside the page's other `staves`. Of two that overlap, the earlier is kept."""
    lines = [line for trace in traces if (line := _long_line(trace, darkness))]
    if not staves and (space := _space_of_heads(lines)):
        resized = (replace(t, spaces=np.full(len(t.spaces), space)) if t.lines == 1 else t for t in traces)
        lines = [line for trace in resized if (line := _long_line(trace, darkness))]
    barlines = {line: [s for s in find_strokes(line) if s.cover > 0.9 and s.head < 0.4] for line in lines}
    found: list[Band] = []
    # The second round finds the inner staves of a system, whose barlines run on both ways.
    for line in (*lines, *lines):
        known = [*staves, *found]
        if not any(_is_within(line, staff) for staff in known) and (staff := _as_staff(line, barlines[line], known)):
            found.append(staff)
    return found


def _long_line(trace: Trace, darkness: Gray) -> Band | None:
    band = Band.along(trace, darkness)
    inked = band.line_darkness.min(0) > band.threshold
    left, right = longest_run(inked, MAX_CRACK_SP * band.space)
    left += next((start for start, stop in runs(inked[left:right]) if stop - start > MIN_OPENING_SP * band.space), 0)
    if right - left < MIN_LENGTH_SP * band.space or inked[left:right].mean() < MIN_COVER:
        return None
    return replace(band, left=left, right=right) if band.ink[:, left:right].mean() <= MAX_INK_AROUND else None


def _space_of_heads(lines: list[Band]) -> float | None:
    """The staff space, from the black noteheads on lone lines."""
    heights = []
    for line in (line for line in lines if line.lines == 1):
        size = (line.pixels(HEAD_CORE_SP), round(HEAD_CORE_SP * ROWS_PER_SPACE))
        disc = np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, size), np.uint8)
        near = line.solid[TOP_ROW - ROWS_PER_SPACE : TOP_ROW + ROWS_PER_SPACE + 1, line.left : line.right]
        for box in boxes(opened(near, disc)):
            height = box.height * line.space / ROWS_PER_SPACE
            if height > MIN_HEAD_SP * line.space and HEAD_SHAPES[0] < box.width / height < HEAD_SHAPES[1]:
                heights.append(height)
    return float(np.median(heights)) / HEAD_HEIGHT_SP if len(heights) >= MIN_HEADS else None


def _is_within(line: Band, staff: Band) -> bool:
    x = line.right
    return staff.top(x) - staff.space < line.bottom(x) and line.top(x) < staff.bottom(x) + staff.space


def _as_staff(line: Band, barlines: list[Stroke], staves: list[Band]) -> Band | None:
    if _stands_alone(line, barlines, is_among_ruled=any(staff.lines > 3 for staff in staves)):
        return line
    slack = MAX_OVERHANG_SP * line.space
    for other in sorted(staves, key=lambda staff: abs(staff.middle - line.middle))[:2]:
        # The part's name may run into the line.
        if abs(other.right - line.right) < slack and -5 * slack < line.left - other.left < slack:
            staff = replace(line, left=max(line.left, other.left))
            if line.lines == 1 and len(barlines) >= 2 and _has_clef(staff):
                return staff
            if _shares_barlines(barlines, other) and (line.lines == 1 or _is_crossed(staff, barlines)):
                return staff
    return None


def _stands_alone(line: Band, barlines: list[Stroke], is_among_ruled: bool) -> bool:
    """Whether its own barlines show it to be a staff. A table's verticals run on to the next rules."""
    # In a system of percussion alone, the barlines of an outer staff stop short on one side only.
    overshoot = max if is_among_ruled else min
    ticks = [s for s in barlines if overshoot(s.above, s.below) < MAX_OVERSHOOT_SP and s.shape_score > MIN_TICK_SCORE]
    if len(ticks) < 2 or not _is_crossed(line, barlines) or (is_among_ruled and not _has_clef(line)):
        return False
    # The page may be upside down.
    return min(line.right - ticks[-1].x, ticks[0].x - line.left) < MAX_OVERHANG_SP * line.space


def _shares_barlines(barlines: list[Stroke], other: Band) -> bool:
    inner = [stroke.x for stroke in barlines if other.left + 4 * other.space < stroke.x < other.right - 2 * other.space]
    theirs = [stroke.x for stroke in find_strokes(other) if stroke.score() > 0 or stroke.above + stroke.below > 2.5]
    return sum(any(abs(x - their) < 0.5 * other.space for their in theirs) for x in inner) >= max(2, 0.6 * len(inner))


def _has_clef(line: Band) -> bool:
    near, far = (line.left + line.pixels(distance) for distance in CLEF_REACH_SP)
    above = line.symbols[TOP_ROW - ROWS_PER_SPACE : TOP_ROW - 3, near:far]
    below = line.symbols[TOP_ROW + 4 : TOP_ROW + ROWS_PER_SPACE + 1, near:far]
    return bool(min(np.count_nonzero(above), np.count_nonzero(below)) > MIN_CLEF_INK * ROWS_PER_SPACE * line.space)


def _is_crossed(line: Band, barlines: list[Stroke]) -> bool:
    rows = np.array(line.line_rows)
    across = line.ink[np.add.outer(rows, np.arange(-5, 6))].all(1).any(0)
    for stroke in (stroke for stroke in barlines if stroke.thickness < MAX_THIN_SP):
        reach = line.pixels(stroke.thickness)
        across[max(0, round(stroke.x) - reach) : round(stroke.x) + reach + 1] = False
    return bool(across[line.left : line.right].sum() > MIN_CROSSED_SP * line.space)
