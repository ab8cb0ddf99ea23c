"""What is written at a note: syllables, articulations, ornaments, accidentals and noteheads."""

from itertools import islice
from typing import Annotated

from pydantic import Field

from scorewright.core.errors import UsageError
from scorewright.core.language.text import MAX_VERSES
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.pitch import ACCIDENTALS
from scorewright.core.score.model import Event, Lyric, Note
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions import vocabulary
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.spelling import find_note, make_note, tpc_of
from scorewright.editor.edits.notes.timeline import open_voice
from scorewright.editor.mscx.elements.spelling import NOTE_SPELLINGS


def add_lyrics(
    work: Workspace,
    params: p.Position,
    lyrics: Annotated[list[p.Syllable], Field(min_length=1, max_length=p.MAX_STEPS)],
    verse: Annotated[int, Field(ge=0, lt=MAX_VERSES)] = 0,
) -> Reply:
    spot, timeline, number = work.spot(params), work.timeline, verse + 1
    later = timeline.events(spot.staff, spot.voice, timeline.time_of(spot.bar, spot.onset))
    struck = (placed for placed in later if not all(note.tied_from for note in placed.event.notes))
    sung = list(islice(struck, len(lyrics)))
    if len(sung) < len(lyrics):
        raise UsageError(
            f"{spot}: {len(lyrics)} syllables, but only {len(sung)} notes from here on; write the notes first"
        )
    before = [placed.event.lyrics for placed in sung]
    for (bar, staff, voice, event), syllable in zip(sung, map(str.strip, lyrics), strict=True):
        open_voice(bar, staff, voice)
        own = [lyric for lyric in event.lyrics if lyric.verse != number]
        if text := syllable.strip("-_ "):
            own.append(Lyric(number, (text,), syllable.endswith("-"), syllable.endswith("_")))
        event.lyrics = tuple(sorted(own))
    work.move(spot.staff, spot.voice, timeline.time_of(sung[-1].bar, sung[-1].event.end))
    count = sum(bool(syllable.strip("-_ ")) for syllable in lyrics)
    return {"changed": before != [placed.event.lyrics for placed in sung], "addedCount": count}


def add_articulation(
    work: Workspace, params: p.Position, type: Annotated[str, p.one_of(vocabulary.ARTICULATIONS)]
) -> Reply:
    marks = [Mark(name) for name in vocabulary.ARTICULATIONS[type]]
    return _mark_all(work.notes_in(params), marks)


def add_ornament(work: Workspace, params: p.Position, type: Annotated[str, p.one_of(vocabulary.ORNAMENTS)]) -> Reply:
    return _mark_all(work.notes_in(params), [vocabulary.ORNAMENTS[type]])


def add_tremolo(work: Workspace, params: p.Position, type: Annotated[str, p.one_of(vocabulary.TREMOLOS)]) -> Reply:
    return _mark_all(work.notes_in(params), [vocabulary.TREMOLOS[type]])


def add_arpeggio(
    work: Workspace, params: p.Position, type: Annotated[str, p.one_of(vocabulary.ARPEGGIOS)] = "normal"
) -> Reply:
    return _mark_all(work.notes_in(params), [vocabulary.ARPEGGIOS[type]])


def add_fermata(
    work: Workspace,
    params: p.Position,
    type: Annotated[str, p.one_of(vocabulary.FERMATAS)] = "normal",
    below: bool = False,
) -> Reply:
    mark = vocabulary.FERMATAS[type]._replace(side="below" if below else "")
    return _mark_all([work.event(work.spot(params), or_rest=True)], [mark])


def _mark_all(events: list[Event], marks: list[Mark]) -> Reply:
    changes = [_set(event, mark) for event in events for mark in marks]
    return {"changed": any(changes)}


def _set(owner: Event | Note, mark: Mark) -> bool:
    """Add the mark in place of any other of its name. A mark with no side matches one on either side."""
    if any(mark in (other, other._replace(side="")) for other in owner.marks):
        return False
    owner.marks = [*(other for other in owner.marks if other.name != mark.name), mark]
    return True


def set_accidental(
    work: Workspace,
    params: p.Position,
    pitch: p.Pitch,
    type: Annotated[str, p.one_of(vocabulary.SIGNS)],
    bracket: Annotated[str, p.one_of(vocabulary.BRACKETS)] = "none",
) -> Reply:
    spot = work.spot(params)
    note = find_note(work.event(spot), work.score.part_of(spot.staff), pitch, spot)
    sign, enclosure = vocabulary.SIGNS[type], vocabulary.BRACKETS[bracket]
    if note.drum:
        raise UsageError(f"{spot}: a drum takes no accidental; name a pitched note")
    if (note.accidental, note.enclosure) == (sign, enclosure):
        return {"changed": False}
    if ACCIDENTALS[sign][0] != note.alter:
        # Spellings of one pitch lie twelve fifths apart.
        tpcs = (tpc for tpc in NOTE_SPELLINGS if (tpc - tpc_of(note)) % 12 == 0)
        spellings = (make_note(work.timeline, spot, pitch, tpc) for tpc in tpcs)
        other = next((other for other in spellings if other.alter == ACCIDENTALS[sign][0]), None)
        if other is None:
            raise UsageError(
                f"{spot}: pitch {pitch} ({note.name}) cannot be written with a {type}; to change the pitch, use addNote"
            )
        note.step, note.octave, note.alter = other.step, other.octave, other.alter
    note.accidental, note.enclosure = sign, enclosure
    return {}


def set_head(
    work: Workspace, params: p.Position, pitch: p.Pitch, type: Annotated[str, p.one_of(vocabulary.HEADS)]
) -> Reply:
    spot = work.spot(params)
    event = work.event(spot)
    note = find_note(event, work.score.part_of(spot.staff), pitch, spot)
    if note.drum:
        raise UsageError(f"{spot}: a drum's notehead is that of its drumset; edit the drumset in MuseScore")
    for shared in [mark for mark in event.marks if mark.name == "head"]:
        event.marks.remove(shared)
        for other in event.notes:
            _set(other, shared)
    before = list(note.marks)
    if (head := vocabulary.HEADS[type]) != "normal":
        _set(note, Mark("head", head))
    else:
        note.marks = [mark for mark in note.marks if mark.name != "head"]
    return {"changed": note.marks != before}
