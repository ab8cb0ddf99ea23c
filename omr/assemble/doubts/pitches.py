"""The pitch of each scanned head, and how it fits the music around it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from scorewright.core.notation.pitch import ACCIDENTALS, STEPS, natural_semitones
from scorewright.omr.assemble.common.model import Chord, Head, PrintedBar, Row
from scorewright.omr.assemble.doubts.suspects import Cell, Evidence

# A spelling is rare or usual within this many bars either way.
NEAR_BARS = 3
# Bars with fewer notes are alike by chance.
LEAST_REPEATED_NOTES = 4
_FIFTHS = [("FCGDAEB".index(letter)) for letter in STEPS]


@dataclass(eq=False, slots=True)
class Pitch:
    head: Head
    chord: Chord
    # In steps from C0.
    place: int
    key: int
    alter: int
    # The alteration that it would have with no accidental of its own.
    implied: int
    # The others that sound when it starts, on staves in the same key.
    company: Sequence["Pitch"] = ()
    # How often its spelling, and its letter spelt otherwise, stand on other lines and spaces or in the bars around.
    alike: int = 0
    unlike: int = 0
    # Its bar stands elsewhere note for note; or but for this note, which there is the given one.
    is_repeated: bool = False
    twin: "Pitch | None" = None
    # The next accidental on its line or space would be needless, unless one was missed before.
    is_cancelled: bool = False

    @property
    def semitones(self) -> int:
        return natural_semitones(self.place) + self.alter

    def remoteness(self, alter: int) -> float:
        """How far outside the key's scale it would lie with this alteration, in fifths."""
        return max(abs(_FIFTHS[self.place % 7] + 7 * alter - self.key - 3) - 3, 0)

    def spelling_evidence(self) -> Evidence:
        same_letter = [other.alter for other in self.company if (other.place - self.place) % 7 == 0]
        return {
            "clashes": any(alter != self.alter for alter in same_letter),
            "not doubled": self.alter not in same_letter,
            "rare": 1 / (1 + self.alike),
            "outnumbered": max(log((1 + self.unlike) / (1 + self.alike)), 0) / 2,
            "repeat differs": self.twin is not None and self.twin.place == self.place,
            "not repeated": not self.is_repeated,
        }


def pitches_of(bars: Sequence[PrintedBar]) -> dict[Cell, list[Pitch]]:
    cells = {(bar, row): list(_in_cell(bar, row)) for bar in bars for row in bar.system.rows}
    by_bar = [[pitch for row in bar.system.rows for pitch in cells[bar, row]] for bar in bars]
    spellings = [Counter((pitch.key, pitch.place % 7, pitch.alter) for pitch in pitches) for pitches in by_bar]
    for number, pitches in enumerate(by_bar):
        _find_company(pitches)
        near = sum(spellings[max(number - NEAR_BARS, 0) : number + NEAR_BARS + 1], Counter[tuple[int, int, int]]())
        own = Counter((pitch.head.row, pitch.place, pitch.alter) for pitch in pitches)
        for pitch in pitches:
            counts = [near.get((pitch.key, pitch.place % 7, alter), 0) for alter in range(-2, 3)]
            pitch.alike = counts[pitch.alter + 2] - own[pitch.head.row, pitch.place, pitch.alter]
            pitch.unlike = sum(counts) - counts[pitch.alter + 2]
    _find_repeats([pitches for pitches in cells.values() if len(pitches) >= LEAST_REPEATED_NOTES])
    return cells


def _in_cell(bar: PrintedBar, row: Row) -> Iterator[Pitch]:
    """Ties into the bar are not followed."""
    latest: dict[int, Pitch] = {}
    for chord in sorted(bar.chords, key=lambda chord: chord.x):
        for head in (head for head in chord.heads if head.row is row and not head.fret):
            place = row.clef_at(head.box.x).middle_step + head.step
            key = next((key for x, key in reversed(row.keys) if x < head.box.x), 0)
            before = latest.get(place)
            implied = before.alter if before else (key - _FIFTHS[place % 7] + 6) // 7
            alter = int(ACCIDENTALS[head.accidental][0]) if head.accidental else implied
            if before and head.accidental and alter == implied and chord.x - before.chord.x > 1:
                before.is_cancelled = True
            latest[place] = Pitch(head, chord, place, key, alter, implied)
            yield latest[place]


def _find_company(pitches: list[Pitch]) -> None:
    sounding = {
        (onset, key): [each for each in pitches if each.chord.onset <= onset < each.chord.end and each.key == key]
        for onset, key in {(pitch.chord.onset, pitch.key) for pitch in pitches if not pitch.chord.grace}
    }
    for pitch in (pitch for pitch in pitches if not pitch.chord.grace):
        together = sounding[pitch.chord.onset, pitch.key]
        pitch.company = [other for other in together if other.head.glyph is not pitch.head.glyph]


def _find_repeats(cells: list[list[Pitch]]) -> None:
    """A bar is known by the sum of its notes' hashes, so that leaving one note out is a subtraction."""
    hashes = {pitch: hash((pitch.chord.onset, pitch.place, pitch.alter + 2)) for cell in cells for pitch in cell}
    sums = [sum(hashes[pitch] for pitch in cell) for cell in cells]
    copies = Counter(sums)
    by_rest: dict[tuple[int, int], list[Pitch]] = defaultdict(list)
    for cell, whole in zip(cells, sums, strict=True):
        for pitch in cell:
            pitch.is_repeated = copies[whole] > 1
            by_rest[whole - hashes[pitch], pitch.chord.onset].append(pitch)
    for group in by_rest.values():
        for pitch in (pitch for pitch in group if not pitch.is_repeated):
            others = (other for other in group if hashes[other] != hashes[pitch])
            pitch.twin = next((other for other in others if abs(other.place - pitch.place) <= 2), None)
