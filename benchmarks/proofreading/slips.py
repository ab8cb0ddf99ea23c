"""The slips that a reader makes, planted in a right score."""

import copy
import random
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from scorewright.core.notation.marks import DYNAMICS, Mark
from scorewright.core.notation.pitch import moved
from scorewright.core.notation.signs import parse_clef
from scorewright.core.notation.time import value_of
from scorewright.core.rules.accidentals import add_needed_accidentals, resolve_pitches
from scorewright.core.rules.spans import SLUR_STARTS
from scorewright.core.score.model import Direction, Event, Note, Score, StaffBar
from scorewright.omr.verify.evidence.written import Place, WrittenNote, written_notes

SLIP_SHARE = 1 / 8
ARTICULATIONS = ("stacc", "staccatissimo", "accent", "marcato", "tenuto", "fermata", "trill")
Voices = list[list[Event]]


def is_plain(event: Event) -> bool:
    """Whether it has notes that are printed on their own staff and tied to no other."""
    marks = [*event.marks, *(mark for note in event.notes for mark in note.marks)]
    is_hidden = any(mark.name in ("hidden", "fret") for mark in marks)
    return (
        bool(event.notes) and not is_hidden and not any(n.tie or n.tied_from or n.staff or n.drum for n in event.notes)
    )


def is_rest(event: Event) -> bool:
    return not event.notes and not event.marks


def notes_of(voices: Voices) -> list[tuple[Event, Note]]:
    return [(event, note) for events in voices for event in events if is_plain(event) for note in event.notes]


def wrong_step(voices: Voices, key: dict[str, float], dice: random.Random) -> bool:
    for event, note in dice.sample(notes := notes_of(voices), len(notes)):
        step, octave = moved(note.step, note.octave, dice.choice((-2, -1, 1, 2)))
        if all((other.step, other.octave) != (step, octave) for other in event.notes):
            note.step, note.octave, note.alter, note.accidental = step, octave, key[step], ""
            return True
    return False


def lost_accidental(voices: Voices, key: dict[str, float], dice: random.Random) -> bool:
    if altered := [note for _, note in notes_of(voices) if note.accidental and note.alter != key[note.step]]:
        note = dice.choice(altered)
        note.alter, note.accidental = key[note.step], ""
    return bool(altered)


def lost_note(voices: Voices, _key: dict[str, float], dice: random.Random) -> bool:
    if chords := [(event, note) for event, note in notes_of(voices) if len(event.notes) > 1]:
        event, note = dice.choice(chords)
        event.notes.remove(note)
    return bool(chords)


def invented_note(voices: Voices, key: dict[str, float], dice: random.Random) -> bool:
    for event, note in dice.sample(notes := notes_of(voices), len(notes)):
        step, octave = moved(note.step, note.octave, dice.choice((-4, -2, 2, 4)))
        together = (n for events in voices for e in events if e.onset == event.onset for n in e.notes)
        if all((other.step, other.octave) != (step, octave) for other in together):
            event.notes.append(Note(step, octave, key[step], shift=note.shift))
            return True
    return False


def wrong_values(voices: Voices, _key: dict[str, float], dice: random.Random) -> bool:
    """Two notes of unlike length, or a note and a rest, are evened out, or change lengths."""
    pairs = [
        (first, second)
        for events in voices
        for first, second in pairwise(events)
        if first.end == second.onset and first.length != second.length
        if all((is_plain(each) or is_rest(each)) and not each.grace and not each.tuplets for each in (first, second))
        if first.notes or second.notes
    ]
    if pairs:
        first, second = dice.choice(pairs)
        total = first.length + second.length
        first.length = total // 2 if first.dots and value_of(total // 2) else second.length
        second.onset, second.length = first.end, total - first.length
        for event in (first, second):
            event.value, event.dots = value_of(event.length) or (event.value, event.dots)
        for event in (event for events in voices for event in events):
            event.beam = ""
    return bool(pairs)


def lost_dot(voices: Voices, _key: dict[str, float], dice: random.Random) -> bool:
    """A held note loses its dot, beside a voice that fills the bar."""
    if held := [
        e for events in voices for e in events[-1:] if is_plain(e) and e.dots == 1 and not e.tuplets and voices[1:]
    ]:
        event = dice.choice(held)
        event.dots, event.length = 0, event.length * 2 // 3
    return bool(held)


NOTE_SLIPS = (wrong_step, lost_accidental, lost_note, invented_note, wrong_values, lost_dot)


def plant_in_notes(score: Score, dice: random.Random) -> dict[Place, str]:
    """Each staff-bar that has notes, with the name of its slip or "right notes"."""
    planted = {}
    for (bar, staff), notes in written_notes(score).items():
        staff_bar = score.bars[bar - 1].staves[staff]
        tried = (
            dice.sample(NOTE_SLIPS, len(NOTE_SLIPS)) if dice.random() < SLIP_SHARE and not staff_bar.repeats_bar else []
        )
        made = (slip.__name__ for slip in tried if slip(staff_bar.voices, notes[0].key.alters, dice))
        planted[bar, staff] = next(made, "right notes")
    for part in score.parts:
        add_needed_accidentals(score, part)
    return planted


