"""Plain measurements of a scan's ink around one place, as a second opinion on the detector."""

from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.omr.assemble.common.model import Row
from scorewright.omr.verify.evidence.printed import PrintedPage

Cells = NDArray[np.float32]

CELLS_A_SPACE = 12
HALF_HEIGHT_SP = 2.5
# Greys between these count partly as ink.
PAPER, INK = 200, 110
# How far the printed lines may wander from the layout's straight ones.
MAX_DRIFT_SP = 0.45
# The core of a filled head: its half-axes, and its tilt in degrees.
CORE_SP, TILT = (0.44, 0.31), -30
# Between these distances from its middle, a hollow head has ink all round.
RIM_SP = (0.22, 0.8)
_RAYS = 16
# Thinner than this, level ink is a staff line or a ledger.
MAX_LINE_SP = 0.27


class InkPatch:
    """A patch of a scan around one height, aligned with the straight staff. Positions are in staff spaces."""

    def __init__(self, page: PrintedPage, row: Row, left: float, right: float, y: float) -> None:
        self.left, self.top = left, y - HALF_HEIGHT_SP
        drift = _drift(page, row, (left + right) / 2)
        self.cells = _cut(page, left, self.top + drift, right - left, 2 * HALF_HEIGHT_SP)

    @cached_property
    def _without_lines(self) -> Cells:
        upright = np.ones((round(MAX_LINE_SP * CELLS_A_SPACE) + 1, 1), np.uint8)
        return np.asarray(cv2.morphologyEx(self.cells, cv2.MORPH_OPEN, upright), np.float32)

    def _window(self, left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
        rows, columns = ((top - self.top, bottom - self.top), (left - self.left, right - self.left))
        first, second = (slice(*(max(round(end * CELLS_A_SPACE), 0) for end in ends)) for ends in (rows, columns))
        return first, second

    def _best(self, scores: Cells, xs: tuple[float, float], ys: tuple[float, float]) -> tuple[float, float, float]:
        rows, columns = window = self._window(xs[0], ys[0], xs[1] + 0.1, ys[1] + 0.1)
        if not (own := scores[window]).size:
            return 0.0, xs[0], ys[0]
        # In a blot many places are as good, and their middle is taken.
        down, across = np.nonzero(own >= own.max() - 0.01)
        middle = len(down) // 2
        x, y = (columns.start + across[middle]) / CELLS_A_SPACE, (rows.start + down[middle]) / CELLS_A_SPACE
        return float(own.max()), self.left + x, self.top + y

    def filled(self, xs: tuple[float, float], ys: tuple[float, float], size: float = 1) -> tuple[float, float, float]:
        """The best match for a filled head within these ranges: its share of ink, its x and its y."""
        return self._best(np.asarray(cv2.filter2D(self.cells, -1, _core(size)), np.float32), xs, ys)

    def hollow(self, xs: tuple[float, float], ys: tuple[float, float]) -> tuple[float, float, float]:
        """The best match for a hollow head: the share of directions in which ink lies near, its x and its y."""
        hits = np.mean([cv2.dilate(self.cells, ray, borderValue=(0,)) for ray in _rays()], axis=0)
        return self._best(hits.astype(np.float32), xs, ys)

    def share(self, left: float, top: float, right: float, bottom: float) -> float:
        """The share of the box that is ink, not counting horizontal lines."""
        own = self._without_lines[self._window(left, top, right, bottom)]
        return float(own.mean()) if own.size else 0.0

    def line(self, left: float, right: float, y: float, slack: float) -> float:
        """How fully ink runs level from `left` to `right` within `slack` of this height."""
        own = self.cells[self._window(left, y - slack, right, y + slack + 0.1)]
        return float(own.max(axis=0).mean()) if own.size else 0.0

    def spans(self, left: float, top: float, right: float, bottom: float) -> list[float]:
        """For each column of the box that has ink, the distance from its highest ink to its lowest."""
        columns = (np.flatnonzero(column > 0.4) for column in self.cells[self._window(left, top, right, bottom)].T)
        return [float(np.ptp(rows) + 1) / CELLS_A_SPACE for rows in columns if rows.size]


def _cut(page: PrintedPage, left: float, top: float, width: float, height: float) -> Cells:
    scale, image = page.assembled.scale, page.image()
    x, y, size = round(left * scale), round(top * scale), (max(round(width * scale), 1), round(height * scale))
    gray = cv2.warpAffine(
        image, np.array([[1.0, 0, -x], [0, 1, -y]]), size, flags=cv2.INTER_NEAREST, borderValue=(255,)
    )
    ink = np.clip((PAPER - gray.astype(np.float32)) / (PAPER - INK), 0, 1)
    cells = max(round(width * CELLS_A_SPACE), 1), round(height * CELLS_A_SPACE)
    return np.asarray(cv2.resize(ink, cells, interpolation=cv2.INTER_AREA), np.float32)


def _drift(page: PrintedPage, row: Row, x: float) -> float:
    """How far below the straight staff its printed lines lie here."""
    top = row.box.top - 1
    profile = np.quantile(_cut(page, x - 5, top, 10, row.box.height + 2), 0.3, axis=1)
    heights = top + (np.arange(len(profile)) + 0.5) / CELLS_A_SPACE
    shifts = np.arange(-MAX_DRIFT_SP, MAX_DRIFT_SP, 0.05)
    lines = row.box.top + row.space * np.arange(row.lines)
    fits = np.interp(shifts[:, None] + lines, heights, profile).mean(axis=1)
    return float(shifts[(fits - 0.1 * np.abs(shifts)).argmax()])


@cache
def _core(size: float) -> Cells:
    kernel = np.zeros((CELLS_A_SPACE + 1,) * 2, np.uint8)
    axes = [round(axis * size * CELLS_A_SPACE) for axis in CORE_SP]
    cv2.ellipse(kernel, (CELLS_A_SPACE // 2,) * 2, axes, TILT, 0, 360, (1,), -1)
    return np.asarray(kernel / kernel.sum(), np.float32)


@cache
def _rays() -> list[NDArray[np.uint8]]:
    rays = []
    for angle in np.arange(_RAYS) * 2 * np.pi / _RAYS:
        ends = [
            [CELLS_A_SPACE + round(reach * CELLS_A_SPACE * way) for way in (np.cos(angle), 0.75 * np.sin(angle))]
            for reach in RIM_SP
        ]
        rays.append(np.zeros((2 * CELLS_A_SPACE + 1,) * 2, np.uint8))
        cv2.line(rays[-1], ends[0], ends[1], (1,))
    return rays
