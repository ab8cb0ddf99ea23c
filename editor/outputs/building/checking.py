"""Holding the score that MuseScore saved against the one that it was given."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import zip_longest
from pathlib import Path

from scorewright.core.comparing.losses import Loss, lost_in, missing_from
from scorewright.core.errors import ProgramError
from scorewright.core.notation.marks import Mark, find_mark
from scorewright.core.notation.pitch import SIGN_FOR_ALTER
from scorewright.core.score.model import Event, Part, Score, StaffBar
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.score import read_mscx

# Beyond this and a tenth of all, the result is no score to hand over with a list.
_MOST_NOTES_LOST = 20
_HIDDEN = Mark("hidden")


def read_saved(root: Element, name: str) -> Score:
    """The reader prints the accidentals that a player needs. Here those count that the file has."""
    reading = read_mscx(ScoreFile(root, name))
    for event, chord in reading.chords.items():
        if next(chord.iter("Accidental"), None) is not None or any(note.accidental for note in event.notes):
            for note, head in zip(event.notes, chord.iterchildren("Note"), strict=True):
                is_printed = next(head.iterchildren("Accidental"), None) is not None
                note.accidental = (note.accidental or SIGN_FOR_ALTER.get(note.alter, "")) if is_printed else ""
    return reading.score


def require_whole(saved: Score, score: Score, target: Path) -> None:
    def shape(other: Score) -> tuple[int, list[int]]:
        return len(other.bars), [len(part.clefs) for part in other.parts]

    if shape(saved) != shape(score):
        raise ProgramError(f"{target}: MuseScore did not keep every bar and staff; build to .musicxml instead")
    if score.note_count - saved.note_count > max(_MOST_NOTES_LOST, score.note_count // 10):
        raise ProgramError(
            f"{target}: MuseScore kept only {saved.note_count} of {score.note_count} notes; build to .musicxml",
            missing_from(saved, score)[:5],
        )


def losses_in(saved: Score, score: Score) -> list[Loss]:
    """`lost_in` goes by the part. This adds what is no longer in its own staff and voice, and lost movements."""
    losses = lost_in(saved, score)
    for part in score.parts:
        known = {number for loss in losses if loss.part is part and loss.what == "notes" for number in loss.bars}
        found: dict[str, set[int]] = defaultdict(set)
        for bar, saved_bar in zip(score.bars, saved.bars, strict=True):
            for staff in part.staves if bar.number not in known else ():
                for what in _moved(bar.staves[staff], saved_bar.staves[staff], part, staff):
                    found[what].add(bar.number)
        losses += [Loss(what, part, bars) for what, bars in found.items()]
    pairs = zip(score.bars[1:], saved.bars[1:], strict=True)
    if joined := {bar.number for bar, other in pairs if bar.movement is not None and other.movement is None}:
        losses.append(Loss("the start of a movement", None, joined))
    for part, saved_part in zip(score.parts, saved.parts, strict=True):
        if part.small and not saved_part.small:
            losses.append(Loss("the small size of the staff", part, {1}))
    return losses


def _moved(staff_bar: StaffBar, saved: StaffBar, part: Part, staff: int) -> Iterator[str]:
    if staff_bar.repeats_bar or not staff_bar.voices:
        return
    home = staff - part.first_staff + 1
    for events, saved_events in zip_longest(staff_bar.voices, saved.voices, fillvalue=list[Event]()):
        chords, saved_chords = ([event for event in each if event.notes] for each in (events, saved_events))
        if [_place(chord, home) for chord in chords] != [_place(chord, home) for chord in saved_chords]:
            yield "the staff or voice of notes"
            continue
        for chord, saved_chord in zip(chords, saved_chords, strict=True):
            if (stem := find_mark(chord.marks, "stem")) and not _has(saved_chord, stem):
                yield "stems"
        if len(chords) < len(events) and not _rests(events) <= _rests(saved_events):
            yield "rests"


def _has(chord: Event, stem: Mark) -> bool:
    return any(mark.name == "stem" and mark.value == stem.value for mark in chord.marks)


def _place(chord: Event, home: int) -> Hashable:
    return chord.onset, chord.length, chord.grace, len(chord.notes), chord.notes[0].staff or home


def _rests(events: list[Event]) -> set[tuple[int, int]]:
    return {(event.onset, event.length) for event in events if not event.notes and _HIDDEN not in event.marks}
