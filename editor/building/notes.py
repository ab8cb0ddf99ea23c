"""What MuseScore 3's import leaves to its own defaults at each note: beams, courtesy accidentals and rarer marks."""

from scorewright.core.score.beams import default_beams
from scorewright.core.score.model import Bar, Event, Note, Part
from scorewright.core.score.time import beam_count
from scorewright.editor.mscx.walk import Element, add, is_grace, remove

_BEAM_MODES = {"begin": "begin", "continue": "mid", "end": "mid", "none": "no"}
_ACCIDENTALS = {"#": "Sharp", "b": "Flat", "n": "Natural", "##": "DoubleSharp", "bb": "DoubleFlat"}
_BRACKETS = {"(": 1, "[": 2}
_SYMBOLS = {
    "harmonic": "stringsHarmonic",
    "stress": "articStressAbove",
    "unstress": "articUnstressAbove",
    "soft-accent": "articSoftAccentAbove",
    "lv": "articLaissezVibrerAbove",
}


def restore_notes(events: list[Event], voice: Element, paired: dict[Event, Element], bar: Bar, part: Part) -> set[str]:
    """For one voice. Returns the names of the marks put back, which MuseScore 3 does not export either."""
    restored, saved = set(), paired | _paired_graces(events, voice, part)
    beams = default_beams(events, [event.beam for event in events], bar, part.manual_beams)
    for event, beam in zip(events, beams, strict=True):
        if (element := saved.get(event)) is None:
            continue
        if not event.grace and beam_count(event.value) and (event.notes or beam != "none"):
            for old in element.findall("BeamMode"):
                remove(old)
            add(element, "BeamMode", _BEAM_MODES[beam], at=0)
        heads = element.findall("Note")
        for note, head in zip(sorted(event.notes, key=lambda note: note.midi), heads, strict=True):
            if note.accidental in _ACCIDENTALS and head.find("Accidental") is None:
                _print_accidental(note, head)
        names = {mark.name for marks in (event.marks, *(note.marks for note in event.notes)) for mark in marks}
        for name in sorted(names & set(_SYMBOLS)) if heads else ():
            add(add(element, "Articulation", at=element.index(heads[0])), "subtype", _SYMBOLS[name])
            restored.add(name)
    return restored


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


def _print_accidental(note: Note, head: Element) -> None:
    accidental = add(head, "Accidental", at=0)
    if note.enclosure:
        add(accidental, "bracket", _BRACKETS[note.enclosure])
    # The user's own, which MuseScore keeps even where the pitch does not need it.
    add(accidental, "role", 1)
    add(accidental, "subtype", f"accidental{_ACCIDENTALS[note.accidental]}")
