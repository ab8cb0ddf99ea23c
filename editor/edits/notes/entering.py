"""Entering and deleting notes, rests and tuplets."""

from collections.abc import Sequence

from scorewright.core.errors import UsageError
from scorewright.core.notation.marks import MARKS
from scorewright.core.notation.time import Ticks, value_of
from scorewright.core.score.model import Bar, Event, Tuplet
from scorewright.editor.edits.notes.directions import hairpins_of, remove_line
from scorewright.editor.edits.notes.editor import NoteEditor
from scorewright.editor.edits.notes.overwriting import (
    copy_of,
    forget,
    overwrite,
    tie_together,
    tuplet_span,
    tuplets_for,
)
from scorewright.editor.edits.notes.spelling import make_note, octave_shift
from scorewright.editor.edits.notes.timeline import Region, Spot, Timeline, events_of
from scorewright.editor.edits.notes.values import as_values, played_length

# A pitch, and its spelling if one was given.
Spelling = tuple[int, int | None]
_DELETED_WITH_NOTES = ("text", "tech", "chord", "diagram", "figures")


def enter_chord(editor: NoteEditor, spot: Spot, written: Ticks, pitches: list[Spelling]) -> Ticks:
    """Enter a chord, or with no pitches a rest, and return its end.

    It is tied over barlines, and bars are appended for it.
    """
    within = tuplets_for(spot, written)
    start = editor.timeline.time_of(spot.bar, spot.onset)
    end = start + played_length(written, within)
    editor.extend_to(end)
    timeline, pieces = editor.timeline, []
    spot = Spot(*timeline.locate(start), spot.staff, spot.voice)
    notes = [make_note(timeline, spot, *spelling) for spelling in sorted(pitches)]
    for bar in timeline.bars(start, end):
        first, last = max(start - timeline.time_of(bar), 0), min(end - timeline.time_of(bar), bar.length)
        if not notes and not within and last - first == bar.length:
            new = [Event(0, bar.length, "")]
        else:
            new = as_values(bar, first, last, within, whole=True)
        for event in new:
            event.notes = [copy_of(note) for note in notes]
            shift = octave_shift(timeline, Spot(bar, event.onset, spot.staff, spot.voice))
            for note in event.notes:
                note.octave, note.shift = note.octave + shift - note.shift, shift
        overwrite(timeline, Spot(bar, first, spot.staff, spot.voice), new, within)
        pieces += new
    tie_together(pieces)
    return end


def enter_tuplets(
    editor: NoteEditor, first: Spot, written: Ticks, count: int, normal: int, pitches: Sequence[int | None]
) -> list[Ticks]:
    """Groups of `count` in the time of `normal`, each `written` long. Returns each member's start, then the end."""
    value = value_of(written // normal)
    assert value
    time, starts = editor.timeline.time_of(first.bar, first.onset), list[Ticks]()
    for group in range(0, len(pitches), count):
        editor.extend_to(time + 1)
        spot = Spot(*editor.timeline.locate(time), first.staff, first.voice)
        within = _around_new_tuplet(spot, written)
        length, remainder = divmod(played_length(written, within), count)
        if remainder:
            raise UsageError(f"{spot}: the tuplets would divide time too finely; nest fewer")
        if spot.onset + count * length > spot.bar.length:
            raise UsageError(f"{spot}: a tuplet cannot cross a barline; start earlier, or give a shorter duration")
        tuplets = (*within, Tuplet(count, normal))
        members = [Event(spot.onset + n * length, length, *value, tuplets=tuplets) for n in range(count)]
        for event, pitch in zip(members, pitches[group : group + count], strict=True):
            event.notes = [] if pitch is None else [make_note(editor.timeline, spot._replace(onset=event.onset), pitch)]
        overwrite(editor.timeline, spot, members, within)
        starts += range(time, time + count * length, length)
        time += count * length
    return [*starts, time]


def clear_region(timeline: Timeline, region: Region) -> None:
    """Leave rests, and remove the hairpins that lie wholly inside."""
    for staff in region.staves:
        for line in hairpins_of(timeline, staff):
            if region.start <= line.start and line.end <= region.end:
                remove_line(timeline, staff, line)
        for bar in timeline.bars(region.start, region.end):
            _clear(timeline, bar, staff, region)


def _around_new_tuplet(spot: Spot, written: Ticks) -> tuple[Tuplet, ...]:
    """A tuplet over just the time of another replaces it; a shorter one nests in it."""
    within = tuplets_for(spot, written)
    for depth, tuplet in enumerate(within):
        span = spot.onset, spot.onset + played_length(written, within[:depth])
        if tuplet_span(events_of(spot.bar, spot.staff, spot.voice), tuplet) == span:
            return within[:depth]
    return within


def _clear(timeline: Timeline, bar: Bar, staff: int, region: Region) -> None:
    start, end = (time - timeline.time_of(bar) for time in (region.start, region.end))
    staff_bar = bar.staves[staff]
    if len(region.voices) > 1:
        staff_bar.directions = [
            direction
            for direction in staff_bar.directions
            if not start <= direction.onset < end
            or (MARKS[direction.mark.name].group != "dynamics" and direction.mark.name not in _DELETED_WITH_NOTES)
        ]
        if start <= 0 and end >= bar.length:
            removed = staff_bar.events
            staff_bar.voices, staff_bar.repeats_bar = [[Event(0, bar.length, "")]], False
            forget(timeline, bar, staff, removed)
            return
    for voice in region.voices:
        events = events_of(bar, staff, voice)
        for event in [event for event in events if not event.grace and start <= event.onset < end]:
            if event in events and (event.notes or event.tuplets):
                _silence(timeline, Spot(bar, event.onset, staff, voice), event, start, end)


def _silence(timeline: Timeline, spot: Spot, event: Event, start: Ticks, end: Ticks) -> None:
    """Replace the event by rests, with the outermost of its tuplets that lies wholly between `start` and `end`."""
    first, last, within = event.onset, event.end, event.tuplets
    for depth, tuplet in reversed(list(enumerate(event.tuplets))):
        span = tuplet_span(events_of(spot.bar, spot.staff, spot.voice), tuplet)
        if tuplet.strokes or (start <= span[0] and span[1] <= end):
            (first, last), within = span, event.tuplets[:depth]
    overwrite(timeline, spot, as_values(spot.bar, first, last, within, whole=True), within)
