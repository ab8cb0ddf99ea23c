"""Taking the doubts out of a score once they are settled. Notes of misprints stay."""

from collections.abc import Container

from scorewright.core.musicxml.markup import read_doubt
from scorewright.editor.mscx.elements.walk import Element, remove
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.scores import every_staff
from scorewright.editor.mscx.reading.context import words_of


def clear_doubts(file: ScoreFile, only: Container[tuple[int, int, str]] | None = None) -> list[str]:
    """Remove all doubts, or `only` these: each a bar, a staff from 0 and the doubt's words."""
    with every_staff(file) as every:
        doubts = [
            text
            for staff in every
            for bar, measure in enumerate(staff.measures, 1)
            for text in measure.iter("StaffText")
            if (words := _doubt_in(text)) is not None and (only is None or (bar, staff.origin - 1, words) in only)
        ]
        remove(*doubts)
    return [f"{len(doubts)} removed"] if doubts else []


def _doubt_in(text: Element) -> str | None:
    mark = read_doubt(words_of(text.find("text")))
    return mark.value if mark and mark.name == "doubt" else None
