"""Pairs the plan's notes with the printed heads of one staff, from left to right."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf

from scorewright.core.rules.frets_and_drums import open_string
from scorewright.core.score.model import Bar
from scorewright.omr.verify.evidence.printed import Cell, PrintedHead
from scorewright.omr.verify.evidence.written import Moment, WrittenNote, columns_of

# A note on the wrong step costs less than a note too many and a head too many.
UNMATCHED, NEAR_MISS, FAR_MISS = 0.7, 1.0, 1.25
NEAR_STEPS, MAX_RUN_STEPS = 2, 3
CLEAR_HEAD = 0.7
# Voices that sound together are pushed apart by up to this much where they would collide.
MAX_SPREAD_SP = 3.0
MOST_STACKS = 3
# Among equals, a note goes to the head that lies as far through the bar as it does.
PLACE_WEIGHT = 0.1


@dataclass(eq=False)
class Match:
    """The notes of one moment on one step, and their heads."""

    notes: list[WrittenNote]
    heads: list[PrintedHead]


@dataclass(eq=False)
class Overlay:
    """The plan's notes paired with one printed staff: over one bar, or two where plan and layout count differently."""

    bars: list[Bar]
    # The plan's staves, from 0: more than one where parts share the printed staff.
    staves: tuple[int, ...]
    cells: list[Cell]
    notes: list[WrittenNote]
    matches: list[Match] = field(default_factory=list)
    lone_notes: list[WrittenNote] = field(default_factory=list)
    lone_heads: list[PrintedHead] = field(default_factory=list)
    # The heads that stand where each moment's notes should, whether or not they agree.
    beside: dict[Moment, list[PrintedHead]] = field(default_factory=dict)
    # The notes fit as pitches under the page's clef, which is not the plan's.
    follows_page_clef: bool = False

    @property
    def is_exact(self) -> bool:
        return all(cell.page.is_exact for cell in self.cells)

    @property
    def is_sung(self) -> bool:
        return any(note.event.lyrics for note in self.notes)

    def cell_of(self, head: PrintedHead) -> Cell:
        """The cell that holds the head, or for a head of another staff the cell that it is in line with."""
        own = (cell for cell in self.cells if cell.row.system is head.row.system and head.box.x <= cell.right)
        return next(own, self.cells[-1])

    def along(self, head: PrintedHead) -> float:
        """The head's x from the start of the first cell, as if all the cells stood in one line."""
        cell = self.cell_of(head)
        return sum(each.right - each.left for each in self.cells[: self.cells.index(cell)]) + head.x - cell.left

    def steps_above(self, note: WrittenNote, head: PrintedHead) -> int:
        """How many steps the note lies above the head."""
        return note.height - head.step - ((self.follows_page_clef and head.clef) or note.clef).middle_step


def with_neighbours(overlays: Sequence[Overlay]) -> Iterator[tuple[Overlay, Sequence[Overlay]]]:
    """Each overlay of one bar, with a slice that holds it and the overlays above and below it."""
    return ((overlay, overlays[max(n - 1, 0) : n + 2]) for n, overlay in enumerate(overlays))


def lay_over(bars: list[Bar], staves: tuple[int, ...], cells: list[Cell], notes: list[WrittenNote]) -> Overlay:
    overlay = Overlay(bars, staves, cells, notes)
    if cells[0].row.is_tablature:
        return _on_tablature(overlay)
    overlay = _aligned(overlay, lambda note: note.step, lambda head: head.step)
    clefs = {head.clef for cell in cells for head in cell.heads}
    if overlay.lone_notes and None not in clefs and len(clefs | {note.clef for note in notes}) > 1:
        other = Overlay(bars, staves, cells, notes, follows_page_clef=True)
        other = _aligned(other, lambda note: note.height, lambda h: h.step + (h.clef.middle_step if h.clef else 0))
        if 2 * len(other.lone_notes) < len(overlay.lone_notes):
            return other
    return overlay


def _on_tablature(overlay: Overlay) -> Overlay:
    """A tablature prints the notes that are tied from earlier ones, or some of them, or none."""
    notes = overlay.notes
    struck = Overlay(overlay.bars, overlay.staves, overlay.cells, [note for note in notes if not note.note.tied_from])
    for each in (overlay, struck):
        _aligned(each, lambda note: int(note.note.midi), lambda head: fretted_pitch(notes, head))
        each.lone_notes = [note for note in each.lone_notes if not note.note.tied_from]
    return min(struck, overlay, key=lambda each: len(each.lone_notes) + len(each.lone_heads))


def fretted_pitch(notes: Sequence[WrittenNote], head: PrintedHead) -> int:
    string, fret = head.head.fret or (0, 0)
    return ((open_string(notes[0].part.instrument, string) or 0) if notes else 0) + fret


