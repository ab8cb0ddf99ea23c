"""Whole numbers, whether they are set in a music font or a text font."""

from typing import NamedTuple

from scorewright.omr.assemble.common.model import Row, WorkingPage
from scorewright.omr.model.symbols import DIGITS, Box, Glyph, Word

MAX_DIGIT_GAP = 0.45
MAX_DIGITS = 4
MAX_RESTED_BARS = 500
# A multi-bar rest's figure: how far its middle lies from the rest's and above the staff, and its height.
MAX_FIGURE_OFFSET, MAX_FIGURE_RISE, MIN_FIGURE_HEIGHT = 1.5, 4, 1.1
# How far a tempo's figure may lie from the equals sign, with room for "ca." or the start of a range.
MAX_TEMPO_REACH = 8
MAX_FRAME_GAP = 1.3


class Number(NamedTuple):
    text: str
    box: Box
    symbols: list[Glyph | Word]

    @property
    def value(self) -> int:
        return int(self.text)

    @property
    def is_text(self) -> bool:
        return isinstance(self.symbols[0], Word)

    @property
    def is_italic(self) -> bool:
        return any(isinstance(symbol, Word) and symbol.italic for symbol in self.symbols)


def numbers_on(page: WorkingPage) -> list[Number]:
    """The numbers among the symbols that no step has used yet."""
    numbers: list[Number] = []
    for glyph in sorted(page.named(DIGITS), key=lambda glyph: glyph.box.left):
        box, digit = glyph.box, glyph.name[-1]
        for n, number in enumerate(numbers):
            is_next = -0.3 < box.left - number.box.right < MAX_DIGIT_GAP * box.height / 2 + 0.1
            if is_next and abs(box.y - number.box.y) < 0.3:
                numbers[n] = Number(number.text + digit, number.box.joined(box), [*number.symbols, glyph])
                break
        else:
            numbers.append(Number(digit, box, [glyph]))
    numbers += [Number(word.text, word.box, [word]) for word in page.words if word.text.isdecimal()]
    return [number for number in numbers if len(number.text) <= MAX_DIGITS]


def multirest_figure(page: WorkingPage, row: Row, x: float, is_plain_rest: bool) -> Number | None:
    """The count of the rest whose middle is at `x`. A tempo, a rehearsal number or a bar number may stand there too."""
    figures = [
        number
        for number in numbers_on(page)
        if abs(number.box.x - x) < MAX_FIGURE_OFFSET and -0.5 < row.box.top - number.box.y < MAX_FIGURE_RISE
        if number.box.height > MIN_FIGURE_HEIGHT and 0 < number.value <= MAX_RESTED_BARS
        if not _is_of_a_tempo(page, number.box) and not (number.is_text and is_framed(page, number.box))
        # Only old plates print a long rest as a whole rest under a figure in ordinary type.
        if not (is_plain_rest and number.is_text and page.is_exact)
    ]
    return min(figures, key=lambda number: (number.is_text, -number.box.y), default=None)


def _is_of_a_tempo(page: WorkingPage, box: Box) -> bool:
    signs = [word.box for word in page.words if "=" in word.text or "≈" in word.text]
    # A rest's own figure stands lower than a tempo beside it.
    return any(
        0 < box.x - sign.right < MAX_TEMPO_REACH + box.width / 2 and abs(sign.y - box.y) < box.height / 3
        for sign in signs
    )


def is_framed(page: WorkingPage, box: Box) -> bool:
    """Whether a frame or a ring is drawn around the box."""
    around = (u for u in page.uprights if u.top < box.top and u.bottom > box.bottom)
    sides = [upright.x for upright in around if upright.bottom - upright.top < box.height + 3]
    return any(0 < box.left - x < MAX_FRAME_GAP for x in sides) and any(
        0 < x - box.right < MAX_FRAME_GAP for x in sides
    )
