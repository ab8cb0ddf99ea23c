"""Entering and deleting notes, rests, tuplets and grace notes."""

from collections.abc import Sequence

from scorewright.core.errors import UsageError
from scorewright.core.notation.marks import MARKS
from scorewright.core.notation.time import Ticks, to_ticks, value_of
from scorewright.core.score.model import MAX_VOICES, Bar, Event, Tuplet
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.spans import hairpins_of, remove_line
from scorewright.editor.actions.vocabulary import GRACES
from scorewright.editor.actions.workspace import Region, Reply, Workspace
from scorewright.editor.edits.notes.overwriting import copy_of, forget, put, tie_together, tuplet_span, tuplets_for
from scorewright.editor.edits.notes.spelling import find_note, make_note, octave_shift, pitch_of
from scorewright.editor.edits.notes.timeline import Spot, events_of, open_voice, to_wire, with_graces
from scorewright.editor.edits.notes.values import as_values, played_length

# A pitch, and its spelling if one was given.
Spelling = tuple[int, int | None]
_DELETED_WITH_NOTES = ("text", "tech", "chord", "figures")


def add_note(work: Workspace, params: p.AddNote) -> Reply:
    if not params.add_to_chord:
        return _enter(work, params, [(params.pitch, params.tpc)])
    spot = work.spot(params)
    event, part = work.event(spot), work.timeline.part_of(spot.staff)
    is_new = all(pitch_of(note, part) != params.pitch for note in event.notes)
    if is_new:
        event.notes.append(make_note(work.timeline, spot, params.pitch, params.tpc))
        event.notes.sort(key=lambda note: pitch_of(note, part))
    return _finish(work, params, spot, work.timeline.time_of(spot.bar, event.end)) | {"changed": is_new}


def add_chord(work: Workspace, params: p.AddChord) -> Reply:
    tpcs: Sequence[int | None] = params.tpcs or [None] * len(params.pitches)
    return _enter(work, params, list(zip(params.pitches, tpcs, strict=True)))


def add_drums(work: Workspace, params: p.AddDrums) -> Reply:
    if not (part := work.timeline.part_of(work.staff(params.staff))).instrument.kit:
        raise UsageError(f"{part.name} is no percussion part; use addChord, or another staff")
    return _enter(work, params, [(pitch, None) for pitch in params.pitches])


def add_rest(work: Workspace, params: p.Entry) -> Reply:
    return _enter(work, params, [])


def _enter(work: Workspace, params: p.Entry, pitches: list[Spelling]) -> Reply:
    written = to_ticks(params.duration.wholes)
    spot = work.spot(params, or_end=True)
    within = tuplets_for(spot, written)
    start = work.timeline.time_of(spot.bar, spot.onset)
    end = start + played_length(written, within)
    spot = _with_room(work, spot, end)
    timeline, pieces = work.timeline, []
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
        put(timeline, Spot(bar, first, spot.staff, spot.voice), new, within)
        pieces += new
    tie_together(pieces)
    return _finish(work, params, spot, end)


def _with_room(work: Workspace, spot: Spot, end: Ticks) -> Spot:
    """Append bars until `end` is within the score, and find the spot again."""
    start = work.timeline.time_of(spot.bar, spot.onset)
    while end > work.timeline.end:
        work.add_bar()
    return Spot(*work.timeline.locate(start), spot.staff, spot.voice)


def _finish(work: Workspace, params: p.Entry, spot: Spot, end: Ticks) -> Reply:
    start = work.timeline.time_of(spot.bar, spot.onset)
    work.move(spot.staff, spot.voice, end if params.advance_cursor_after_action else start)
    ticks = {"startTick": to_wire(start), "durationTicks": to_wire(end) - to_wire(start)}
    return {"staff": spot.staff, "voice": spot.voice, **ticks}


def add_tuplet(work: Workspace, params: p.AddTuplet) -> Reply:
    return _enter_tuplets(work, params, [None] * params.ratio.numerator)


def add_tuplet_run(work: Workspace, params: p.AddTupletRun) -> Reply:
    return _enter_tuplets(work, params, params.pitches)


