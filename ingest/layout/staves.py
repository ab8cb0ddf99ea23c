"""Finding a page's staves, and where each begins and ends."""

from dataclasses import replace

import numpy as np

from scorewright.ingest.arrays import Gray, Span, leading, moving_mean, runs
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band
from scorewright.ingest.layout.missed_lines import MAX_SIZE_DIFFERENCE, find_missed_lines
from scorewright.ingest.layout.percussion import percussion_staves
from scorewright.ingest.layout.strokes import BEST_SCORE, find_strokes
from scorewright.ingest.layout.tracing import STRIP_PX, Trace, cut_strips, find_traces

MIN_LENGTH_SP = 7
# Worn type and dropouts leave gaps this wide in all the lines at once.
MAX_CRACK_SP = 1.0
# A wider gap separates two staves, as before a coda; a narrower one does so only after a barline.
MAX_DROPOUT_SP = 8
# The share of a staff in which some lines stand clear of other ink.
MIN_CLEAR_SHARE = 0.3
# A line shorter than this share of the longest is taken to be lost, and is not required.
LOST_LINE = 0.4
# How much more of a faded stretch is inked on the lines than between them.
MIN_FAINT_LINE_INK = 0.15
# Staff sizes relative to the page's longest staff, from an ossia to tablature.
SIZE_RANGE = (0.5, 1.7)
MIN_SHORT_STAFF_COVER = 0.85
# A table has writing in at least this share of its columns, and at most this share of those cross a rule.
MIN_WRITING = 0.15
MAX_WRITING_ACROSS = 0.06


def find_staves(darkness: Gray) -> list[Band]:
    """Every staff of the page, from the top down."""
    if min(darkness.shape) < STRIP_PX:
        return []
    strips = cut_strips(darkness)
    staves: list[Band] = []
    _add_staves(find_traces(strips), darkness, staves)
    staves = _without_strays(staves)
    worn, few = find_missed_lines(strips, staves)
    _add_staves(worn, darkness, staves)
    staves = [staff for staff in staves if not _is_table(staff)]
    staves = _to_the_margins(staves)
    staves += percussion_staves(few, darkness, staves)
    return sorted(staves, key=lambda staff: staff.middle)


def _add_staves(traces: list[Trace], darkness: Gray, staves: list[Band]) -> None:
    for trace in traces:
        if _already_found(trace, staves):
            continue
        band = Band.along(trace, darkness)
        if trace.lines == 4 and any(
            s.lines == 5 and abs(s.space / trace.space - 1) < MAX_SIZE_DIFFERENCE for s in staves
        ):
            band = Band.along(_with_lost_line(trace, band), darkness)
        for left, right in _extents(band):
            piece = replace(band, left=left, right=right)
            if not any(_overlap(piece, other) for other in staves):
                staves.append(piece)


def _with_lost_line(trace: Trace, band: Band) -> Trace:
    """Restore a four-line trace's lost outer line, on the side where the barlines overshoot."""
    barlines = [stroke for stroke in find_strokes(band) if stroke.shape_score > BEST_SCORE / 2]
    if not barlines:
        return trace
    above, below = np.median([(stroke.above, stroke.below) for stroke in barlines], axis=0)
    if max(above, below) < 0.5:
        return trace
    lost_top = above > 0.5 and (below < 0.5 or above < below)
    return Trace(trace.strips, trace.tops - trace.spaces if lost_top else trace.tops, trace.spaces, 5)


def _without_strays(staves: list[Band]) -> list[Band]:
    """Drop short staves of an odd size or line count: they are ledger lines, beams, chord grids or hatching."""
    if not staves:
        return []
    main = max(staves, key=lambda staff: staff.width)

    def is_stray(staff: Band) -> bool:
        size = staff.space / main.space
        if staff.width > 0.6 * main.width:
            return False
        if staff.lines == main.lines or staff.lines == 5:
            is_patchy = _line_cover(staff) < MIN_SHORT_STAFF_COVER * _line_cover(main)
            return is_patchy or not SIZE_RANGE[0] < size < SIZE_RANGE[1]
        return not any(other.lines == staff.lines and other.width > 0.6 * main.width for other in staves)

    return [staff for staff in staves if not is_stray(staff)]


