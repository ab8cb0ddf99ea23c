"""One part as MusicXML measures: its voices in turn, with each staff's directions in its first voice."""

from math import gcd

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.musicxml.markup import element, optional, text, yes
from scorewright.core.musicxml.writing import signs
from scorewright.core.musicxml.writing.directions import DirectionWriter, figures_xml
from scorewright.core.musicxml.writing.harmony import harmony_xml
from scorewright.core.musicxml.writing.links import find_links
from scorewright.core.musicxml.writing.notes import NoteWriter
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.signs import parse_clef, parse_key
from scorewright.core.notation.time import QUARTER, Ticks
from scorewright.core.rules.beams import default_beams
from scorewright.core.rules.instrument_changes import instrument_changes
from scorewright.core.score.model import MAX_VOICES, Bar, Direction, Event, Part, Score

# Past this, each bar has divisions of its own, since readers keep them in small integers.
MAX_DIVISIONS = 10_080

_HARMONY = ("chord", "diagram")


class PartWriter:
    def __init__(self, score: Score, part: Part, part_id: str) -> None:
        self.score, self.part, self.part_id = score, part, part_id
        # What concerns all the parts is written once; MuseScore would show it on each.
        self.is_top = part.first_staff == 0
        links = find_links(score, part)
        staves = range(len(part.clefs))
        self.directions = [DirectionWriter(part, staff) for staff in staves]
        self.notes = [
            [NoteWriter(part, part_id, staff + 1, staff * MAX_VOICES + voice + 1, links) for voice in range(MAX_VOICES)]
            for staff in staves
        ]
        self.changes = instrument_changes(score, part)
        self.unit: Ticks = 0
        self.now: Ticks = 0
        self.pieces: list[str] = []

    def write(self) -> str:
        bars = self.score.bars
        units = [self._unit_of(bar) for bar in bars]
        if QUARTER // (shared := gcd(*units)) <= MAX_DIVISIONS:
            units = [shared] * len(bars)
        printed = 0
        for index, bar in enumerate(bars):
            printed = (0 if bar.movement is not None else printed) + (not bar.pickup)
            label = f"X{bar.number}" if bar.pickup and printed else printed
            implicit = ' implicit="yes"' if bar.pickup else ""
            self.pieces.append(f'<measure number="{label}"{implicit}>')
            self._write_bar(bar, bars[index - 1] if index else None, units[index])
            after = bars[index + 1] if index + 1 < len(bars) else None
            self.pieces += [signs.right_barline_xml(bar, after, self.is_top), "</measure>"]
        return element("part", "".join(self.pieces), id=self.part_id)

    def _unit_of(self, bar: Bar) -> Ticks:
        times = {QUARTER, bar.length}
        for staff in self.part.staves:
            times.update(direction.onset for direction in bar.staves[staff].directions)
            for events in bar.staves[staff].voices:
                times.update([event.length for event in events], [event.onset for event in events])
        return gcd(*times)

    def _write_bar(self, bar: Bar, before: Bar | None, unit: Ticks) -> None:
        if before and (bar.starts or bar.movement is not None):
            self.pieces.append(
                element("print", new_system=yes(bar.starts != "page"), new_page=yes(bar.starts == "page"))
            )
        self.pieces += [signs.left_barline_xml(bar, before, self.is_top), self._attributes(bar, before, unit)]
        self.unit, self.now = unit, 0
        if instrument := self.changes.get(bar.number):
            player = element("midi-instrument", text("midi-program", instrument.program), id=f"{self.part_id}-I1")
            self.pieces.append(element("sound", player))
        if self.is_top:
            self.pieces.append(self.directions[0].opening(bar))
        for index, staff in enumerate(self.part.staves):
            staff_bar = bar.staves[staff]
            waiting = [d for d in staff_bar.directions if d.onset or d.mark.name not in ("clef", "key")]
            voices = staff_bar.voices if any(staff_bar.voices) else [[bar.whole_rest()]]
            for voice, events in enumerate(voices):
                if events:
                    self._write_voice(bar, index, voice, events, waiting)
        self._move_to(bar.length)
        if self.is_top:
            self.pieces.append(self.directions[0].closing(bar))

    def _changes_signs(self, bar: Bar, before: Bar) -> bool:
        for staff in self.part.staves:
            if bar.staves[staff].repeats_bar or before.staves[staff].repeats_bar:
                return True
            if any(mark.name in ("clef", "key") for _, mark in bar.staves[staff].directions):
                return True
        return bar.shows_metre or bool(bar.multirest) or bar.number in self.changes

    def _attributes(self, bar: Bar, before: Bar | None, unit: Ticks) -> str:
        part, count = self.part, len(self.part.clefs)
        if before and unit == self.unit and not self._changes_signs(bar, before):
            return ""
        numbers = range(1, count + 1) if count > 1 else [None]
        opening = [{m.name: m.value for onset, m in bar.staves[staff].directions if not onset} for staff in part.staves]
        keys = [marks.get("key", None if before or part.instrument.kit else "0") for marks in opening]
        content = optional("divisions", QUARTER // unit if unit != self.unit else None)
        if keys[0] and len(set(keys)) == 1:
            content += signs.key_xml(parse_key(keys[0]), None)
        else:
            content += "".join(signs.key_xml(parse_key(key), n) for key, n in zip(keys, numbers, strict=True) if key)
        content += signs.metre_xml(bar.metre) if bar.shows_metre else ""
        content += text("staves", count) if count > 1 and not before else ""
        for marks, clef, number in zip(opening, part.clefs, numbers, strict=True):
            if "clef" in marks or not before:
                content += signs.clef_xml(parse_clef(marks["clef"]) if "clef" in marks else clef, number)
        if not before:
            content += "".join(signs.staff_details_xml(part, index) for index in range(count))
        transposition = self.changes.get(bar.number, part.instrument).transposition
        if bar.number in self.changes or (not before and transposition != Transposition()):
            content += signs.transpose_xml(transposition)
        if bar.multirest:
            content += element("measure-style", text("multiple-rest", bar.multirest))
        for staff, number in zip(part.staves, numbers, strict=True):
            if (repeats := bar.staves[staff].repeats_bar) != bool(before and before.staves[staff].repeats_bar):
                sign = text("measure-repeat", "1" if repeats else "", type="start" if repeats else "stop")
                content += element("measure-style", sign, number=number)
        return element("attributes", content) if content else ""

    def _write_voice(self, bar: Bar, staff: int, voice: int, events: list[Event], waiting: list[Direction]) -> None:
        """Writes and empties `waiting` too, so only a staff's first voice carries directions."""
        beams = default_beams(events, [event.beam for event in events], bar, self.part.manual_beams)
        figures = [direction for direction in waiting if direction.mark.name == "figures"]
        for event, xml in zip(events, self.notes[staff][voice].write(events, beams, self.unit), strict=True):
            while waiting and waiting[0].onset <= event.onset - (event.grace == "after"):
                self._write_next_direction(bar, staff, waiting)
            self._move_to(event.onset)
            if figures and not event.grace:
                self._write_figures(event, figures, bar.length if event is events[-1] else event.end)
            self.pieces.append(xml)
            self.now += event.length
        while waiting:
            self._write_next_direction(bar, staff, waiting)

    def _write_next_direction(self, bar: Bar, staff: int, waiting: list[Direction]) -> None:
        direction = waiting.pop(0)
        if direction.mark.name in _HARMONY:
            others = [each for each in waiting if each.onset == direction.onset and each.mark.name in _HARMONY]
            waiting[:] = [each for each in waiting if each not in others]
            marks = [each.mark for each in (direction, *others)]
            self._move_to(direction.onset)
            self.pieces.append(harmony_xml(marks, self.score.chord_names, self.directions[staff].staff))
        elif direction.mark.name not in ("figures", "instrument"):
            self._move_to(direction.onset)
            self.pieces.append(self.directions[staff].write(direction.mark, bar.metre))

    def _write_figures(self, event: Event, figures: list[Direction], end: Ticks) -> None:
        """MusicXML puts all of a note's figures before it, each with its length."""
        under = [(max(onset, event.onset), mark) for onset, mark in figures if onset < end]
        del figures[: len(under)]
        if under and under[0][0] > event.onset:
            under.insert(0, (event.onset, Mark("figures")))
        for (onset, mark), following in zip(under, [*(onset for onset, _ in under[1:]), end], strict=False):
            self.pieces.append(figures_xml(mark, (following - onset) // self.unit if len(under) > 1 else None))

    def _move_to(self, onset: Ticks) -> None:
        if onset != self.now:
            tag = "forward" if onset > self.now else "backup"
            self.pieces.append(f"<{tag}><duration>{abs(onset - self.now) // self.unit}</duration></{tag}>")
            self.now = onset
