"""What holds at the edges of some bars: the signs in force, and the slurs and lines that cross."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from scorewright.core.notation.marks import LINE_ENDS, Mark
from scorewright.core.notation.signs import Clef, parse_clef
from scorewright.core.notation.time import Ticks
from scorewright.core.rules.spans import direction_order
from scorewright.core.score.model import Direction, Part, Placed, Score

# A bar's number, and a staff from 0.
StaffBarPlace = tuple[int, int]


def mark_in_force(score: Score, staff: int, names: Container[str], number: int, onset: Ticks = 0) -> Mark | None:
    """The last of these directions on the staff, at or before this time in the bar with this number."""
    for bar in reversed(score.bars[:number]):
        for time, mark in reversed(bar.staves[staff].directions):
            if mark.name in names and (bar.number < number or time <= onset):
                return mark
    return None


def sign_in_force(score: Score, staff: int, name: str, number: int, onset: Ticks = -1) -> str:
    """The "clef" or "key" at this time in a bar; by default, the one that the bars before it leave in force."""
    if mark := mark_in_force(score, staff, (name,), number, onset):
        return mark.value
    return "0" if name == "key" else str(score.part_of(staff).clef_of(staff))


def opening_sign(score: Score, staff: int, name: str, number: int) -> str:
    return sign_in_force(score, staff, name, number, 0)


def opening_signs(score: Score, staff: int) -> list[tuple[str, str]]:
    """The clef and the key in which each bar begins."""
    clef, key, openings = sign_in_force(score, staff, "clef", 1), "0", []
    for bar in score.bars:
        openings.append((clef, key))
        if directions := bar.staves[staff].directions:
            for onset, mark in sorted(directions, key=lambda direction: direction.onset):
                clef = mark.value if mark.name == "clef" else clef
                key = mark.value if mark.name == "key" else key
                if not onset:
                    openings[-1] = clef, key
    return openings


def clefs_by_bar(score: Score, part: Part, staff: int) -> list[list[tuple[Ticks, Clef]]]:
    """For each bar, the clef that it inherits and then its own, each with the time from which it holds."""
    clef, bars = part.clef_of(staff), []
    for bar in score.bars:
        changes = ((onset, mark) for onset, mark in bar.staves[staff].directions if mark.name == "clef")
        bars.append([(0, clef), *((onset, parse_clef(mark.value)) for onset, mark in changes)])
        clef = bars[-1][-1][1]
    return bars


class SlurEnd(NamedTuple):
    placed: Placed
    mark: Mark


def crossing_slurs(score: Score, part: Part, inside: Container[StaffBarPlace]) -> Iterator[tuple[SlurEnd, SlurEnd]]:
    """Each slur with just one end in the bars `inside`, as its inner and its outer end."""
    ends: dict[str, list[SlurEnd]] = {}
    for placed in score.events(part):
        for mark in placed.event.marks:
            if mark.is_slur:
                ends.setdefault(mark.value, []).append(SlurEnd(placed, mark))
    for pair in ends.values():
        within = [end for end in pair if (end.placed.bar.number, end.placed.staff) in inside]
        if len(within) == 1 and len(pair) == 2:
            yield within[0], pair[pair[0] is within[0]]


def lines_on(score: Score, staff: int) -> Iterator[tuple[tuple[int, Direction], tuple[int, Direction]]]:
    """The start and the end of each of a staff's lines, with the numbers of their bars."""
    opened: dict[str, tuple[int, Direction]] = {}
    for bar in score.bars:
        for direction in sorted(bar.staves[staff].directions, key=direction_order):
            if direction.mark.name in LINE_ENDS:
                opened[LINE_ENDS[direction.mark.name]] = bar.number, direction
            elif direction.mark.name in opened:
                yield opened.pop(direction.mark.name), (bar.number, direction)


def crossing_lines(score: Score, staff: int, inside: Container[StaffBarPlace]) -> Iterator[tuple[int, Direction]]:
    """The inner end of each line that has just one inside, with its bar."""
    for ends in lines_on(score, staff):
        if len(within := [end for end in ends if (end[0], staff) in inside]) == 1:
            yield within[0]
