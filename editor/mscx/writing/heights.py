"""Where the notes of a part will lie on the page, in staff spaces down from the top line of its first staff."""

from dataclasses import dataclass, field
from functools import cached_property

from scorewright.core.notation.marks import MARKS
from scorewright.core.notation.pitch import staff_step
from scorewright.core.notation.signs import Clef
from scorewright.core.notation.time import Ticks
from scorewright.core.rules.boundaries import clefs_by_bar
from scorewright.core.score.model import Bar, Event, Part, Score
from scorewright.editor.mscx.elements.walk import Element

# Holds the distance to the next staff, on the line that its bar is in.
SPACER = "vspacerFixed"
MIDDLE_LINE_SP = 2
STEM_SP = 3.5
_STAFF_SP = 4
_USUAL_GAP_SP, _WIDEST_GAP_SP = 6.5, 12
_CLEARANCE_SP, _DYNAMICS_SP = 1.5, 3
_SMALL_STAFF_SCALE = 0.7


@dataclass
class Heights:
    """Heights of notes and staves. Across staves they hold only where `gap_below` is set as a fixed distance."""

    score: Score
    part: Part
    # A file's, by staff and then bar. A distance that it has fixed on a line stays.
    measures: list[list[Element]] | None = None
    # By the number of a line's first bar, and the upper staff.
    _gaps: dict[tuple[int, int], float] = field(default_factory=dict)

    @property
    def scale(self) -> float:
        """The size of the part's staff space in the score's."""
        return _SMALL_STAFF_SCALE if self.part.small else 1

    def of_staff(self, bar: Bar, staff: int) -> float:
        return sum(_STAFF_SP + self.gap_below(bar, above) for above in range(self.part.first_staff, staff))

    def of_notes(self, bar: Bar, home: int, event: Event) -> list[float]:
        staff = drawn_on(event, home, self.part)
        return [self.of_staff(bar, staff) + height for height in self._on_staff(bar, staff, event)]

    def below_middle(self, bar: Bar, staff: int, onset: Ticks, step: int) -> float:
        clef = [clef for time, clef in self._clefs[staff][bar.number - 1] if time <= onset][-1]
        return (clef.middle_step - step) / 2

    def gap_below(self, bar: Bar, staff: int) -> float:
        """The distance to the next staff, which is wide enough for all the bars that may share the line."""
        line = self._lines[bar.number]
        if (key := (line[0].number, staff)) not in self._gaps:
            needed = max(self._needed_gap(other, staff) for other in line)
            self._gaps[key] = min(max(needed, _USUAL_GAP_SP), _WIDEST_GAP_SP)
            for other in line:
                if self.measures and (fixed := self.measures[staff][other.number - 1].findtext(SPACER)):
                    self._gaps[key] = float(fixed) / self.scale
        return self._gaps[key]

    @cached_property
    def _clefs(self) -> dict[int, list[list[tuple[Ticks, Clef]]]]:
        return {staff: clefs_by_bar(self.score, self.part, staff) for staff in self.part.staves}

    @cached_property
    def _lines(self) -> dict[int, list[Bar]]:
        """The bars that may share a line, by the number of each."""
        lines: dict[int, list[Bar]] = {}
        line: list[Bar] = []
        for bar in self.score.bars:
            if bar.starts or bar.movement is not None:
                line = []
            line.append(bar)
            lines[bar.number] = line
        return lines

    def _on_staff(self, bar: Bar, staff: int, event: Event) -> list[float]:
        steps = (staff_step(note.step, note.octave - note.shift) for note in event.notes)
        return [MIDDLE_LINE_SP + self.below_middle(bar, staff, event.onset, step) for step in steps]

    def _needed_gap(self, bar: Bar, upper: int) -> float:
        """The room for the notes between two staves. Only a second voice turns stems that way."""
        lowest, highest = float(_STAFF_SP), 0.0
        for home in self.part.staves:
            voices = bar.staves[home].voices
            for voice, event in ((n, event) for n, events in enumerate(voices) for event in events if event.notes):
                staff = drawn_on(event, home, self.part)
                if staff == upper:
                    stem = STEM_SP if voice % 2 and staff == home else 0
                    lowest = max(lowest, max(self._on_staff(bar, staff, event)) + stem)
                elif staff == upper + 1:
                    stem = STEM_SP if len(voices) > 1 and not voice % 2 and staff == home else 0
                    highest = min(highest, min(self._on_staff(bar, staff, event)) - stem)
        marks = (mark for _, mark in bar.staves[upper].directions)
        has_dynamics = any(MARKS[mark.name].group == "dynamics" or mark.name in ("<", ">", "text") for mark in marks)
        return lowest - _STAFF_SP - highest + _CLEARANCE_SP + (_DYNAMICS_SP if has_dynamics else 0)


def drawn_on(event: Event, home: int, part: Part) -> int:
    return part.staff_of(event.notes[0], home) if event.notes else home
