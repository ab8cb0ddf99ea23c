"""A strip is some bars of some staves of one system, with its margins. A picture is a stack of strips."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import NDArray

from scorewright.core.ranges import runs_of
from scorewright.ingest.arrays import Gray, Mask, resized
from scorewright.ingest.numbered.piece import PieceBar
from scorewright.ingest.views.canvas import MAX_SPACE_PX, MIN_SPACE_PX, Canvas, Pen, fits
from scorewright.ingest.views.lettering import name_block, numerals
from scorewright.ingest.views.opening import Opening
from scorewright.ingest.views.passage import Passage
from scorewright.ingest.views.surroundings import Surroundings, make_pale

# Shown beyond the outer barlines: first in full, for thick barlines and repeat signs, then pale, for ties.
BARLINE_ROOM_SP = 0.8
CONTEXT_SP = 1.8
# Courtesy keys and metres follow a line's last barline.
LONGEST_COURTESY_SP = 14.0
BRACKET_SP = 0.6
BRACE_SP = 2.0

NUMBERS_PX = 30
NUMBER_MARGIN_PX = 38
NAME_MARGIN_PX = 90
JOIN_PX = 14
BETWEEN_RUNS_PX = 10
BETWEEN_STRIPS_PX = 16


@dataclass(frozen=True)
class Span:
    """A bar, or one piece of a bar that is too wide for a picture."""

    bar: PieceBar
    left: float
    right: float
    piece: int = 1
    pieces: int = 1

    @property
    def label(self) -> str:
        return self.bar.label + (f" ({self.piece}/{self.pieces})" if self.pieces > 1 else "")


@dataclass(frozen=True)
class Strip:
    passage: Passage
    around: Surroundings
    spans: tuple[Span, ...]
    staves: tuple[int, ...]

    @cached_property
    def space(self) -> float:
        """The page's staff space that a picture's scale refers to: the smallest, unless others would grow too large."""
        staves = [self.passage.system.staves[index] for index in self.passage.staves]
        spaces = [staff.space for staff in staves if staff.lines == 5] or [staff.space for staff in staves]
        return max(min(spaces), max(spaces) * MIN_SPACE_PX / MAX_SPACE_PX)

    @cached_property
    def largest_px(self) -> int:
        """The scale at which the largest five-line staff has the largest staff space worth showing."""
        staves = [self.passage.system.staves[index] for index in self.passage.staves]
        largest = max((staff.space for staff in staves if staff.lines == 5), default=self.space)
        return max(MIN_SPACE_PX, int(MAX_SPACE_PX * self.space / largest))

    @cached_property
    def runs(self) -> list[range]:
        """The staves, as runs of neighbours."""
        return runs_of(self.staves)

    @cached_property
    def opening(self) -> Opening | None:
        """The clefs and keys in force, unless the strip itself starts with the line's."""
        system = self.passage.system
        if self.spans[0].left - CONTEXT_SP * system.space <= self.around.opening_right:
            return None
        left = system.left - BRACKET_SP * system.space if self.passage.assigned else self.around.names_left
        return Opening(self.around, self.passage.signs(), self.staves, left, self.spans[0].left)

    @cached_property
    def clear(self) -> tuple[float, float]:
        """The columns in which the staves are shown at full strength."""
        system, first, last = self.passage.system, self.spans[0], self.spans[-1]
        room = BARLINE_ROOM_SP * system.space
        left, right = first.left - room, last.right + room
        if not self.opening:
            left = min(left, system.left - BRACE_SP * system.space if self.named else self.around.names_left)
        if last.right == system.bars[-1].right:
            right = max(right, min(system.right, last.right + LONGEST_COURTESY_SP * system.space) + room)
        return left, right

    @cached_property
    def word_columns(self) -> tuple[float, float]:
        """The same between the staves, where words may overhang the bars."""
        widened = [self.around.columns(run, self.spans[0].left, self.spans[-1].right) for run in self.runs]
        lefts, rights = zip(self.clear, *widened, strict=True)
        return min(lefts), max(rights)

    @cached_property
    def columns(self) -> tuple[float, float]:
        context = CONTEXT_SP * self.passage.system.space
        return min(self.word_columns[0], self.spans[0].left - context), max(
            self.word_columns[1], self.spans[-1].right + context
        )

    @cached_property
    def rows(self) -> list[tuple[float, float]]:
        return [self.around.rows(run, *self.clear) for run in self.runs]

    @property
    def has_unnumbered_end(self) -> bool:
        """Whether the line goes on, in no bar, past what is shown."""
        system = self.passage.system
        return self.spans[-1].right == system.bars[-1].right and system.right > self.columns[1]

    @property
    def named(self) -> bool:
        """Whether the margin names the parts, so that the printed names can be left out."""
        return any(label.names for label in self.passage.labels)

    @property
    def margin(self) -> int:
        return NAME_MARGIN_PX if self.named else NUMBER_MARGIN_PX

    def size(self, space_px: float) -> tuple[int, int]:
        scale = space_px / self.space
        width = self.margin + _length(self.columns, scale)
        if self.opening:
            width += ceil(self.opening.width * scale) + JOIN_PX
        height = sum(_length(rows, scale) + BETWEEN_RUNS_PX for rows in self.rows) - BETWEEN_RUNS_PX
        return width, NUMBERS_PX + height


def _length(edges: tuple[float, float], scale: float) -> int:
    return ceil((edges[1] - edges[0]) * scale)