def _enter_tuplets(work: Workspace, params: p.AddTuplet, pitches: Sequence[int | None]) -> Reply:
    first = work.spot(params, or_end=True)
    written, count = to_ticks(params.duration.wholes), params.ratio.numerator
    value = value_of(written // params.ratio.denominator)
    assert value
    time, member_ticks = work.timeline.time_of(first.bar, first.onset), []
    for group in range(0, len(pitches), count):
        spot = _with_room(work, Spot(*work.timeline.locate(time), first.staff, first.voice), time + 1)
        within = _around_new_tuplet(spot, written)
        length, remainder = divmod(played_length(written, within), count)
        if remainder:
            raise UsageError(f"{spot}: the tuplets would divide time too finely; nest fewer")
        if spot.onset + count * length > spot.bar.length:
            raise UsageError(f"{spot}: a tuplet cannot cross a barline; start earlier, or give a shorter duration")
        tuplets = (*within, Tuplet(count, params.ratio.denominator))
        members = [Event(spot.onset + n * length, length, *value, tuplets=tuplets) for n in range(count)]
        for event, pitch in zip(members, pitches[group : group + count], strict=True):
            event.notes = [] if pitch is None else [make_note(work.timeline, spot._replace(onset=event.onset), pitch)]
            member_ticks.append(to_wire(work.timeline.time_of(spot.bar, event.onset)))
        put(work.timeline, spot, members, within)
        time += count * length
    return _finish(work, params, first, time) | {"memberTicks": member_ticks}


def _around_new_tuplet(spot: Spot, written: Ticks) -> tuple[Tuplet, ...]:
    """A tuplet over just the time of another replaces it; a shorter one nests in it."""
    within = tuplets_for(spot, written)
    for depth, tuplet in enumerate(within):
        span = spot.onset, spot.onset + played_length(written, within[:depth])
        if tuplet_span(events_of(spot.bar, spot.staff, spot.voice), tuplet) == span:
            return within[:depth]
    return within


def add_grace_note(work: Workspace, params: p.AddGraceNote) -> Reply:
    if params.anchor_pitch is not None:
        spot = work.spot(params)
        find_note(work.event(spot), work.timeline.part_of(spot.staff), params.anchor_pitch, spot)
    return _add_graces(work, params, params.type, [params])


def add_grace_notes(work: Workspace, params: p.AddGraceNotes) -> Reply:
    return _add_graces(work, params, params.type, params.notes)


def _add_graces(work: Workspace, position: p.Position, kind: str, pitches: Sequence[p.Spelled]) -> Reply:
    spot, (grace, value) = work.spot(position), GRACES[kind]
    main, events = work.event(spot), open_voice(spot.bar, spot.staff, spot.voice)
    onset = main.end if grace == "after" else main.onset
    index = with_graces(events, main).stop if grace == "after" else events.index(main)
    notes = [make_note(work.timeline, spot, spelled.pitch, spelled.tpc) for spelled in pitches]
    events[index:index] = [Event(onset, 0, value, notes=[note], grace=grace) for note in notes]
    return {"graceCount": len(events[with_graces(events, main)]) - 1}


def delete_selection(work: Workspace, params: p.AtBar) -> Reply:
    timeline = work.timeline
    if params.measure is None:
        region = work.region(p.Position())
    else:
        bar, top = work.bar(params.measure), work.staff(None)
        staves = range(top, min(top + work.cursor.staves, work.score.staff_count))
        region = Region(staves, range(MAX_VOICES), timeline.time_of(bar), timeline.time_of(bar, bar.length))
    for staff in region.staves:
        for line in hairpins_of(timeline, staff):
            if region.start <= line.start and line.end <= region.end:
                remove_line(timeline, staff, line)
        for bar in timeline.bars(region.start, region.end):
            _clear(work, bar, staff, region)
    return {}


def _clear(work: Workspace, bar: Bar, staff: int, region: Region) -> None:
    start, end = (time - work.timeline.time_of(bar) for time in (region.start, region.end))
    staff_bar = bar.staves[staff]
    if len(region.voices) > 1:
        staff_bar.directions = [
            direction
            for direction in staff_bar.directions
            if not start <= direction.onset < end
            or (MARKS[direction.mark.name].group != "dynamics" and direction.mark.name not in _DELETED_WITH_NOTES)
        ]
        if start <= 0 and end >= bar.length:
            removed = [event for events in staff_bar.voices for event in events]
            staff_bar.voices, staff_bar.repeats_bar = [[Event(0, bar.length, "")]], False
            forget(work.timeline, bar, staff, removed)
            return
    for voice in region.voices:
        events = events_of(bar, staff, voice)
        for event in [event for event in events if not event.grace and start <= event.onset < end]:
            if event in events and (event.notes or event.tuplets):
                _silence(work, Spot(bar, event.onset, staff, voice), event, start, end)


def _silence(work: Workspace, spot: Spot, event: Event, start: Ticks, end: Ticks) -> None:
    """With the outermost of its tuplets that lies wholly between `start` and `end`."""
    first, last, within = event.onset, event.end, event.tuplets
    for depth, tuplet in reversed(list(enumerate(event.tuplets))):
        span = tuplet_span(events_of(spot.bar, spot.staff, spot.voice), tuplet)
        if tuplet.strokes or (start <= span[0] and span[1] <= end):
            (first, last), within = span, event.tuplets[:depth]
    put(work.timeline, spot, as_values(spot.bar, first, last, within, whole=True), within)
