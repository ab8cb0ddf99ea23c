"""The actions that enter and delete notes, rests, tuplets and grace notes."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from scorewright.core.errors import UsageError
from scorewright.core.notation.time import Ticks, to_ticks
from scorewright.core.score.model import MAX_VOICES, Event
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.cursor import to_wire
from scorewright.editor.actions.vocabulary import GRACES
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.entering import Spelling, clear_region, enter_chord, enter_tuplets
from scorewright.editor.edits.notes.spelling import find_note, make_note, pitch_of
from scorewright.editor.edits.notes.timeline import Region, Spot, open_voice, with_graces

_Graces = Annotated[list[p.Spelled], Field(min_length=1, max_length=64)]


def add_note(
    work: Workspace, params: p.Entry, pitch: p.Pitch, tpc: p.Tpc | None = None, add_to_chord: bool = False
) -> Reply:
    if not add_to_chord:
        return _enter(work, params, [(pitch, tpc)])
    spot = work.spot(params)
    event, part = work.event(spot), work.score.part_of(spot.staff)
    is_new = all(pitch_of(note, part) != pitch for note in event.notes)
    if is_new:
        event.notes.append(make_note(work.timeline, spot, pitch, tpc))
        event.notes.sort(key=lambda note: pitch_of(note, part))
    return _finish(work, params, spot, work.timeline.time_of(spot.bar, event.end)) | {"changed": is_new}


def add_chord(work: Workspace, params: p.AddChord) -> Reply:
    tpcs: Sequence[int | None] = params.tpcs or [None] * len(params.pitches)
    return _enter(work, params, list(zip(params.pitches, tpcs, strict=True)))


def add_drums(work: Workspace, params: p.Entry, pitches: p.Pitches) -> Reply:
    if not (part := work.score.part_of(work.staff(params.staff))).instrument.kit:
        raise UsageError(f"{part.name} is no percussion part; use addChord, or another staff")
    return _enter(work, params, [(pitch, None) for pitch in pitches])


def add_rest(work: Workspace, params: p.Entry) -> Reply:
    return _enter(work, params, [])


def _enter(work: Workspace, params: p.Entry, pitches: list[Spelling]) -> Reply:
    spot = work.spot(params, or_end=True)
    return _finish(work, params, spot, enter_chord(work, spot, to_ticks(params.duration.wholes), pitches))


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
    spot, written = work.spot(params, or_end=True), to_ticks(params.duration.wholes)
    *starts, end = enter_tuplets(work, spot, written, params.ratio.numerator, params.ratio.denominator, pitches)
    return _finish(work, params, spot, end) | {"memberTicks": list(map(to_wire, starts))}


def add_grace_note(work: Workspace, params: p.AddGraceNote) -> Reply:
    if params.anchor_pitch is not None:
        spot = work.spot(params)
        find_note(work.event(spot), work.score.part_of(spot.staff), params.anchor_pitch, spot)
    return add_grace_notes(work, params, params.type, [params])


def add_grace_notes(work: Workspace, params: p.Position, type: p.GraceType, notes: _Graces) -> Reply:
    spot, (grace, value) = work.spot(params), GRACES[type]
    main, events = work.event(spot), open_voice(spot.bar, spot.staff, spot.voice)
    onset = main.end if grace == "after" else main.onset
    index = with_graces(events, main).stop if grace == "after" else events.index(main)
    made = [make_note(work.timeline, spot, spelled.pitch, spelled.tpc) for spelled in notes]
    events[index:index] = [Event(onset, 0, value, notes=[note], grace=grace) for note in made]
    return {"graceCount": len(events[with_graces(events, main)]) - 1}


def delete_selection(work: Workspace, params: p.AtBar) -> Reply:
    timeline = work.timeline
    if params.measure is None:
        region = work.region(p.Position())
    else:
        bar, top = work.bar(params.measure), work.staff(None)
        staves = range(top, min(top + work.cursor.staves, work.score.staff_count))
        region = Region(staves, range(MAX_VOICES), timeline.time_of(bar), timeline.time_of(bar, bar.length))
    clear_region(timeline, region)
    return {}
