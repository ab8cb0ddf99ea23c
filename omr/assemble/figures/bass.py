"""Finds the stacks of a figured bass, and the staff of each. Plain digits are judged by the rest of their line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from scorewright.core.notation.figures import Figure, parse_figures
from scorewright.core.notation.pitch import STEPS
from scorewright.omr.assemble.common.model import Chord, Figures, Row, WorkingPage
from scorewright.omr.assemble.common.numbers import is_framed
from scorewright.omr.assemble.figures.signs import DASH, PrintedFigure, find_figures, may_count_a_beam
from scorewright.omr.assemble.harmony.beats import HALF_HEAD_SP
from scorewright.omr.model.symbols import Box, Glyph, Stroke, Word, grown, overlaps, union

REACH_SP = 10.0
SAME_COLUMN_SP = 0.45
# From one figure of a stack to the next, in heights of a digit.
WIDEST_ROW_PITCH = 1.9
# What it adds to a stack's distance that it is above its staff, and that the staff has a treble clef.
ABOVE_COST_SP, TREBLE_COST_SP = 1.5, 3.0
# Of a line of plain digits: the least share that can be no fingerings, and the greatest that are odd as figures.
LEAST_TELLING, MOST_ODD = 0.2, 0.25
LEAST_TELLING_STACKS = 2
SAME_HEIGHT = 0.15
ON_NOTE_SP = 1.0
LONGEST_LINE_GAP_SP, SHORTEST_LINE_SP = 2.0, 0.6
LONGEST_HOOK_SP = 0.6
_SURE = 0.5
_SELDOM_ALTERED = {"#": "DAEB", "b": "DGCF"}
_ORNAMENTS = ("trill", "turn", "inverted-turn", "mordent", "prall")
ORNAMENT_REACH_SP = 1.5


@dataclass(eq=False)
class _Stack:
    # From the top.
    figures: list[PrintedFigure]
    row: Row

    @property
    def box(self) -> Box:
        return union(each.box for each in self.figures)

    @property
    def is_above(self) -> bool:
        return self.box.y < self.row.box.y

    @property
    def is_in_own_font(self) -> bool:
        return any(each.is_in_own_font for each in self.figures)

    @property
    def numbers(self) -> list[int]:
        return [int(each.figure.number) for each in self.figures if each.figure.number]

    @property
    def is_odd(self) -> bool:
        """Whether it is more like a fingering, a bar number or a trombone's position."""
        return any(number < 2 or number > 13 for number in self.numbers)

    @property
    def is_telling(self) -> bool:
        """Whether it can be no fingering and no editorial accidental. A lone 8 may be an octave sign."""
        if not self.numbers:
            return self._suits_no_note
        has_sign = any(each.figure.before or each.figure.after for each in self.figures)
        return not self.is_odd and (has_sign or not {6, 7, 9}.isdisjoint(self.numbers))

    @property
    def _suits_no_note(self) -> bool:
        """An editor would hardly sharpen an A or flatten a G, whose thirds are often altered."""
        chord = min(self.row.chords, key=lambda chord: abs(chord.middle - self.box.x))
        if (
            len(chord.heads) != 1
            or abs(chord.middle - self.box.x) > ON_NOTE_SP
            or self.row is not self.row.system.rows[-1]
        ):
            return False
        letter = STEPS[(self.row.clef_at(chord.x).middle_step + chord.heads[0].step) % 7]
        return letter in _SELDOM_ALTERED.get(self.figures[0].figure.before, "")


def find_figured_bass(page: WorkingPage) -> None:
    """Runs before the accidentals are read, so that no note gets a figure's."""
    lines: dict[tuple[int, bool], list[_Stack]] = defaultdict(list)
    for figures in _stacked(find_figures(page)):
        if row := _owner(page, figures):
            stack = _Stack(figures, row)
            # Counted from the bottom, since it is the upper staves that come and go.
            lines[row.system.rows[::-1].index(row), stack.is_above].append(stack)
    stacks = [stack for line in lines.values() for stack in _of_figured_bass(page, line)]
    if not stacks:
        return
    for stack in stacks:
        _add_drawn_brackets(page, stack)
    places = _note_places(stacks)
    for row in page.rows:
        if own := [stack for stack in stacks if stack.row is row]:
            for stack, x in _continue_lines(page, own, places):
                places[stack] = x
    for stack, x in sorted(places.items(), key=lambda pair: pair[1]):
        _add(page, stack, x)