def stack_size(strips: Sequence[Strip], space_px: float = MIN_SPACE_PX) -> tuple[int, int]:
    sizes = [strip.size(space_px) for strip in strips]
    return max(width for width, _ in sizes), sum(height + BETWEEN_STRIPS_PX for _, height in sizes) - BETWEEN_STRIPS_PX


def best_space_px(strips: Sequence[Strip]) -> int:
    """The largest scale that fits. It is under reading size only for a single staff that no picture can hold."""
    largest = min(strip.largest_px for strip in strips)
    return next((px for px in range(largest, 1, -1) if fits(*stack_size(strips, px))), 1)


def draw_strips(strips: Sequence[Strip]) -> Canvas:
    space_px = best_space_px(strips)
    canvas = Canvas(*stack_size(strips, space_px))
    y = 0
    for strip in strips:
        if y:
            canvas.fill((0, y - BETWEEN_STRIPS_PX / 2, canvas.width, y - BETWEEN_STRIPS_PX / 2 + 3), Pen.BLUE)
        _draw_strip(canvas, strip, y, space_px / strip.space)
        y += strip.size(space_px)[1] + BETWEEN_STRIPS_PX
    return canvas


def _draw_strip(canvas: Canvas, strip: Strip, y: int, scale: float) -> None:
    x = strip.margin + (ceil(strip.opening.width * scale) + JOIN_PX if strip.opening else 0)
    _draw_bar_numbers(canvas, strip, x, y, scale)
    if strip.opening:
        heading = _within("in force" if strip.opening.changes else "line start", x - strip.margin - JOIN_PX, (15, 12))
        canvas.paste(heading, x - JOIN_PX - heading.shape[1], y + NUMBERS_PX - 4 - heading.shape[0], Pen.BLUE)
    y += NUMBERS_PX
    for run, rows in zip(strip.runs, strip.rows, strict=True):
        height = _length(rows, scale)
        if run.start > strip.staves[0]:
            for dash in range(0, x + _length(strip.columns, scale), 24):
                canvas.fill((dash, y - BETWEEN_RUNS_PX / 2 - 1, dash + 12, y - BETWEEN_RUNS_PX / 2 + 1), Pen.BLUE)
        canvas.paste(resized(_music(strip, run, rows), _length(strip.columns, scale), height), x, y)
        if strip.opening:
            opening = resized(strip.opening.crop(run, rows), ceil(strip.opening.width * scale), height)
            canvas.paste(opening, strip.margin, y, Pen.PAGE_ON_YELLOW)
        for index in run:
            staff = strip.passage.system.staves[index]
            _draw_label(canvas, strip, index, y + ((staff.top + staff.bottom) / 2 - rows[0]) * scale)
        y += height + BETWEEN_RUNS_PX


def _music(strip: Strip, run: range, rows: tuple[float, float]) -> Gray:
    left, right = strip.columns
    gray = strip.around.crop(run, (left, rows[0], right, rows[1]))
    xs = left + np.arange(gray.shape[1])
    beyond_bars, beyond_words = ((xs < start) | (xs > end) for start, end in (strip.clear, strip.word_columns))
    on_staves = _near_staves(strip, run, rows[0] + np.arange(len(gray)), BARLINE_ROOM_SP)
    make_pale(gray, np.where(on_staves[:, None], beyond_bars, beyond_words))
    return gray


def _near_staves(strip: Strip, run: range, ys: NDArray[np.floating], reach_sp: float) -> Mask:
    near = np.zeros(len(ys), np.bool_)
    for staff in strip.passage.system.staves[run.start : run.stop]:
        near |= (ys > staff.top - reach_sp * staff.space) & (ys < staff.bottom + reach_sp * staff.space)
    return near


def _draw_bar_numbers(canvas: Canvas, strip: Strip, x: int, y: int, scale: float) -> None:
    """Each number stands in a bracket as wide as its bar."""
    for span in strip.spans:
        left, right = (x + (edge - strip.columns[0]) * scale for edge in (span.left, span.right))
        canvas.fill((left, y + 13, right, y + 15), Pen.BLUE)
        for edge in (left, right):
            canvas.fill((edge - 1, y + 5, edge + 1, y + NUMBERS_PX - 3), Pen.BLUE)
        number = _within(span.label, right - left - 14)
        padded = np.pad(number, ((2, 2), (5, 5)), constant_values=255)
        canvas.paste(padded, (left + right - padded.shape[1]) / 2, y + 14 - padded.shape[0] / 2, Pen.BLUE)


def _within(text: str, room: float, sizes: Sequence[int] = (23, 19, 15, 12)) -> Gray:
    """The text in the first size that is narrow enough, or else the last."""
    return numerals(text, next((size for size in sizes if numerals(text, size).shape[1] <= room), sizes[-1]))


def _draw_label(canvas: Canvas, strip: Strip, index: int, middle: float) -> None:
    label, right = strip.passage.labels[index], strip.margin - 5
    text = ("+".join(map(str, label.numbers)) or "-") + ("" if strip.passage.assigned else "?")
    number = _within(text, right)
    lines = [number, *(name_block(name, 16, right - 2) for name in label.names)]
    y = middle - sum(line.shape[0] + 5 for line in lines) / 2
    for line in lines:
        canvas.paste(line, right - line.shape[1], y, Pen.BLUE)
        y += line.shape[0] + 5
