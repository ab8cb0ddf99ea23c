"""Bars that do not add up, which Audiveris exports as it read them."""

from collections.abc import Iterator

from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import Bar, Direction, Event, Score, StaffBar
from scorewright.omr.model.plain_words import beats_in_bar, value_words, valued_note_words


def fit_bars(score: Score) -> Iterator[tuple[int, int, str]]:
    """Give bars their metre's length where the evidence allows. Yields each misfit's bar, staff from 0, and doubt."""
    lengths = [bar.length for bar in score.bars]
    for bar in score.bars:
        is_measured = bar.metre.terms and not _is_part_of_a_bar(score, bar, lengths)
        wanted = bar.metre.length if is_measured else bar.length
        ends = {staff: end for staff, staff_bar in enumerate(bar.staves) if (end := _end(staff_bar))}
        misfits = {staff: end for staff, end in ends.items() if end != wanted}
        # Bars in a row of one wrong length point to a missed metre, and there the notes are right.
        beside = lengths[max(bar.number - 2, 0) : bar.number + 1]
        missed_metre = beside.count(bar.length) > 1 and len(set(ends.values())) == 1
        if len(misfits) < len(ends) or not ends or (bar.length < wanted and not missed_metre):
            bar.pickup = bar.pickup and bar.length == wanted
            bar.length = wanted
        for staff, staff_bar in enumerate(bar.staves):
            cut = _cut_to(staff_bar, bar.length)
            if staff in misfits:
                left_out = f"; left out: {', '.join(map(_name, cut))}" if cut else ""
                yield bar.number, staff, beats_in_bar(misfits[staff], wanted, bar.metre) + left_out


def _is_part_of_a_bar(score: Score, bar: Bar, lengths: list[Ticks]) -> bool:
    """Whether the bar is a pickup, or the short bar that a pickup completes."""
    if bar.length >= bar.metre.length:
        return False
    following = score.bars[bar.number] if bar.number < len(score.bars) else None
    closes = not following or bar.repeat_times or bar.barline or bar.volta or following.pickup
    pickups = [lengths[other.number - 1] for other in score.bars[: bar.number + 1] if other.pickup]
    return bar.pickup or bar.movement is not None or bool(closes and bar.metre.length - bar.length in pickups)


def _end(staff_bar: StaffBar) -> Ticks:
    """The time at which the staff's notes end; 0 for a whole-bar rest, which fits any length."""
    return max((events[-1].end for events in staff_bar.voices if events and events[-1].value), default=0)


def _cut_to(staff_bar: StaffBar, length: Ticks) -> list[Event]:
    """Cut the staff's bar to `length`, and return the events that were cut off. A tuplet goes as a whole."""
    cut: list[Event] = []
    for events in staff_bar.voices:
        if events and not events[0].value:
            events[0].length = length
        late = [event for event in events if event.end > length]
        tuplets = {tuplet for event in late for tuplet in event.tuplets}
        if late:
            onset = next(event.onset for event in events if event in late or tuplets.intersection(event.tuplets))
            cut += [event for event in events if event.onset >= onset]
            events[:] = [event for event in events if event.onset < onset]
    staff_bar.voices = [events for events in staff_bar.voices if events]
    staff_bar.directions = [Direction(min(onset, length), mark) for onset, mark in staff_bar.directions]
    return cut


def _name(event: Event) -> str:
    if len(event.notes) == 1:
        return valued_note_words(event.notes[0], event.value, event.dots)
    return value_words(event.value, event.dots, "chord" if event.notes else "rest")
