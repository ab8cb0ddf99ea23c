"""Tracing sets of evenly spaced lines across the page, whatever their size, slope or curvature.

The page is cut into narrow vertical strips. Four or more evenly spaced lines in one strip are a sample. Samples that
continue one another form a chain, and a chain is smoothed into a trace.
"""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray, longest_run, runs

# In pixels, because the staff space is not known yet.
SLICE_PX = 16
SLICES_PER_STRIP = 3
STRIP_PX = SLICE_PX * SLICES_PER_STRIP
MAX_LINE_THICKNESS_PX = 11
MIN_SPACE_PX = 6
MAX_SPACE_PX = 56
# Grey levels by which a line stands out from the paper beside it.
MIN_CONTRAST = 14
MAX_UNEVENNESS_SP = 0.2
MAX_STEP_SP = 0.36
MAX_DRIFT_SP = 0.4
MAX_SIZE_CHANGE = 0.1
# How many recent samples predict a chain's next one.
MEMORY = 5
MIN_SAMPLES = 3
# A line is present where it has this share of the darkness of the trace's clearest lines.
FAINT_LINE = 0.3
MAX_HIDDEN_STRIPS = 8
# Pages are nearly level, so an unconfirmed slope decays. Otherwise a beam could lead the trace off by a line.
SLOPE_MEMORY = 0.85


@dataclass
class Strips:
    """The darkness of horizontal ink, with one column for each strip."""

    level: Floats
    # The same with gaps in a line averaged in, for print too worn to be found strip by strip.
    mean: Floats
    # The same, less whatever is thicker than a line.
    thin: Floats
    # Every thin line, ordered by strip and then by height.
    peak_strip: Floats
    peak_y: Floats


@dataclass
class Trace:
    """One staff's path: its top line and its staff space, in each strip where they are known."""

    strips: Floats
    tops: Floats
    spaces: Floats
    lines: int

    @cached_property
    def space(self) -> float:
        return float(np.median(self.spaces))

    def top_at(self, x: Floats) -> Floats:
        return np.interp(x, (self.strips + 0.5) * STRIP_PX, self.tops)

    def space_at(self, x: Floats) -> Floats:
        return np.interp(x, (self.strips + 0.5) * STRIP_PX, self.spaces)


@dataclass
class _Sample:
    strip: int
    top: float
    space: float
    lines: int
    # Which line of its chain the top line is.
    first: int = 0

    def origin(self, space: float) -> float:
        """The y of its chain's line 0, if the lines were `space` apart."""
        return self.top + (self.lines - 1) / 2 * (self.space - space) - self.first * space


@dataclass
class _Chain:
    seen: list[_Sample] = field(default_factory=list)
    slope: float = 0.0

    def take(self, sample: _Sample) -> bool:
        """Add the sample if it lies on this chain's lines."""
        last, recent = self.seen[-1], self.seen[-MEMORY:]
        # Beams make samples that are a little off; following the last alone, a few of them would add up to a line.
        space = median(seen.space for seen in recent)
        if sample.strip == last.strip or abs(sample.space - space) > MAX_SIZE_CHANGE * space:
            return False
        origin = median(seen.origin(space) for seen in recent)
        steps = sample.strip - median(seen.strip for seen in recent)
        drift = max(-MAX_DRIFT_SP, min(MAX_DRIFT_SP, self.slope * steps / space))
        shift = (sample.origin(space) - origin) / space - drift
        first = round(shift)
        shared = min(last.first + last.lines, first + sample.lines) - max(last.first, first)
        if shared < 3 or abs(shift - first) > MAX_STEP_SP:
            return False
        sample.first = first
        self.slope += 0.3 * ((sample.origin(space) - origin) / steps - self.slope)
        self.seen.append(sample)
        return True


