"""A score while actions are carried out on it, and the places that their parameters name."""

from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import MAX_BARS, MAX_VOICES, Bar, Event, Placed, Score
from scorewright.editor.actions.cursor import Cursor
from scorewright.editor.actions.errors import SpliceError
from scorewright.editor.actions.parameters import Position
from scorewright.editor.edits.notes.timeline import Spot, Timeline, open_voice, sounding_at, to_wire
from scorewright.editor.mscx.document import ScoreDocument
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.structure.bars import append_bars, bar_count, delete_bars

# What an action answers, as the wire has it.
Reply = dict[str, Any]
# Appending means reading the whole score again, so notes that run past the end are given bars ahead of their need.
_SPARE_BARS = 64


class Region(NamedTuple):
    staves: range
    voices: range
    start: Ticks
    end: Ticks


class Workspace:
    """Actions change either `score` or `tree()`. Changes to the first are spliced in together, when they must be."""

    def __init__(self, file: ScoreFile, cursor: Cursor) -> None:
        self.cursor, self._file = cursor, file
        self._read: tuple[ScoreDocument, Timeline] | None = None
        # At the end of the tree, but not of `score`.
        self._spare_bars = 0
        self.may_differ = False
        # What the actions cannot express, and that went with the notes which they removed.
        self.dropped: list[str] = []
        self.serial_numbers = count()

    @property
    def timeline(self) -> Timeline:
        if self._read is None:
            return self._show(ScoreDocument(self._file))
        return self._read[1]

    def _show(self, document: ScoreDocument) -> Timeline:
        bars = document.score.bars
        self._read = document, Timeline(replace(document.score, bars=bars[: len(bars) - self._spare_bars]))
        return self._read[1]

    def add_bar(self) -> None:
        """An empty one, at the end. Bars and events found before this call may no longer belong to `score`."""
        if not (self._spare_bars and self._read):
            file = self.tree()
            spare = max(1, min(_SPARE_BARS, MAX_BARS - bar_count(file)))
            append_bars(file, spare)
            self._spare_bars = spare
        self._spare_bars -= 1
        self._show(self._read[0] if self._read else ScoreDocument(self._file))

    @property
    def score(self) -> Score:
        return self.timeline.score

    @property
    def file(self) -> ScoreFile:
        """For reading what `score` does not hold; its notes may be behind."""
        self.drop_spare_bars()
        return self._file

    def drop_spare_bars(self) -> None:
        if self._spare_bars:
            self.commit()

    def commit(self) -> None:
        if self._read and self.may_differ:
            try:
                self._read[0].commit()
            except ScorewrightError as error:
                raise SpliceError(str(error), error.details) from None
            self.dropped += self._read[0].dropped
            self._read, self.may_differ = None, False
        if self._spare_bars:
            last = bar_count(self._file)
            delete_bars(self._file, range(last - self._spare_bars + 1, last + 1))
            self._read, self._spare_bars = None, 0

    def tree(self) -> ScoreFile:
        """For changing. Bars and events found before this call no longer belong to `score`."""
        self.commit()
        self._read = None
        return self._file

    def staff(self, index: int | None) -> int:
        staff, last = self.cursor.staff if index is None else index, self.score.staff_count - 1
        if staff > last:
            raise UsageError(f"there is no staff {staff}; staves count from 0, and the last is {last}")
        return staff

    def bar(self, number: int | None) -> Bar:
        bars = self.score.bars
        if number is None:
            return self.timeline.locate(self.timeline.from_wire(self.cursor.tick, 0))[0]
        if number > len(bars):
            raise UsageError(f"there is no measure {number}; the last is {len(bars)}, and appendMeasure adds more")
        return bars[number - 1]

    def spot(self, position: Position, *, or_end: bool = False) -> Spot:
        staff, timeline = self.staff(position.staff), self.timeline
        if position.measure is not None:
            time = timeline.time_of(self.bar(position.measure))
        else:
            time = timeline.from_wire(self.cursor.tick if position.start_tick is None else position.start_tick, staff)
        if time >= timeline.end + or_end:
            raise UsageError(
                f"tick {to_wire(time)} is not within the score, which ends at {to_wire(timeline.end)}; "
                "give an earlier startTick, or call appendMeasure"
            )
        # A staff of its own is not in the voice that the cursor has on another.
        usual = self.cursor.voice if position.staff is None else 0
        return Spot(*timeline.locate(time), staff, usual if position.voice is None else position.voice)

    def event(self, spot: Spot, *, or_rest: bool = False) -> Event:
        """The note that starts at the spot, to be changed."""
        open_voice(spot.bar, spot.staff, 0)
        event = sounding_at(spot)
        if event is None or event.onset != spot.onset or not (event.notes or or_rest):
            tick = to_wire(self.timeline.time_of(spot.bar, spot.onset))
            raise UsageError(
                f"{spot}: no note{' or rest' * or_rest} starts at tick {tick}; "
                "write it first, or give the startTick that getScore shows"
            )
        return event

    def region(self, position: Position) -> Region:
        """The selection; but one moment of one voice if there is none, or if the position has a time."""
        spot, cursor = self.spot(position), self.cursor
        start, voices = self.timeline.time_of(spot.bar, spot.onset), range(spot.voice, spot.voice + 1)
        if position.start_tick is not None or position.measure is not None or not cursor.ticks:
            return Region(range(spot.staff, spot.staff + 1), voices, start, start + 1)
        last = min(spot.staff + (cursor.staves if position.staff is None else 1), self.score.staff_count)
        end = min(self.timeline.from_wire(cursor.tick + cursor.ticks, spot.staff), self.timeline.end)
        return Region(range(spot.staff, last), range(MAX_VOICES) if position.voice is None else voices, start, end)

    def events_in(self, region: Region) -> list[Placed]:
        return [
            placed
            for staff in region.staves
            for voice in region.voices
            for placed in self.timeline.events(staff, voice, region.start, region.end)
        ]

    def notes_in(self, position: Position) -> list[Event]:
        """To be changed; there is at least one."""
        found = [placed for placed in self.events_in(self.region(position)) if placed.event.notes]
        for placed in found:
            open_voice(placed.bar, placed.staff, placed.voice)
        return [placed.event for placed in found] or [self.event(self.spot(position))]

    def move(self, staff: int, voice: int, time: Ticks, end: Ticks | None = None) -> None:
        self.cursor = Cursor(staff, voice, to_wire(time), 0 if end is None else to_wire(end) - to_wire(time))
