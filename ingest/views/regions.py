"""Whole pages and rectangles of them, between rulers in percent of the page. None of this needs a layout."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil, floor, sqrt
from statistics import median

import numpy as np

from scorewright.core.errors import UsageError
from scorewright.ingest.arrays import INK_BELOW, Box, Gray, cut_out, resized
from scorewright.ingest.numbered.piece import PiecePage
from scorewright.ingest.views.canvas import (
    CLOSE_SPACE_PX,
    MAX_AREA_PX,
    MAX_SIDE_PX,
    MAX_SPACE_PX,
    MIN_SPACE_PX,
    Canvas,
    Pen,
    fits,
    tallest,
)
from scorewright.ingest.views.lettering import numerals

RULER_TOP_PX = 24
RULER_LEFT_PX = 32
# Room for an overlay's staff and system numbers.
RIGHT_MARGIN_PX = 56
# Tiles share enough that a staff with its ledger notes, or a chord with its accidentals, is whole in one of them.
OVERLAP_DOWN_SP = 10.0
OVERLAP_ACROSS_SP = 5.0
# A page with no staves to measure is taken to be an ordinary one, whose shorter side is this long.
USUAL_PAGE_SP = 115.0
# The mean darkness of a staff space squared: a faint staff line is over it, and a speck under.
PRINTED_DARKNESS = 14
PAGE_EDGE_SP = 4.0
SMALLEST_REGION_PERCENT = 0.5


@dataclass(frozen=True)
class Window:
    """A box of the page, and where it lies in a picture."""

    box: Box
    scale: float

    def x(self, page_x: float) -> float:
        return RULER_LEFT_PX + (page_x - self.box[0]) * self.scale

    def y(self, page_y: float) -> float:
        return RULER_TOP_PX + (page_y - self.box[1]) * self.scale

    @property
    def size(self) -> tuple[int, int]:
        return ceil(self.x(self.box[2])) + RIGHT_MARGIN_PX, ceil(self.y(self.box[3]))


def parse_region(text: str) -> Box:
    """Fractions of the page, from percentages or, if no number is over 1, from fractions."""
    try:
        left, top, right, bottom = (float(number) for number in re.split(r"[\s,;%]+", text.strip(" []()%")))
    except ValueError:
        raise UsageError(
            f"cannot read region {text!r}; write left,top,right,bottom in percent of the page, such as 0,20,50,45"
        ) from None
    whole = 1 if max(right, bottom) <= 1 else 100
    least = SMALLEST_REGION_PERCENT * whole / 100
    if not (0 <= left <= right - least <= whole - least and 0 <= top <= bottom - least <= whole - least):
        raise UsageError(
            f"region {text} is not left,top,right,bottom in percent of the page: each is 0-100, "
            "with right past left and bottom past top"
        )
    return left / whole, top / whole, right / whole, bottom / whole


def name_region(page: PiecePage, box: Box) -> str:
    return ",".join(f"{100 * edge / side:.0f}" for edge, side in zip(box, (page.width, page.height) * 2, strict=True))


def staff_space(page: PiecePage) -> float:
    spaces = [staff.space for system in page.systems for staff in system.staves]
    return median(spaces) if spaces else min(page.width, page.height) / USUAL_PAGE_SP


def printed_area(image: Gray, page: PiecePage) -> Box:
    """The page without its empty margins, whose pixels are better spent on the print."""
    space = staff_space(page)
    darkness = 255 - resized(image, ceil(page.width / space), ceil(page.height / space))
    columns, rows = (np.flatnonzero((darkness > PRINTED_DARKNESS).any(axis=axis)) for axis in (0, 1))
    if not columns.size:
        return 0, 0, page.width, page.height
    left, top = (max(float(cells[0] - PAGE_EDGE_SP) * space, 0) for cells in (columns, rows))
    right, bottom = (float(cells[-1] + PAGE_EDGE_SP) * space for cells in (columns, rows))
    return left, top, min(right, page.width), min(bottom, page.height)


def fitted(box: Box, space: float, most_px: int = MAX_SPACE_PX) -> Window:
    """The box as large as one picture allows."""
    width, height = box[2] - box[0], box[3] - box[1]
    scale = min(most_px / space, MAX_SIDE_PX / max(width, height), sqrt(MAX_AREA_PX / (width * height)))
    while not fits(*Window(box, scale).size):
        scale *= 0.995
    return Window(box, scale)


def tiles(image: Gray, box: Box, space: float) -> Iterator[Window]:
    """The fewest overlapping windows at reading size that show the box's ink, row by row."""
    if (whole := fitted(box, space, CLOSE_SPACE_PX)).scale * space >= MIN_SPACE_PX:
        yield whole
        return
    left, top, right, bottom = _inked(image, box, space)
    grids = []
    for width in range(MAX_SIDE_PX, MAX_AREA_PX // MAX_SIDE_PX, -32):
        # One percent spare, which `fitted` may need in finding the largest scale.
        unit = 0.99 * space / MIN_SPACE_PX
        across = _stretches(left, right, (width - RULER_LEFT_PX - RIGHT_MARGIN_PX) * unit, OVERLAP_ACROSS_SP * space)
        down = _stretches(top, bottom, (tallest(width) - RULER_TOP_PX) * unit, OVERLAP_DOWN_SP * space)
        grids.append([(x[0], y[0], x[1], y[1]) for y in down for x in across])
    for tile in min(grids, key=len):
        yield fitted(tile, space)


def _inked(image: Gray, box: Box, space: float) -> Box:
    ink = cut_out(image, box) < INK_BELOW
    columns, rows = (np.flatnonzero(ink.any(axis=axis)).tolist() or [0] for axis in (0, 1))
    return (
        box[0] + max(columns[0] - space, 0),
        box[1] + max(rows[0] - space, 0),
        min(box[0] + columns[-1] + space, box[2]),
        min(box[1] + rows[-1] + space, box[3]),
    )


def _stretches(start: float, end: float, longest: float, overlap: float) -> list[tuple[float, float]]:
    count = max(ceil((end - start - overlap) / (longest - overlap)), 1)
    step = (end - start - overlap) / count
    return [(start + index * step, start + (index + 1) * step + overlap) for index in range(count)]


def draw_window(
    image: Gray, window: Window, finer: Callable[[Box, Gray, tuple[int, int]], Gray | None] | None = None
) -> Canvas:
    """`finer` may replace a piece of the image with a better one of a given size."""
    canvas = Canvas(*window.size)
    width, height = canvas.width - RULER_LEFT_PX - RIGHT_MARGIN_PX, canvas.height - RULER_TOP_PX
    piece = cut_out(image, window.box)
    better = finer(window.box, piece, (width, height)) if finer else None
    canvas.paste(resized(piece, width, height) if better is None else better, RULER_LEFT_PX, RULER_TOP_PX)
    for page_x, label in _ticks(window.box[0], window.box[2], image.shape[1], window.scale):
        x = window.x(page_x)
        canvas.fill((x, RULER_TOP_PX - (4 if label is None else 9), x + 1, RULER_TOP_PX - 1), Pen.BLUE)
        if label is not None:
            canvas.paste(label, x - label.shape[1] / 2, 2, Pen.BLUE)
    for page_y, label in _ticks(window.box[1], window.box[3], image.shape[0], window.scale):
        y = window.y(page_y)
        canvas.fill((RULER_LEFT_PX - (4 if label is None else 8), y, RULER_LEFT_PX - 1, y + 1), Pen.BLUE)
        if label is not None:
            top = min(y - label.shape[0] / 2, canvas.height - label.shape[0])
            canvas.paste(label, max(RULER_LEFT_PX - 10 - label.shape[1], 0), top, Pen.BLUE)
    return canvas


def _ticks(start: float, end: float, side: int, scale: float) -> Iterator[tuple[float, Gray | None]]:
    """One for each percent, numbered as often as there is room."""
    percent = side / 100
    every = next((step for step in (1, 2, 5, 10, 20) if step * percent * scale >= 34), 50)
    for tick in range(ceil(start / percent - 1e-6), floor(end / percent + 1e-6) + 1):
        yield tick * percent, None if tick % every else numerals(str(tick), 14)
