"""Listing and deleting marks by their kind."""

from collections.abc import Iterator

from scorewright.core.errors import UsageError
from scorewright.core.notation.marks import MARKS, Mark
from scorewright.core.notation.time import Ticks
from scorewright.core.rules.spans import SLUR_STARTS
from scorewright.core.score.model import MAX_VOICES, Event, Placed
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions import vocabulary
from scorewright.editor.actions.cursor import to_wire
from scorewright.editor.actions.directions import DYNAMIC_NAMES
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.directions import hairpins_of, remove_line
from scorewright.editor.edits.notes.overwriting import forget, unslur, untie
from scorewright.editor.edits.notes.spelling import pitch_of
from scorewright.editor.edits.notes.timeline import Region, Timeline, events_of, open_voice, with_graces

_KINDS = {name: "articulation" for name, kind in MARKS.items() if kind.group in ("articulations", "technical")}
_KINDS |= {name: "ornament" for name, kind in MARKS.items() if kind.group == "ornaments" and kind.tag != "wavy-line"}
_KINDS |= dict.fromkeys(DYNAMIC_NAMES, "dynamic")
_KINDS |= {"trem": "tremolo", "arp": "arpeggio", "fermata": "fermata", "text": "text", "tech": "text"}
_KINDS |= {"tempo": "tempo", "rehearsal": "rehearsalMark", "chord": "chordSymbol", "clef": "clef", "key": "key"}
# They hold for every staff, whichever they are written on.
_SYSTEM_KINDS = ("tempo", "rehearsalMark")

_TYPES = {Mark(names[0]): word for word, names in vocabulary.ARTICULATIONS.items() if len(names) == 1}
for _words in (vocabulary.ORNAMENTS, vocabulary.TREMOLOS, vocabulary.ARPEGGIOS, vocabulary.FERMATAS):
    _TYPES |= {mark: word for word, mark in _words.items()}
_TYPES |= {mark: word for word, mark in vocabulary.HAIRPINS.items()}
_GRACE_TYPES = {grace: word for word, grace in vocabulary.GRACES.items()}


def _type(mark: Mark) -> str:
    return _TYPES.get(mark._replace(side=""), mark.value or mark.name)


def get_notations(
    work: Workspace,
    params: p.Bars,
    staff: p.Index | None = None,
    start_tick: p.Index = 0,
    end_tick: p.Index | None = None,
    kind: p.NotationKind | None = None,
) -> Reply:
    timeline = work.timeline
    first, last = work.bar(params.start_measure or 1), work.bar(params.end_measure or len(work.score.bars))
    start = max(start_tick, to_wire(timeline.time_of(first)))
    end = to_wire(timeline.time_of(last, last.length))
    end = end if end_tick is None else min(end, end_tick)
    staves = range(work.score.staff_count) if staff is None else [work.staff(staff)]
    found = [
        {"kind": what, "staff": index, "measure": timeline.locate(time)[0].number, "startTick": to_wire(time), **more}
        for index in staves
        for what, time, more in _on_staff(timeline, index)
        if start <= to_wire(time) < end and kind in (None, what)
    ]
    return {"notations": sorted(found, key=lambda notation: (notation["startTick"], notation["staff"]))}


