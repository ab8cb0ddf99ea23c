"""Ink on a staff that no symbol explains. The reader doubts its bar, and the proofreader does not confirm it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scorewright.omr.assemble.common.model import PrintedBar, Row, Upright, WorkingPage
from scorewright.omr.assemble.staves.signs import MIN_METRE_DIGIT_HEIGHT
from scorewright.omr.model.plain_words import name_of
from scorewright.omr.model.symbols import (
    ACCIDENTALS,
    DIGITS,
    FLAGS,
    HEADS,
    RESTS,
    UNKNOWN,
    Box,
    Glyph,
    Stroke,
    Word,
    spanning,
    union,
)

# Ink this near to a staff may be a note or affect one. A known part of a note counts from further off.
REACH, NOTE_SYMBOL_REACH = 1.0, 2.0
# Outside that reach, ink this near beside a head may be its accidental or its dots.
HEAD_REACH = 2.0
# Shorter uprights are ticks, the hooks of brackets, and the sides of a breve.
LEAST_UPRIGHT = 1.5
# The loose lines in a bar count by their rise and this share of their run, since level ones are seldom a fault.
LEAST_LOOSE_LINES, RUN_SHARE = 1.5, 0.25
MAX_MULTIREST_THICKNESS = 1.15
EDGE = 0.5
_NOTE_SYMBOLS = {*HEADS, *RESTS, *FLAGS, *ACCIDENTALS}
# Figures, punctuation and true words stray onto a staff. Any other letter there is a music font's that was not known.
_PLAIN_TEXT = re.compile(r"[\d()\[\].,:;'’*+=–-]*([A-Za-zÀ-ÿ'’.-]*[A-Za-z]{2}[A-Za-zÀ-ÿ]*|[pf])?[\d()\[\].,:;!-]*")

FOREIGN_INK = "a picture or an annotation lies on the staff, and what it shows is not read"
UNRECOGNISED_INK = "some ink on the staff was not recognised, and is left out"
COVERED = "something on the staff is covered over, and is left out"
UNKNOWN_SYMBOL = "an unknown symbol is left out"
LOOSE_LINE = "a stem, a beam or a line that belongs to no note is left out"


class UnexplainedInk(NamedTuple):
    row: Row
    box: Box
    message: str
    # The page's symbol, if the ink was read as one.
    symbol: Glyph | Word | None = None

    def reaches(self, left: float, right: float) -> bool:
        """Whether the ink lies well into this stretch of its staff. Ink before the first bar counts as that bar's."""
        bars, room = self.row.system.bars, min(self.box.width / 2, REACH)
        start, end = (
            min(max(x, bars[0].left + EDGE), bars[-1].right - EDGE)
            for x in (self.box.left + room, self.box.right - room)
        )
        return start < right and left <= end


def unexplained_ink(page: WorkingPage) -> list[UnexplainedInk]:
    """Find the unexplained ink of a page whose notes and marks have been read."""
    found = [*_outside_symbols(page), *_glyphs(page)]
    # A detector's loose lines and letters are its own mistakes more often than the page's ink.
    if page.is_exact:
        found += [*_letters(page), *_loose_stems_and_beams(page), *_loose_lines(page)]
    # Such a staff is reported as a whole.
    return [ink for ink in found if not ink.row.is_other_notation]


def _rows_under(page: WorkingPage, box: Box, reach: float) -> list[Row]:
    """The rows within `reach` of the box. A one-line staff counts as high as its noteheads."""

    def is_under(row: Row) -> bool:
        spare = reach if row.lines > 1 else reach + 1
        is_across = row.box.left < box.right and box.left < row.box.right
        return is_across and row.box.top - spare < box.bottom and box.top < row.box.bottom + spare

    return list(filter(is_under, page.rows))


def _rows_touched(page: WorkingPage, box: Box, reach: float) -> list[Row]:
    """The rows that the box lies on, that are within `reach` of its middle, or that have a note beside it."""
    if rows := _rows_under(page, box, 0) or _rows_under(page, box._replace(top=box.y, bottom=box.y), reach):
        return rows[:1] if box.height < 4 else rows
    for row in filter(None, page.rows_around(box.x, box.y)):
        for head in (head.box for chord in row.chords for head in chord.heads):
            gap = max(head.left - box.right, box.left - head.right)
            if box.top < head.y < box.bottom and gap < HEAD_REACH:
                return [row]
    return []


def _outside_symbols(page: WorkingPage) -> Iterator[UnexplainedInk]:
    for box in page.unexplained:
        for row in _rows_touched(page, box, REACH):
            if page.is_exact:
                yield UnexplainedInk(row, box, FOREIGN_INK)
            elif not _is_explained_by_place(page, row, box):
                yield UnexplainedInk(row, box, UNRECOGNISED_INK)
    for box in page.covered:
        yield from (UnexplainedInk(row, box, COVERED) for row in _rows_touched(page, box, REACH))


