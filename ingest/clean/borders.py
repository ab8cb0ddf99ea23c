"""Cutting away the table, the scanner's lid or a viewer's frame. Where in doubt, it stays."""

import math

import cv2
import numpy as np

from scorewright.ingest.clean.level import Levelled
from scorewright.ingest.clean.light import DARKEST_PAPER, INK_PERCENTILE, Lighting
from scorewright.ingest.clean.warp import Floats, Gray, Warp

# Ledger notes, braces and clefs lie this near the staves that were sighted.
KEEP_AROUND_SP = 6
# Of the paper's brightness beside the music.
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


def paper_box(even: Gray, lighting: Lighting, page: Levelled) -> tuple[int, int, int, int]:
    """The part of the levelled page to keep, in its pixels: all print and all bare paper."""
    width, height = page.warp.width, page.warp.height
    paper = Warp(width, height, page.warp.mesh / lighting.cell_size).apply(lighting.cells, outside=0, fine=False)
    keep = KEEP_AROUND_SP * page.space
    left, top, right, bottom = page.music
    left, top = (max(0, math.floor(edge - keep)) for edge in (left, top))
    right, bottom = min(width, math.ceil(right + keep)), min(height, math.ceil(bottom + keep))
    bare = paper > OFF_PAPER * np.percentile(paper[top:bottom:8, left:right:8], 25)
    printed = np.zeros_like(bare)
    if not lighting.is_white:
        view = page.warp.apply(even, fine=False)
        edge = np.ones((2 * round(EDGE_SP * page.space) + 1,) * 2, np.uint8)
        darkest = cv2.erode(paper, edge)
        ink, white = np.percentile(view[top:bottom:2, left:right:2], (INK_PERCENTILE, 50))
        printed = _corners(view, PRINT_SHARE * max(white - ink, 3 * GRAIN_DEPTH)) & (
            darkest > DARKEST_PAPER * lighting.usual
        )
        printed &= darkest > OFF_PAPER * cv2.dilate(paper, edge)
        bare &= cv2.erode(cv2.blur(view, (3, 3)), edge) > white - GRAIN_DEPTH
    rows, columns = slice(top, bottom), slice(left, right)
    top, bottom = _kept(bare[:, columns].mean(1), printed[:, columns].sum(1), rows, page.space)
    left, right = _kept(bare[rows].mean(0), printed[top:bottom].sum(0), columns, page.space)
    return left, top, right, bottom


def _corners(view: Gray, depth: float) -> Floats:
    """Letters and notes change in every direction; edges, creases and grain in only one."""
    # What OpenCV measures at the corner of a square that is 255 darker than its ground.
    full_corner = 0.2
    return np.asarray(cv2.cornerMinEigenVal(view, 5) > full_corner * (depth / 255) ** 2)


def _kept(bare_share: Floats, printed: Floats, music: slice, space: float) -> tuple[int, int]:
    length, margin = len(printed), round(PRINT_MARGIN_SP * space)
    with_print = np.flatnonzero(printed > space / 2)
    # A smooth streak in the table is narrower than the margin.
    paper = np.flatnonzero(cv2.blur(bare_share[None], (margin, 1))[0] >= BARE_SHARE)
    start = min(paper.min(initial=music.start), with_print.min(initial=length) - margin)
    stop = max(paper.max(initial=music.stop), with_print.max(initial=0) + margin)
    # A sliver is not worth changing the page's size for.
    return 0 if start < space else int(start), length if length - stop < space else int(stop)