def _on_staff(timeline: Timeline, staff: int) -> Iterator[tuple[str, Ticks, Reply]]:
    for line in hairpins_of(timeline, staff):
        yield "hairpin", line.start, {"type": _type(line.mark), "endTick": to_wire(line.end)}
    for bar in timeline.score.bars:
        for onset, mark in bar.staves[staff].directions:
            if kind := _KINDS.get(mark.name):
                field = "type" if kind in ("dynamic", "clef", "key") else "text"
                yield kind, timeline.time_of(bar, onset), {field: _type(mark)}
    part = timeline.score.part_of(staff)
    every = timeline.score.events(part)
    slur_ends = {
        mark.value: timeline.time_of(bar, event.onset)
        for bar, _, _, event in every
        for mark in event.marks
        if mark.name == "slur-end"
    }
    for placed in (placed for placed in every if placed.staff == staff):
        event, time = placed.event, timeline.time_of(placed.bar, placed.event.onset)
        found: list[tuple[str, Reply]] = [(_KINDS[m.name], {"type": _type(m)}) for m in event.marks if m.name in _KINDS]
        slurs = (mark.value for mark in event.marks if mark.name in SLUR_STARTS)
        found += [("slur", {"ticks": to_wire(slur_ends.get(label, time)) - to_wire(time)}) for label in slurs]
        found += [("tie", {"pitch": pitch_of(note, part)}) for note in event.notes if note.tie]
        found += [("lyrics", {"text": " ".join(lyric.syllables), "verse": lyric.verse - 1}) for lyric in event.lyrics]
        if event.grace:
            grace = _GRACE_TYPES.get((event.grace, event.value), "acciaccatura")
            found.append(("graceNote", {"type": grace, "pitches": [pitch_of(note, part) for note in event.notes]}))
            time = timeline.time_of(placed.bar, _main_of(placed).onset)
        yield from ((kind, time, {"voice": placed.voice, **more}) for kind, more in found)


def _main_of(grace: Placed) -> Event:
    events = events_of(grace.bar, grace.staff, grace.voice)
    mains = (event for event in events if not event.grace and grace.event in events[with_graces(events, event)])
    return next(mains, grace.event)


def delete_notation(work: Workspace, params: p.Position, kind: p.NotationKind) -> Reply:
    region, timeline = work.region(params), work.timeline
    if params.voice is None:
        region = region._replace(voices=range(MAX_VOICES))
    if kind in _SYSTEM_KINDS:
        region = region._replace(staves=range(work.score.staff_count))
    if kind == "clef" and not region.start:
        raise UsageError("the opening clef cannot be deleted; replace it with addClef")
    count = sum(_delete_from_staff(timeline, staff, region, kind) for staff in region.staves)
    count += sum(_delete_from_note(timeline, placed, kind) for placed in work.events_in(region))
    return {"changed": count > 0, "deletedCount": count}


def _delete_from_staff(timeline: Timeline, staff: int, region: Region, kind: str) -> int:
    if kind == "hairpin":
        lines = [line for line in hairpins_of(timeline, staff) if region.start <= line.start < region.end]
        for line in lines:
            remove_line(timeline, staff, line)
        return len(lines)
    count = 0
    for bar in timeline.bars(max(region.start - 1, 0), region.end):
        directions = bar.staves[staff].directions
        for found in [direction for direction in directions if _KINDS.get(direction.mark.name) == kind]:
            if region.start <= timeline.time_of(bar, found.onset) < region.end:
                directions.remove(found)
                count += 1
    return count


def _delete_from_note(timeline: Timeline, placed: Placed, kind: str) -> int:
    bar, staff, voice, event = placed
    if not (event.notes or event.marks or event.lyrics):
        return 0
    events = open_voice(bar, staff, voice)
    group = events[with_graces(events, event)]
    if kind == "graceNote":
        events[with_graces(events, event)] = [event]
        forget(timeline, bar, staff, [grace for grace in group if grace.grace])
        return len(group) - 1
    if kind == "slur":
        labels = {mark.value for member in group for mark in member.marks if mark.name in SLUR_STARTS}
        unslur(timeline, staff, labels)
        return len(labels)
    if kind == "tie":
        tied = [note for note in event.notes if note.tie]
        untie(timeline, bar, staff, tied)
        return len(tied)
    if kind == "lyrics":
        count, event.lyrics = len(event.lyrics), ()
        return count
    count, event.marks = len(event.marks), [mark for mark in event.marks if _KINDS.get(mark.name) != kind]
    return count - len(event.marks)
