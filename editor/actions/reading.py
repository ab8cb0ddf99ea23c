"""The score, the selection and the instruments, in the shapes that the wire has for them."""

from typing import Literal

from scorewright.core.errors import UsageError
from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import MAX_VOICES, Placed
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.cursor import from_wire, to_wire
from scorewright.editor.actions.identity import identity_of
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.spelling import pitch_of, tpc_of
from scorewright.editor.edits.notes.timeline import Region, Spot, Timeline, sounding_at
from scorewright.editor.mscx.elements.staves import staves_of


def get_identity(work: Workspace) -> Reply:
    return identity_of(work.file)


def get_score(work: Workspace, params: p.Bars) -> Reply:
    score, timeline = work.score, work.timeline
    first, last = work.bar(params.start_measure or 1), work.bar(params.end_measure or len(score.bars))
    measures = []
    for bar in score.bars[first.number - 1 : last.number]:
        start = timeline.time_of(bar)
        elements = _elements(work, range(score.staff_count), start, start + bar.length)
        count = sum(map(len, elements.values()))
        measures.append(
            {"measure": bar.number, "startTick": to_wire(start), "numElements": count, "elements": elements}
        )
    visible = [staff.is_visible for staff in staves_of(work.file)]
    staves = [
        {"name": f"staff{n}", "shortName": part.short_name, "part": index, "partName": part.name, "visible": visible[n]}
        for index, part in enumerate(score.parts)
        for n in part.staves
    ]
    title = identity_of(work.file)["title"]
    return {"analysis": {"title": title, "numMeasures": len(score.bars), "staves": staves, "measures": measures}}


def get_selection(work: Workspace) -> Reply:
    return {"currentSelection": current_selection(work)}


def get_cursor(work: Workspace, verbose: bool | Literal["true", "false"] = False) -> Reply:
    summary = get_score(work, p.Bars())["analysis"] if verbose in (True, "true") else None
    return {"currentSelection": current_selection(work), "currentScore": summary}


def current_selection(work: Workspace) -> Reply:
    """Never fails, although an edit may have left the cursor outside the score."""
    cursor, timeline = work.cursor, work.timeline
    staves = range(cursor.staff, min(cursor.staff + cursor.staves, work.score.staff_count))
    start = from_wire(timeline, cursor.tick, cursor.staff if staves else 0)
    bar, onset = timeline.locate(start)
    selection: Reply = {**cursor.to_wire(), "measure": bar.number, "elements": {}}
    if staves and cursor.ticks:
        end = from_wire(timeline, cursor.tick + cursor.ticks, cursor.staff)
        selection["elements"] = _elements(work, staves, start, end)
    elif staves and (event := sounding_at(Spot(bar, onset, cursor.staff, cursor.voice))):
        element = _element(timeline, Placed(bar, cursor.staff, cursor.voice, event))
        selection["elements"] = {f"staff{cursor.staff}": [element]}
        selection["totalDuration"] = to_wire(timeline.time_of(bar, event.end)) - cursor.tick
    return selection


def _elements(work: Workspace, staves: range, start: Ticks, end: Ticks) -> dict[str, list[Reply]]:
    found = {}
    for staff in staves:
        events = work.events_in(Region(range(staff, staff + 1), range(MAX_VOICES), start, end))
        events.sort(key=lambda placed: (placed.bar.number, placed.event.onset))
        found[f"staff{staff}"] = [_element(work.timeline, placed) for placed in events]
    return found


def _element(timeline: Timeline, placed: Placed) -> Reply:
    bar, staff, voice, event = placed
    element: Reply = {
        "name": "Chord" if event.notes else "Rest",
        "startTick": to_wire(timeline.time_of(bar, event.onset)),
        "durationTicks": to_wire(event.length),
        "voice": voice,
        "isTie": any(note.tie for note in event.notes),
        "isTuplet": any(not tuplet.strokes for tuplet in event.tuplets),
    }
    if event.notes:
        part = timeline.score.part_of(staff)
        element["notes"] = [
            {"pitchMidi": pitch_of(note, part), "tpc": tpc_of(note), "pitchName": note.name[:-1]}
            for note in event.notes
        ]
    if event.lyrics:
        element["lyrics"] = [{"text": " ".join(lyric.syllables), "no": lyric.verse - 1} for lyric in event.lyrics]
    return element


def get_channels(work: Workspace, tick: p.Index = 0) -> Reply:
    parts = []
    for index, (part, element) in enumerate(zip(work.score.parts, work.file.parts, strict=True)):
        channels = [
            {
                "name": channel.get("name", "normal"),
                "midiProgram": max(0, int(next(iter(channel.xpath("program/@value")), 0))),
                "mute": channel.findtext("mute") == "1",
            }
            for channel in element.iterfind("Instrument/Channel")
        ]
        template = next(iter(element.xpath("Instrument/@id")), part.instrument.template)
        names = {"name": part.name, "instrumentId": template, "sound": element.findtext("Instrument/instrumentId", "")}
        parts.append({"part": index, **names, "staves": list(part.staves), "channels": channels})
    return {"parts": parts}


def get_drumset(work: Workspace, tick: p.Index = 0, staff: p.Index | None = None) -> Reply:
    part = work.score.part_of(work.staff(staff))
    if not part.instrument.kit:
        raise UsageError(f"{part.name} is no percussion part; name another staff")
    notes = [
        {"pitch": drum.key, "name": drum.name, "position": drum.position, "notehead": drum.head}
        for drum in part.instrument.kit
    ]
    return {"instrumentId": part.instrument.template, "notes": notes}
