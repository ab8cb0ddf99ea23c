"""Placing and removing directions, and the lines that run between two of them."""

from collections.abc import Iterable
from typing import NamedTuple

from scorewright.core.notation.marks import LINE_ENDS, Mark
from scorewright.core.notation.time import Ticks
from scorewright.core.rules.boundaries import lines_on
from scorewright.core.rules.spans import direction_order
from scorewright.core.score.model import Direction
from scorewright.editor.edits.notes.timeline import Spot, Timeline

_HAIRPIN_WORDS = ("cresc", "decresc", "dim")


class Line(NamedTuple):
    mark: Mark
    start: Ticks
    end: Ticks


def add_direction(spot: Spot, mark: Mark) -> None:
    directions = spot.bar.staves[spot.staff].directions
    directions.append(Direction(spot.onset, mark))
    directions.sort(key=direction_order)


def remove_directions(spot: Spot, names: Iterable[str]) -> list[Mark]:
    staff_bar = spot.bar.staves[spot.staff]
    found = [d for d in staff_bar.directions if d.onset == spot.onset and d.mark.name in names]
    staff_bar.directions = [direction for direction in staff_bar.directions if direction not in found]
    return [direction.mark for direction in found]


def marks_at(spot: Spot) -> list[Mark]:
    return [mark for onset, mark in spot.bar.staves[spot.staff].directions if onset == spot.onset]


def set_direction(spot: Spot, mark: Mark, rivals: Iterable[str] = ()) -> bool:
    """Put it in place of the marks named in `rivals`. Returns False if it was there already."""
    if mark in (other._replace(side="") for other in marks_at(spot)):
        return False
    remove_directions(spot, rivals)
    add_direction(spot, mark)
    return True


def lines_of(timeline: Timeline, staff: int, ending: str) -> list[Line]:
    """The staff's lines that end with the mark named `ending`."""
    return [
        Line(start.mark, timeline.starts[first - 1] + start.onset, timeline.starts[last - 1] + end.onset)
        for (first, start), (last, end) in lines_on(timeline.score, staff)
        if end.mark.name == ending
    ]


def hairpins_of(timeline: Timeline, staff: int) -> list[Line]:
    dashed = lines_of(timeline, staff, "dashes-end")
    return lines_of(timeline, staff, "end") + [line for line in dashed if line.mark.value.startswith(_HAIRPIN_WORDS)]


def remove_line(timeline: Timeline, staff: int, line: Line) -> None:
    ends = {(line.start, line.mark.name), (line.end, LINE_ENDS[line.mark.name])}
    for bar in timeline.bars(max(line.start - 1, 0), line.end + 1):
        directions = bar.staves[staff].directions
        directions[:] = [d for d in directions if (timeline.time_of(bar, d.onset), d.mark.name) not in ends]
