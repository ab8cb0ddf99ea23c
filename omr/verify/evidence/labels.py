"""The numbers and letters that may be bar numbers, rehearsal marks or page numbers. `landmarks` decides which."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from scorewright.omr.assemble.common.model import WorkingPage
from scorewright.omr.assemble.common.numbers import is_framed, numbers_on
from scorewright.omr.assemble.common.phrases import MAX_WORD_GAP, phrases_of
from scorewright.omr.model.symbols import Box, Glyph, Word

# A page number lies within this share of the page's height from its edge, and this far clear of the staves.
MARGIN_SHARE, MIN_MARGIN_GAP_SP = 0.14, 3.0
# Shares of the page's width: from its side, and from its middle.
CORNER_SHARE, CENTRE_SHARE = 0.22, 0.08
# More on one line are fingerings or a figured bass.
MOST_MARGIN_NUMBERS = 2
LEAST_CONFIDENCE = 0.85

_PAGE_NUMBER = re.compile(
    r"[-–—~(\[ ]*(?:(?:.* )?(?:page|seite|p[aá]gina|p(?:ag|g)?\.) ?)?"
    r"(\d{1,3})(?: ?(?:/|of|von|de|sur) ?\d+)?[-–—~)\] ]*",
    re.IGNORECASE,
)
# The recogniser reads a frame as brackets.
_MARK = re.compile(r"[(\[](\d{1,4}|[A-Z])[)\]]|([A-Z])\2?")

Margin = Literal["top corner", "top centre", "bottom corner", "bottom centre"]


class Label(NamedTuple):
    # Digits, or a capital letter once or twice.
    text: str
    # In pixels of the clean page.
    box: Box
    # What is alike in all of one series: framed, italic, bold. A scan shows only the first.
    style: tuple[bool, bool, bool]
    # The font size in staff spaces; 0 on a scan.
    size: float
    # No other word goes with it.
    is_alone: bool = True
    # Where it stands as a page number would.
    margin: Margin | None = None

    @property
    def is_framed(self) -> bool:
        return self.style[0]


def labels_on(page: WorkingPage) -> list[Label]:
    """The labels among the symbols that clefs, metres and multi-bar rests have not used."""
    if not page.systems:
        return []
    found = [(number.text, number.box, number.symbols[0], False) for number in numbers_on(page)]
    for word in page.words:
        if mark := _MARK.fullmatch(word.text):
            found.append((mark[1] or word.text, word.box, word, bool(mark[1])))
    labels = [
        _label(page, text, box, symbol, is_bracketed)
        for text, box, symbol, is_bracketed in found
        if _is_legible(page, symbol) and _is_off_the_staves(page, box)
    ]
    labels += [
        _label(page, word.text, word.box, word, has_frame)
        for _, _, word, has_frame in page.rehearsals
        if (word.text.isdecimal() or _MARK.fullmatch(word.text)) and _is_legible(page, word)
    ]
    return [*labels, *_page_numbers(page)]


def _is_legible(page: WorkingPage, symbol: Glyph | Word) -> bool:
    return page.is_exact or symbol.confidence >= LEAST_CONFIDENCE


def _is_off_the_staves(page: WorkingPage, box: Box) -> bool:
    return not any(system.box.top < box.y < system.box.bottom for system in page.systems)


def _label(page: WorkingPage, text: str, box: Box, symbol: Glyph | Word, is_bracketed: bool) -> Label:
    framed = is_bracketed or is_framed(page, box)
    is_alone = framed or isinstance(symbol, Glyph) or not any(_adjoins(symbol, other) for other in page.words)
    if not page.is_exact:
        return Label(text, page.unscaled(box), (framed, False, False), 0, is_alone)
    if isinstance(symbol, Glyph):
        return Label(text, page.unscaled(box), (framed, False, True), box.height)
    return Label(text, page.unscaled(box), (framed, symbol.italic, symbol.bold), symbol.size, is_alone)


def _adjoins(word: Word, other: Word) -> bool:
    gap = max(other.box.left - word.box.right, word.box.left - other.box.right)
    return (
        other is not word and abs(other.baseline - word.baseline) < 0.2 * word.size and gap < MAX_WORD_GAP * word.size
    )


def _page_numbers(page: WorkingPage) -> Iterator[Label]:
    top = min(page.systems[0].box.top - MIN_MARGIN_GAP_SP, MARGIN_SHARE * page.height)
    bottom = max(page.systems[-1].box.bottom + MIN_MARGIN_GAP_SP, (1 - MARGIN_SHARE) * page.height)
    phrases = phrases_of([word for word in page.words if word.box.bottom < top or word.box.top > bottom])
    numbers = [(phrase, found[1]) for phrase in phrases if (found := _PAGE_NUMBER.fullmatch(phrase.text))]
    for phrase, text in numbers:
        box, word = phrase.box, phrase.main
        level = sum(abs(other.box.y - box.y) < box.height for other, _ in numbers)
        margin = _margin(box.x / page.width, is_top=box.bottom < top)
        if margin and level <= MOST_MARGIN_NUMBERS and _is_legible(page, word):
            size = word.size if page.is_exact else 0
            yield Label(text, page.unscaled(box), (False, False, False), size, margin=margin)


def _margin(across: float, is_top: bool) -> Margin | None:
    if abs(across - 0.5) < CENTRE_SHARE:
        return "top centre" if is_top else "bottom centre"
    if min(across, 1 - across) < CORNER_SHARE:
        return "top corner" if is_top else "bottom corner"
    return None
