"""A score while actions are carried out on it, and the places that their parameters name."""

from typing import Any

from scorewright.core.errors import UsageError
from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import MAX_VOICES, Bar, Event, Placed
from scorewright.editor.actions.cursor import Cursor, from_wire, to_wire
from scorewright.editor.actions.parameters import Position
from scorewright.editor.edits.notes.editor import NoteEditor
from scorewright.editor.edits.notes.timeline import Region, Spot, open_voice, sounding_at
from scorewright.editor.mscx.file import ScoreFile

# What an action answers, as the wire has it.
Reply = dict[str, Any]


class Workspace(NoteEditor):
    """Turns the staves, measures and ticks of the wire into places in the score."""

    def __init__(self, file: ScoreFile, cursor: Cursor) -> None:
        super().__init__(file)
        self.cursor = cursor

    def staff(self, index: int | None) -> int:
        staff, last = self.cursor.staff if index is None else index, self.score.staff_count - 1
        if staff > last:
            raise UsageError(f"there is no staff {staff}; staves count from 0, and the last is {last}")
        return staff

    def bar(self, number: int | None) -> Bar:
        bars = self.score.bars
        if number is None:
            return self.timeline.locate(from_wire(self.timeline, self.cursor.tick, 0))[0]
        if number > len(bars):
            raise UsageError(f"there is no measure {number}; the last is {len(bars)}, and appendMeasure adds more")
        return bars[number - 1]

    def spot(self, position: Position, *, or_end: bool = False) -> Spot:
        staff, timeline = self.staff(position.staff), self.timeline
        if position.measure is not None:
            time = timeline.time_of(self.bar(position.measure))
        else:
            time = from_wire(timeline, self.cursor.tick if position.start_tick is None else position.start_tick, staff)
        if time > timeline.end or (time == timeline.end and not or_end):
            raise UsageError(
                f"tick {to_wire(time)} is not within the score, which ends at {to_wire(timeline.end)}; "
                "give an earlier startTick, or call appendMeasure"
            )
        # The cursor's voice counts only on the cursor's staff.
        usual = self.cursor.voice if position.staff is None else 0
        return Spot(*timeline.locate(time), staff, usual if position.voice is None else position.voice)

    def event(self, spot: Spot, *, or_rest: bool = False) -> Event:
        """The note that starts at the spot, to be changed."""
        open_voice(spot.bar, spot.staff, 0)
        event = sounding_at(spot)
        if event is None or event.onset != spot.onset or not (event.notes or or_rest):
            tick = to_wire(self.timeline.time_of(spot.bar, spot.onset))
            raise UsageError(
                f"{spot}: no {'note or rest' if or_rest else 'note'} starts at tick {tick}; "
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
        end = min(from_wire(self.timeline, cursor.tick + cursor.ticks, spot.staff), self.timeline.end)
        return Region(range(spot.staff, last), range(MAX_VOICES) if position.voice is None else voices, start, end)

    def events_in(self, region: Region) -> list[Placed]:
        return [
            placed
            for staff in region.staves
            for voice in region.voices
            for placed in self.timeline.events(staff, voice, region.start, region.end)
        ]

    def notes_in(self, position: Position) -> list[Event]:
        """The chords at the position or in the selection, ready to be changed. There is at least one."""
        found = [placed for placed in self.events_in(self.region(position)) if placed.event.notes]
        for placed in found:
            open_voice(placed.bar, placed.staff, placed.voice)
        return [placed.event for placed in found] or [self.event(self.spot(position))]

    def move(self, staff: int, voice: int, time: Ticks, end: Ticks | None = None) -> None:
        self.cursor = Cursor(staff, voice, to_wire(time), 0 if end is None else to_wire(end) - to_wire(time))
