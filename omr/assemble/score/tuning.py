"""A tablature's tuning, from the notes of the staff that it doubles."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import mode

from scorewright.core.instruments.instrument import Instrument
from scorewright.core.notation.pitch import STEPS, midi_number, pitch_name, spell
from scorewright.core.rules.frets_and_drums import open_string
from scorewright.omr.assemble.common.model import Head, Row
from scorewright.omr.assemble.notes.accidentals import sounding_alter
from scorewright.omr.assemble.rhythm.tablature import doubled_row


def tuned(instrument: Instrument, rows: list[Row]) -> Instrument:
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for (string, fret), pitch in (pair for row in rows if row.is_tablature for pair in _doubled_frets(row)):
        if (usual := open_string(instrument, string)) is not None:
            votes[string][pitch - fret - usual] += 1
    if not votes:
        return instrument
    shifts = {string: counts.most_common(1)[0][0] for string, counts in votes.items()}
    # A capo or a lowered tuning moves every string alike, the unplayed ones too.
    common = mode(sorted(shifts.values(), key=abs))
    strings = []
    for string in range(len(instrument.strings), 0, -1):
        written = (open_string(instrument, string) or 0) + shifts.get(string, common)
        strings.append(pitch_name(*spell(min(max(written + instrument.transposition.chromatic, 12), 100))))
    return replace(instrument, strings=tuple(strings))


def _doubled_frets(row: Row) -> Iterator[tuple[tuple[int, int], int]]:
    """Each string and fret with its written pitch, where the two staves' heads pair off unambiguously."""
    above = doubled_row(row)
    for chord in row.chords if above and above.clefs else ():
        assert above
        heads = [head for other in above.chords if abs(other.middle - chord.middle) < 1 for head in other.heads]
        if len(heads) == len(chord.heads):
            for fretted, head in zip(chord.heads, sorted(heads, key=lambda head: -head.step), strict=True):
                if fretted.fret:
                    yield fretted.fret, _pitch(head)


def _pitch(head: Head) -> int:
    octave, letter = divmod(head.row.clef_at(head.box.x).middle_step + head.step, 7)
    return int(midi_number(STEPS[letter], sounding_alter(head), octave))