def lost_dynamic(staff_bar: StaffBar) -> bool:
    return _lose_directions(staff_bar, DYNAMICS.split())


def lost_hairpin(staff_bar: StaffBar) -> bool:
    return _lose_directions(staff_bar, ["<", ">"])


def _lose_directions(staff_bar: StaffBar, names: list[str]) -> bool:
    before = staff_bar.directions
    staff_bar.directions = [each for each in before if each.mark.name not in names]
    return staff_bar.directions != before


def lost_articulation(staff_bar: StaffBar) -> bool:
    return _lose_mark(staff_bar, ARTICULATIONS)


def lost_slur(staff_bar: StaffBar) -> bool:
    return _lose_mark(staff_bar, SLUR_STARTS)


def _lose_mark(staff_bar: StaffBar, names: Collection[str]) -> bool:
    for event in (event for events in staff_bar.voices for event in events if event.notes):
        if any(mark.name in names for mark in event.marks):
            event.marks = [mark for mark in event.marks if mark.name not in names]
            return True
    return False


def lost_tie(staff_bar: StaffBar) -> bool:
    tied = [note for events in staff_bar.voices for event in events for note in event.notes if note.tie]
    for note in tied:
        note.tie = False
    return bool(tied)


MARK_SLIPS = (lost_dynamic, lost_hairpin, lost_articulation, lost_slur, lost_tie)


def plant_in_marks(score: Score, dice: random.Random) -> dict[Place, str]:
    planted = {}
    for bar, staff in written_notes(score):
        tried = dice.sample(MARK_SLIPS, len(MARK_SLIPS)) if dice.random() < SLIP_SHARE else []
        made = (slip.__name__ for slip in tried if slip(score.bars[bar - 1].staves[staff]))
        planted[bar, staff] = next(made, "right marks")
    return planted


def wrong_key(score: Score, dice: random.Random) -> Place | None:
    """One staff has a sign more or less, from a note's line on to the next key."""
    first = dice.choice(list(written_notes(score).values()))[0]
    if not first.clef.is_pitched:
        return None
    changes = [bar for bar in score.bars[: first.bar.number] if _has(bar.staves[first.staff], "key")]
    staff_bar = (changes or score.bars[:1])[-1].staves[first.staff]
    fifths = first.key.fifths + dice.choice([by for by in (-1, 1) if abs(first.key.fifths + by) <= 7])
    _lose_directions(staff_bar, ["key"])
    staff_bar.directions.insert(0, Direction(0, Mark("key", str(fifths))))
    resolve_pitches(score, first.part)
    return first.place


def wrong_clef(score: Score, dice: random.Random) -> Place | None:
    """A staff opens in another clef, and its notes are read by that."""
    staff, part = dice.choice([(staff, part) for part in score.parts for staff in part.staves])
    before, right = written_notes(score), part.clefs[staff - part.first_staff]
    wrong = parse_clef({"G": "bass", "F": "tenor"}.get(right.sign, "treble"))
    part.clefs = tuple(wrong if each == staff else clef for each, clef in zip(part.staves, part.clefs, strict=True))
    return _read_by_place(score, before) if right.is_pitched else None


def missed_clef_change(score: Score, dice: random.Random) -> Place | None:
    before = written_notes(score)
    if changes := [each for bar in score.bars for each in bar.staves if _has(each, "clef")]:
        _lose_directions(dice.choice(changes), ["clef"])
    return _read_by_place(score, before)


def _has(staff_bar: StaffBar, name: str) -> bool:
    return any(mark.name == name for _, mark in staff_bar.directions)


def _read_by_place(score: Score, before: dict[Place, list[WrittenNote]]) -> Place | None:
    """Keeps each note on its line or space, and returns the first whose pitch that changes."""
    steps = {each.note: each.step for notes in before.values() for each in notes}
    misread = [each for notes in written_notes(score).values() for each in notes if each.step != steps[each.note]]
    for each in misread:
        each.note.step, each.note.octave = moved(each.note.step, each.note.octave, steps[each.note] - each.step)
    for part in score.parts:
        resolve_pitches(score, part)
    return min((each.place for each in misread), default=None)


def skipped_bar(score: Score, dice: random.Random) -> Place | None:
    return _copies(score, dice, 0)


def doubled_bar(score: Score, dice: random.Random) -> Place | None:
    return _copies(score, dice, 2)


def _copies(score: Score, dice: random.Random, count: int) -> Place:
    number = dice.choice([bar for bar, _ in written_notes(score) if bar > 1])
    score.bars[number - 1 : number] = [copy.deepcopy(score.bars[number - 1]) for _ in range(count)]
    score.bars = [replace(bar, number=n) for n, bar in enumerate(score.bars, 1)]
    return number, 0


# One of these is planted alone. Each has the kind of the finding that should name it.
WIDE_SLIPS = {
    wrong_key: "key",
    wrong_clef: "clef",
    missed_clef_change: "clef",
    skipped_bar: "bars",
    doubled_bar: "bars",
}
