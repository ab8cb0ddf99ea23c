"""Where MuseScore has put the bars of a saved score, and which of them lack room."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from scorewright.core.score.model import Bar, Event, Score
from scorewright.core.storage.archive import parse_xml

# A bar with this many notes in one voice may be wider than a line.
_CROWDED_NOTES = 24
# The room that signs take when they touch.
_HEAD_SP, _ACCIDENTAL_SP, _DOT_SP, _BARLINE_SP = 1.3, 1.0, 0.5, 1.0
_GRACE_SCALE = 0.7
# A clef and a short signature.
_LINE_HEADER_SP = 6


@dataclass(frozen=True)
class Box:
    """A bar or an onset, in the units of MuseScore's file of positions."""

    page: int
    x: float
    y: float
    width: float

    @property
    def line(self) -> tuple[int, float]:
        return self.page, self.y

    def ends_before(self, onset: "Box") -> bool:
        # The two files round differently.
        return onset.page == self.page and abs(onset.y - self.y) < 2 and onset.x > self.x + self.width


def read_boxes(positions: Path) -> list[Box]:
    elements = parse_xml(positions.read_bytes(), str(positions)).findall("elements/element")
    return [Box(int(each.get("page", 0)), *(float(each.get(n, 0)) for n in ("x", "y", "sx"))) for each in elements]


def boxes_by_bar(positions: Path, saved: Score) -> dict[int, Box]:
    """MuseScore gives one box for a whole multi-bar rest."""
    covered = {bar.number + step for bar in saved.bars for step in range(1, bar.multirest)}
    numbers = (bar.number for bar in saved.bars if bar.number not in covered)
    return dict(zip(numbers, read_boxes(positions), strict=False))


def line_starts(boxes: dict[int, Box]) -> list[int]:
    """The first bar of each line after the first."""
    return [number for (_, before), (number, box) in pairwise(boxes.items()) if box.line != before.line]


def page_starts(boxes: dict[int, Box]) -> list[int]:
    """The first bar of each page after the first."""
    return [number for (_, before), (number, box) in pairwise(boxes.items()) if box.page != before.page]


def is_crowded(bar: Bar) -> bool:
    return any(len(events) >= _CROWDED_NOTES for staff_bar in bar.staves for events in staff_bar.voices)


def crowded_and_alone(boxes: dict[int, Box], score: Score) -> dict[int, Box]:
    """The bars that may be wider than the line that they have to themselves."""
    counts = Counter(box.line for box in boxes.values())
    return {n: box for n, box in boxes.items() if counts[box.line] == 1 and is_crowded(score.bars[n - 1])}


def least_bar_width(bar: Bar) -> float:
    """In staff spaces. In any less, the notes of its fullest voice overlap."""
    voices = (events for staff_bar in bar.staves for events in staff_bar.voices)
    return _BARLINE_SP + max((sum(map(_least_event_width, events)) for events in voices), default=_HEAD_SP)


def least_line_width(bars: list[Bar]) -> float:
    return _LINE_HEADER_SP + sum(map(least_bar_width, bars))


def _least_event_width(event: Event) -> float:
    width = _HEAD_SP + _DOT_SP * event.dots
    if any(note.accidental for note in event.notes):
        width += _ACCIDENTAL_SP
    return width * _GRACE_SCALE if event.grace or event.cue else width
