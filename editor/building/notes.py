"""What MuseScore 3's import leaves to its own defaults at each note: beams, courtesy accidentals and rarer marks."""

from scorewright.core.score.beams import default_beams
from scorewright.core.score.model import Bar, Event, Note, Part
from scorewright.editor.mscx import names
from scorewright.editor.mscx.walk import Element, add, is_grace
from scorewright.editor.mscx.write_chords import by_pitch, keep_accidental, set_side
from scorewright.editor.mscx.write_voices import set_beam

# MuseScore 3 has signs for these, but its import passes them over.
_NOT_IMPORTED = {"harmonic", "stress", "unstress", "soft-accent", "lv", "shake", "vertical-turn", "heel", "toe"}
_NOT_IMPORTED |= {"double-tongue", "triple-tongue", "fingernails"}


def restore_notes(
    events: list[Event], voice: Element, paired: dict[Event, Element], bar: Bar, part: Part, courtesies: set[Note]
) -> None:
    """For one voice."""
    saved = paired | _paired_graces(events, voice, part)
    beams = default_beams(events, [event.beam for event in events], bar, part.manual_beams)
    for event, beam in zip(events, beams, strict=True):
        if (element := saved.get(event)) is None:
            continue
        if not event.grace:
            set_beam(element, event, beam)
        heads = element.findall("Note")
        for note, head in zip(by_pitch(event), heads, strict=True):
            is_lost = note in courtesies or note.enclosure == "[" or head.find("Accidental") is None
            if note.accidental in names.ACCIDENTALS and is_lost:
                keep_accidental(note, head)
            if event.cue:
                add(head, "play", 0)
        sides = {m.name: m.side for marks in (event.marks, *(note.marks for note in event.notes)) for m in marks}
        for name in sorted(sides.keys() & _NOT_IMPORTED) if heads else ():
            add(add(element, "Articulation", at=element.index(heads[0])), "subtype", names.ARTICULATIONS[name][0])
        if any(sides.values()):
            _place_articulations(element, sides)


def _place_articulations(chord: Element, sides: dict[str, str]) -> None:
    """The import passes over their placement."""
    for articulation in chord.iterfind("Articulation"):
        symbol = articulation.findtext("subtype", "").replace("Below", "Above")
        for name, side in sides.items():
            symbols = (*names.ARTICULATIONS.get(name, ()), *names.OLD_ARTICULATIONS.get(name, ()))
            if symbol in symbols or name in names.COMBINED_ARTICULATIONS.get(symbol, ()):
                set_side(articulation, side, 3)


def _paired_graces(events: list[Event], voice: Element, part: Part) -> dict[Event, Element]:
    """By pitch, since those after a note are saved before it."""
    free = [chord for chord in voice.iterfind("Chord") if is_grace(chord)]
    paired = {}
    for event in (event for event in events if event.grace):
        pitches = sorted(int(note.midi) + part.instrument.transposition.chromatic for note in event.notes)
        for chord in free:
            if [int(pitch.text or 0) for pitch in chord.iterfind("Note/pitch")] == pitches:
                paired[event] = free.pop(free.index(chord))
                break
    return paired
