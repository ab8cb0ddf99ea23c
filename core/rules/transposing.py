"""Transposing notes, keys, chord symbols and whole scores, and finding the interval between two scores."""

from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.chord_names import NoteName
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.diagrams import moved_diagram, parse_diagram
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.pitch import SIGN_FOR_ALTER, midi_number, moved, natural_semitones, staff_step
from scorewright.core.notation.signs import parse_key
from scorewright.core.rules.accidentals import add_needed_accidentals, drop_needed_accidentals
from scorewright.core.score.model import Direction, Note, Score, StaffBar


def common_interval(pairs: Iterable[tuple[StaffBar, StaffBar]]) -> Transposition | None:
    """The interval by which two thirds of the notes have moved, among bars that have kept their rhythm."""
    moves: Counter[tuple[int, float]] = Counter()
    for pair in pairs:
        before, after = ([(e.onset, n) for e in bar.events for n in e.notes if not n.drum] for bar in pair)
        if [onset for onset, _ in before] == [onset for onset, _ in after]:
            moves.update(
                (staff_step(new.step, new.octave) - staff_step(old.step, old.octave), new.midi - old.midi)
                for (_, old), (_, new) in zip(before, after, strict=True)
            )
    (steps, semitones), count = next(iter(moves.most_common(1)), ((0, 0), 0))
    is_common = (steps or semitones) and not semitones % 1 and 3 * count >= 2 * moves.total() and count > 1
    return Transposition(steps, int(semitones)) if is_common else None


def interval_name(interval: Transposition) -> str:
    """The name as `transpose` takes it: M2, -m3, P8."""
    sign = -1 if (interval.diatonic, interval.chromatic) < (0, 0) else 1
    excess = sign * interval.chromatic - natural_semitones(sign * interval.diatonic)
    names = {0: "P"} if sign * interval.diatonic % 7 in (0, 3, 4) else {0: "M", -1: "m"}
    quality = names.get(excess) or "A" * excess or "d" * (min(names) - excess)
    return f"{'-' if sign < 0 else ''}{quality}{sign * interval.diatonic + 1}"


def transposed(score: Score, interval: Transposition) -> Score:
    """A copy, with its keys and chord symbols moved too."""
    copy = deepcopy(score)
    for part in (part for part in copy.parts if not part.instrument.kit):
        drop_needed_accidentals(copy, part)
        for placed in copy.events(part):
            for note in placed.event.notes:
                move_note(note, interval)
        for staff in part.staves:
            opening = copy.bars[0].staves[staff].directions
            if all(onset or mark.name != "key" for onset, mark in opening):
                opening.insert(0, Direction(0, Mark("key", "0")))
            for staff_bar in (bar.staves[staff] for bar in copy.bars):
                staff_bar.directions = [
                    Direction(onset, moved_mark(mark, interval)) for onset, mark in staff_bar.directions
                ]
        add_needed_accidentals(copy, part)
    return copy


def move_note(note: Note, interval: Transposition) -> None:
    """Transpose the note, and respell it where it would need more than a double sharp or flat."""
    for respelling in (0, 1, -1, 2, -2):
        step, octave = moved(note.step, note.octave, interval.diatonic + respelling)
        alter = note.midi + interval.chromatic - midi_number(step, 0, octave)
        if alter in SIGN_FOR_ALTER and abs(alter) <= max(2, abs(note.alter)):
            note.step, note.octave, note.alter = step, octave, alter
            note.accidental = note.accidental and SIGN_FOR_ALTER[alter]
            return


def moved_mark(mark: Mark, interval: Transposition) -> Mark:
    def moved_name(name: NoteName) -> NoteName:
        move_note(note := Note(name[0], 4, name[1]), interval)
        return note.step, int(note.alter)

    if mark.name == "key":
        fifths = parse_key(mark.value).fifths + interval.fifths
        return mark._replace(value=str(replace(parse_key(mark.value), mode="", fifths=max(-14, min(fifths, 14)))))
    if mark.name == "chord" and (chord := parse_chord(mark.value)).root:
        chord = replace(chord, root=moved_name(chord.root), bass=chord.bass and moved_name(chord.bass))
        return mark._replace(value=chord.spelt())
    if mark.name == "diagram":
        return mark._replace(value=str(moved_diagram(parse_diagram(mark.value), interval.chromatic)))
    return mark
