"""Joins letters into words in the order of painting, so that words which collide on the page stay apart."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from scorewright.omr.model.symbols import Box, Word, union

# In ems. A word space is a quarter, and kerning seldom opens a tenth.
WIDEST_GAP = 0.115
DEEPEST_OVERLAP = 0.4
SAME_BASELINE = 0.08
# Syllables that touch were painted apart, and do not meet exactly. A letter may be painted twice, for boldness.
WIDEST_SEAM, MOST_PAINTED_BETWEEN = 0.02, 1
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_SPELLING = str.maketrans({**_LIGATURES, 0xAD: "-", 0x2010: "-", 0x2011: "-"})
# TeX sets an accent as a glyph of its own, before its letter.
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)


@dataclass(slots=True)
class Letter:
    text: str
    box: Box
    order: int
    # On the baseline: where it starts, and where the next would.
    origin: complex
    end: complex
    size: float
    italic: bool = False
    bold: bool = False
    confidence: float = 1.0
    after_space: bool = False


def join_words(letters: Iterable[Letter]) -> list[Word]:
    runs: list[list[Letter]] = []
    for letter in sorted(letters, key=lambda letter: letter.order):
        last = runs[-1][-1] if runs else None
        if last and last.text in _ACCENTS and letter.box.left < last.box.x < letter.box.right:
            letter.text = letter.text.replace("ı", "i") + _ACCENTS[last.text]
            letter.box = letter.box.joined(last.box)
            runs[-1][-1] = letter
        elif last and _follows(last, letter):
            runs[-1].append(letter)
        else:
            runs.append([letter])
    return [word_of(run) for run in runs]


def word_of(run: list[Letter]) -> Word:
    text = unicodedata.normalize("NFC", "".join(letter.text for letter in run).translate(_SPELLING))
    first, confidence = run[0], min(letter.confidence for letter in run)
    box = union(letter.box for letter in run)
    return Word(text, box, first.origin.imag, first.size, first.italic, first.bold, confidence)


def _follows(last: Letter, letter: Letter) -> bool:
    if (last.italic, last.bold) != (letter.italic, letter.bold) or abs(last.size - letter.size) > 0.1 * last.size:
        return False
    heading = last.end - last.origin
    step = (letter.origin - last.end) / (heading / abs(heading) if heading else 1) / last.size
    if (letter.after_space or letter.order - last.order > MOST_PAINTED_BETWEEN + 1) and abs(step) > WIDEST_SEAM:
        return False
    overlap = DEEPEST_OVERLAP + (0.3 if letter.text in _ACCENTS else 0)
    return -overlap <= step.real <= WIDEST_GAP and abs(step.imag) <= SAME_BASELINE
