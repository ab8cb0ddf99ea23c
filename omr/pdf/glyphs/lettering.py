"""Tells outlined text from outlined music, and reads it."""

import math
from collections.abc import Sequence
from statistics import median

from scorewright.omr.model.symbols import PageSymbols, Word
from scorewright.omr.pdf.content.fonts import NO_TEXT
from scorewright.omr.pdf.glyphs.codes import TEXT
from scorewright.omr.pdf.glyphs.naming import add_named
from scorewright.omr.pdf.glyphs.outlined import Shape
from scorewright.omr.pdf.glyphs.shapes import FARTHEST
from scorewright.omr.pdf.glyphs.words import Letter, word_of

# In shape distances: how much nearer to a letter than to music a lone shape must be to count as one,
CLEARLY = 0.15
# and how much further it may be when it stands beside a letter.
BESIDE_LETTER = 0.8
# In ems, between the ink of one letter and the next.
WIDEST_WORD_GAP, WIDEST_LINE_GAP = 0.2, 0.8
# In ems, from where the next letter of a word would start.
LEAST_SPACE = 0.13
PLACE_WEIGHT = 4.0
_AS_DIGITS, _OF_NUMBERS = str.maketrans("oOl", "001"), "0123456789()[].,-"


def add_shapes(shapes: Sequence[Shape], symbols: PageSymbols) -> None:
    for run in _runs(shapes):
        # A dot is as much a full stop as it is music.
        telling = [f.likeness for f in run if f.likeness.guess.label != "dot" or f.likeness.music_distance > 1]
        lead = sum(max(-1.0, min(1.0, shape.music_distance - shape.letter_distance)) for shape in telling)
        if lead > CLEARLY and min(shape.likeness.letter_distance for shape in run) < FARTHEST:
            symbols.words += _words(run)
        else:
            for shape in run:
                add_named(symbols, shape.likeness.guess, shape.box, shape.contours)


def _em(shape: Shape, row: int) -> float:
    left, top, right, bottom = shape.likeness.table.boxes[row].tolist()
    return float((shape.box.width + shape.box.height) / (right - left + bottom - top))


def _runs(shapes: Sequence[Shape]) -> list[list[Shape]]:
    """Group the shapes that may be letters and were painted one after another along a line."""
    runs: list[list[Shape]] = []
    open_run = False
    for shape in shapes:
        likeness = shape.likeness
        letterlike = likeness.letter_distance < likeness.music_distance + BESIDE_LETTER or shape.distance > FARTHEST
        if open_run and _continues(runs[-1], shape, letterlike):
            runs[-1].append(shape)
        else:
            runs.append([shape])
            open_run = letterlike
    return runs


def _continues(run: list[Shape], shape: Shape, letterlike: bool) -> bool:
    last, box = run[-1].box, shape.box
    tallest = max((other.box for other in (*run[-4:], shape)), key=lambda other: other.height)
    em = tallest.height / 0.7
    mark = box.height < 0.35 * em and box.left - last.right < WIDEST_WORD_GAP * em
    return (
        (letterlike or mark)
        and -0.35 * em < box.left - last.right < WIDEST_LINE_GAP * em
        and box.right > last.right - 0.1 * em
        and all(other.top < tallest.bottom + 0.05 * em and other.bottom > tallest.top for other in (last, box))
    )


def _words(run: list[Shape]) -> list[Word]:
    table = run[0].likeness.table
    rows = [shape.likeness.letter_row for shape in run]
    em = median(map(_em, run, rows))
    baseline = median(f.box.bottom - float(table.boxes[row, 3]) * em for f, row in zip(run, rows, strict=True))

    def misfit(shape: Shape, row: int) -> float:
        """How badly the shape's height on the line fits this letter. It tells o from O, and , from '."""
        top, bottom = (shape.box.top - baseline) / em, (shape.box.bottom - baseline) / em
        return float(abs(table.boxes[row, 1] - top) + abs(table.boxes[row, 3] - bottom))

    words: list[list[tuple[Shape, int]]] = []
    end = -math.inf
    for shape in run:
        row, _ = min(shape.likeness.letter_rows(BESIDE_LETTER), key=lambda p: p[1] + PLACE_WEIGHT * misfit(shape, p[0]))
        if shape.box.left - float(table.boxes[row, 0]) * em - end > LEAST_SPACE * em:
            words.append([])
        end = shape.box.right + float(table.advances[row] - table.boxes[row, 2]) * em
        words[-1].append((shape, row))
    found = []
    for word in words:
        italic, bold = (2 * sum(style[row] for _, row in word) > len(word) for style in (table.italic, table.bold))
        letters = []
        for shape, row in word:
            known = shape.likeness.letter_distance < FARTHEST
            text, origin = str(table.labels[row])[len(TEXT) :] if known else NO_TEXT, complex(shape.box.left, baseline)
            letters.append(Letter(text, shape.box, 0, origin, origin, em, bool(italic), bool(bold), 0.7 * known))
        found.append(word_of(letters))
        if sum(map(str.isdigit, found[-1].text)) and not found[-1].text.translate(_AS_DIGITS).strip(_OF_NUMBERS):
            found[-1].text = found[-1].text.translate(_AS_DIGITS)
    return found
