"""Vertical strokes across one staff, and the measurements that tell a barline from a stem."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.arrays import Floats, Mask, grown, leading, ramp, runs
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band

# The share of the staff's height that a stroke must cover to be looked at; a dashed barline covers about half.
MIN_COVER = 0.45
MIN_OUTER_COVER = 0.2
# How far a stroke may wander from its line, to each side.
SWAY_SP = 0.06
# Sideways travel for each space of height. Photos keep some lean, however well they are flattened.
LEANS = (0.0, -0.045, 0.045, -0.09, 0.09)
LEAN_COST = 2.0
# Ink that reaches this far beyond a stroke's own edge is something joined to it.
BULGE_SP = 0.3
# The other line of a double bar lies within this, and ink spread may join the two.
TWIN_SP = 0.75
PATCH_SP = 1.5
# A notehead reaches this far past the end of its stem.
HEAD_REACH_SP = 0.6
ENDLESS_SP = 2.8
# The barline of a one-line staff reaches at least this far to each side, and at most so much further.
TICK_SP, TICK_SLACK_SP = 0.7, 1.5
MAX_TICK_CROWDING_SP = 0.45
BEST_SCORE = 3.0
WORST_SCORE = -4.0


@dataclass
class Stroke:
    """One vertical stroke. `x` is in pixels, and other lengths are in staff spaces."""

    x: float
    thickness: float
    cover: float
    # `cover` is the inked share of the staff's height; this is the same for the emptiest space.
    least_cover: float
    # How far it stops short of an outer line.
    short: float
    # How far it runs on beyond the outer lines.
    above: float
    below: float
    # The height of the tallest thing joined to one side only, as noteheads, flags and beams are.
    head: float
    # The height of the ink beside it, on its more crowded side: small for a barline, large within a digit.
    crowding: float

    @cached_property
    def shape_score(self) -> float:
        """Positive if it is shaped like a barline, ignoring how far it overshoots the staff."""
        faults = (
            3.0 * ramp(self.cover, 0.97, 0.4),
            3.0 * ramp(self.least_cover, 0.5, 0.0),
            3.0 * ramp(self.short, 0.1, 0.4),
            5.0 * ramp(self.head, 0.3, 0.7),
            5.0 * ramp(self.crowding, 0.4, 1.1),
            5.0 * ramp(self.thickness, 1.3, 2.0),
            # Gaps are forgiven in a thin, bare line only: they are also what a rest or a digit leaves.
            3.0 * ramp(self.cover, 0.95, 0.75) * ramp(self.crowding + self.thickness, 0.35, 0.7),
        )
        return max(WORST_SCORE, BEST_SCORE - sum(faults))

    def score(self, runs_up: bool = False, runs_down: bool = False) -> float:
        """Positive for a barline, on this staff alone. Overshoot is allowed on a side where it meets another staff."""
        overrun = max(0 if runs_up else self.above, 0 if runs_down else self.below)
        return max(WORST_SCORE, self.shape_score - (3.5 + 6 * (1 - self.cover)) * ramp(overrun, 0.25, 0.9))


def find_strokes(band: Band) -> list[Stroke]:
    """The staff's strokes, from left to right."""
    reach = round(TICK_SP * ROWS_PER_SPACE)
    edges = [TOP_ROW - reach, TOP_ROW, TOP_ROW + reach] if band.lines == 1 else list(band.line_rows)
    spaces = [rows for top, bottom in pairwise(edges) if len(rows := np.flatnonzero(~band.on_line[top:bottom]) + top)]
    upright = grown(band.ink, columns=band.pixels(SWAY_SP))
    x, lean = _centres(band, upright, spaces)
    if not len(x):
        return []
    rows = np.arange(len(upright))
    slant = np.multiply.outer((rows - (edges[0] + edges[-1]) / 2) / ROWS_PER_SPACE * band.space, lean)
    path = np.clip(x + slant.round().astype(int), 0, upright.shape[1] - 1)
    present = upright[rows[:, None], path]
    inside = np.concatenate(spaces)
    covers = np.array([present[space].mean(0) for space in spaces])
    above, below = leading(present[edges[0] - 1 :: -1], 0), leading(present[edges[-1] + 1 :], 0)
    first, last = spaces[0][0], spaces[-1][-1]
    short = np.maximum(leading(~present[first : last + 1], 0), leading(~present[last : first - 1 : -1], 0))
    # Ink joined far outside the staff is a slur or a word, unless the stroke ends there: then it is a head or a beam.
    margin = round(HEAD_REACH_SP * ROWS_PER_SPACE)
    up, down = (np.where(run > ENDLESS_SP * ROWS_PER_SPACE, 0, run) + margin for run in (above, below))
    own = (rows[:, None] >= edges[0] - up) & (rows[:, None] <= edges[-1] + down)
    thickness, head, crowding = _measure_sides(band, path, inside, own)
    short, above, below = np.array([short, above, below]) / ROWS_PER_SPACE
    if band.lines == 1:
        alike = np.minimum(np.minimum(above, below), TICK_SLACK_SP)
        above, below = above - alike, below - alike
    columns = [x, thickness, covers.mean(0), covers.min(0), short, above, below, head, crowding]
    strokes = [Stroke(*values) for values in np.vstack(columns).T.tolist()]
    # Over so short a height, the tail of a rest passes for a barline, but for the ink beside it.
    return [stroke for stroke in strokes if band.lines > 1 or stroke.crowding < MAX_TICK_CROWDING_SP]


