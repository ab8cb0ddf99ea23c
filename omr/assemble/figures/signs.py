"""Joins the digits, accidentals and brackets outside the staves into single figures, such as "#6"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scorewright.core.notation.figures import Figure
from scorewright.omr.assemble.common.model import Chord, Head, WorkingPage
from scorewright.omr.assemble.notes.accidentals import SIGNS, SNUG_GAP
from scorewright.omr.assemble.staves.keys import MAX_RISE, height_of
from scorewright.omr.model.grouping import ByPlace, split_runs
from scorewright.omr.model.symbols import DIGITS, FIGURES, FINGERS, Box, Glyph, Stroke, Word, height_at, union

DIGIT_HEIGHTS_SP = (0.7, 1.95)
TALLEST_SIGN_SP = 2.6
# Between the signs of one figure, and between the digits of one number.
WIDEST_GAP_SP, WIDEST_DIGIT_GAP_SP = 0.45, 0.27
SAME_ROW_SP = 0.55
# In ems. A number this near to a word on its line is part of a text.
WIDEST_SPACE = 0.5
# How far a tuplet's number lies from the middle of its beam: along it, and away from it.
BEAM_MIDDLE_SP, BEAM_REACH_SP = 0.45, 2.0
DASH = "_"
_GLYPHS = FIGURES | {name: name[-1] for name in DIGITS} | {"paren-left": "(", "paren-right": ")", "stopped": "+"}
_GLYPHS |= {name: finger for name, finger in FINGERS.items() if finger.isdecimal()}
_GLYPHS |= {name: sign for name, sign in SIGNS.items() if sign not in "+d"}
_TYPED = {"♯": "#", "♭": "b", "♮": "n", "𝄪": "##", "x": "##", "𝄫": "bb"} | dict.fromkeys("-–—−", DASH)
_WORD = re.compile(r"[0-9♯♭♮𝄪𝄫#b+/\\()\[\]_–—−-]+|x[2-9]")
_ACCIDENTALS = ("#", "b", "n", "##", "bb")


class _Sign(NamedTuple):
    text: str
    box: Box
    symbol: Glyph | Word


@dataclass(eq=False)
class PrintedFigure:
    figure: Figure
    box: Box
    # Around its number, or its accidental if it has none: what lines up in a stack.
    core: Box
    symbols: list[Glyph | Word | Stroke]

    @property
    def is_in_own_font(self) -> bool:
        return any(isinstance(symbol, Glyph) and symbol.name in FIGURES for symbol in self.symbols)

    @property
    def is_dash(self) -> bool:
        return str(self.figure) == DASH


def find_figures(page: WorkingPage) -> list[PrintedFigure]:
    """All that is written like a figure. It may yet be a fingering, a bar number or an editorial accidental."""
    signs = [*_glyph_signs(page), *_word_signs(page)]
    runs: list[list[_Sign]] = []
    for sign in sorted(signs, key=lambda sign: sign.box.x):
        if run := next((run for run in reversed(runs[-40:]) if _goes_on(run[-1], sign)), None):
            run.append(sign)
        else:
            runs.append([sign])
    figures = [figure for run in runs for figure in _split(run)]
    slanted = [line for line in page.lines if 0.15 < abs(line.start.y - line.end.y) < 2 > line.end.x - line.start.x]
    for each in figures:
        _add_drawn_stroke(each, slanted)
    return figures


def may_count_a_beam(chords: list[Chord], count: int, box: Box) -> bool:
    """Whether a number stands where a tuplet's would, at the middle of a beam of as many notes."""
    for beam in (chord.beam for chord in chords if len(chord.beam) == count > 2 and chord is chord.beam[0]):
        first, last = beam[0], beam[-1]
        stems = [chord.stem.x if chord.stem else chord.middle for chord in (first, last)]
        offset = min(abs(sum(stems) / 2 - box.x), abs((first.middle + last.middle) / 2 - box.x))
        if offset < BEAM_MIDDLE_SP and abs((first.tip + last.tip) / 2 - box.y) < BEAM_REACH_SP:
            return True
    return False


def _is_own(sign: _Sign) -> bool:
    return isinstance(sign.symbol, Glyph) and sign.symbol.name in FIGURES


def _is_outside(page: WorkingPage, box: Box) -> bool:
    return all(row.distance(box.y) > 0.4 or not row.box.left < box.x < row.box.right for row in page.rows)


def _glyph_signs(page: WorkingPage) -> Iterator[_Sign]:
    heads = ByPlace((head for chord in page.chords for head in chord.heads), lambda head: head.box.y)
    for glyph in page.named(_GLYPHS.keys() - FINGERS.keys() if page.is_exact else _GLYPHS):
        sign = _Sign(_GLYPHS[glyph.name], glyph.box, glyph)
        low, high = DIGIT_HEIGHTS_SP if sign.text.isdecimal() else (0, TALLEST_SIGN_SP if page.is_exact else 3.5)
        if _is_own(sign) or (
            low < glyph.box.height < high and _is_outside(page, glyph.box) and not _is_of_a_note(glyph, heads)
        ):
            yield sign


