"""Ties, slurs and hairpins."""

from typing import Annotated

from scorewright.core.errors import UsageError
from scorewright.core.notation.marks import LINE_ENDS, Mark
from scorewright.core.rules.spans import SLUR_STARTS
from scorewright.core.score.model import Event, Placed
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.cursor import to_wire
from scorewright.editor.actions.vocabulary import HAIRPINS
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.directions import Line, add_direction, lines_of, remove_line
from scorewright.editor.edits.notes.spelling import find_note, pitch_of
from scorewright.editor.edits.notes.timeline import Spot, open_voice, sounding_at, with_graces


def add_tie(work: Workspace, params: p.Position, pitch: p.Pitch | None = None) -> Reply:
    spot, timeline = work.spot(params), work.timeline
    event, part = work.event(spot), timeline.score.part_of(spot.staff)
    notes = event.notes if pitch is None else [find_note(event, part, pitch, spot)]
    end = timeline.time_of(spot.bar, event.end)
    following = next(timeline.events(spot.staff, spot.voice, end, end + 1), None)
    followers = {pitch_of(note, part): note for note in following.event.notes} if following else {}
    loose = [(note, followers.get(pitch_of(note, part))) for note in notes if not note.tie]
    pairs = [(note, follower) for note, follower in loose if follower and not follower.tied_from]
    if not pairs and len(loose) == len(notes):
        raise UsageError(f"{spot}: the same pitch does not follow at tick {to_wire(end)}; write it, or use addSlur")
    for note, follower in pairs:
        note.tie, follower.tied_from = True, note
    return {"changed": bool(pairs)}


def _covered(work: Workspace, params: p.Span) -> list[Placed]:
    """The notes and rests of one voice, from the position over `ticks`, or else in the selection."""
    spot, timeline = work.spot(params), work.timeline
    if params.ticks is None:
        region = work.region(params)
        if len(region.staves) > 1:
            raise UsageError("the selection has several staves; select one, or give its staff")
        start, end = region.start, region.end
    else:
        start = timeline.time_of(spot.bar, spot.onset)
        last = work.spot(params.model_copy(update={"measure": None, "start_tick": to_wire(start) + params.ticks}))
        work.event(last, or_rest=True)
        end = timeline.time_of(last.bar, last.onset) + 1
    return list(timeline.events(spot.staff, spot.voice, start, end))


def add_slur(work: Workspace, params: p.Span) -> Reply:
    notes = [placed for placed in _covered(work, params) if placed.event.notes]
    if len(notes) < 2:
        raise UsageError(
            f"{work.spot(params)}: a slur needs two notes; select them, "
            "or give ticks from the first note's start to the last note's start"
        )
    for placed in (notes[0], notes[-1]):
        open_voice(placed.bar, placed.staff, placed.voice)
    return _slur(work, notes[0].event, notes[-1].event)


def add_grace_slur(work: Workspace, params: p.Position, grace_index: p.Index = 0) -> Reply:
    spot = work.spot(params)
    main, events = work.event(spot), open_voice(spot.bar, spot.staff, spot.voice)
    graces = [event for event in events[with_graces(events, main)] if event.grace]
    if grace_index >= len(graces):
        raise UsageError(f"{spot}: the note has {len(graces)} grace notes, counted from 0; call addGraceNote first")
    grace = graces[grace_index]
    return _slur(work, *((main, grace) if grace.grace == "after" else (grace, main)))


def _slur(work: Workspace, first: Event, last: Event) -> Reply:
    if any(Mark("slur-end", mark.value) in last.marks for mark in first.marks if mark.name in SLUR_STARTS):
        return {"changed": False}
    label = f"new{next(work.slur_numbers)}"
    first.marks.append(Mark("slur", label))
    last.marks.append(Mark("slur-end", label))
    return {}


def add_hairpin(work: Workspace, params: p.Span, type: Annotated[str, p.one_of(HAIRPINS)]) -> Reply:
    spot, timeline, covered = work.spot(params), work.timeline, _covered(work, params)
    last = covered[-1] if covered else Placed(spot.bar, spot.staff, spot.voice, sounding_at(spot) or work.event(spot))
    line = Line(HAIRPINS[type], timeline.time_of(spot.bar, spot.onset), timeline.time_of(last.bar, last.event.end))
    rivals = [
        other
        for other in lines_of(timeline, spot.staff, LINE_ENDS[line.mark.name])
        if other.start < line.end and other.end > line.start
    ]
    if rivals == [line]:
        return {"changed": False}
    for other in rivals:
        remove_line(timeline, spot.staff, other)
    add_direction(spot, line.mark)
    add_direction(Spot(last.bar, last.event.end, spot.staff, spot.voice), Mark(LINE_ENDS[line.mark.name]))
    return {"startTick": to_wire(line.start), "endTick": to_wire(line.end), "replaced": len(rivals)}