def _centres(band: Band, upright: Mask, spaces: list[NDArray[np.intp]]) -> tuple[NDArray[np.intp], Floats]:
    """The column and the lean of each stroke."""
    # Darkness settles which of the columns that a stroke covers is its middle.
    weights = [
        upright[rows].mean(0, dtype=np.float32) + band.darkness[rows].mean(0, dtype=np.float32) / 1000
        for rows in spaces
    ]
    offsets = (np.arange(len(spaces)) - (len(spaces) - 1) / 2) * band.space
    by_lean = np.array(
        [
            sum(np.roll(row, -round(lean * offset)) for row, offset in zip(weights, offsets, strict=True)) / len(spaces)
            - LEAN_COST * abs(lean)
            for lean in LEANS
        ]
    )
    weight = by_lean.max(0)
    weight[: max(0, band.left - band.pixels(1))] = weight[band.right + band.pixels(0.8) :] = 0
    highest = cv2.dilate(weight[None], np.ones((1, 2 * band.pixels(0.2) + 1), np.uint8))[0]
    crests = runs((weight >= MIN_COVER + 0.08) & (weight > highest - 0.03), 1)
    x = np.array([(start + stop - 1) // 2 for start, stop in crests], int)
    # Most stems leave an outer space empty, and need no closer look.
    reach = np.ones((1, 2 * band.pixels(0.15) + 1), np.uint8)
    x = x[cv2.dilate(np.array([weights[0], weights[-1]]), reach).min(0)[x] > MIN_OUTER_COVER]
    return x, np.array(LEANS)[by_lean[:, x].argmax(0)]


def _measure_sides(
    band: Band, path: NDArray[np.intp], inside: NDArray[np.intp], own: Mask
) -> tuple[Floats, Floats, Floats]:
    """Each stroke's thickness, head and crowding."""
    half, core = band.pixels(PATCH_SP), band.pixels(SWAY_SP)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(band.filled_symbols, ((0, 0), (half, half))), 2 * half + 1, axis=1
    )
    patches = windows[np.arange(len(path))[:, None], path]
    shares = patches[inside].sum(0, dtype=np.uint8) / len(inside)
    heights = shares * (band.lines - 1 or 2 * TICK_SP)
    patches[:, :, half - core : half + core + 1] = True
    patches[:, :, 0] = patches[:, :, -1] = False
    distance = np.arange(half + 1)
    edges, bulges, crowdings = [], [], []
    for side in (slice(half, None, -1), slice(half, None)):
        reach = patches[:, :, side].argmin(2)
        twin = (distance * ((shares[:, side] > 0.95) & (distance < TWIN_SP * band.space))).max(1) + 1
        edges.append(np.maximum(np.sort(reach[inside], 0)[len(inside) // 5], twin))
        clear = edges[-1] + BULGE_SP * band.space
        bulges.append(own & (reach > clear))
        crowdings.append(np.where(distance <= clear[:, None], heights[:, side], np.inf).min(1))
    # Over one space of height a tie shows on both sides, and cancels out.
    balance = cv2.blur(bulges[0].astype(np.float32) - bulges[1], (1, ROWS_PER_SPACE + 1))
    return (edges[0] + edges[1] - 1) / band.space, np.abs(balance).max(0), np.maximum(*crowdings)
