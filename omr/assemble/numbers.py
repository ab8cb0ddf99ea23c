"""Whole numbers, whether they are set in a music font or a text font."""

from typing import NamedTuple

from scorewright.omr.assemble.sheet import Sheet
from scorewright.omr.symbols import DIGITS, Box, Glyph, Word

MAX_DIGIT_GAP = 0.45
MAX_DIGITS = 4


class Number(NamedTuple):
    text: str
    box: Box
    symbols: list[Glyph | Word]

    @property
    def value(self) -> int:
        return int(self.text)

    @property
    def is_italic(self) -> bool:
        return any(isinstance(symbol, Word) and symbol.italic for symbol in self.symbols)


def numbers_on(sheet: Sheet) -> list[Number]:
    """Of those symbols that are still unexplained."""
    numbers: list[Number] = []
    for glyph in sorted(sheet.named(DIGITS), key=lambda glyph: glyph.box.left):
        box, digit = glyph.box, glyph.name[-1]
        for n, number in enumerate(numbers):
            if (
                -0.3 < box.left - number.box.right < MAX_DIGIT_GAP * box.height / 2 + 0.1
                and abs(box.y - number.box.y) < 0.3
            ):
                numbers[n] = Number(number.text + digit, number.box.joined(box), [*number.symbols, glyph])
                break
        else:
            numbers.append(Number(digit, box, [glyph]))
    numbers += [Number(word.text, word.box, [word]) for word in sheet.words if word.text.isdecimal()]
    return [number for number in numbers if len(number.text) <= MAX_DIGITS]
