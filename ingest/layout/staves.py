"""Staves of several lines: where each trace's lines really begin and end."""

from dataclasses import replace

import numpy as np

from scorewright.ingest.layout.arrays import Gray, Span, leading, moving_mean, runs
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band
from scorewright.ingest.layout.tracing import STRIP_PX, Strips, Trace, find_traces

MIN_LENGTH_SP = 7
# Worn type and dropouts leave gaps this wide in all the lines at once.
MAX_CRACK_SP = 1.0
# A wider gap parts two staves, as before a coda; a narrower one does so only after a barline.
MAX_DROPOUT_SP = 8
# The share of a staff in which some lines stand clear of other ink.
MIN_CLEAR_SHARE = 0.3


def find_staves(darkness: Gray, strips: Strips) -> list[Band]:
    staves: list[Band] = []
    for trace in find_traces(strips):
        if _already_found(trace, staves):
            continue
        band = Band.along(trace, darkness)
        for left, right in _extents(band):
            piece = replace(band, left=left, right=right)
            if not any(overlap(piece, other) for other in staves):
                staves.append(piece)
    return sorted(staves, key=lambda staff: staff.middle)


def overlap(one: Band, other: Band) -> bool:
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
    most = band.lines // 2 + 1
    present = inked.sum(0) >= most
    clear = present & ((inked & ~between[:-1] & ~between[1:]).sum(0) >= 2)
    steady = clear & (moving_mean(clear, 0.6 * band.space) > 0.75)
    whole = inked.sum(0) >= band.lines - 1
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
