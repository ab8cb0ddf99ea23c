"""A score holds its chord symbols in English letters. A plan has them as printed, in one naming for the piece."""

from collections.abc import Iterator

from scorewright.core.notation.chord_names import Naming, naming_of
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.score.model import Direction, Score


def read_chord_names(score: Score, stated: Naming | None) -> None:
    """Put the chord symbols in English letters. With no naming stated, they decide it together."""
    score.chord_names = stated or naming_of(directions[n].mark.value for directions, n in _chord_symbols(score))
    _respell(score, score.chord_names, "english")


def print_chord_names(score: Score) -> None:
    _respell(score, "english", score.chord_names)


def _respell(score: Score, old: Naming, new: Naming) -> None:
    for directions, n in _chord_symbols(score):
        onset, mark = directions[n]
        directions[n] = Direction(onset, mark._replace(value=parse_chord(mark.value, old).spelt(new)))


def _chord_symbols(score: Score) -> Iterator[tuple[list[Direction], int]]:
    for staff_bar in (staff_bar for bar in score.bars for staff_bar in bar.staves if staff_bar.directions):
        yield from (
            (staff_bar.directions, n) for n, each in enumerate(staff_bar.directions) if each.mark.name == "chord"
        )
