"""Writing a length as note values."""

from math import prod

from scorewright.core.errors import UsageError
from scorewright.core.notation.time import VALUES, WHOLE, Ticks, value_of
from scorewright.core.score.model import Bar, Event, Tuplet

SHORTEST_NOTE = 128
_SHORTEST = WHOLE // SHORTEST_NOTE
_PLAIN = [length for length in VALUES.values() if _SHORTEST <= length <= VALUES["long"]]
_MOST_DOTS = 3


def played_length(written: Ticks, tuplets: tuple[Tuplet, ...]) -> Ticks:
    return written * prod(t.normal for t in tuplets) // prod(t.actual for t in tuplets)


def written_length(played: Ticks, tuplets: tuple[Tuplet, ...]) -> Ticks:
    return played * prod(t.actual for t in tuplets) // prod(t.normal for t in tuplets)


def is_writable(played: Ticks, tuplets: tuple[Tuplet, ...] = ()) -> bool:
    return written_length(played, tuplets) % _SHORTEST == 0


def as_values(bar: Bar, start: Ticks, end: Ticks, tuplets: tuple[Tuplet, ...], *, whole: bool) -> list[Event]:
    """Rests that fill the stretch and show the beats; if `whole`, a single value where there is one."""
    if not is_writable(end - start, tuplets):
        raise UsageError(
            f"measure {bar.number}: that would leave a length that no note values fill; "
            "start on a note or a division of the beat, or call addTuplet first"
        )
    remaining = written_length(end - start, tuplets)
    single = value_of(remaining)
    if whole and single and single[1] <= _MOST_DOTS and VALUES[single[0]] in _PLAIN:
        return [Event(start, end - start, *single, tuplets=tuplets)]
    position = start + bar.lead_in
    position = 0 if tuplets or position % _SHORTEST else position
    events = []
    while remaining:
        written = _next_length(position, remaining, 0 if tuplets else _dotted_beat(bar))
        value = value_of(written)
        assert value
        events.append(Event(start, played_length(written, tuplets), *value, tuplets=tuplets))
        start, position, remaining = events[-1].end, position + written, remaining - written
    return events


def _dotted_beat(bar: Bar) -> Ticks:
    beat = 3 * bar.metre.beat
    return beat if bar.metre.length > beat and bar.metre.length % beat == 0 else 0


def _next_length(position: Ticks, remaining: Ticks, dotted_beat: Ticks) -> Ticks:
    if dotted_beat:
        for length in (2 * dotted_beat, dotted_beat):
            if length <= remaining and position % length == 0:
                return length
        position %= dotted_beat
        remaining = min(remaining, dotted_beat - position)
    return next(length for length in _PLAIN if length <= remaining and position % length == 0)