def _stacked(figures: list[PrintedFigure]) -> list[list[PrintedFigure]]:
    stacks: list[list[PrintedFigure]] = []
    height = median([each.core.height for each in figures if each.figure.number] or [1])
    for each in sorted(figures, key=lambda each: each.core.y):
        reach = WIDEST_ROW_PITCH * height
        under = (stack for stack in stacks if 0.5 * height < each.core.y - stack[-1].core.y < reach)
        if stack := next((stack for stack in under if _is_in_column(stack[-1], each)), None):
            stack.append(each)
        else:
            stacks.append([each])
    return stacks


def _is_in_column(upper: PrintedFigure, lower: PrintedFigure) -> bool:
    """Programs line up the digits, the left edges or the middles."""
    offsets = (upper.core.x - lower.core.x, upper.box.left - lower.box.left, upper.box.x - lower.box.x)
    return min(map(abs, offsets)) < SAME_COLUMN_SP


def _owner(page: WorkingPage, figures: list[PrintedFigure]) -> Row | None:
    box, is_sure = union(each.box for each in figures), any(each.is_in_own_font for each in figures)
    costs = {}
    for row in filter(None, page.rows_around(box.x, box.y)):
        distance = min(row.distance(box.top), row.distance(box.bottom))
        earlier = [chord for chord in row.system.bar_at(box.x).chords if chord.row is row and chord.x < box.right + 1]
        if earlier and distance < REACH_SP and box.x < row.box.right and not row.is_tablature:
            is_treble = row.clef_at(box.x).sign == "G"
            costs[row] = distance + ABOVE_COST_SP * (box.y < row.box.y) + TREBLE_COST_SP * is_treble * (1 + is_sure)
    return min(costs, key=costs.__getitem__, default=None)


def _of_figured_bass(page: WorkingPage, line: list[_Stack]) -> list[_Stack]:
    """Those that are figures, of all the page's stacks on one side of one staff."""
    if any(each.is_in_own_font and str(each.figure).isdecimal() for stack in line for each in stack.figures):
        # The program has a font for figures, so digits in another are something else.
        kept = [stack for stack in line if stack.is_in_own_font or not stack.numbers]
    else:
        line = [stack for stack in line if stack.is_in_own_font or not _is_other_number(page, stack)]
        telling = [stack for stack in line if stack.is_telling and stack.row.clef_at(stack.box.x).sign in ("F", "C")]
        if not (sure := telling or [stack for stack in line if stack.is_in_own_font and stack.numbers]):
            return []
        heights = [each.core.height for stack in sure for each in stack.figures if each.figure.number]
        kept = [stack for stack in line if not heights or _has_height(stack, median(heights), page.is_exact)]
        numbered = [stack for stack in kept if stack.numbers]
        is_told = len(telling) >= max(LEAST_TELLING_STACKS, LEAST_TELLING * len(kept))
        if not any(stack.is_in_own_font for stack in kept) and (
            not is_told or sum(stack.is_odd for stack in numbered) > MOST_ODD * len(numbered) or _counts_bars(numbered)
        ):
            return []
    return [stack for stack in kept if stack.numbers or stack.is_in_own_font or _is_level_with(stack, kept)]


def _is_other_number(page: WorkingPage, stack: _Stack) -> bool:
    """Whether it is a rehearsal number, a tuplet's number or an ornament's accidental."""
    box, numbers = stack.box, stack.numbers
    if not numbers:
        return any(overlaps(grown(box, ORNAMENT_REACH_SP), glyph.box) for glyph in page.named(_ORNAMENTS))
    if len(stack.figures) > 1:
        return False
    return (stack.is_above and is_framed(page, box)) or may_count_a_beam(stack.row.chords, numbers[0], box)


def _has_height(stack: _Stack, height: float, is_exact: bool) -> bool:
    slack = SAME_HEIGHT * height * (1 if is_exact else 3)
    plain = (each for each in stack.figures if str(each.figure).isdecimal())
    return all(abs(each.core.height - height) < slack for each in plain)


def _counts_bars(stacks: list[_Stack]) -> bool:
    """Whether each is one more than the last, as where every bar is numbered."""
    ordered = sorted(stacks, key=lambda stack: (stack.row.box.y, stack.box.x))
    return len(stacks) > 3 and len({stack.numbers[0] - n for n, stack in enumerate(ordered)}) == 1


def _is_level_with(stack: _Stack, line: list[_Stack]) -> bool:
    """Whether a lone accidental or dash is about as far from its staff as the digits are from theirs."""

    def offset(each: _Stack, figure: PrintedFigure) -> float:
        return figure.core.y - each.row.box.y

    is_dash = all(figure.is_dash for figure in stack.figures)
    others = [
        other for other in line if (other.numbers or other.is_telling) and (other.row is stack.row or not is_dash)
    ]
    own = offset(stack, stack.figures[0])
    return any(abs(own - offset(o, figure)) < (0.8 if is_dash else 2) for o in others for figure in o.figures)


