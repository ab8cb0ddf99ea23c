"""What is written at a note: syllables, articulations, ornaments, accidentals and noteheads."""

from itertools import islice

from scorewright.core.errors import UsageError
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.pitch import ACCIDENTALS
from scorewright.core.score.model import Event, Lyric, Note
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions import vocabulary
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.spelling import find_note, make_note, tpc_of
from scorewright.editor.edits.notes.timeline import open_voice
from scorewright.editor.mscx.elements.spelling import NOTE_SPELLINGS


def add_lyrics(work: Workspace, params: p.AddLyrics) -> Reply:
    spot, timeline, verse = work.spot(params), work.timeline, params.verse + 1
    later = timeline.events(spot.staff, spot.voice, timeline.time_of(spot.bar, spot.onset))
    struck = (placed for placed in later if not all(note.tied_from for note in placed.event.notes))
    sung = list(islice(struck, len(params.lyrics)))
    if len(sung) < len(params.lyrics):
        raise UsageError(
            f"{spot}: {len(params.lyrics)} syllables, but only {len(sung)} notes from here on; write the notes first"
        )
    before = [placed.event.lyrics for placed in sung]
    for (bar, staff, voice, event), syllable in zip(sung, map(str.strip, params.lyrics), strict=True):
        open_voice(bar, staff, voice)
        lyrics = [lyric for lyric in event.lyrics if lyric.verse != verse]
        if text := syllable.strip("-_ "):
            lyrics.append(Lyric(verse, (text,), syllable.endswith("-"), syllable.endswith("_")))
        event.lyrics = tuple(sorted(lyrics))
    work.move(spot.staff, spot.voice, timeline.time_of(sung[-1].bar, sung[-1].event.end))
    count = sum(bool(syllable.strip("-_ ")) for syllable in params.lyrics)
    return {"changed": before != [placed.event.lyrics for placed in sung], "addedCount": count}


def add_articulation(work: Workspace, params: p.AddArticulation) -> Reply:
    marks = [Mark(name) for name in vocabulary.ARTICULATIONS[params.type]]
    return _mark_all(work.notes_in(params), marks)


def add_ornament(work: Workspace, params: p.AddOrnament) -> Reply:
    return _mark_all(work.notes_in(params), [vocabulary.ORNAMENTS[params.type]])


def add_tremolo(work: Workspace, params: p.AddTremolo) -> Reply:
    return _mark_all(work.notes_in(params), [vocabulary.TREMOLOS[params.type]])


def add_arpeggio(work: Workspace, params: p.AddArpeggio) -> Reply:
    return _mark_all(work.notes_in(params), [vocabulary.ARPEGGIOS[params.type]])


def add_fermata(work: Workspace, params: p.AddFermata) -> Reply:
    mark = vocabulary.FERMATAS[params.type]._replace(side="below" if params.below else "")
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


def set_accidental(work: Workspace, params: p.SetAccidental) -> Reply:
    spot = work.spot(params)
    note = find_note(work.event(spot), work.timeline.part_of(spot.staff), params.pitch, spot)
    sign, enclosure = vocabulary.SIGNS[params.type], vocabulary.BRACKETS[params.bracket]
    if note.drum:
        raise UsageError(f"{spot}: a drum takes no accidental; name a pitched note")
    if (note.accidental, note.enclosure) == (sign, enclosure):
        return {"changed": False}
    if ACCIDENTALS[sign][0] != note.alter:
        # Spellings of one pitch lie twelve fifths apart.
        tpcs = (tpc for tpc in NOTE_SPELLINGS if (tpc - tpc_of(note)) % 12 == 0)
        spellings = (make_note(work.timeline, spot, params.pitch, tpc) for tpc in tpcs)
        other = next((other for other in spellings if other.alter == ACCIDENTALS[sign][0]), None)
        if other is None:
            raise UsageError(
                f"{spot}: pitch {params.pitch} ({note.name}) cannot be written with a {params.type}; "
                "to change the pitch, use addNote"
            )
        note.step, note.octave, note.alter = other.step, other.octave, other.alter
    note.accidental, note.enclosure = sign, enclosure
    return {}


def set_head(work: Workspace, params: p.SetNoteHead) -> Reply:
    spot = work.spot(params)
    event = work.event(spot)
    note = find_note(event, work.timeline.part_of(spot.staff), params.pitch, spot)
    if note.drum:
        raise UsageError(f"{spot}: a drum's notehead is that of its drumset; edit the drumset in MuseScore")
    for shared in [mark for mark in event.marks if mark.name == "head"]:
        event.marks.remove(shared)
        for other in event.notes:
            _set(other, shared)
    before = list(note.marks)
    if (head := vocabulary.HEADS[params.type]) != "normal":
        _set(note, Mark("head", head))
    else:
        note.marks = [mark for mark in note.marks if mark.name != "head"]
    return {"changed": note.marks != before}
