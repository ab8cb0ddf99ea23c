"""Finding a system's barlines: strokes that line up on its staves, and cross the same gaps as its other barlines."""

from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from scorewright.ingest.arrays import Gray, ramp, runs
from scorewright.ingest.layout.band import Band
from scorewright.ingest.layout.gaps import Gap
from scorewright.ingest.layout.strokes import BEST_SCORE, WORST_SCORE, Stroke
from scorewright.ingest.layout.systems import StrokeCache, SystemBands

# How far a barline may shift from one staff to the next; movable type and photos are not exact.
MAX_SHIFT_SP = 0.55
# StrokeCache nearer than this are one double or repeat barline.
MAX_COMPOUND_SP = 1.5
# No bar is narrower, so of two barlines this close the weaker is a stem.
MIN_BAR_SP = 2.4
THICK_SP = 0.4
CROSSED = 0.8
# Scores within this of 0 are reported as doubts.
DOUBT_MARGIN = 0.5
WORN_SCORE = 2.0


@dataclass
class Barline:
    """A single or compound barline. `left` and `right` are its outer edges, in pixels."""

    left: float
    right: float
    # Up to `BEST_SCORE`; at or below 0 it is not taken for a barline.
    score: float
    # Several strokes or a thick one: a double, final or repeat barline.
    heavy: bool = False

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


@dataclass
class _Column:
    """One x position in a system, with the stroke that each staff has there."""

    strokes: list[Stroke | None]
    xs: list[float]
    crossings: list[float]

    def score(self, through: list[bool]) -> float:
        """How like a barline it is. `through` says which gaps the system's barlines usually cross."""
        gaps = list(zip(self.crossings, through, strict=True))
        crossed = [False, *(share > CROSSED or usual for share, usual in gaps), False]
        votes = [
            stroke.score(crossed[index], crossed[index + 1]) if stroke else WORST_SCORE
            for index, stroke in enumerate(self.strokes)
        ]
        bonus = sum(
            BEST_SCORE * (ramp(share, 0.7, 0.95) - (ramp(share, 0.55, 0.2) if usual else 0)) for share, usual in gaps
        )
        return min(BEST_SCORE, (sum(votes) + bonus) / len(votes))


def find_barlines(darkness: Gray, bands: SystemBands, strokes: StrokeCache) -> tuple[list[Barline], list[Barline]]:
    """The system's barlines from left to right, and the strokes that were narrowly rejected."""
    staves = [staff for staff in bands.full_staves if staff.lines > 1] or bands.full_staves
    gaps = [Gap(darkness, *pair) for pair in pairwise(staves)]
    columns = _columns(staves, gaps, strokes, bands.space)
    inner = [column for column in columns if column.xs[0] > bands.left + 4 * bands.space]
    sure = [column.crossings for column in inner if column.score([False] * len(gaps)) > BEST_SCORE / 2]
    through = (np.median(sure, axis=0) > 0.6).tolist() if sure else [False] * len(gaps)
    candidates = [_barline(column, through, bands.space) for column in inner]
    # The cut-off follows the print quality: a flawed stroke is a stem in clean print, but a barline in worn print.
    usual = float(np.median([line.score for line in candidates if line.score > 0] or [WORN_SCORE]))
    cut = min(usual - WORN_SCORE, 1 / len(staves))
    candidates = [replace(line, score=line.score - max(cut, -DOUBT_MARGIN)) for line in candidates]
    found = _merge_close([line for line in candidates if line.score > 0], bands.space)
    if gaps and not any(line.x < bands.right - 3 * bands.space and not line.heavy for line in found):
        found = _merge_close(found + _between_staves(gaps, bands), bands.space)
    near_misses = [
        line
        for line in candidates
        if -DOUBT_MARGIN < line.score <= 0
        and all(abs(line.x - other.x) > 2 * MIN_BAR_SP * bands.space for other in found)
    ]
    return found, near_misses