def _is_of_a_note(glyph: Glyph, heads: ByPlace[Head]) -> bool:
    y = height_of(glyph)
    level = heads.between(y - MAX_RISE, y + MAX_RISE) if glyph.name in SIGNS else []
    return any(-0.4 < head.box.left - glyph.box.right < 2 * SNUG_GAP for head in level)


def _word_signs(page: WorkingPage) -> Iterator[_Sign]:
    prose = ByPlace((word for word in page.words if not _WORD.fullmatch(word.text)), lambda word: word.baseline)
    for word in page.words:
        box = word.box
        is_italic_number = word.italic and page.is_exact and any(map(str.isalnum, word.text))
        if not _WORD.fullmatch(word.text) or is_italic_number or not _is_outside(page, box):
            continue
        if word.text.isdecimal() and not DIGIT_HEIGHTS_SP[0] < box.height < DIGIT_HEIGHTS_SP[1]:
            continue
        if any(
            max(other.box.left - box.right, box.left - other.box.right) < WIDEST_SPACE * other.size
            for other in prose.between(box.top + box.height / 2, box.bottom + 0.3 * word.size)
        ):
            continue
        count = len(word.text)
        extents = word.extents if count > 1 and len(word.extents) == count else ()
        for n, letter in enumerate(word.text):
            start, end = extents[n] if extents else (n / count, (n + 1) / count)
            own = box._replace(left=box.left + max(start, 0) * box.width, right=box.left + min(end, 1) * box.width)
            yield _Sign(_TYPED.get(letter, letter), own, word)


def _goes_on(last: _Sign, sign: _Sign) -> bool:
    is_level = abs(last.box.y - sign.box.y) < SAME_ROW_SP
    return is_level and sign.box.x > last.box.x + 0.1 and sign.box.left - last.box.right < WIDEST_GAP_SP


def _split(run: list[_Sign]) -> Iterator[PrintedFigure]:
    """Crowded figures touch. Each sign goes to the nearer number, and to the later one if they are as near."""
    digits = [sign for sign in run if sign.text[0].isdecimal()]
    cores = split_runs(digits, lambda number, sign: _is_second_digit(number, sign, run))
    cores = cores or [[sign] for sign in run if sign.text in (*_ACCIDENTALS, "+", DASH)][:1]
    groups = [list(core) for core in cores]
    for sign in run if cores else ():
        if not any(sign in core for core in cores):
            gaps = [_gap(sign, union(each.box for each in core)) for core in cores]
            groups[gaps.index(min(gaps))].append(sign)
    for core, group in zip(cores, groups, strict=True):
        group.sort(key=lambda sign: sign.box.x)
        symbols: list[Glyph | Word | Stroke] = [sign.symbol for sign in group]
        if figure := _figure(group):
            yield PrintedFigure(figure, union(s.box for s in group), union(s.box for s in core), symbols)


def _is_second_digit(number: list[_Sign], sign: _Sign, run: list[_Sign]) -> bool:
    first = number[0]
    is_next = len(number) == 1 and first.text.isdecimal() and run.index(sign) == run.index(first) + 1
    return is_next and sign.box.left - first.box.right < WIDEST_DIGIT_GAP_SP


def _gap(sign: _Sign, core: Box) -> float:
    if sign.box.x < core.x:
        return core.left - sign.box.right - 0.05 + 9 * (sign.text in (")", "]", "/", "\\", DASH))
    return sign.box.left - core.right + 9 * (sign.text in ("(", "["))


def _figure(signs: list[_Sign]) -> Figure | None:
    text = "".join(sign.text for sign in signs)
    # "4+" in one glyph may be followed by an accidental, which says more.
    text = re.sub(r"(?<=\d)[+/\\](?=[#bn])", "", text)
    try:
        return Figure.parse(text.replace(DASH, "") + (DASH if text.endswith(DASH) else ""))
    except ValueError:
        return None


def _add_drawn_stroke(each: PrintedFigure, slanted: list[Stroke]) -> None:
    """LilyPond and Finale draw the stroke through a digit as a line."""
    core = each.core
    for line in slanted if each.figure.number and not each.figure.after else ():
        if line.start.x < core.x < line.end.x and core.top < height_at(line.start, line.end, core.x) < core.bottom:
            # MuseScore prints a question mark for a rising stroke through any digit but 5.
            is_slashed = line.end.y < line.start.y and each.figure.number == "5"
            each.figure = each.figure._replace(after="/" if is_slashed else "\\")
            each.symbols.append(line)
