"""Tuplets and hidden rests: what a tuplet counts, and the padding that notation programs need."""

from collections.abc import Iterator
from math import prod

from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import VALUES, Ticks
from scorewright.core.score.model import Event, StaffBar, Tuplet

# The shortest value that MuseScore 3 has.
FINEST: Ticks = VALUES["128"]


def counted_length(tuplet: Tuplet, events: list[Event]) -> Ticks:
    """The printed length of one of its `actual` notes: an eighth's, for a triplet of a quarter and an eighth."""
    around = events[0].tuplets[: events[0].tuplets.index(tuplet) + 1]
    total = sum(event.length for event in events) * prod(outer.actual for outer in around)
    return total // (prod(outer.normal for outer in around) * tuplet.actual)


def spacers(start: Ticks, end: Ticks, tuplet: Tuplet | None = None) -> Iterator[Event]:
    """Hidden rests that fill the time from `start` to `end`."""
    normal, actual = (tuplet.normal, tuplet.actual) if tuplet else (1, 1)
    for value, printed in VALUES.items() if start < end else ():
        while start + (length := printed * normal // actual) <= end and printed >= FINEST:
            yield Event(start, length, value, tuplets=(tuplet,) if tuplet else (), marks=[Mark("hidden")])
            start += length


def complete_tuplets(events: list[Event], bar_length: Ticks) -> None:
    """MuseScore calls a file corrupt unless each tuplet is whole, so part of one is joined to the next or padded."""
    n = 0
    while n < len(events):
        if not events[n].tuplets or (tuplet := events[n].tuplets[0]).strokes:
            n += 1
            continue
        step = _step(events[n], tuplet)
        earliest = events[n - 1].end if n else 0
        if (start := _whole_time(events[n].onset, -step, earliest)) is not None:
            events[n:n] = spacers(start, events[n].onset, tuplet)
        reached = events[n].onset
        while n < len(events) and events[n].onset == reached and _belongs(events[n], tuplet, reached):
            events[n].tuplets = (tuplet, *events[n].tuplets[1:]) if events[n].tuplets else ()
            reached, n = events[n].end, n + 1
        if (end := _whole_time(reached, step, events[n].onset if n < len(events) else bar_length)) is not None:
            padding = list(spacers(reached, end, tuplet))
            events[n:n], n = padding, n + len(padding)


def _step(event: Event, tuplet: Tuplet) -> Ticks:
    return min(VALUES[event.value], VALUES["8"]) * tuplet.normal // tuplet.actual


def _belongs(event: Event, tuplet: Tuplet, reached: Ticks) -> bool:
    outer = event.tuplets[0] if event.tuplets else None
    is_alike = outer is not None and outer.actual * tuplet.normal == tuplet.actual * outer.normal
    return bool(event.grace) or outer is tuplet or (is_alike and reached % FINEST != 0)


def _whole_time(time: Ticks, step: Ticks, limit: Ticks) -> Ticks | None:
    """The nearest time that plain notes can reach, going by `step` or its halves and not past `limit`."""
    for stride in (step, step // 2, step // 4) if time % FINEST else ():
        if found := [t for t in range(time, limit + (1 if step > 0 else -1), stride)[:64] if t % FINEST == 0]:
            return found[0]
    return None


def anchoring_rests(staff_bar: StaffBar, bar_length: Ticks) -> list[Event]:
    """A voice of hidden rests, if a line has an end between notes: MuseScore 3 saves one only at a note or rest."""
    ends = {onset for onset, mark in staff_bar.directions if mark.is_line}
    if not ends:
        return []
    loose = sorted(ends - {0, bar_length} - {event.onset for event in staff_bar.events})
    if not loose or any(time % FINEST for time in (*loose, bar_length)):
        return []
    return [rest for span in zip([0, *loose], [*loose, bar_length], strict=True) for rest in spacers(*span)]
