"""A second search for long lines that tracing missed: badly worn staves, and percussion staves.

A line that is faint in every strip still shows in their median, once the strips are shifted to follow the staves
already found.
"""

from itertools import combinations

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, runs
from scorewright.ingest.layout.band import Band
from scorewright.ingest.layout.tracing import MAX_LINE_THICKNESS_PX, MAX_SPACE_PX, MIN_CONTRAST, STRIP_PX, Strips, Trace

# Where no staff has been found, a page is taken to be as many staff spaces long as A4 is, if it can be a whole page.
USUAL_LONG_SIDE_SP, USUAL_SPACES_PX = 170, (16, 24)
# A line must have this share of the darkness of the page's staff lines.
MIN_DARKNESS = 0.3
MAX_UNEVENNESS_SP = 0.2
# Nearer than this to a staff, a line is a beam, a hairpin or a run of ledger lines.
MIN_CLEARANCE_SP = 1.7
MAX_LINE_OFFSET_PX = 4
# The widest gap within one staff, which allows for a lost line.
MAX_LINE_GAP_SP = 2.4
# A longer run of close lines is hatching or ruled paper.
MAX_LINES = 15
MAX_SIZE_DIFFERENCE = 0.08


def find_missed_lines(strips: Strips, staves: list[Band]) -> tuple[list[Trace], list[Trace]]:
    """Sets of five lines, and of up to three, that run for over half the width of the music and belong to no staff."""
    height, count = strips.mean.shape
    x = (np.arange(count) + 0.5) * STRIP_PX
    left, right = min((s.left for s in staves), default=0), max((s.right for s in staves), default=x[-1] + 1)
    at = np.flatnonzero((x > left) & (x < right))
    if len(at) < 3:
        return [], []
    usual = np.clip(max(height, count * STRIP_PX) / USUAL_LONG_SIDE_SP, *USUAL_SPACES_PX)
    space = float(np.median([staff.space for staff in staves] or [usual]))
    rows = _rows_along_staves(staves, x[at], height)
    columns = np.tile(at.astype(np.float32), (height, 1))
    thin = cv2.morphologyEx(strips.mean, cv2.MORPH_TOPHAT, np.ones((MAX_LINE_THICKNESS_PX, 1), np.uint8))
    ridges = np.asarray(cv2.remap(thin, columns, rows, cv2.INTER_LINEAR), np.float32)
    profile = np.sort(cv2.dilate(ridges, np.ones((5, 1), np.uint8)), 1)[:, len(at) // 2]
    free = np.ones(height, bool)
    darkest = []
    for staff in staves:
        reach = (staff.lines - 1) * staff.space / 2 + MIN_CLEARANCE_SP * space
        near = slice(max(0, round(staff.middle - reach)), round(staff.middle + reach))
        free[near] = False
        darkest.append(profile[near].max())
    floor = max(MIN_CONTRAST, MIN_DARKNESS * float(np.median(darkest or [0])))
    lines = [(start + stop - 1) / 2 for start, stop in runs((profile > floor) & free)]

    def trace(heights: list[float], spacing: float) -> Trace:
        tops = rows[round(heights[0])] + _line_offsets(ridges, heights)
        return Trace(at.astype(float), tops, np.full(len(at), spacing), len(heights))

    worn, few = [], []
    for group in np.split(np.array(lines), np.flatnonzero(np.diff(lines) > MAX_LINE_GAP_SP * space) + 1):
        if len(group) > MAX_LINES:
            continue
        if five := _five_lines(group, space if staves else None):
            worn.append(trace(five, (five[-1] - five[0]) / 4))
            continue
        if 1 < len(group) < 4 and np.ptp(gaps := np.diff(group)) < MAX_UNEVENNESS_SP * space:
            few.append(trace(group.tolist(), float(gaps.mean())))
        if len(group) and not staves:
            # A row of beams may be darker than its staff's line.
            few += [trace([line], space) for line in group.tolist()]
        elif 0 < len(group) < 4:
            few.append(trace([float(group[profile[group.astype(int)].argmax()])], space))
    return worn, few


def _rows_along_staves(staves: list[Band], x: Floats, height: int) -> Floats:
    """For each row, the y at each `x` of a curve that runs parallel to the nearest staves."""
    rows = np.tile(np.arange(height, dtype=np.float32)[:, None], (1, len(x)))
    widest = max((staff.width for staff in staves), default=0)
    guides = sorted((staff for staff in staves if staff.width > 0.7 * widest), key=lambda staff: staff.middle)
    if guides:
        middles = [staff.middle for staff in guides]
        bows = np.array([staff.top_line[x.astype(int)] - staff.top((staff.left + staff.right) / 2) for staff in guides])
        for column, bow in enumerate(bows.T):
            rows[:, column] += np.interp(rows[:, column], middles, bow)
    return rows


def _line_offsets(thin: Floats, heights: list[float]) -> Floats:
    """How far these lines lie from their expected height in each strip."""
    shifts = np.arange(-MAX_LINE_OFFSET_PX, MAX_LINE_OFFSET_PX + 1)
    rows = np.clip(np.add.outer(shifts, np.round(heights).astype(int)), 0, len(thin) - 1)
    response = cv2.blur(thin[rows].sum(1), (5, 3)) + 1e-3
    weights = np.maximum(response - 0.8 * response.max(0), 0)
    return np.asarray(shifts @ weights / weights.sum(0))


def _five_lines(heights: Floats, space: float | None) -> list[float]:
    """The five-line grid that fits best. Faxes lose whole lines, so three are enough at the page's usual size."""
    best: list[float] = []
    most = 0
    for top, bottom in combinations(heights.tolist(), 2):
        grid, own_space = np.linspace(top, bottom, 5), (bottom - top) / 4
        present = int((np.abs(grid[:, None] - heights).min(1) < MAX_UNEVENNESS_SP * own_space).sum())
        usual = space is not None and abs(own_space / space - 1) < MAX_SIZE_DIFFERENCE
        if present > most and present >= (3 if usual else 5) and own_space < MAX_SPACE_PX:
            best, most = grid.tolist(), present
    return best
