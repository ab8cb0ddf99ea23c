"""Evening out the light and stretching the contrast. Nothing is thresholded or despeckled."""

from dataclasses import dataclass

import cv2
import numpy as np

from scorewright.ingest.arrays import Box, Floats, Gray, shrink

# The paper's brightness is measured in cells of this size.
CELL_SP = 0.25
# No symbol holds a square this large, so whatever does is shadow or lies off the page.
LARGEST_INK_SP = 3.5
# A place darker than this share of the paper's usual brightness is ink or table, and not a shadow.
DARKEST_PAPER = 0.22
# A page with this share of lone black pixels is dithered. Thin stems make far fewer.
DITHER_SHARE = 0.04
# Paper that varies by fewer grey levels is even already.
EVEN_ENOUGH = 6
# Whatever is darker than this stays visible, however grainy the paper.
LOWEST_WHITE = 222
MAX_GAIN = 4.0
# The darkest hundredth or so of a page of music is the inside of noteheads.
INK_PERCENTILE = 0.7
# Cells that fit inside a notehead, and how many of them are sure to span one.
INK_CELL_SP = 0.25
INK_REACH_CELLS = 41
# Marks with less than this share of the ink's depth are not print under glare, but pencil or the other side's print.
PALEST_GLARE = 0.4


@dataclass(frozen=True)
class Lighting:
    """The brightness that bare paper would have, in square cells."""

    cells: Gray
    cell_size: int
    usual: float

    @property
    def is_white(self) -> bool:
        return bool(self.cells.min() >= 255 - EVEN_ENOUGH)

    @property
    def is_uneven(self) -> bool:
        dim, bright = np.percentile(self.cells[::4, ::4], (5, 95))
        return bool(bright - dim > 3 * EVEN_ENOUGH)


def is_dithered(image: Gray) -> bool:
    """Whether greys are made of lone black pixels, as copiers and faxes make them."""
    rows = image[::16] < 64
    lone = rows[:, 1:-1] & (image[::16, :-2] > 192) & (image[::16, 2:] > 192)
    return bool(lone.sum() > DITHER_SHARE * rows.size)


def measure_lighting(image: Gray, space: float) -> Lighting:
    cell_size = max(1, min(round(CELL_SP * space), *image.shape))
    reach = max(1, round(LARGEST_INK_SP * space / cell_size / 2))
    # Continued outwards, a scanner's narrow black border is too wide to pass for ink.
    padded = np.pad(shrink(image, cell_size), 2 * reach, mode="edge")
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    cells: Gray = closed[2 * reach : -2 * reach, 2 * reach : -2 * reach].copy()
    usual = max(float(np.percentile(cells[::4, ::4], 85)), 1)
    # A dark patch that reaches no edge is printed: a cluster, or a banner with a title in white.
    count, patches = cv2.connectedComponents((cells < 1.5 * DARKEST_PAPER * usual).view(np.uint8))
    enclosed = np.ones(count, bool)
    enclosed[np.r_[0, patches[0], patches[-1], patches[:, 0], patches[:, -1]]] = False
    if enclosed.any():
        cells[enclosed[np.asarray(patches, np.int32)]] = usual
    # Erring dark at the edge of a shadow leaves white there, not a line.
    return Lighting(cv2.blur(cv2.erode(cells, np.ones((5, 5), np.uint8)), (3, 3)), cell_size, usual)


def evened(image: Gray, lighting: Lighting) -> Gray:
    """The picture as it would be on white paper under even light."""
    if lighting.is_white:
        return image
    size = lighting.cell_size
    paper = cv2.resize(np.pad(lighting.cells, (0, 1), mode="edge"), None, fx=size, fy=size)
    paper = paper[: image.shape[0], : image.shape[1]]
    floor = np.maximum(paper, np.uint8(max(1, round(DARKEST_PAPER * lighting.usual))))
    return np.invert(cv2.divide(cv2.subtract(paper, image), floor, scale=255))


def with_full_contrast(page: Gray, music: Box, space: float) -> tuple[Gray, float]:
    """Make grainy paper white and pale ink black, also where glare pales only some of it. Also returns the gain."""
    left, top, right, bottom = (max(0, round(edge)) for edge in music)
    sample = page[top : bottom + 1 : 3, left : right + 1 : 3]
    ink, white = _ink_and_white(sample if sample.size else page)
    white = max(white, 255 - (255 - LOWEST_WHITE) * (255 - ink) // 255)
    if ink == 0 and white == 255:
        return page, 1.0
    cell = max(1, min(round(INK_CELL_SP * space), *page.shape))
    darkest = _local_ink(page, cell, ink, white)
    span = cv2.resize(np.maximum(white - darkest, 255 / MAX_GAIN).astype(np.uint8), page.shape[::-1])
    depth = cv2.LUT(page, np.maximum(white - np.arange(256), 0).astype(np.uint8))
    return np.invert(cv2.divide(depth, span, scale=255)), 255 / max(white - ink, 255 / MAX_GAIN)


def on_white(page: Gray) -> Gray:
    """Whiten the paper only. Without music on the page, pale ink cannot be told from stains."""
    white = max(_ink_and_white(page[::3, ::3])[1], LOWEST_WHITE)
    return cv2.convertScaleAbs(page, alpha=255 / white)


def _ink_and_white(sample: Gray) -> tuple[int, int]:
    shares = np.cumsum(np.bincount(sample.ravel(), minlength=256))
    ink, grain, paper = np.searchsorted(shares, np.array([INK_PERCENTILE, 45, 80]) / 100 * shares[-1]).tolist()
    return ink, paper - 3 * (paper - grain)


def _local_ink(page: Gray, cell: int, ink: int, white: int) -> Floats:
    """For each cell, the darkest print near it. Bare paper takes the value of the print around it."""
    darkest = cv2.erode(shrink(page, cell), np.ones((INK_REACH_CELLS,) * 2, np.uint8))[::4, ::4].astype(np.float32)
    printed = (darkest < white - PALEST_GLARE * (white - ink)).astype(np.float32)
    total, weight = (cv2.GaussianBlur(values, (0, 0), INK_REACH_CELLS / 8) for values in (darkest * printed, printed))
    return np.asarray(np.maximum((total + 0.02 * ink) / (weight + 0.02), ink))