def cut_strips(darkness: Gray) -> Strips:
    height, count = darkness.shape[0], darkness.shape[1] // STRIP_PX
    slices = cv2.resize(
        darkness[:, : count * STRIP_PX], (count * SLICES_PER_STRIP, height), interpolation=cv2.INTER_AREA
    )
    parts = [slices[:, n::SLICES_PER_STRIP].astype(np.float32) for n in range(SLICES_PER_STRIP)]
    # The palest slice drops noteheads and words; some of the mean keeps a line that is broken in one slice.
    mean = (parts[0] + parts[1] + parts[2]) / SLICES_PER_STRIP
    level: Floats = 0.7 * np.minimum(np.minimum(parts[0], parts[1]), parts[2]) + 0.3 * mean
    level = cv2.GaussianBlur(level, (1, 5), 0)
    thin: Floats = cv2.morphologyEx(level, cv2.MORPH_TOPHAT, np.ones((MAX_LINE_THICKNESS_PX, 1), np.uint8))
    crest = thin >= cv2.dilate(thin, np.ones((7, 1), np.uint8))
    strong = thin > np.maximum(MIN_CONTRAST, 0.25 * cv2.dilate(thin, np.ones((41, 1), np.uint8)))
    strip, row = np.nonzero((crest & strong).T)
    distinct = np.diff(strip * (height + 9) + row, prepend=-9) > 3
    strip, row = strip[distinct], row[distinct]
    rows = np.clip(row[:, None] + np.arange(-4, 5), 0, height - 1)
    weights = np.maximum(thin[rows, strip[:, None]] - 0.5 * thin[row, strip][:, None], 0)
    return Strips(level, mean, thin, strip.astype(float), (rows * weights).sum(1) / weights.sum(1))


def find_traces(strips: Strips) -> list[Trace]:
    """Every set of four to eight lines, the best supported first. One staff may appear twice."""
    chains: list[_Chain] = []
    for sample in _samples(strips):
        reach = 5 * sample.space
        near = [chain for chain in chains if -reach < chain.seen[-1].top - sample.top < reach]
        if not any(chain.take(sample) for chain in sorted(near, key=lambda chain: -len(chain.seen))):
            chains.append(_Chain([sample]))
    traces = list(filter(None, (_trace(chain.seen, strips) for chain in chains if len(chain.seen) >= MIN_SAMPLES)))
    usual = [trace.space for trace in traces if trace.lines == 5 and len(trace.strips) > strips.level.shape[1] / 3]
    traces = [option for trace in traces for option in _five_line_options(trace, usual)]
    return sorted(traces, key=lambda trace: -_support(trace, strips))


def _five_line_options(trace: Trace, usual_spaces: list[float]) -> list[Trace]:
    """Each five-line subset of a trace with extra lines at the usual spacing. Real tablature is spaced wider."""
    if trace.lines <= 5 or sum(abs(trace.space / space - 1) < 0.08 for space in usual_spaces) < 2:
        return [trace]
    return [Trace(trace.strips, trace.tops + n * trace.spaces, trace.spaces, 5) for n in range(trace.lines - 4)]


def _support(trace: Trace, strips: Strips) -> float:
    """A score for how much of the trace is inked. One that slips onto ledger lines scores less than a true one."""
    every = np.arange(trace.strips[0], trace.strips[-1] + 1)
    x = (every + 0.5) * STRIP_PX
    heights = trace.top_at(x)[:, None] + np.arange(trace.lines) * trace.space_at(x)[:, None]
    rows = np.clip(heights.round().astype(int), 0, len(strips.level) - 1)
    columns = every.astype(int)[:, None]
    whole = (strips.level[rows, columns] > MIN_CONTRAST).all(1).sum()
    thin = (strips.thin[rows, columns] > MIN_CONTRAST).sum()
    return float(whole * min(trace.lines, 5) + thin / 2)


def _samples(strips: Strips) -> list[_Sample]:
    gaps = np.diff(strips.peak_y)
    usable = (np.diff(strips.peak_strip) == 0) & (gaps >= MIN_SPACE_PX) & (gaps <= MAX_SPACE_PX)
    even = usable[1:] & usable[:-1] & (np.abs(np.diff(gaps)) <= MAX_UNEVENNESS_SP * gaps[1:])
    heights, found = strips.peak_y.tolist(), []
    for start, stop in runs(even):
        if 4 <= (lines := stop - start + 2) <= 10:
            space = (heights[stop + 1] - heights[start]) / (lines - 1)
            found.append(_Sample(int(strips.peak_strip[start]), heights[start], space, lines))
    return found


