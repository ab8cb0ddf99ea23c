"""Rewording a score, with no change to what is played, where MuseScore's import would otherwise lose part of it."""

from collections.abc import Iterator
from fractions import Fraction

from scorewright.core.ranges import name_bars
from scorewright.core.score.marks import MARKS, Mark
from scorewright.core.score.model import MAX_VOICES, Bar, Direction, Event, Score, StaffBar, Tuplet
from scorewright.core.score.signs import Metre
from scorewright.core.score.time import VALUES, Ticks

# The shortest value that MuseScore 3 has.
FINEST: Ticks = VALUES["128"]
_PLAIN_SYMBOLS = {("common", 4, 4), ("cut", 2, 2)}


def adapt_for_musescore(score: Score) -> list[str]:
    """Changes `score`, and returns what will look different."""
    reworded = set()
    for bar in score.bars:
        if (metre := _plain_metre(bar.metre)) != bar.metre:
            bar.metre = metre
            reworded.update([bar.number] * bar.shows_metre)
        for staff_bar in bar.staves:
            for events in staff_bar.voices:
                if any(event.tuplets for event in events):
                    _complete_tuplets(events, bar)
            _anchor_lines(staff_bar, bar)
    return [f"the metre's sign, now plain numbers over one unit ({name_bars(reworded)})"] if reworded else []


def _plain_metre(metre: Metre) -> Metre:
    if not metre.terms:
        return metre
    unit = max(unit for _, unit in metre.terms)
    counts = tuple(count * unit // own for counts, own in metre.terms for count in counts)
    return Metre(
        ((counts, unit),), metre.symbol if (metre.symbol, *counts, unit) in _PLAIN_SYMBOLS else "", metre.hidden
    )


def _spacers(start: Ticks, end: Ticks, tuplet: Tuplet | None = None) -> Iterator[Event]:
    scale = Fraction(tuplet.normal, tuplet.actual) if tuplet else Fraction(1)
    for value, printed in VALUES.items():
        while start + (length := int(printed * scale)) <= end and printed >= FINEST:
            yield Event(start, length, value, tuplets=(tuplet,) if tuplet else (), marks=[Mark("hidden")])
            start += length


def _complete_tuplets(events: list[Event], bar: Bar) -> None:
    """MuseScore calls a file corrupt unless each tuplet is whole, so part of one is joined to the next or padded."""
    n = 0
    while n < len(events):
        if not events[n].tuplets or (tuplet := events[n].tuplets[0]).strokes:
            n += 1
            continue
        step = _step(events[n], tuplet)
        earliest = events[n - 1].end if n else 0
        if (start := _whole_time(events[n].onset, -step, earliest)) is not None:
            events[n:n] = _spacers(start, events[n].onset, tuplet)
        reached = events[n].onset
        while n < len(events) and events[n].onset == reached and _belongs(events[n], tuplet, reached):
            events[n].tuplets = (tuplet, *events[n].tuplets[1:]) if events[n].tuplets else ()
            reached, n = events[n].end, n + 1
        if (end := _whole_time(reached, step, events[n].onset if n < len(events) else bar.length)) is not None:
            padding = list(_spacers(reached, end, tuplet))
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


def _anchor_lines(staff_bar: StaffBar, bar: Bar) -> None:
    """A line is saved only if it starts at a note or rest, so one that starts in between is given a hidden rest."""
    starts = {onset for onset, mark in staff_bar.directions if MARKS[mark.name].group == "line" and onset < bar.length}
    if not starts:
        return
    onsets = {0} | {event.onset for events in staff_bar.voices for event in events}
    loose = sorted(starts - onsets)
    if loose and len(staff_bar.voices) < MAX_VOICES and not any(time % FINEST for time in (*loose, bar.length)):
        spans = zip([0, *loose], [*loose, bar.length], strict=True)
        staff_bar.voices = [
            *(staff_bar.voices or [[Event(0, bar.length, "")]]),
            [e for span in spans for e in _spacers(*span)],
        ]
        return
    for n, (onset, mark) in enumerate(staff_bar.directions):
        if onset in loose and MARKS[mark.name].group == "line":
            passed = staff_bar.directions[n - 1].onset if n else 0
            earlier = [time for time in onsets if passed <= time < onset]
            staff_bar.directions[n] = Direction(max(earlier, default=onset), mark)
