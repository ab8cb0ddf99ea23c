"""The barlines of a system: strokes that its staves agree on, and that cross between staves where the others do."""

from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from scorewright.ingest.layout.arrays import Gray, ramp, runs
from scorewright.ingest.layout.band import Band
from scorewright.ingest.layout.gaps import Gap
from scorewright.ingest.layout.strokes import CLEAN, WORST, Stroke
from scorewright.ingest.layout.systems import Stack, Strokes

# How far a barline may shift from one staff to the next; movable type and photos are not exact.
MAX_SHIFT_SP = 0.55
# Strokes nearer than this are one double or repeat barline.
MAX_COMPOUND_SP = 1.5
# No bar is narrower, so of two barlines this close the weaker is a stem.
MIN_BAR_SP = 2.4
THICK_SP = 0.4
CROSSED = 0.8
# Scores within this of 0 are reported as doubts.
UNSURE = 0.5
WORN = 2.0


@dataclass
class Barline:
    """From its first stroke to its last, in pixels."""

    left: float
    right: float
    # Up to `CLEAN`; at or below 0 it is not taken for a barline.
    score: float
    # Several strokes or a thick one: a double, final or repeat barline.
    heavy: bool = False

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


@dataclass
class _Column:
    """One place along the system, with the stroke that each staff has there."""

    strokes: list[Stroke | None]
    xs: list[float]
    crossings: list[float]

    def score(self, through: list[bool]) -> float:
        crossed = [
            False,
            *(share > CROSSED or usual for share, usual in zip(self.crossings, through, strict=True)),
            False,
        ]
        votes = [
            stroke.score(crossed[index], crossed[index + 1]) if stroke else WORST
            for index, stroke in enumerate(self.strokes)
        ]
        bonus = sum(
            CLEAN * (ramp(share, 0.7, 0.95) - usual * ramp(share, 0.55, 0.2))
            for share, usual in zip(self.crossings, through, strict=True)
        )
        return min(CLEAN, (sum(votes) + bonus) / len(votes))


def find_barlines(darkness: Gray, stack: Stack, strokes: Strokes) -> tuple[list[Barline], list[Barline]]:
    """The system's barlines from left to right, and the strokes that only just failed to be."""
    staves = [staff for staff in stack.full_staves if staff.lines > 1] or stack.full_staves
    gaps = [Gap(darkness, *pair) for pair in pairwise(staves)]
    columns = _columns(staves, gaps, strokes, stack.space)
    inner = [column for column in columns if column.xs[0] > stack.left + 4 * stack.space]
    sure = [column.crossings for column in inner if column.score([False] * len(gaps)) > CLEAN / 2]
    through = (np.median(sure, axis=0) > 0.6).tolist() if sure else [False] * len(gaps)
    candidates = [_barline(column, through, stack.space) for column in inner]
    # Among flawless barlines a flawed stroke is a stem; among worn ones it is one more of them.
    usual = float(np.median([line.score for line in candidates if line.score > 0] or [WORN]))
    cut = min(usual - WORN, 1 / len(staves))
    candidates = [replace(line, score=line.score - max(cut, -UNSURE)) for line in candidates]
    found = _compounded([line for line in candidates if line.score > 0], stack.space)
    if gaps and not any(line.x < stack.right - 3 * stack.space and not line.heavy for line in found):
        found = _compounded(found + _between_staves(gaps, stack), stack.space)
    near_misses = [
        line
        for line in candidates
        if -UNSURE < line.score <= 0 and all(abs(line.x - other.x) > 2 * MIN_BAR_SP * stack.space for other in found)
    ]
    return found, near_misses


def _columns(staves: list[Band], gaps: list[Gap], strokes: Strokes, space: float) -> list[_Column]:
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


def _lean(staves: list[Band], strokes: Strokes, space: float) -> float:
    """How far barlines move to the right for each pixel down the system."""
    clean = [np.array([s.x for s in strokes[staff] if s.shape_score > CLEAN / 2]) for staff in staves]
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


def _compounded(lines: list[Barline], space: float) -> list[Barline]:
    joined: list[Barline] = []
    for line in sorted(lines, key=lambda line: line.x):
        last = joined[-1] if joined else None
        if last is None or line.left - last.right > MIN_BAR_SP * space:
            joined.append(line)
        elif line.left - last.right < MAX_COMPOUND_SP * space and abs(line.score - last.score) < CLEAN / 2:
            heavy = last.heavy or line.heavy or line.left > last.right
            joined[-1] = Barline(last.left, max(last.right, line.right), max(last.score, line.score), heavy)
        elif line.score > last.score:
            joined[-1] = line
    return joined


def _between_staves(gaps: list[Gap], stack: Stack) -> list[Barline]:
    """Editions of early music draw barlines in the gaps and leave the staves clear."""
    left = stack.left + 4 * stack.space
    length = (stack.right - left) / stack.space + 0.5
    crossed = np.mean([gap.crossings(left, left, 0, length * stack.space / gap.space) > 0.92 for gap in gaps], axis=0)
    return [
        Barline(left + start, left + stop, CLEAN / 2)
        for start, stop in runs(crossed >= 0.5)
        if stop - start < stack.space
    ]
