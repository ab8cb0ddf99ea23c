"""Between MIDI pitches and a score's notes.

As in MuseScore, a MIDI pitch is the sounding one but for 8va lines, and a tpc spells the written one.
"""

from scorewright.core.errors import UsageError
from scorewright.core.notation.marks import OCTAVE_SHIFTS
from scorewright.core.notation.pitch import parse_pitch, pitch_name
from scorewright.core.notation.signs import parse_key
from scorewright.core.rules.boundaries import mark_in_force, sign_in_force
from scorewright.core.score.model import Event, Note, Part
from scorewright.editor.edits.notes.timeline import Spot, Timeline
from scorewright.editor.mscx.elements.spelling import NOTE_SPELLINGS, spelling_of, usual_spelling, written_pitch


def pitch_of(note: Note, part: Part) -> int:
    if note.drum:
        return note.drum.key
    return int(note.midi) - 12 * note.shift + part.instrument.transposition.chromatic


def tpc_of(note: Note) -> int:
    return spelling_of(note.step, int(note.alter))


def octave_shift(timeline: Timeline, spot: Spot) -> int:
    line = mark_in_force(timeline.score, spot.staff, ("8-end", *OCTAVE_SHIFTS), spot.bar.number, spot.onset)
    return OCTAVE_SHIFTS.get(line.name, 0) if line else 0


def make_note(timeline: Timeline, spot: Spot, pitch: int, tpc: int | None = None) -> Note:
    part = timeline.score.part_of(spot.staff)
    if part.instrument.kit:
        return _drum_note(part, pitch)
    written = pitch - part.instrument.transposition.chromatic
    key = sign_in_force(timeline.score, spot.staff, "key", spot.bar.number, spot.onset)
    usual = usual_spelling(written, parse_key(key).fifths)
    if tpc is not None and (tpc - usual) % 12:
        fitting = " or ".join(str(other) for other in NOTE_SPELLINGS if (other - usual) % 12 == 0)
        transposed = f", which {part.name} writes as {written}" if written != pitch else ""
        raise UsageError(f"tpc {tpc} does not spell pitch {pitch}{transposed}; use {fitting}")
    step, alter, octave = written_pitch(pitch, usual if tpc is None else tpc, part.instrument.transposition)
    shift = octave_shift(timeline, spot)
    octave += shift
    if not 0 <= octave <= 9:
        raise UsageError(f"pitch {pitch} would be written {pitch_name(step, alter, octave)}; keep within C0 to B9")
    return Note(step, octave, alter, shift=shift)


def _drum_note(part: Part, pitch: int) -> Note:
    if (drum := next((drum for drum in part.instrument.kit if drum.key == pitch), None)) is None:
        known = ", ".join(f"{drum.key} ({drum.name})" for drum in part.instrument.kit)
        raise UsageError(f"{part.name} has no drum with pitch {pitch}; use {known}")
    step, _, octave = parse_pitch(drum.position)
    return Note(step, octave, drum=drum)


def find_note(event: Event, part: Part, pitch: int, place: object) -> Note:
    if (note := next((note for note in event.notes if pitch_of(note, part) == pitch), None)) is None:
        there = ", ".join(str(pitch_of(note, part)) for note in event.notes)
        raise UsageError(f"{place}: the chord has no pitch {pitch}; use {there}")
    return note
