"""Finding thin dark lines that run roughly across a picture, by cutting it into narrow vertical strips."""

from dataclasses import dataclass, fields
from typing import Self

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray

# In pixels, because lines are sought before the staff space is known.
SURROUNDING_ROWS = 13
NEIGHBOUR_ROWS = 31
# A line is darker than its surroundings by this share of their brightness, and by these grey levels.
MIN_DEPTH_SHARE = 0.02
MIN_DEPTH = 2.5
# Print that shows through from the back is fainter than this share of the lines near it.
MIN_SHARE_OF_NEIGHBOUR = 0.25


@dataclass(frozen=True)
class Crossings:
    """Places where something crosses a strip, ordered by strip and then by height."""

    strip: Floats
    x: Floats
    y: Floats
    # A line's thickness, or a staff's space.
    size: Floats
    lines: Floats

    def __len__(self) -> int:
        return len(self.x)

    def where(self, chosen: Floats) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


def cut_strips(image: Gray, strip_width: int) -> Floats:
    """Each strip's brightness from top to bottom, as one row."""
    count = max(1, image.shape[1] // strip_width)
    narrow = cv2.resize(image[:, : count * strip_width], (count, len(image)), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(narrow.T, np.float32)


def find_lines(strips: Floats, strip_width: int) -> Crossings:
    height = strips.shape[1]
    around = cv2.blur(strips, (SURROUNDING_ROWS, 1))
    depth: Floats = around - strips
    darkest_near = cv2.dilate(depth, np.ones((1, NEIGHBOUR_ROWS), np.uint8))
    excess = np.maximum(
        depth - np.maximum(MIN_SHARE_OF_NEIGHBOUR * darkest_near, MIN_DEPTH_SHARE * around + MIN_DEPTH), 0
    )
    excess[:, [0, -1]] = 0
    inside = np.flatnonzero(excess)
    if not len(inside):
        return Crossings(*np.empty((5, 0)))
    starts = np.flatnonzero(np.diff(inside, prepend=-2) > 1)
    weights = excess.ravel()[inside].astype(float)
    y = np.add.reduceat(weights * (inside % height + 0.5), starts) / np.add.reduceat(weights, starts)
    strip = inside[starts] // height
    return Crossings(strip, (strip + 0.5) * strip_width, y, np.diff(starts, append=len(inside)), np.ones(len(y)))


def link(crossings: Crossings, heights: Floats, tolerance: Floats | float, reach: int) -> Floats:
    """Give each crossing a chain number. A chain has one line count and height, with gaps of up to `reach` strips."""
    count = len(crossings)
    if not count:
        return np.empty(0, int)
    # One sorted key for all strips and kinds, so that every crossing searches at once.
    stride = 4 * (np.ptp(heights) + np.max(tolerance) + 1)
    keys = (crossings.lines * (crossings.strip.max() + reach + 1) + crossings.strip) * stride + heights
    order = np.argsort(keys)
    ordered, allowed = keys[order], np.broadcast_to(tolerance, count)
    earlier, alone = np.arange(count), np.arange(count)
    for back in range(1, reach + 1):
        wanted = keys[alone] - back * stride
        above = np.searchsorted(ordered, wanted).clip(1, max(count - 1, 1)) % count
        nearest = above - (wanted - ordered[above - 1] < ordered[above] - wanted)
        found = np.abs(ordered[nearest] - wanted) < allowed[alone]
        earlier[alone[found]] = order[nearest[found]]
        alone = alone[~found]
    while ((first := earlier[earlier]) != earlier).any():
        earlier = first
    return np.unique(earlier, return_inverse=True)[1]


@dataclass(frozen=True)
class Segments:
    """The straight line that fits each chain."""

    x: Floats
    y: Floats
    slope: Floats
    length: Floats
    points: Floats
    # Root mean square distance of the chain from its line.
    scatter: Floats

    def where(self, chosen: Floats) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


def fit_segments(x: Floats, y: Floats, chain: Floats) -> Segments:
    points = np.bincount(chain)

    def mean(values: Floats) -> Floats:
        return np.bincount(chain, values) / np.maximum(points, 1)

    dx, dy = x - mean(x)[chain], y - mean(y)[chain]
    slope = mean(dx * dy) / np.maximum(mean(dx * dx), 1e-9)
    scatter = np.sqrt(mean((dy - slope[chain] * dx) ** 2))
    # The length of an evenly filled stretch with this variance.
    return Segments(mean(x), mean(y), slope, np.sqrt(12 * mean(dx * dx)), points, scatter)


def weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(total, total[-1] / 2)])
