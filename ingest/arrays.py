"""Array types, and small operations on images and masks."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# OpenCV's annotations lose the element type, so these two only say what is meant.
Gray = NDArray[Any]
Floats = NDArray[Any]
Mask = NDArray[np.bool_]
Span = tuple[int, int]
# Left, top, right, bottom.
Box = tuple[float, float, float, float]

# On a clean page, darker pixels are ink.
INK_BELOW = 170


class PixelBox(NamedTuple):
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
    """The half-open ranges where `mask` is true, joined across gaps of at most `bridge`."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = np.flatnonzero(padded[1:] != padded[:-1]).tolist()
    found: list[Span] = []
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if found and start - found[-1][1] <= bridge:
            start = found.pop()[0]
        found.append((start, stop))
    return found


def longest_run(mask: Mask, bridge: float = 0) -> Span:
    return max(runs(mask, bridge), key=lambda run: run[1] - run[0], default=(0, 0))


def leading(mask: Mask, axis: int = -1) -> NDArray[np.intp]:
    """The number of true entries before the first false one."""
    return np.asarray(np.where(mask.all(axis), mask.shape[axis], mask.argmin(axis)))


def moving_mean(values: Mask | Floats, width: float) -> Floats:
    size = max(1, round(width))
    return cv2.blur(values.astype(np.float32)[None], (size, 1), borderType=cv2.BORDER_REPLICATE).ravel()


def grown(mask: Mask, rows: int = 0, columns: int = 0) -> Mask:
    """The mask dilated by this many rows and columns on each side."""
    kernel = np.ones((2 * rows + 1, 2 * columns + 1), np.uint8)
    return np.asarray(cv2.dilate(mask.view(np.uint8), kernel)).view(np.bool_)


def opened(mask: Mask, kernel: Gray) -> Mask:
    """The morphological opening: the parts of the mask that `kernel`, of odd size, fits into."""
    kept = cv2.morphologyEx(
        mask.view(np.uint8), cv2.MORPH_OPEN, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)
    )
    return np.asarray(kept).view(np.bool_)


def boxes(mask: Mask) -> list[PixelBox]:
    """The bounding box of each connected piece."""
    if not mask.size:
        return []
    outlines, _ = cv2.findContours(
        np.ascontiguousarray(mask).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return sorted(PixelBox(x, y, x + width, y + height) for x, y, width, height in map(cv2.boundingRect, outlines))


def ramp(value: float, low: float, high: float) -> float:
    """A linear ramp from 0 at `low` to 1 at `high`, clamped. `low` may be the greater."""
    share = (value - low) / (high - low)
    return 0.0 if share < 0 else 1.0 if share > 1 else share


def odd(size: float) -> int:
    """The nearest odd number: a kernel of even size shifts the image."""
    return 2 * int(size / 2) + 1


def cut_out(image: Gray, box: Box) -> Gray:
    """A copy of the box, white where it lies outside the image."""
    left, top, right, bottom = (round(edge) for edge in box)
    piece = np.full((max(bottom - top, 1), max(right - left, 1)), 255, np.uint8)
    inside = image[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
    row, column = max(-top, 0), max(-left, 0)
    piece[row : row + inside.shape[0], column : column + inside.shape[1]] = inside
    return piece


def resized(gray: Gray, width: int, height: int) -> Gray:
    method = cv2.INTER_AREA if width < gray.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(gray, (max(width, 1), max(height, 1)), interpolation=method).astype(np.uint8, copy=False)


def shrink(image: Gray, factor: int) -> Gray:
    """Average blocks of `factor` x `factor` pixels, dropping the part blocks at the right and the bottom."""
    height, width = image.shape[0] // factor, image.shape[1] // factor
    if factor <= 1:
        return image
    whole = image[: max(height, 1) * factor, : max(width, 1) * factor]
    return cv2.resize(whole, (max(width, 1), max(height, 1)), interpolation=cv2.INTER_AREA)
