"""Putting notes and rests in place of what a voice had, leaving no tie or slur with a single end."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from scorewright.core.errors import UsageError
from scorewright.core.notation.marks import MARKS
from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import Bar, Event, Note, Tuplet
from scorewright.editor.edits.notes.timeline import Spot, Timeline, events_of, open_voice, sounding_at, with_graces
from scorewright.editor.edits.notes.values import as_values, is_writable, played_length


def tuplet_span(events: list[Event], tuplet: Tuplet) -> tuple[Ticks, Ticks]:
    members = [event for event in events if tuplet in event.tuplets]
    return members[0].onset, members[-1].end


def tuplets_for(spot: Spot, written: Ticks) -> tuple[Tuplet, ...]:
    """The tuplets that a value entered here belongs to. A value too long for a tuplet that starts here replaces it."""
    there = sounding_at(spot)
    tuplets = tuple(tuplet for tuplet in there.tuplets if not tuplet.strokes) if there else ()
    while tuplets:
        start, end = tuplet_span(events_of(spot.bar, spot.staff, spot.voice), tuplets[-1])
        if spot.onset + played_length(written, tuplets) <= end:
            break
        if start != spot.onset:
            raise UsageError(f"{spot}: the duration runs past the end of its tuplet; give a shorter one")
        tuplets = tuplets[:-1]
    return tuplets


def overwrite(timeline: Timeline, spot: Spot, new: list[Event], within: tuple[Tuplet, ...] = ()) -> None:
    """Put `new`, which follow each other in one bar, into the voice.

    As in MuseScore, what they do not cover of a longer note stays.
    """
    bar, start, end = spot.bar, new[0].onset, new[-1].end
    events = open_voice(bar, spot.staff, spot.voice)
    _fill_gaps(bar, events, start, end)
    removed = _dissolve_tuplets(events, start, end, within)
    for old in [event for event in events if not event.grace and event.onset < end and event.end > start]:
        place = with_graces(events, old)
        before = events[place.start : events.index(old)]
        head = as_values(bar, old.onset, start, within, whole=bool(old.notes)) if old.onset < start else []
        tail = as_values(bar, end, old.end, within, whole=False) if old.end > end else []
        for piece in (*head, *tail):
            piece.notes = [copy_of(note) for note in old.notes]
        removed += [event for event in events[place] if not (head and event in before)]
        if head:
            _take_over(old, head[0])
            tie_together(head)
        elif heir := next((event for event in new if event.onset == old.onset and event.notes), None):
            _keep_words_and_slurs(old, heir)
        events[place] = [*(before if head else ()), *head, *tail]
    later = (n for n, event in enumerate(events) if event.onset >= end and event.grace != "after")
    index = next(later, len(events))
    events[index:index] = new
    forget(timeline, bar, spot.staff, removed)


def copy_of(note: Note) -> Note:
    looks = [mark for mark in note.marks if MARKS[mark.name].group == "look"]
    return replace(note, accidental="", enclosure="", tie=False, tied_from=None, marks=looks)


def tie_together(events: list[Event]) -> None:
    for first, second in pairwise(events):
        for note, follower in zip(first.notes, second.notes, strict=True):
            note.tie, follower.tied_from = True, note


def _take_over(old: Event, head: Event) -> None:
    """The start of a shortened note keeps all that was written at it."""
    head.marks, head.lyrics, head.cue, old.marks = old.marks, old.lyrics, old.cue, []
    for note, copy in zip(old.notes, head.notes, strict=True):
        copy.accidental, copy.enclosure, copy.marks = note.accidental, note.enclosure, note.marks
        copy.tied_from, note.tied_from = note.tied_from, None


def _keep_words_and_slurs(old: Event, heir: Event) -> None:
    heir.lyrics = old.lyrics
    heir.marks += [mark for mark in old.marks if mark.is_slur]
    old.marks = [mark for mark in old.marks if not mark.is_slur]


def _fill_gaps(bar: Bar, events: list[Event], start: Ticks, end: Ticks) -> None:
    """Fill each gap with a rest that has no value yet; `overwrite` writes out what is left of it."""
    reached = 0
    for event in [*(event for event in events if event.grace != "after"), Event(bar.length, 0, "")]:
        if reached < min(event.onset, end) and event.onset > max(reached, start):
            first = reached if is_writable(start - reached) or reached > start else start
            last = event.onset if is_writable(event.onset - end) or event.onset < end else end
            events.insert(events.index(event) if event in events else len(events), Event(first, last - first, ""))
        reached = max(reached, event.end)


def _dissolve_tuplets(events: list[Event], start: Ticks, end: Ticks, within: tuple[Tuplet, ...]) -> list[Event]:
    """Each tuplet that is written over, even in part, becomes one rest with no value yet."""
    depth, removed = len(within), []
    overlapped = (e for e in events if len(e.tuplets) > depth and e.onset < end and e.end > start)
    for tuplet in dict.fromkeys([event.tuplets[depth] for event in overlapped]):
        members = [event for event in events if tuplet in event.tuplets and not event.grace]
        place = slice(with_graces(events, members[0]).start, with_graces(events, members[-1]).stop)
        removed += events[place]
        events[place] = [Event(members[0].onset, members[-1].end - members[0].onset, "", tuplets=within)]
    return removed


def forget(timeline: Timeline, bar: Bar, staff: int, removed: list[Event]) -> None:
    """Take away the other ends of the ties and slurs of events that have left `bar`."""
    untie(timeline, bar, staff, [note for event in removed for note in event.notes])
    for event in removed:
        for note in event.notes:
            if note.tied_from:
                note.tied_from.tie = False
    unslur(timeline, staff, {mark.value for e in removed for mark in e.marks if mark.is_slur})


def untie(timeline: Timeline, bar: Bar, staff: int, notes: Iterable[Note]) -> None:
    """Remove the ties that start at these notes."""
    tied = {note for note in notes if note.tie}
    for note in tied:
        note.tie = False
    # A tie may pass over bars, into a second ending.
    for later in timeline.score.bars[bar.number - 1 :]:
        if not tied:
            return
        voices = (events for other in timeline.score.part_of(staff).staves for events in later.staves[other].voices)
        for note in (note for events in voices for event in events for note in event.notes):
            if note.tied_from in tied:
                tied -= {note.tied_from}
                note.tied_from = None


def unslur(timeline: Timeline, staff: int, labels: set[str]) -> None:
    for *_, event in timeline.score.events(timeline.score.part_of(staff)) if labels else ():
        if event.marks:
            event.marks = [mark for mark in event.marks if not mark.is_slur or mark.value not in labels]
