"""What can be decided about an imported bar only when all its parts are read."""

from scorewright.core.musicxml.reading.bars import Extent
from scorewright.core.notation.signs import parse_clef
from scorewright.core.notation.time import QUARTER, WHOLE, Ticks
from scorewright.core.score.model import Bar, Direction, Part, Score

# A direction that is neither on this grid nor on a note was only moved there for its looks.
_GRID = QUARTER // 4


def settle_bar(bar: Bar, extent: Extent) -> None:
    full = bar.metre.length
    if extent.notes and bar.pickup:
        bar.length = max(extent.notes, extent.cursor if extent.cursor < full else 0)
    elif extent.notes:
        bar.length = max(extent.notes, min(max(extent.cursor, extent.bar_rests), full or extent.bar_rests))
    else:
        bar.length = extent.bar_rests or min(extent.cursor, full) or full or WHOLE
    bar.pickup = bar.pickup or (bar.number == 1 and bar.length < full)
    for staff_bar in bar.staves:
        for events in staff_bar.voices:
            if len(events) == 1 and events[0] in extent.whole_rests:
                events[0].value, events[0].dots, events[0].length, events[0].tuplets = "", 0, bar.length, ()
            bar.length = max(bar.length, events[-1].end)
    for staff_bar in bar.staves:
        staff_bar.directions = [Direction(snap(onset, bar), mark) for onset, mark in staff_bar.directions]


def snap(onset: Ticks, bar: Bar) -> Ticks:
    if onset >= bar.length or onset % _GRID == 0:
        return min(onset, bar.length)
    events = [event for staff_bar in bar.staves for event in staff_bar.events]
    return min(
        {0, bar.length, *(event.onset for event in events), *(e.end for e in events)}, key=lambda t: (abs(t - onset), t)
    )


def settle_signs(score: Score, part: Part) -> None:
    """Opening clefs go to the part, and a clef or key that changes nothing is dropped."""
    clefs = list(part.clefs)
    for index, staff in enumerate(part.staves):
        in_force = {"key": "0", "clef": ""}
        for bar in score.bars:
            directions = bar.staves[staff].directions
            last = {(onset, mark.name): n for n, (onset, mark) in enumerate(directions)}
            kept = []
            for n, (onset, mark) in enumerate(directions):
                if mark.name in in_force:
                    if last[onset, mark.name] != n or in_force[mark.name] == mark.value:
                        continue
                    in_force[mark.name] = mark.value
                if mark.name == "clef" and (bar.number, onset) == (1, 0):
                    clefs[index] = parse_clef(mark.value)
                else:
                    kept.append(Direction(onset, mark))
            bar.staves[staff].directions = kept
    part.clefs = tuple(clefs)