def _add_drawn_brackets(page: WorkingPage, stack: _Stack) -> None:
    """LilyPond draws square brackets as lines, round one figure or several."""
    box = stack.box
    near = [u for u in page.uprights if box.top - 0.6 < u.top and u.bottom < box.bottom + 0.6]
    for left in (upright for upright in near if -0.1 < box.left - upright.x < ON_NOTE_SP):
        right = next((u for u in near if box.x < u.x < box.right + ON_NOTE_SP and abs(u.top - left.top) < 0.1), None)
        inside = [each for each in stack.figures if left.top < each.core.y < left.bottom]
        if right and inside:
            first, last = inside[0], inside[-1]
            first.figure = first.figure._replace(brackets=("[", *first.figure.brackets[1:]))
            last.figure = last.figure._replace(brackets=(*last.figure.brackets[:3], "]"))
            page.uprights = [upright for upright in page.uprights if upright not in (left, right)]
            frame = grown(Box(left.x, left.top, right.x, left.bottom), 0.1)
            hooks = (line for line in page.lines if line.end.x - line.start.x < LONGEST_HOOK_SP)
            first.symbols += [line for line in hooks if overlaps(frame, Box(*line.start, *line.end))]


def _note_places(stacks: list[_Stack]) -> dict[_Stack, float]:
    """The x at which each stack's note would start, by the alignment that suits the page best."""
    alignments = [
        {stack: stack.figures[0].core.x - HALF_HEAD_SP for stack in stacks},
        {stack: stack.box.x - HALF_HEAD_SP for stack in stacks},
        {stack: stack.box.left for stack in stacks},
    ]

    def misfit(places: dict[_Stack, float]) -> float:
        return sum(min(ON_NOTE_SP, *(abs(x - c.x) for c in stack.row.chords)) for stack, x in places.items())

    return min(alignments, key=misfit)


def _continue_lines(
    page: WorkingPage, stacks: list[_Stack], places: dict[_Stack, float]
) -> Iterator[tuple[_Stack, float]]:
    """Mark each figure that a line follows, and each note over the line. Yields the stacks that only have lines."""
    row, found = stacks[0].row, {stack: places[stack] for stack in stacks}
    figures = [each for stack in stacks for each in stack.figures]
    for line in page.lines:
        y = line.start.y
        if line.end.x - line.start.x < SHORTEST_LINE_SP or abs(y - line.end.y) > 0.15 or line.dashed:
            continue
        level = [each for each in figures if each.core.top < y < each.core.bottom + 0.3]
        if not level or _is_ledger(line, row.chords):
            continue
        before = [each for each in level if -0.5 < line.start.x - each.box.right < LONGEST_LINE_GAP_SP]
        for each in before[-1:]:
            each.figure = each.figure._replace(extends=True)
            each.symbols.append(line)
        start = before[-1].box.right if before else line.start.x - ON_NOTE_SP
        for chord in (chord for chord in row.chords if start < chord.x < line.end.x - 0.3 and not chord.grace):
            stack = next((stack for stack, x in found.items() if abs(x - chord.x) < ON_NOTE_SP), None)
            if stack is None:
                found[stack := _Stack([], row)] = chord.x
                yield stack, chord.x
            if not any(abs(each.core.y - level[0].core.y) < 0.5 for each in stack.figures):
                box = level[0].core._replace(left=chord.x, right=chord.box.right)
                stack.figures.append(held := PrintedFigure(Figure.parse(DASH), box, box, [line]))
                stack.figures.sort(key=lambda each: each.core.y)
                figures.append(held)


def _is_ledger(line: Stroke, chords: list[Chord]) -> bool:
    is_short = line.end.x - line.start.x < 4
    return is_short and any(
        line.start.x < chord.box.x < line.end.x
        and min(chord.box.top, chord.row.box.top) < line.start.y < max(chord.box.bottom, chord.row.box.bottom)
        for chord in chords
    )


def _add(page: WorkingPage, stack: _Stack, x: float) -> None:
    text = " ".join(str(each.figure) for each in stack.figures)
    symbols = [symbol for each in stack.figures for symbol in each.symbols]
    is_unclear = any(isinstance(symbol, Glyph | Word) and symbol.confidence < _SURE for symbol in symbols)
    try:
        parse_figures(text)
    except ValueError:
        # A bracket that opens under one note and closes under another.
        text = " ".join(str(each.figure._replace(brackets=("",) * 4)) for each in stack.figures)
        page.remark(stack.box, "a bracket round several figures is left out", stack.row, kind="marks", severity="note")
    page.figures.append(Figures(stack.row, stack.box, text, x, is_unclear))
    page.use(symbols)
