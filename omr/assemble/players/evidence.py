"""What the pages show of one player: names, clefs, notes, words and marks."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import mode

from scorewright.core.notation.marks import Mark
from scorewright.core.notation.pitch import STEPS, midi_number
from scorewright.core.notation.signs import Clef
from scorewright.core.notation.time import Ticks
from scorewright.omr.assemble.common.model import Chord, PrintedBar, Row
from scorewright.omr.assemble.staves.staff_tracking import ScoreStaff

# Accidentals are ignored, so a note may seem a semitone out of range.
RANGE_SLACK = 1
# Of the notes of a part that keeps to its key signature.
MAX_ACCIDENTAL_SHARE = 0.08

Moment = tuple[PrintedBar, Ticks]


@dataclass(eq=False)
class Player:
    """The staves of one part."""

    staves: list[ScoreStaff]

    @cached_property
    def rows(self) -> list[Row]:
        return [row for staff in self.staves for row in staff.rows]

    @cached_property
    def labels(self) -> list[str]:
        return [label for staff in self.staves for label in staff.labels]

    @cached_property
    def clefs(self) -> tuple[Clef, ...]:
        """The clef that each staff opens with."""
        return tuple(staff.rows[0].opening_clef for staff in self.staves)

    @cached_property
    def usual_clef(self) -> str:
        """The clef that most lines of the top staff open with."""
        return mode(str(row.opening_clef) for row in self.staves[0].rows)

    @property
    def key(self) -> int:
        return next((fifths for _, fifths in self.rows[0].keys), 0)

    @property
    def is_percussion(self) -> bool:
        return self.clefs[0].sign == "percussion"

    @cached_property
    def tablature(self) -> Row | None:
        return next((row for row in self.rows if row.is_tablature), None)

    @cached_property
    def pitched_staves(self) -> int:
        return sum(clef.is_pitched for clef in self.clefs)

    @cached_property
    def has_lyrics(self) -> bool:
        return bool(self.pitched_staves) and any(row.has_lyrics for row in self.rows)

    @cached_property
    def chords(self) -> list[Chord]:
        """Its notes and chords, without grace notes and slashes."""
        sounding = (chord for row in self.rows for chord in row.chords if chord.heads and not chord.grace)
        return [chord for chord in sounding if not _is_slash(chord)]

    @cached_property
    def moments(self) -> Counter[Moment]:
        """How many notes start at each moment."""
        return Counter((chord.bar, chord.onset) for chord in self.chords for _ in chord.heads)

    @cached_property
    def syllables(self) -> set[Moment]:
        return {(chord.bar, chord.onset) for chord in self.chords if chord.lyrics}

    @cached_property
    def pitches(self) -> Counter[int]:
        """The written MIDI pitches, without accidentals."""
        heads = (head for chord in self.chords for head in chord.heads if head.row.opening_clef.is_pitched)
        steps = Counter(head.row.clef_at(head.box.x).middle_step + head.step for head in heads)
        return Counter({int(midi_number(STEPS[step % 7], 0, step // 7)): count for step, count in steps.items()})

    @property
    def is_diatonic(self) -> bool:
        heads = [head for chord in self.chords for head in chord.heads]
        return sum(bool(head.accidental) for head in heads) < MAX_ACCIDENTAL_SHARE * len(heads)

    def share_outside(self, low: int, high: int) -> float:
        """The share of its notes that are written outside a range."""
        outside = (n for pitch, n in self.pitches.items() if not low - RANGE_SLACK <= pitch <= high + RANGE_SLACK)
        return sum(outside) / max(self.pitches.total(), 1)

    def share_thicker(self, notes: int) -> float:
        """The share of its moments at which more than so many notes start."""
        return sum(count > notes for count in self.moments.values()) / max(len(self.moments), 1)

    @cached_property
    def directions(self) -> list[Mark]:
        found = []
        for row in self.rows:
            for bar in row.system.bars:
                found += [placed.mark for placed in bar.placed if placed.row is row]
                found += [direction.mark for owner, direction in bar.timed if owner is row]
        return found

    def has(self, name: str) -> bool:
        """Whether it has a mark of this name, such as "chord" or "figures"."""
        on_notes = (mark for chord in self.chords for mark in chord.marks)
        return any(mark.name == name for marks in (self.directions, on_notes) for mark in marks)

    @cached_property
    def words(self) -> list[str]:
        """Its labels and the directions that are words."""
        return [*self.labels, *(mark.value for mark in self.directions if mark.name in ("text", "tech"))]

    @cached_property
    def has_slashes(self) -> bool:
        return any(_is_slash(chord) for row in self.rows for chord in row.chords)


def _is_slash(chord: Chord) -> bool:
    return any(mark.value == "slash" for head in chord.heads for mark in head.marks)