def _aligned(overlay: Overlay, of_note: Callable[[WrittenNote], int], of_head: Callable[[PrintedHead], int]) -> Overlay:
    columns, stacks = columns_of(overlay.notes), [stack for cell in overlay.cells for stack in cell.stacks]
    written = [Counter(map(of_note, column)) for column in columns]
    printed = [Counter(map(of_head, stack)) for stack in stacks]
    if [each.keys() for each in written] == [each.keys() for each in printed] or _is_misread_run(columns, stacks):
        taken = [range(n, n + 1) for n in range(len(columns))]
    else:
        taken = _cheapest(overlay, columns, stacks, written, printed)
    for column, own in zip(columns, taken, strict=True):
        heads = overlay.beside[column[0].moment] = [head for n in own for head in stacks[n]]
        on_step: dict[int, Match] = defaultdict(lambda: Match([], []))
        for note in column:
            on_step[of_note(note)].notes.append(note)
        for head in sorted(heads, key=lambda head: -head.confidence):
            if (match := on_step.get(of_head(head))) and len(match.heads) < len(match.notes):
                match.heads.append(head)
        overlay.matches += [match for match in on_step.values() if match.heads]
        overlay.lone_notes += [note for match in on_step.values() if not match.heads for note in match.notes]
    matched = {head for match in overlay.matches for head in match.heads}
    overlay.lone_heads = [head for stack in stacks for head in stack if head not in matched]
    return overlay


def _is_misread_run(columns: list[list[WrittenNote]], stacks: list[list[PrintedHead]]) -> bool:
    """Whether each note of a melody has one clear head nearby, so that notes are misread and not lost or added."""
    return len(columns) == len(stacks) and all(
        len(column) == len(stack) == 1
        and not stack[0].head.fret
        and stack[0].confidence > CLEAR_HEAD
        and abs(column[0].step - stack[0].step) <= MAX_RUN_STEPS
        for column, stack in zip(columns, stacks, strict=True)
    )


def _cheapest(
    overlay: Overlay,
    columns: list[list[WrittenNote]],
    stacks: list[list[PrintedHead]],
    written: list[Counter[int]],
    printed: list[Counter[int]],
) -> list[range]:
    """For each column of the plan's notes, the stacks of heads that the cheapest alignment gives it."""
    xs = [overlay.along(stack[0]) for stack in stacks]
    width = sum(cell.right - cell.left for cell in overlay.cells) - (xs[0] if xs else 0)
    places, times = [(x - xs[0]) / max(width, 1) for x in xs], _times(overlay, columns)
    weights = [sum(head.confidence for head in stack) / len(stack) for stack in stacks]
    best = [[(inf, 0, 0)] * (len(stacks) + 1) for _ in range(len(columns) + 1)]
    best[0][0] = (0, 0, 0)
    for i in range(len(columns) + 1):
        for j in range(0 if i else 1, len(stacks) + 1):
            choices = []
            if i:
                choices.append((best[i - 1][j][0] + UNMATCHED * len(written[i - 1]), 1, 0))
            if j:
                choices.append((best[i][j - 1][0] + UNMATCHED * weights[j - 1] * len(stacks[j - 1]), 0, 1))
            for count in range(1, min(j, MOST_STACKS, len(columns[i - 1])) + 1) if i else ():
                if xs[j - 1] - xs[j - count] > MAX_SPREAD_SP:
                    break
                heads = printed[j - 1] if count == 1 else sum(printed[j - count : j], Counter[int]())
                cost = _miss(written[i - 1], heads) + PLACE_WEIGHT * (abs(times[i - 1] - places[j - 1]) + count - 1)
                choices.append((best[i - 1][j - count][0] + cost, 1, count))
            best[i][j] = min(choices)
    taken, i, j = [], len(columns), len(stacks)
    while i:
        _, down, across = best[i][j]
        if down:
            taken.append(range(j - across, j))
        i, j = i - down, j - across
    return taken[::-1]


def _times(overlay: Overlay, columns: list[list[WrittenNote]]) -> list[float]:
    """How far through the rest of the overlay each column comes after the first, from 0 to 1."""
    starts, total = {}, 0
    for bar in overlay.bars:
        starts[bar.number], total = total, total + bar.length
    onsets = [starts[column[0].bar.number] + column[0].event.onset for column in columns]
    return [(onset - onsets[0]) / max(total - onsets[0], 1) for onset in onsets]


def _miss(notes: Counter[int], heads: Counter[int]) -> float:
    lone_notes = [step for step in notes if step not in heads]
    lone_heads = [step for step, count in heads.items() for _ in range(count - notes.get(step, 0))]
    if not lone_notes or not lone_heads:
        return UNMATCHED * (len(lone_notes) + len(lone_heads))
    is_near = any(abs(note - head) <= NEAR_STEPS for note in lone_notes for head in lone_heads)
    misread = min(len(lone_notes), len(lone_heads))
    return (NEAR_MISS if is_near else FAR_MISS) * misread + UNMATCHED * abs(len(lone_notes) - len(lone_heads))
