"""One staff, cut from the page and straightened, so that later steps need not know its size or curvature."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray, Mask, leading, odd, opened
from scorewright.ingest.layout.model import Staff
from scorewright.ingest.layout.tracing import STRIP_PX, Trace

ROWS_PER_SPACE = 16
MARGIN_SP = 3
TOP_ROW = MARGIN_SP * ROWS_PER_SPACE
MIN_INK = 18
MAX_INK = 110
MAX_LINE_ROWS = 6
# The width of the hole in a half note, and the most of its bounding box that the hole fills.
HOLLOW_SP = (0.4, 1.25)
MAX_HOLLOW_FILL = 0.8


@dataclass(eq=False)
class Band:
    """Columns are the page's; rows are sixteenths of a staff space, with the top line at `TOP_ROW`."""

    darkness: Gray
    # The top line's height on the page, in every column.
    top_line: Floats
    lines: int
    space: float
    # The darkness above which a pixel belongs to a thin line.
    threshold: float
    left: int
    right: int

    @classmethod
    def along(cls, trace: Trace, darkness: Gray) -> "Band":
        x = np.arange(darkness.shape[1], dtype=np.float32)
        top_line, spaces = trace.top_at(x).astype(np.float32), trace.space_at(x).astype(np.float32)
        steps = np.arange(-TOP_ROW, (trace.lines - 1) * ROWS_PER_SPACE + TOP_ROW + 1, dtype=np.float32) / ROWS_PER_SPACE
        heights = np.multiply.outer(steps, spaces)
        heights += top_line
        image = np.asarray(cv2.remap(darkness, np.tile(x, (len(steps), 1)), heights, cv2.INTER_LINEAR), np.uint8)
        band = cls(image, top_line, trace.lines, trace.space, 0, 0, len(x))
        seen = ((trace.strips + 0.5) * STRIP_PX).astype(int)
        line = float(np.median(band.line_darkness[:, seen]))
        paper = float(np.percentile(image[:, seen], 40))
        band.threshold = paper + float(np.clip(0.45 * (line - paper), MIN_INK, MAX_INK))
        return band

    @property
    def line_rows(self) -> range:
        return range(TOP_ROW, self.bottom_row + 1, ROWS_PER_SPACE)

    @property
    def bottom_row(self) -> int:
        return TOP_ROW + (self.lines - 1) * ROWS_PER_SPACE

    @property
    def width(self) -> int:
        return self.right - self.left

    def top(self, x: float) -> float:
        return float(self.top_line[min(max(int(x), 0), len(self.top_line) - 1)])

    def bottom(self, x: float) -> float:
        return self.top(x) + (self.lines - 1) * self.space

    @cached_property
    def middle(self) -> float:
        return self.top((self.left + self.right) / 2) + (self.lines - 1) * self.space / 2

    @cached_property
    def line_darkness(self) -> Gray:
        """The darkness along each staff line, as one row for each."""
        return np.array([self.darkness[row - 3 : row + 4].max(0) for row in self.line_rows])

    @cached_property
    def ink(self) -> Mask:
        return self.darkness > int(self.threshold)

    @cached_property
    def solid(self) -> Mask:
        """Ink without the grey halo that joins near neighbours."""
        sample = self.darkness[TOP_ROW - 16 : self.bottom_row + 17 : 2, self.left : self.right : 3]
        darkest = float(np.percentile(sample, 99))
        return self.darkness > int(max(self.threshold, 0.45 * darkest))

    @cached_property
    def on_line(self) -> Mask:
        """Which rows the staff lines' own ink may cover."""
        cover = self.ink[:, self.left : self.right : 4].mean(1)
        rows = np.zeros(len(cover), bool)
        for row in self.line_rows:
            floor = np.median(cover[row - 8 : row + 9])
            dense = cover > floor + 0.12 * (cover[row - 2 : row + 3].max() - floor)
            above, below = leading(dense[row - 1 : row - 5 : -1]), leading(dense[row + 1 : row + 5])
            rows[row - max(1, int(above)) : row + max(1, int(below)) + 1] = True
        return rows

    @cached_property
    def line_thickness(self) -> float:
        """The thickness of the staff lines, in rows."""
        near_lines = np.add.outer(self.line_rows, np.arange(-5, 6))
        sample = self.solid[:, self.left : self.right : 8][near_lines].sum(1)
        return min(float(np.percentile(sample, 50)), MAX_LINE_ROWS)

    @cached_property
    def symbols(self) -> Mask:
        """The solid ink with the staff lines removed."""
        tall = opened(self.solid, np.ones((odd(self.line_thickness + 3), 1), np.uint8))
        # A curve that leaves a line is kept up to the line's edge; a line that strays from its rows is too thin.
        clear = self.solid & ~self.on_line[:, None]
        return tall | opened(clear, np.ones((3, 1), np.uint8))

    @cached_property
    def filled_symbols(self) -> Mask:
        """The symbols with hollow noteheads filled in. A staff line may form part of such a head's outline."""
        top = TOP_ROW - ROWS_PER_SPACE
        paper = ~self.ink[top : self.bottom_row + ROWS_PER_SPACE + 1]
        _, _, stats, _ = cv2.connectedComponentsWithStats(paper.view(np.uint8), connectivity=4, ltype=cv2.CV_16U)
        width, height = (stats[:, 2:4] / (self.space, ROWS_PER_SPACE)).T
        filled_symbols = self.symbols.copy()
        oval = stats[:, 4] < MAX_HOLLOW_FILL * stats[:, 2] * stats[:, 3]
        holes = stats[oval & (width > HOLLOW_SP[0]) & (width < HOLLOW_SP[1]) & (height < 0.95)]
        for x, y, columns, rows, _ in holes.tolist():
            heights = paper[y : y + rows, x : x + columns].sum(0)
            # A hole tapers to both ends; the paper between a barline and a note or tie lies flush with the barline.
            if max(heights[columns // 7], heights[-1 - columns // 7]) < 0.8 * rows:
                filled_symbols[top + y - 1 : top + y + rows + 1, max(0, x - 2) : x + columns + 2] = True
        return filled_symbols

    def pixels(self, spaces: float) -> int:
        return max(1, round(spaces * self.space))

    def staff(self) -> Staff:
        top = float(np.median(self.top_line[self.left : self.right]))
        bottom = top + (self.lines - 1) * self.space
        return Staff(self.left, self.right, round(top, 1), round(bottom, 1), self.lines, round(self.space, 2))