def _is_explained_by_place(page: WorkingPage, row: Row, box: Box) -> bool:
    """Whether scanned ink is a multi-bar rest, a heavy barline, a word, or a key's sign that other lines supply."""
    system, words = row.system, (word.box for word in page.words)
    return (
        row.is_tablature
        or system.bar_at(box.x).count > 1
        or box.right < system.header_right + 1.5
        or any(left - 1.5 < box.left and box.right < right + 1.5 for left, right in system.barlines)
        or any(w.left - 0.5 < box.x < w.right + 0.5 and w.top - 0.5 < box.y < w.bottom + 0.5 for w in words)
    )


def _glyphs(page: WorkingPage) -> Iterator[UnexplainedInk]:
    for glyph in page.glyphs:
        box, rows, message = glyph.box, [], UNKNOWN_SYMBOL
        if glyph.name == UNKNOWN:
            rows = _rows_touched(page, box, REACH)
        elif glyph.name in _NOTE_SYMBOLS:
            rows = _rows_touched(page, box, NOTE_SYMBOL_REACH)
            message = f"{name_of(glyph.name)} that belongs to no note is left out"
        elif glyph.name in DIGITS and page.is_exact and box.height > MIN_METRE_DIGIT_HEIGHT:
            rows = [row for row in _rows_under(page, box, 0) if not row.distance(box.y)]
            message = "figures on the staff that may be a time signature are left out"
        yield from (UnexplainedInk(row, box, message, glyph) for row in rows)


def _figures(page: WorkingPage) -> list[Box]:
    return [word.box for word in page.words if word.text.isdecimal()] + [glyph.box for glyph in page.named(DIGITS)]


def _inside(page: WorkingPage, box: Box) -> list[Row]:
    """The rows that the box's middle is on, except tablatures, which have letters and lines of many kinds."""
    return [row for row in _rows_under(page, box._replace(top=box.y, bottom=box.y), 0.1) if not row.is_tablature]


def _letters(page: WorkingPage) -> Iterator[UnexplainedInk]:
    for word in page.words:
        if not _PLAIN_TEXT.fullmatch(word.text):
            yield from (UnexplainedInk(row, word.box, UNKNOWN_SYMBOL, word) for row in _inside(page, word.box))


def _loose_stems_and_beams(page: WorkingPage) -> Iterator[UnexplainedInk]:
    multirest_ends = []
    for beam in page.beams:
        box = spanning(beam.start, beam.end)
        for row in _rows_under(page, box, beam.thickness / 2):
            is_silent = not any(chord.heads for chord in row.system.bar_at(box.x).chords if chord.row is row)
            is_level_in_middle = box.height < 0.1 and abs(row.step_at(box.y)) < 1.2
            if is_silent and is_level_in_middle and beam.thickness < MAX_MULTIREST_THICKNESS < box.width:
                multirest_ends += [(row, box.left), (row, box.right)]
            else:
                yield UnexplainedInk(row, box, LOOSE_LINE)
    for upright in page.uprights:
        box = Box(upright.x, upright.top, upright.x, upright.bottom)
        if box.height > LEAST_UPRIGHT and not upright.dashed:
            for row in _rows_under(page, box, -0.3):
                is_serif = any(own is row and abs(x - upright.x) < 0.3 for own, x in multirest_ends)
                if not (is_serif or row.is_tablature or _is_barline(row, upright)):
                    yield UnexplainedInk(row, box, LOOSE_LINE)


def _is_barline(row: Row, upright: Upright) -> bool:
    return any(left - 0.3 < upright.x < right + 0.3 for left, right in row.system.barlines)


def _loose_lines(page: WorkingPage) -> Iterator[UnexplainedInk]:
    figures = _figures(page)
    by_bar: dict[tuple[Row, PrintedBar], list[Box]] = defaultdict(list)
    for line in page.lines:
        box = spanning(line.start, line.end)
        for row in _inside(page, box):
            if not line.dashed and not any(_leads_to(line, figure) for figure in figures):
                by_bar[row, row.system.bar_at(box.x)].append(box)
    for (row, _), boxes in by_bar.items():
        if sum(box.height + RUN_SHARE * box.width for box in boxes) > LEAST_LOOSE_LINES:
            yield UnexplainedInk(row, union(boxes), LOOSE_LINE)


def _leads_to(line: Stroke, figure: Box) -> bool:
    """Whether the line runs to a figure, as a tuplet's bracket or the slide between two fingerings does."""
    middle = spanning(line.start, line.end)
    return any(abs(x - figure.x) < 2 and abs(y - figure.y) < 2 for x, y in (line.start, line.end, (middle.x, middle.y)))
