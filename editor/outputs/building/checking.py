"""Comparing the score that MuseScore saved with the one that it was given."""

from pathlib import Path

from scorewright.core.comparing.losses import lost_in
from scorewright.core.errors import ProgramError
from scorewright.core.notation.pitch import SIGN_FOR_ALTER
from scorewright.core.score.model import Score
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.score import read_mscx

# Beyond this and a tenth of all, the result is no score to hand over with a list.
_MOST_NOTES_LOST = 20


def read_saved(root: Element, name: str) -> Score:
    """The saved score, with only the accidentals that the file itself has."""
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
            [str(loss) for loss in lost_in(saved, score)[:5]],
        )
