"""Array types and the few tools that every step uses."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Gray = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Floats = NDArray[np.floating]
Span = tuple[int, int]


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top


def runs(mask: Mask, bridge: float = 0) -> list[Span]:
    """The half-open stretches where `mask` holds, joined across gaps of at most `bridge`."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = np.flatnonzero(padded[1:] != padded[:-1]).tolist()
    found: list[Span] = []
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if found and start - found[-1][1] <= bridge:
            start = found.pop()[0]
        found.append((start, stop))
    return found


def leading(mask: Mask, axis: int = -1) -> NDArray[np.intp]:
    """How many entries hold before the first that does not."""
    return np.asarray(np.where(mask.all(axis), mask.shape[axis], mask.argmin(axis)))


def moving_mean(values: Mask | Floats, width: float) -> Floats:
    size = max(1, round(width))
    return np.ravel(cv2.blur(values.astype(np.float32)[None], (size, 1), borderType=cv2.BORDER_REPLICATE)).astype(
        np.float32
    )


def grown(mask: Mask, rows: int = 0, columns: int = 0) -> Mask:
    """A two-dimensional mask, widened by this much on each side."""
    kernel = np.ones((2 * rows + 1, 2 * columns + 1), np.uint8)
    return np.asarray(cv2.dilate(mask.view(np.uint8), kernel)).view(np.bool_)


def opened(mask: Mask, kernel: Gray) -> Mask:
    """The parts of a mask that `kernel`, of odd size, fits into."""
    kept = cv2.morphologyEx(
        mask.view(np.uint8), cv2.MORPH_OPEN, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)
    )
    return np.asarray(kept).view(np.bool_)


def boxes(mask: Mask) -> list[Box]:
    """The bounding box of each connected piece."""
    if not mask.size:
        return []
    outlines, _ = cv2.findContours(
        np.ascontiguousarray(mask).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return sorted(Box(x, y, x + width, y + height) for x, y, width, height in map(cv2.boundingRect, outlines))


def ramp(value: float, low: float, high: float) -> float:
    """0 at `low` and 1 at `high`, level beyond them; `low` may be the greater."""
    share = (value - low) / (high - low)
    return 0.0 if share < 0 else 1.0 if share > 1 else share


def odd(size: float) -> int:
    """The nearest odd number: a kernel of even size shifts the image."""
    return 2 * int(size / 2) + 1
