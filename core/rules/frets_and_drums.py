"""Notes whose sound is not their position: frets in a tablature, slashes and drums."""

from collections.abc import Iterator
from dataclasses import replace

from scorewright.core.instruments.instrument import Drum, Instrument
from scorewright.core.instruments.matching import match_name
from scorewright.core.notation.capo import capo_in
from scorewright.core.notation.marks import find_mark
from scorewright.core.notation.pitch import midi_number, parse_pitch, spell
from scorewright.core.score.model import Event, Flaw, Note, Part, Placed

# General MIDI keys.
HI_HAT, OPEN_HI_HAT = 42, 46


def open_string(instrument: Instrument, string: int) -> int | None:
    """The written pitch of a string, counted from the top line; None if there is no such string."""
    if not 1 <= string <= len(instrument.strings):
        return None
    return int(midi_number(*parse_pitch(instrument.strings[-string]))) - instrument.transposition.chromatic


def sounding_capo(part: Part, text: str) -> int:
    """The semitones by which these words raise a tablature's part: none if its strings already count the capo."""
    capo, strings = capo_in(text) if part.has_tablature else 0, part.instrument.strings
    match = match_name(part.instrument.name) if capo else None
    usual = match.entries[0].usual.strings if match else ()
    if usual and (midi_number(*parse_pitch(strings[-1])) - midi_number(*parse_pitch(usual[-1])) - capo) % 12 == 0:
        return 0
    return capo


def pitch_frets(part: Part, events: list[Placed]) -> Iterator[Flaw]:
    """Give a pitch to each note that was written as a string and a fret."""
    for bar, staff, voice, event in events:
        for note in event.notes:
            if note.step:
                continue
            string, fret = (int(mark.value) for mark in note.marks[:2])
            if (pitch := open_string(part.instrument, string)) is None:
                message = (
                    f'{part.id} has {len(part.instrument.strings)} strings; count from the top line, or set "strings"'
                )
                yield Flaw(bar.number, staff, message, voice, event.token)
            note.step, alter, note.octave = spell((pitch or 0) + fret)
            # A tablature prints no accidentals, but this keeps the key from altering the note.
            note.accidental = "#" if alter else "n"


def drop_tablature_accidentals(part: Part, events: list[Placed]) -> None:
    for placed in events if part.instrument.strings else ():
        if part.is_tablature(placed.staff):
            for note in placed.event.notes:
                note.accidental = ""


def head_of(note: Note, event: Event) -> str:
    """The MusicXML notehead, or "" if the plan gives none."""
    mark = find_mark(note.marks, "head") or find_mark(event.marks, "head")
    return "" if mark is None else mark.value if mark.value == "circle-x" else mark.value.replace("-", " ")


def is_slash(event: Event) -> bool:
    """Whether it gives only a rhythm, and is not played. A chord of slashes does give its pitches."""
    return len(event.notes) == 1 and head_of(event.notes[0], event) == "slash"


def assign_drums(part: Part, events: list[Placed]) -> Iterator[Flaw]:
    kit = part.instrument.kit
    for bar, staff, voice, event in events:
        for note in event.notes:
            position, head = f"{note.step}{note.octave}", head_of(note, event)
            note.accidental, note.drum = "", find_drum(kit, position, head, is_open=is_open(note, event))
            if note.drum is None:
                known = ", ".join(f"{d.position}{'' if d.head == 'normal' else f' {d.head}'} {d.name}" for d in kit)
                message = f'no drum is written on {position} {head}; add it to the part\'s "kit", which has {known}'
                yield Flaw(bar.number, staff, message, voice, event.token)


def is_open(note: Note, event: Event) -> bool:
    return any(mark.name == "open" for mark in (*note.marks, *event.marks))


def find_drum(kit: tuple[Drum, ...], position: str, head: str, *, is_open: bool = False) -> Drum | None:
    """The sound of a note, with the position and the head that it is written with."""
    there = [drum for drum in kit if drum.position == position]
    exact = [drum for drum in there if drum.head == (head or "normal")]
    # An instrument with one sound makes it wherever the note stands, and a slash makes none.
    drum = next(iter(exact or there or (kit if len(kit) == 1 or head == "slash" else ())), None)
    if drum is None:
        return None
    head = head or drum.head
    if is_open and drum.key == HI_HAT:
        drum = next((other for other in kit if other.key == OPEN_HI_HAT), drum)
    return replace(drum, position=position, head=head)


def add_written_drums(part: Part, events: list[Placed]) -> None:
    """Add to the kit each further way in which the notes write one of its sounds."""
    kit = {(drum.position, drum.head): drum for drum in part.instrument.kit}
    used = (n.drum for *_, e in events for n in e.notes if n.drum and not is_slash(e) and not is_open(n, e))
    if further := {place: drum for drum in used if (place := (drum.position, drum.head)) not in kit}:
        part.instrument = replace(part.instrument, kit=(*part.instrument.kit, *further.values()))