def _trace(seen: list[_Sample], strips: Strips) -> Trace | None:
    at, top, space, lines, first = np.array([(s.strip, s.top, s.space, s.lines, s.first) for s in seen]).T
    # Ledger lines lie wider apart than the staff's, so the commonest sample is the one to trust.
    shapes = first * 16 + lines
    values, counts = np.unique(shapes, return_counts=True)
    typical = shapes == values[counts.argmax()]
    spaces = np.asarray(np.interp(at, at[typical], _smoothed(space[typical])))
    origin = top + (lines - 1) / 2 * (space - spaces) - first * spaces
    grid = np.arange(first[typical][0] - 3, first[typical][0] + lines[typical][0] + 3)
    chosen = _staff_lines(strips, at, origin[:, None] + grid * spaces[:, None])
    if chosen is None:
        return None
    trace = Trace(at, _smoothed(origin + grid[chosen[0]] * spaces), spaces, chosen[1] - chosen[0])
    return _extended(trace, strips)


def _smoothed(values: Floats) -> Floats:
    """The median of each three neighbours."""
    before, after = np.r_[values[0], values[:-1]], np.r_[values[1:], values[-1]]
    return np.asarray(np.clip(values, np.minimum(before, after), np.maximum(before, after)))


def _staff_lines(strips: Strips, at: Floats, heights: Floats) -> tuple[int, int] | None:
    """The range of grid lines that run the whole way, unlike ledger lines, beams and volta brackets."""
    every = np.arange(at[0], at[-1] + 1)
    grid = np.array([np.interp(every, at, line) for line in heights.T]).T
    rows = np.clip(grid.round().astype(int)[..., None] + np.arange(-2, 3), 0, len(strips.level) - 1)
    columns = every.astype(int)[:, None, None]
    usual = np.median(np.sort(strips.thin[rows, columns].max(2)[(at - at[0]).astype(int)])[:, -3])
    cover = (strips.level[rows, columns].max(2) > FAINT_LINE * usual).mean(0)
    start, stop = longest_run(cover > 0.75 * cover.max())
    if stop - start == 5:
        return start, stop
    five = int(np.convolve(cover, np.ones(5), "valid").argmax())
    inside, rest = cover[five : five + 5], np.delete(cover, slice(five, five + 5))
    if inside.min() > 0.45 * cover.max() and inside.min() - rest.max() > 0.1:
        return five, five + 5
    return (start, stop) if 4 <= stop - start <= 8 else None


def _extended(trace: Trace, strips: Strips) -> Trace:
    """Follow the staff beyond its outermost samples, under clefs and dense notes."""
    before, after = _follow(trace, strips, 0, -1)[::-1], _follow(trace, strips, -1, 1)
    known = np.array([*before, *zip(trace.strips, trace.tops, strict=True), *after])
    return Trace(known[:, 0], known[:, 1], np.interp(known[:, 0], trace.strips, trace.spaces), trace.lines)


def _follow(trace: Trace, strips: Strips, end: int, step: int) -> list[tuple[float, float]]:
    height, count = strips.thin.shape
    strip, top, space = int(trace.strips[end]), float(trace.tops[end]), trace.spaces[end]
    inward = float(np.clip(strip - 5 * step, trace.strips[0], trace.strips[-1]))
    slope = (top - np.interp(inward, trace.strips, trace.tops)) / max(1, abs(strip - inward))
    reach = max(2, round(0.25 * space))
    shifts = np.arange(-reach, reach + 1)
    comb = shifts[:, None] + np.arange(trace.lines) * space + 0.5
    found: list[tuple[float, float]] = []
    missed = 0
    while 0 <= (strip := strip + step) < count and missed < MAX_HIDDEN_STRIPS:
        expected = top + slope * (missed + 1)
        response = strips.thin[(comb + expected).astype(int).clip(0, height - 1), strip]
        best = int(response.sum(1).argmax())
        if (response[best] > MIN_CONTRAST).sum() < trace.lines - 1:
            missed, slope = missed + 1, SLOPE_MEMORY * slope
            continue
        slope = SLOPE_MEMORY * slope + 0.3 * shifts[best] / (missed + 1)
        top, missed = expected + shifts[best], 0
        found.append((strip, top))
    return found
