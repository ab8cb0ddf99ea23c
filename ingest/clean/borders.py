"""Cropping away the table, the scanner's lid or a viewer's frame. Anything uncertain is kept."""

import math

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray
from scorewright.ingest.clean.level import Levelled
from scorewright.ingest.clean.light import DARKEST_PAPER, INK_PERCENTILE, Lighting
from scorewright.ingest.clean.warp import Warp

# Ledger notes, braces and clefs lie this near the staves that were sampled.
KEEP_AROUND_SP = 6
# Shares of the paper's brightness beside the music. Between the two, smooth areas are paper and streaked ones table.
ON_PAPER = 0.93
OFF_PAPER = 0.7
# Words in the margin are at least this share as dark as the notes.
PRINT_SHARE = 0.4
# In grey levels: streaks darker than this are not bare paper.
GRAIN_DEPTH = 22
# A row is paper if this share of it is lit and bare.
BARE_SHARE = 0.6
# Nearer than this to a change of light, a mark is the paper's own edge.
EDGE_SP = 1.0
PRINT_MARGIN_SP = 2.0
# A narrower border is not cropped.
SLIVER_SP = 2.0


def paper_box(even: Gray, lighting: Lighting, page: Levelled) -> tuple[int, int, int, int]:
    """The part of the levelled page to keep, in its pixels: all print and all bare paper."""
    width, height = page.warp.width, page.warp.height
    paper = Warp(width, height, page.warp.mesh / lighting.cell_size).apply(lighting.cells, outside=0, fine=False)
    left, top, right, bottom = _around(page, 0)
    # Each place is compared with the nearest paper that bears music, which a shadow darkens along with it.
    beside_music = np.pad(paper[top:bottom, left:right], ((top, height - bottom), (left, width - right)), "edge")
    left, top, right, bottom = _around(page, KEEP_AROUND_SP)
    rows, columns = slice(top, bottom), slice(left, right)
    view = page.warp.apply(even, fine=False)
    edge = np.ones((2 * round(EDGE_SP * page.space) + 1,) * 2, np.uint8)
    ink, white = np.percentile(view[top:bottom:3, left:right:3], (INK_PERCENTILE, 50))
    smooth = cv2.erode(cv2.blur(view, (3, 3)), edge) > white - GRAIN_DEPTH
    bare = paper > beside_music * np.where(smooth, np.float32(OFF_PAPER), np.float32(ON_PAPER))
    down, across = _paper(bare[:, columns].mean(1), rows, page.space), _paper(bare[rows].mean(0), columns, page.space)
    if max(down[0], height - down[1], across[0], width - across[1]) < SLIVER_SP * page.space:
        return 0, 0, width, height

    darkest = cv2.erode(paper, edge)
    printed = _corners(view, PRINT_SHARE * max(white - ink, 3 * GRAIN_DEPTH))
    printed &= (darkest > DARKEST_PAPER * lighting.usual) & (darkest > OFF_PAPER * cv2.dilate(paper, edge))
    top, bottom = _with_print(down, printed[:, across[0] : across[1]].sum(1), page.space)
    left, right = _with_print(across, printed[top:bottom].sum(0), page.space)
    return left, top, right, bottom


def _around(page: Levelled, spaces: float) -> tuple[int, int, int, int]:
    left, top, right, bottom = page.music
    margin = spaces * page.space
    left, top = (max(0, math.floor(edge - margin)) for edge in (left, top))
    return left, top, min(page.warp.width, math.ceil(right + margin)), min(page.warp.height, math.ceil(bottom + margin))


def _corners(view: Gray, depth: float) -> Floats:
    """Where the image has corners. Letters and notes do; edges, creases and wood grain do not."""
    # What OpenCV measures at the corner of a square that is 255 darker than its ground.
    full_corner = 0.2
    return np.asarray(cv2.cornerMinEigenVal(view, 5) > full_corner * (depth / 255) ** 2)


def _paper(bare_share: Floats, music: slice, space: float) -> tuple[int, int]:
    # A smooth streak in the table is narrower than this blur.
    bare = np.flatnonzero(cv2.blur(bare_share[None], (round(PRINT_MARGIN_SP * space), 1))[0] >= BARE_SHARE)
    return int(bare.min(initial=music.start)), int(bare.max(initial=music.stop))


def _with_print(paper: tuple[int, int], printed: Floats, space: float) -> tuple[int, int]:
    length, margin = len(printed), round(PRINT_MARGIN_SP * space)
    marks = np.flatnonzero(printed > space / 2)
    start = min(paper[0], int(marks.min(initial=length)) - margin)
    stop = max(paper[1], int(marks.max(initial=0)) + margin)
    return 0 if start < SLIVER_SP * space else start, length if length - stop < SLIVER_SP * space else stop