def _columns(staves: list[Band], gaps: list[Gap], strokes: StrokeCache, space: float) -> list[_Column]:
    """Follow every likely stroke up and down through the system."""
    places = [np.array([stroke.x for stroke in strokes[staff]]) for staff in staves]
    lean = _lean(staves, strokes, space)
    drifts = [lean * staff.middle for staff in staves]
    seeds = [(s.shape_score, index, s.x) for index, staff in enumerate(staves) for s in strokes[staff]]
    taken: set[tuple[int, float]] = set()
    columns = []
    for score, seed, seed_x in sorted(seeds, reverse=True):
        if score < -2 or (seed, seed_x) in taken:
            continue
        met: list[Stroke | None] = [None] * len(staves)
        xs = [0.0] * len(staves)
        for way in (range(seed, len(staves)), range(seed, -1, -1)):
            x = seed_x - drifts[seed]
            for index in way:
                offsets = np.abs(places[index] - drifts[index] - x) / space
                near = [(strokes[staves[index]][n], offsets[n]) for n in np.flatnonzero(offsets < MAX_SHIFT_SP)]
                if near:
                    met[index] = best = max(near, key=lambda pair: pair[0].shape_score - 10 * pair[1])[0]
                    taken.add((index, best.x))
                    x = best.x - drifts[index] if best.shape_score > 0 else x
                xs[index] = found.x if (found := met[index]) else x + drifts[index]
        if sum(stroke is not None for stroke in met) >= len(staves) / 2:
            columns.append(
                _Column(met, xs, [gap.crossing(*pair) for gap, pair in zip(gaps, pairwise(xs), strict=True)])
            )
    return columns


def _lean(staves: list[Band], strokes: StrokeCache, space: float) -> float:
    """How far barlines move to the right for each pixel down the system."""
    clean = [np.array([s.x for s in strokes[staff] if s.shape_score > BEST_SCORE / 2]) for staff in staves]
    leans = []
    for (upper, above), (lower, below) in pairwise(zip(staves, clean, strict=True)):
        if len(above) and len(below):
            shifts = np.subtract.outer(below, above)
            nearest = shifts[np.arange(len(below)), np.abs(shifts).argmin(1)]
            leans += (nearest[np.abs(nearest) < 1.5 * space] / (lower.middle - upper.middle)).tolist()
    return float(np.median(leans)) if len(leans) >= 3 else 0.0


def _barline(column: _Column, through: list[bool], space: float) -> Barline:
    thickness = median(stroke.thickness for stroke in column.strokes if stroke)
    x = median(column.xs)
    return Barline(x - thickness * space / 2, x + thickness * space / 2, column.score(through), thickness > THICK_SP)


def _merge_close(lines: list[Barline], space: float) -> list[Barline]:
    """Join close strokes into a double or repeat barline, or keep only the better of the two."""
    joined: list[Barline] = []
    for line in sorted(lines, key=lambda line: line.x):
        last = joined[-1] if joined else None
        if last is None or line.left - last.right > MIN_BAR_SP * space:
            joined.append(line)
        elif line.left - last.right < MAX_COMPOUND_SP * space and abs(line.score - last.score) < BEST_SCORE / 2:
            heavy = last.heavy or line.heavy or line.left > last.right
            joined[-1] = Barline(last.left, max(last.right, line.right), max(last.score, line.score), heavy)
        elif line.score > last.score:
            joined[-1] = line
    return joined


def _between_staves(gaps: list[Gap], bands: SystemBands) -> list[Barline]:
    """Barlines drawn only in the gaps between staves, as editions of early music have them."""
    left = bands.left + 4 * bands.space
    length = (bands.right - left) / bands.space + 0.5
    crossed = np.mean([gap.crossings(left, left, 0, length * bands.space / gap.space) > 0.92 for gap in gaps], axis=0)
    return [
        Barline(left + start, left + stop, BEST_SCORE / 2)
        for start, stop in runs(crossed >= 0.5)
        if stop - start < bands.space
    ]
