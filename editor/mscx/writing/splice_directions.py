"""Changing the signs, dynamics, words and chord symbols of one staff's bar, and leaving the others."""

import re
from collections import Counter

from scorewright.core.score.model import Bar, Direction, StaffBar
from scorewright.editor.mscx.elements.walk import Element, insert_at, remove, timed
from scorewright.editor.mscx.reading.score import Reading
from scorewright.editor.mscx.writing.marks import refuse_inexact_sign, write_direction

# What a reworded mark takes over from the one that it replaces.
_PLACE_AND_FONT = re.compile("eid|offset|color|autoplace|minDistance|align|family|size|frame.*|z")


def loose_directions(staff_bar: StaffBar) -> Counter[Direction]:
    return Counter(d for d in staff_bar.directions if not d.mark.is_line)


def splice_directions(reading: Reading, before: StaffBar, bar: Bar, staff: int) -> None:
    was, wanted = loose_directions(before), loose_directions(bar.staves[staff])
    saved = list(reading.directions.get((bar.number, staff), ()))
    gone = [pair for direction in (was - wanted).elements() if (pair := _take_saved(direction, saved))]
    for _, element in gone:
        # A chord symbol outlasts the diagram that holds it.
        for name in element.findall("Harmony"):
            element.addprevious(name)
    for onset, mark in (wanted - was).elements():
        refuse_inexact_sign(mark)
        element = write_direction(Direction(onset, mark), reading.score, bar, reading.contexts[staff][bar.number - 1])
        if old := next((pair for pair in gone if (pair[0].onset, pair[1].tag) == (onset, element.tag)), None):
            gone.remove(old)
            element[:0] = [
                child
                for child in old[1]
                if _PLACE_AND_FONT.fullmatch(str(child.tag)) and element.find(str(child.tag)) is None
            ]
            old[1].addnext(element)
            remove(old[1])
        else:
            _insert(reading, element, Direction(onset, mark), bar, staff)
    for _, element in gone:
        remove(element)


def _take_saved(direction: Direction, saved: list[tuple[Direction, Element]]) -> tuple[Direction, Element] | None:
    """Take out the saved direction that is most like this one, which a passage may show a little differently."""
    alike = [pair for pair in saved if (pair[0].onset, pair[0].mark.name) == (direction.onset, direction.mark.name)]
    if found := max(reversed(alike), key=lambda pair: pair[0] == direction, default=None):
        saved.remove(found)
    return found


def _insert(reading: Reading, element: Element, direction: Direction, bar: Bar, staff: int) -> None:
    time, mark = direction
    # A change of clef stands before the barline.
    if mark.name == "clef" and not time and bar.number > 1:
        bar = reading.score.bars[bar.number - 2]
        time = bar.length
    measure = reading.measures[staff][bar.number - 1]
    if mark.name in ("clef", "key"):
        for item in list(timed(measure.findall("voice")[0])):
            if (item.element.tag, item.onset) == (element.tag, time):
                remove(item.element)
    insert_at(measure, time, element)