def _to_the_margins(staves: list[Band]) -> list[Band]:
    """Extend a staff whose end has faded to the page's usual margin, if its lines show faintly there."""
    if len(staves) < 3:
        return staves
    left, right = (int(np.median(ends)) for ends in zip(*((staff.left, staff.right) for staff in staves), strict=True))
    done = []
    for staff in staves:
        alone = not any(other is not staff and abs(other.middle - staff.middle) < staff.space for other in staves)
        start = left if alone and _has_faint_lines(staff, left, staff.left) else staff.left
        stop = right if alone and _has_faint_lines(staff, staff.right, right) else staff.right
        done.append(staff if (start, stop) == (staff.left, staff.right) else replace(staff, left=start, right=stop))
    return done


def _has_faint_lines(staff: Band, start: int, stop: int) -> bool:
    if stop - start < staff.space:
        return False
    between = staff.ink[np.array(staff.line_rows[1:]) - ROWS_PER_SPACE // 2, start:stop]
    return bool(staff.ink[staff.line_rows, start:stop].mean() - between.mean() > MIN_FAINT_LINE_INK)


def _is_table(staff: Band) -> bool:
    """Whether the lines are a table's: writing stays between them, while clefs, notes and frets cross them."""
    ink = staff.ink[:, staff.left : staff.right]
    rows = np.array(staff.line_rows)
    between = ink[rows[:-1] + ROWS_PER_SPACE // 2]
    free = ink[TOP_ROW : staff.bottom_row].mean(0) < 0.9
    across = (ink[rows[1:-1] - 3] & ink[rows[1:-1] + 3]).any(0) & free
    written = between.any(0) & free
    return bool(written.mean() > MIN_WRITING and across.sum() < MAX_WRITING_ACROSS * written.sum())


def _line_cover(staff: Band) -> float:
    """The inked share of the staff's least complete line."""
    return float((staff.line_darkness[:, staff.left : staff.right] > staff.threshold).mean(1).min())


def _overlap(one: Band, other: Band) -> bool:
    left, right = max(one.left, other.left), min(one.right, other.right)
    x = (left + right) / 2
    return left < right and max(one.top(x), other.top(x)) < min(one.bottom(x), other.bottom(x)) + one.space


def _already_found(trace: Trace, staves: list[Band]) -> bool:
    middle = len(trace.strips) // 2
    x, y = (trace.strips[middle] + 0.5) * STRIP_PX, trace.tops[middle] + trace.spaces[middle] * (trace.lines - 1) / 2
    return any(staff.left < x < staff.right and staff.top(x) < y < staff.bottom(x) for staff in staves)


def _extents(band: Band) -> list[Span]:
    inked = band.line_darkness > band.threshold
    half = ROWS_PER_SPACE // 2
    between = band.darkness[TOP_ROW - half : band.bottom_row + half + 1 : ROWS_PER_SPACE] > band.threshold
    lengths = inked.sum(1)
    printed = max(3, int((lengths > LOST_LINE * lengths.max()).sum()))
    most = printed // 2 + 1
    present = inked.sum(0) >= most
    clear = present & ((inked & ~between[:-1] & ~between[1:]).sum(0) >= 2)
    steady = clear & (moving_mean(clear, 0.6 * band.space) > 0.75)
    whole = inked.sum(0) >= max(3, printed - 1)
    pieces: list[Span] = []
    for start, stop in runs(present, MAX_CRACK_SP * band.space):
        sure = start + np.flatnonzero(steady[start:stop] & whole[start:stop])
        if len(sure) < band.space:
            continue
        # Clefs and barlines cover the lines at the two ends.
        left = int(sure[0] - leading(present[: sure[0] + 1][::-1][: round(4 * band.space)]) + 1)
        right = int(sure[-1] + leading(present[sure[-1] :][: round(4 * band.space)]))
        if pieces and _is_dropout(band, pieces[-1][1], left):
            left = pieces.pop()[0]
        pieces.append((left, right))
    long_enough = (piece for piece in pieces if piece[1] - piece[0] >= MIN_LENGTH_SP * band.space)
    return [(left, right) for left, right in long_enough if clear[left:right].mean() >= MIN_CLEAR_SHARE]


def _is_dropout(band: Band, start: int, stop: int) -> bool:
    if (band.line_darkness[:, start:stop] > band.threshold).mean() > 0.35:
        return True
    ending = band.ink[TOP_ROW : band.bottom_row, max(0, start - round(0.7 * band.space)) : start]
    return stop - start < MAX_DROPOUT_SP * band.space and ending.mean(0).max() < 0.9
