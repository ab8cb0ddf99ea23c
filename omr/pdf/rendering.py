"""Compares the symbols read from a page's drawing commands with the page as a viewer renders it.

That finds whatever the commands do not tell, of any kind: pictures, shadings, annotations and patches of any shape.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.symbols import HEADS, Box, PageSymbols, Point, grown, overlaps, spanning
from scorewright.omr.pdf.content.ink import Ink

Mask = NDArray[np.uint8]

PIXELS_A_SPACE = 10
MOST_PIXELS = 12_000_000
# Shares of the paper's lightness. Pencil is darker than the first and a highlighter is not; any print is darker than
# the second.
DARK, PALE = 0.62, 0.92
# As far as notes on ledger lines stand from their staff.
REACH_SP = 6.0
# In square spaces: a little less than a dot.
LEAST_AREA = 0.1
# With less of its box inked, a glyph does not show. A hollow head has a third.
LEAST_HEAD_SHARE, LEAST_GLYPH_SHARE = 0.1, 0.02
# The same for the length of a stem or a beam.
LEAST_LINE_SHARE = 0.5
LEAST_LINE_SP = 1.5
# A narrower blank in a staff only makes room for a figure.
LEAST_BLANK_SP = 1.2
# Vertices are given to OpenCV in sixteenths of a pixel.
_FRACTION_BITS = 4


def compare_with_rendering(
    page: pymupdf.Page, ink: Ink, painted_over: list[Box], symbols: PageSymbols, space: float
) -> None:
    """Sets the symbols' `unexplained` and `covered`, and drops the glyphs that do not show.

    `painted_over` is what was left out of `ink` because a later box or picture hides it.
    """
    if not (ink.has_other_paint or page.first_annot or page.first_widget):
        return
    zoom = min(PIXELS_A_SPACE / space, math.sqrt(MOST_PIXELS / abs(page.rect)))
    gray = _rendered(page, zoom, annotations=True)
    paper = float(np.median(gray[::8, ::8]))
    dark = gray < DARK * paper
    foreign = dark & (_drawn(ink, gray.shape, zoom) == 0)
    if page.first_annot or page.first_widget:
        # Annotations are among the drawing commands, so a user's markings could be taken for the engraver's.
        foreign |= dark & (_rendered(page, zoom, annotations=False) > PALE * paper)
    if ink.paper:
        left, top, right, bottom = (round(side * zoom) for side in grown(ink.paper, -1))
        foreign[:top] = foreign[bottom:] = foreign[:, :left] = foreign[:, right:] = False
    # Staff lines cut foreign ink into pieces, which this joins again.
    whole = cv2.morphologyEx(foreign.view(np.uint8), cv2.MORPH_CLOSE, np.ones((round(0.7 * space * zoom) | 1, 1)))
    found = _blobs(np.asarray(whole, np.uint8), zoom, LEAST_AREA * space**2)
    found += _cut_ends(found, [box for box, _ in ink.covers], symbols.staves)
    symbols.unexplained = _near_staves(found, symbols.staves, REACH_SP * space)
    shown = _Shown(gray < PALE * paper, zoom, symbols.staves)
    hidden = [
        glyph
        for glyph in symbols.glyphs
        if shown.share_of_box(glyph.box) < (LEAST_HEAD_SHARE if glyph.name in HEADS else LEAST_GLYPH_SHARE)
    ]
    symbols.glyphs = [glyph for glyph in symbols.glyphs if glyph not in hidden]
    lines = [(line.start, line.end) for line in symbols.strokes if not line.dashed and line.start.x == line.end.x]
    lines += [(beam.start, beam.end) for beam in symbols.beams]
    covered = [
        *(glyph.box for glyph in hidden),
        # What is drawn again in its place is not missing.
        *(
            box
            for box in painted_over
            if box.area > LEAST_AREA * space**2 and shown.share_of_box(box) < LEAST_HEAD_SHARE
        ),
        *(
            spanning(start, end)
            for start, end in lines
            if math.dist(start, end) > LEAST_LINE_SP * space and shown.share_of_line(start, end) < LEAST_LINE_SHARE
        ),
        *(blank for staff in symbols.staves for blank in shown.blanks(staff)),
    ]
    symbols.covered = _near_staves(covered, symbols.staves, REACH_SP * space)


def _blobs(mask: Mask, zoom: float, least_area: float) -> list[Box]:
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    large = stats[1:][stats[1:, cv2.CC_STAT_AREA] >= least_area * zoom**2]
    return [Box(x, y, x + width, y + height) for x, y, width, height in (large[:, :4] / zoom).tolist()]


def _cut_ends(found: list[Box], covers: list[Box], staves: list[Staff]) -> list[Box]:
    """The places where a staff stops at the edge of a picture that hides its first or last bars."""
    ends = []
    for cover in covers:
        for staff in staves:
            hidden = cover._replace(top=staff.top, bottom=staff.bottom)
            for x, edge in ((staff.left, cover.right), (staff.right, cover.left)):
                if abs(x - edge) < staff.space and overlaps(cover, hidden) and any(overlaps(b, hidden) for b in found):
                    ends.append(Box(x - staff.space, staff.top, x + staff.space, staff.bottom))
    return ends


def _near_staves(boxes: list[Box], staves: list[Staff], reach: float) -> list[Box]:
    areas = [grown(Box(staff.left, staff.top, staff.right, staff.bottom), reach) for staff in staves]
    return [box for box in boxes if any(overlaps(box, area) for area in areas)]


def _rendered(page: pymupdf.Page, zoom: float, annotations: bool) -> Mask:
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY, annots=annotations)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)


def _drawn(ink: Ink, shape: tuple[int, ...], zoom: float) -> Mask:
    """A mask of the ink of the paths and characters, with a pixel or so to spare."""
    mask = np.zeros(shape, np.uint8)
    for character in ink.characters:
        mask[_window(character.box, zoom)] = 1
    for path in ink.paths:
        rings = [
            ((np.array(contour.points, complex).view(float) * zoom - 0.5) * 2**_FRACTION_BITS)
            .clip(-(2**24), 2**24)
            .astype(np.int32)
            .reshape(-1, 2)
            for contour in path.contours
        ]
        if path.filled:
            # One by one, since contours that overlap would cancel each other.
            for ring in rings:
                cv2.fillPoly(mask, [ring], (1,), shift=_FRACTION_BITS)
        pen = min(max(math.ceil((path.pen or 0) * zoom), 1), max(shape))
        for ring, contour in zip(rings, path.contours, strict=True):
            cv2.polylines(mask, [ring], contour.closed, (1,), pen, shift=_FRACTION_BITS)
    return np.asarray(cv2.dilate(mask, np.ones((3, 3), np.uint8)), np.uint8)


def _window(box: Box, zoom: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(side * zoom, 0) for side in box)
    return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))


class _Shown:
    """Where the rendered page is not blank paper."""

    def __init__(self, inked: np.ndarray, zoom: float, staves: list[Staff]) -> None:
        self._inked, self._zoom = inked, zoom
        # A patch may have staff lines of its own.
        self._off_lines = np.ones(len(inked), bool)
        for staff in staves:
            for line in range(staff.lines):
                y = staff.top + line * staff.space
                self._off_lines[_window(Box(0, y - 0.1 * staff.space, 0, y + 0.1 * staff.space), zoom)[0]] = False

    def share_of_box(self, box: Box) -> float:
        rows, columns = _window(box, self._zoom)
        own = self._inked[rows, columns][self._off_lines[rows]]
        return np.count_nonzero(own) / own.size if own.size else 1.0

    def share_of_line(self, start: Point, end: Point) -> float:
        height, width = self._inked.shape
        places = (np.linspace(start, end, 16) * self._zoom).astype(int).clip(1, (width - 2, height - 2))
        columns, rows = places.T
        return float(np.any([self._inked[rows, columns + aside] for aside in (-1, 0, 1)], axis=0).mean())

    def blanks(self, staff: Staff) -> Iterator[Box]:
        """The stretches of a staff where not even its lines show."""
        box = Box(staff.left, staff.top - staff.space / 2, staff.right, staff.bottom + staff.space / 2)
        is_blank = ~self._inked[_window(box, self._zoom)].any(axis=0)
        edges = staff.left + np.flatnonzero(np.diff(is_blank, prepend=False, append=False)) / self._zoom
        for left, right in edges.reshape(-1, 2).tolist():
            if right - left > LEAST_BLANK_SP * staff.space:
                yield Box(left, staff.top, right, staff.bottom)
