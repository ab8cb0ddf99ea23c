"""Changing a saved note or chord symbol. A note has its sounding pitch, a concert spelling and a written one."""

from scorewright.editor.mscx.elements.keys import concert_key, is_custom, key_for_player, write_key
from scorewright.editor.mscx.elements.measures import free_stems
from scorewright.editor.mscx.elements.spelling import (
    CHORD_SPELLINGS,
    NOTE_SPELLINGS,
    respelt,
    step_and_alter,
    usual_spelling,
)
from scorewright.editor.mscx.elements.staves import Staff
from scorewright.editor.mscx.elements.walk import Element, put, timed

_SIGNS = {-2: "DoubleFlat", -1: "Flat", 0: "Natural", 1: "Sharp", 2: "DoubleSharp"}
_USUAL_SIGNS = {f"accidental{name}" for name in (*_SIGNS.values(), "NaturalFlat", "NaturalSharp", "SharpSharp")}


def pitch_of(note: Element) -> int:
    return int(note.findtext("pitch") or 0)


def spellings_of(note: Element) -> tuple[int, int]:
    """The note's spelling at concert pitch, and as the player reads it."""
    concert = int(note.findtext("tpc") or usual_spelling(pitch_of(note)))
    return concert, int(note.findtext("tpc2") or concert)


def is_microtone(note: Element) -> bool:
    return note.findtext("Accidental/subtype", "accidentalNatural") not in _USUAL_SIGNS


def set_pitch(note: Element, staff: Staff, pitch: int, concert: int, written: int) -> None:
    """Set the pitch, keeping the note on its string if it can stay.

    MuseScore removes an accidental that is neither needed nor a person's own.
    """
    concert, written = respelt(concert, NOTE_SPELLINGS), respelt(written, NOTE_SPELLINGS)
    if pitch != pitch_of(note) and (old_fret := note.findtext("fret")) is not None:
        fret = int(old_fret) + pitch - pitch_of(note)
        is_on_string = 0 <= fret <= int(staff.part.findtext("Instrument/StringData/frets") or -1)
        put(note, "fret", fret if is_on_string else None)
        put(note, "string", note.findtext("string") if is_on_string else None)
    put(note, "pitch", pitch)
    put(note, "tpc", concert)
    put(note, "tpc2", written if written != concert or note.find("tpc2") is not None else None)
    for sign in note.findall("Accidental") if not is_microtone(note) else ():
        put(sign, "subtype", f"accidental{_SIGNS[step_and_alter(concert if staff.at_concert_pitch else written)[1]]}")


def chord_letters(holder: Element) -> list[Element]:
    """The roots and basses of a chord symbol, or of the one over a fret diagram."""
    return [letter for symbol in holder.iter("Harmony") for letter in symbol.iter("root", "base", "bass")]


def move_letter(letter: Element, fifths: int) -> None:
    if fifths and int(letter.text or -2) in NOTE_SPELLINGS:
        letter.text = str(respelt(int(letter.text or 0) + fifths, CHORD_SPELLINGS))


def show_at_own_pitch(measure: Element, leader: Staff, staff: Staff, bar: int) -> None:
    """Turn a bar that `leader` shows at concert pitch into written pitch for `staff`, or the other way round.

    Notes hold both spellings. Keys, chord symbols and accidentals are stored as shown.
    """
    for element, onset, _, _ in [item for voice in measure.iterchildren("voice") for item in timed(voice)]:
        above = 0 if staff.at_concert_pitch else leader.written_above_concert(bar, onset)
        shift = above - leader.shown_above_concert(bar, onset)
        if not shift:
            continue
        if element.tag == "KeySig" and not is_custom(element):
            concert = concert_key(leader, element, bar, onset)
            write_key(element, staff, key_for_player(concert, above), concert)
        for note in element.iterchildren("Note"):
            set_pitch(note, staff, pitch_of(note), *spellings_of(note))
        for letter in chord_letters(element):
            move_letter(letter, shift)
        free_stems(measure)
