"""Chords as the score's events, with the pitch that each head's place has under its clef."""

from scorewright.core.instruments.instrument import Instrument
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.pitch import STEPS, spell
from scorewright.core.notation.time import beam_count
from scorewright.core.rules.frets_and_drums import open_string
from scorewright.core.score.model import Beam, Event, Note, Part
from scorewright.omr.assemble.common.model import Chord, Head, Row

HIGHEST_STEP = 69


def events_of(voice: list[Chord], home: Row, part: Part) -> list[Event]:
    events = []
    for chord in voice:
        marks = list(chord.marks)
        if chord.stem and not chord.row.is_tablature:
            marks.append(Mark("stem", "up" if chord.lean > 0 else "down"))
        is_cue = _is_cue(chord)
        if is_cue:
            marks = [mark for mark in marks if mark.name != "small"]
        elif chord.is_small and not chord.grace:
            marks.append(Mark("small"))
        notes = [_note(head, home, part) for head in reversed(chord.heads)]
        value, dots = ("", 0) if chord.rests_whole_bar else (chord.value, chord.dots)
        onset = chord.bar.offset + chord.onset
        lyrics = tuple(sorted(chord.lyrics))
        beam = _beam(chord, voice)
        events.append(
            Event(onset, chord.length, value, dots, notes, chord.grace, is_cue, chord.tuplets, beam, marks, lyrics)
        )
    return events


def _is_cue(chord: Chord) -> bool:
    """Whether it is another player's note, shown small over the rest with which this staff sits out the bar."""
    if chord.grace or not (chord.is_small or Mark("small") in chord.marks):
        return False
    own = [other for other in chord.bar.chords if other.row is chord.row]
    return any(other.rests_whole_bar for other in own) and all(other.is_small for other in own if other.heads)


def _note(head: Head, home: Row, part: Part) -> Note:
    if head.fret:
        return _fretted(head, part.instrument)
    octave, letter = divmod(min(max(head.row.clef_at(head.box.x).middle_step + head.step, 0), HIGHEST_STEP), 7)
    is_elsewhere = head.row is not home and head.row.staff in part.staves
    staff = head.row.staff - part.first_staff + 1 if is_elsewhere else 0
    return Note(
        STEPS[letter], octave, 0, head.accidental, head.enclosure, tie=head.tie, staff=staff, marks=list(head.marks)
    )


def _fretted(head: Head, instrument: Instrument) -> Note:
    assert head.fret
    string, fret = head.fret
    pitch = (open_string(instrument, min(string, len(instrument.strings))) or 0) + fret
    step, alter, octave = spell(pitch)
    # It is spelt like the note that it doubles, or else as in the keys nearest to C.
    if alter and (head.accidental or ("b" if step in "AD" else "#")) == "b":
        (step, _, octave), alter = spell(pitch + 1), -1
    marks = [Mark("string", str(string)), Mark("fret", str(fret)), *head.marks]
    sign = {0: "n", 1: "#", -1: "b"}[int(alter)]
    return Note(step, octave, alter, sign, tie=head.tie, marks=marks)


def _beam(chord: Chord, voice: list[Chord]) -> Beam:
    if not chord.heads or not beam_count(chord.value) or chord.row.is_tablature:
        return ""
    # A beam over a barline is cut there, as the two bars may number their voices differently.
    beam = [each for each in chord.beam if each in voice and bool(each.grace) == bool(chord.grace)]
    return "none" if len(beam) < 2 else "begin" if chord is beam[0] else "end" if chord is beam[-1] else "continue"
