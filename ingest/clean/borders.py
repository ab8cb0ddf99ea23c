"""Cutting away the table, the scanner's lid or a viewer's frame. Where in doubt, it stays."""

import math

import cv2
import numpy as np

from scorewright.ingest.clean.level import Levelled
from scorewright.ingest.clean.light import DARKEST_PAPER, Lighting
from scorewright.ingest.clean.warp import Floats, Gray, Warp

# Ledger notes, braces and clefs lie this near the staves that were sighted.
KEEP_AROUND_SP = 6
# Of the paper's brightness beside the music.
OFF_PAPER = 0.7
PRINT_DARKER_THAN = 130
# Print covers this much of a row of words. Nearer than this to the paper's edge, it is the edge itself.
MIN_PRINT_SP = 1.0
EDGE_SP = 1.5


def paper_box(even: Gray, lighting: Lighting, page: Levelled) -> tuple[int, int, int, int]:
    """The part of the levelled page to keep, in its pixels."""
    cells = Warp(page.warp.width, page.warp.height, page.warp.mesh / lighting.cell_size)
    paper = cells.apply(lighting.cells, outside=0, fine=False)
    keep = KEEP_AROUND_SP * page.space
    left, top, right, bottom = page.music
    left, top = (max(0, math.floor(edge - keep)) for edge in (left, top))
    right, bottom = min(cells.width, math.ceil(right + keep)), min(cells.height, math.ceil(bottom + keep))
    lit = paper >= OFF_PAPER * np.percentile(paper[top:bottom:8, left:right:8], 25)
    lit &= paper > 0
    if lit.all():
        return 0, 0, cells.width, cells.height

    edge = np.ones((2 * round(EDGE_SP * page.space) + 1,) * 2, np.uint8)
    darkest = cv2.erode(paper, edge)
    legible = (darkest > DARKEST_PAPER * lighting.usual) & (darkest > OFF_PAPER * cv2.dilate(paper, edge))
    printed = legible & (page.warp.apply(even, fine=False) < PRINT_DARKER_THAN)
    least = MIN_PRINT_SP * page.space
    top, bottom = _kept(lit[:, left:right].mean(1), printed[:, left:right].sum(1) > least, top, bottom, page.space)
    left, right = _kept(lit[top:bottom].mean(0), printed[top:bottom].sum(0) > least, left, right, page.space)
    return left, top, right, bottom


def _kept(lit_share: Floats, printed: Floats, start: int, stop: int, space: float) -> tuple[int, int]:
    """Widen start to stop over every row that is mostly paper, or has print in a shadow."""
    margin = round(2 * space)
    wanted = np.flatnonzero((lit_share > 0.4) | (np.convolve(printed, np.ones(2 * margin + 1))[margin:-margin] > 0))
    start, stop = int(wanted.min(initial=start)), int(wanted.max(initial=stop - 1)) + 1
    # A sliver is not worth changing the page's size for.
    return 0 if start < space / 2 else start, len(lit_share) if len(lit_share) - stop < space / 2 else stop
