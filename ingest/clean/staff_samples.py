"""Sampling enough of the staves to measure a page's angle and size. Finding every staff is left to `layout`."""

from dataclasses import dataclass

import numpy as np

from scorewright.ingest.arrays import Box, Floats, Gray
from scorewright.ingest.clean.lines import (
    Crossings,
    Segments,
    cut_strips,
    find_lines,
    fit_segments,
    link,
    weighted_median,
)

SPACE_PX = (3.5, 64)
# Chant and bass tablature have four lines, guitar tablature six. Stripes and wood grain have more.
LINE_COUNTS = (4, 6)
MAX_UNEVENNESS_SP = 0.2
MAX_THICKNESS_SP = 0.55
MAX_STEP_SP = 0.35
# Notes hide a staff for this many strips at a time.
REACH_STRIPS = 6
MIN_LENGTH_SP = 3.0
MIN_POINTS = 4
MAX_SCATTER_SP = 0.25
# Between a staff's lines lies even paper; between the streaks of a wooden table it does not.
MAX_BLOTCHINESS = 0.24
CLEAN_BLOTCHINESS = 0.08
# A short stretch counts only if it is about as dark as the page's other staves, and clean or near them.
SURE_LENGTH_SP = 15
MIN_CONTRAST_SHARE = 0.45
MIN_ODD_CONTRAST_SHARE = 0.7
NEARBY_SP = 8
# Beams, stems and rows of letters come in fours more often than staves do.
ODD_COUNT_WEIGHT = 0.3
# Staff sizes relative to the page's commonest: from cue staves to tablature, nearer or further in a photo.
SIZE_RANGE = (0.55, 1.9)


@dataclass(frozen=True)
class StaffSamples:
    """Points along the middles of staves, and the stretches of staff that they make."""

    points: Crossings
    chain: Floats
    stretches: Segments
    strip_width: int

    @property
    def weights(self) -> Floats:
        return np.where(self.points.lines == 5, 1, ODD_COUNT_WEIGHT)

    @property
    def evidence(self) -> float:
        """The length of staff seen, in staff spaces."""
        return float((self.weights * self.strip_width / self.points.size).sum())

    @property
    def space(self) -> float:
        return weighted_median(self.points.size, self.weights)

    @property
    def slope(self) -> float:
        return weighted_median(self.stretches.slope, self.stretches.points * self.stretches.length)

    @property
    def box(self) -> Box:
        """The bounding box of the staves."""
        x, y, half = self.points.x, self.points.y, 2 * self.space
        return float(x.min()), float(y.min() - half), float(x.max()), float(y.max() + half)


def sample_staves(image: Gray, strip_width: int) -> StaffSamples | None:
    strips = cut_strips(image, strip_width)
    points = _even_runs(find_lines(strips, strip_width))
    if not len(points):
        return None
    chain = link(points, points.y, MAX_STEP_SP * points.size, REACH_STRIPS)
    found = fit_segments(points.x, points.y, chain)
    space, lines, contrast, blotchiness = (
        np.bincount(chain, values) / found.points
        for values in (points.size, points.lines, *_line_quality(strips, points))
    )
    good = (found.length >= MIN_LENGTH_SP * space) & (found.points >= MIN_POINTS)
    good &= found.scatter <= MAX_SCATTER_SP * space + 0.01 * found.length
    good &= blotchiness <= MAX_BLOTCHINESS
    if not good.any():
        return None
    usual = weighted_median(space[good], found.points[good] / space[good])
    good &= (space >= SIZE_RANGE[0] * usual) & (space <= SIZE_RANGE[1] * usual)
    sure = (found.length >= SURE_LENGTH_SP * space) & (blotchiness <= MAX_BLOTCHINESS / 2)
    share = contrast / weighted_median(contrast[good], (found.points * contrast)[good])
    strong = share >= np.where(lines == 5, MIN_CONTRAST_SHARE, MIN_ODD_CONTRAST_SHARE)
    good &= sure | (strong & ((lines == 5) | (blotchiness <= MAX_BLOTCHINESS / 2)))
    good[good] = (
        _near_other_stretches(found.where(good), usual)
        | (strong & (lines == 5) & (blotchiness <= CLEAN_BLOTCHINESS))[good]
    )
    if not good.any():
        return None
    kept = good[chain]
    return StaffSamples(points.where(kept), (np.cumsum(good) - 1)[chain[kept]], found.where(good), strip_width)


def _near_other_stretches(stretches: Segments, space: float) -> Floats:
    x, y, length = stretches.x, stretches.y, stretches.length
    across = np.abs(x - x[:, None]) - (length + length[:, None]) / 2
    near = (across < NEARBY_SP * space) & (np.abs(y - y[:, None]) < 2 * NEARBY_SP * space)
    return np.asarray(near @ length >= SURE_LENGTH_SP * space)


def _line_quality(strips: Floats, points: Crossings) -> tuple[Floats, Floats]:
    """Each sample's contrast, and its blotchiness: how much its lines and its spaces vary in brightness."""
    # The top four lines and the three spaces, which every kind of staff has.
    steps = np.arange(7) / 2 - (points.lines[:, None] - 1) / 2
    rows = (points.y[:, None] + steps * points.size[:, None]).astype(int).clip(0, strips.shape[1] - 1)
    values = strips[points.strip[:, None], rows]
    lines, spaces = values[:, ::2], values[:, 1::2]
    depth = np.maximum(spaces.mean(1) - lines.mean(1), 1)
    return depth / (spaces.mean(1) + 1), np.minimum((spaces.std(1) + lines.std(1) / 4) / depth, 0.6)


def _even_runs(lines: Crossings) -> Crossings:
    gaps = np.diff(lines.y)
    usable = (np.diff(lines.strip) == 0) & (gaps >= SPACE_PX[0]) & (gaps <= SPACE_PX[1])
    even = usable[1:] & usable[:-1] & (np.abs(np.diff(gaps)) <= MAX_UNEVENNESS_SP * gaps[1:] + 0.3)
    edges = np.flatnonzero(np.diff(even, prepend=False, append=False))
    first, last = edges[::2], edges[1::2] + 1
    count = last - first + 1
    heights, thicknesses = (np.r_[0, np.cumsum(values)] for values in (lines.y, lines.size))
    space = (lines.y[last] - lines.y[first]) / (count - 1)
    staves = Crossings(lines.strip[first], lines.x[first], (heights[last + 1] - heights[first]) / count, space, count)
    thin = (thicknesses[last + 1] - thicknesses[first]) / count <= MAX_THICKNESS_SP * space
    return staves.where(thin & (count >= LINE_COUNTS[0]) & (count <= LINE_COUNTS[1]))
