"""Finding things in a score by the time since its start."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import Bar, Event, Placed, Score


class Spot(NamedTuple):
    """A moment in one voice. Staves and voices count from 0, in messages too."""

    bar: Bar
    onset: Ticks
    staff: int
    voice: int

    def __str__(self) -> str:
        return f"measure {self.bar.number}, staff {self.staff}, voice {self.voice}"


class Timeline:
    def __init__(self, score: Score) -> None:
        self.score = score
        self.starts = [0, *accumulate(bar.length for bar in score.bars)]
        self.end = self.starts[-1]

    def time_of(self, bar: Bar, onset: Ticks = 0) -> Ticks:
        return self.starts[bar.number - 1] + onset

    def locate(self, time: Ticks) -> tuple[Bar, Ticks]:
        """The end of the score lies in its last bar."""
        index = min(bisect_right(self.starts, time), len(self.score.bars)) - 1
        return self.score.bars[index], time - self.starts[index]

    def bars(self, start: Ticks, end: Ticks) -> list[Bar]:
        """The bars that overlap the stretch."""
        return self.score.bars[self.locate(start)[0].number - 1 : self.locate(max(start, end - 1))[0].number]

    def events(self, staff: int, voice: int, start: Ticks = 0, end: Ticks | None = None) -> Iterator[Placed]:
        """The notes and rests that begin in the stretch, without grace notes."""
        end = self.end if end is None else end
        for bar in self.bars(start, end):
            for event in events_of(bar, staff, voice):
                if not event.grace and start <= self.time_of(bar, event.onset) < end:
                    yield Placed(bar, staff, voice, event)


def events_of(bar: Bar, staff: int, voice: int) -> list[Event]:
    """A voice's events, for reading. An empty first voice is given as a rest that is not part of the score."""
    voices = bar.staves[staff].voices
    events = voices[voice] if voice < len(voices) else []
    return events if events or voice else [Event(0, bar.length, "")]


def sounding_at(spot: Spot) -> Event | None:
    return next((e for e in events_of(spot.bar, spot.staff, spot.voice) if e.onset <= spot.onset < e.end), None)


def open_voice(bar: Bar, staff: int, voice: int) -> list[Event]:
    """The score's own list of a voice's events, for changing."""
    staff_bar = bar.staves[staff]
    staff_bar.repeats_bar = False
    staff_bar.voices += [[] for _ in range(len(staff_bar.voices), voice + 1)]
    staff_bar.voices[0][:] = events_of(bar, staff, 0)
    return staff_bar.voices[voice]


def with_graces(events: list[Event], main: Event) -> slice:
    """Where a note lies in its voice, with the grace notes before and after it."""
    first = last = events.index(main)
    while first and events[first - 1].grace in ("grace", "slash"):
        first -= 1
    while last + 1 < len(events) and events[last + 1].grace == "after":
        last += 1
    return slice(first, last + 1)


class Region(NamedTuple):
    staves: range
    voices: range
    start: Ticks
    end: Ticks
