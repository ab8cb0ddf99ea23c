"""How many of a truth's notes and marks a result has, and where they differ."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from benchmarks.musicxml import Element
from benchmarks.scoring.alignment import pair_bars
from benchmarks.scoring.staves import Note, Staff, StaffBar, read_staves

T = TypeVar("T", Note, str)


class Difference(NamedTuple):
    """One way in which a result is wrong. Bar 0 stands for the whole score."""

    bar: int
    text: str

    def __str__(self) -> str:
        return f"bar {self.bar}: {self.text}" if self.bar else self.text


class NoteComparison:
    """A result's notes and marks beside its truth's. Bars have the truth's numbers unless it says otherwise."""

    def __init__(self, truth: Element, result: Element) -> None:
        self.truth, self.result = read_staves(truth), read_staves(result)
        self.pairs = pair_bars(self.truth, self.result)
        self._all_bars = [bar for staff in (*self.truth, *self.result) for bar in staff]
        self._sounding = {place for place, bar in _by_place(self.truth).items() if bar.notes}
        self._right = {(pair.staff, pair.bar) for pair in self.pairs if pair.truth.notes == pair.result.notes}

    @property
    def notes(self) -> float:
        """F1 of the notes with the right staff, bar, onset, written pitch and length."""
        shared = sum(len(pair.truth.notes & pair.result.notes) for pair in self.pairs)
        return f1(shared, sum(len(bar.notes) for bar in self._all_bars))

    @property
    def pitch(self) -> float:
        """F1 of the notes with the right staff, bar and written pitch."""
        shared = sum((pair.truth.pitches() & pair.result.pitches()).total() for pair in self.pairs)
        return f1(shared, sum(len(bar.notes) for bar in self._all_bars))

    @property
    def marks(self) -> float:
        """F1 of the marks with the right staff and bar."""
        shared = sum((pair.truth.marks & pair.result.marks).total() for pair in self.pairs)
        return f1(shared, sum(bar.marks.total() for bar in self._all_bars))

    @property
    def bars(self) -> float:
        """Of the truth's staff-bars that hold notes, the share whose notes are all right."""
        return len(self._right & self._sounding) / max(len(self._sounding), 1)

    @property
    def wrong_bars(self) -> set[int]:
        return {bar for _, bar in self._sounding - self._right}

    def in_truth(self, result_bars: set[int]) -> set[int]:
        """The truth's bars that these bars of the result stand for."""
        return {pair.bar for pair in self.pairs if pair.result_bar in result_bars}

    def differences(self) -> Iterator[Difference]:
        partners = {(pair.staff, pair.bar): pair.result for pair in self.pairs}
        for (staff, number), bar in _by_place(self.truth).items():
            texts = _differences(bar, partners.get((staff, number), StaffBar()))
            yield from (Difference(number, f"staff {staff}: {text}") for text in texts)
        paired = {(pair.result_staff, pair.result_bar) for pair in self.pairs}
        for (staff, number), bar in _by_place(self.result).items():
            if (staff, number) not in paired:
                texts = _differences(StaffBar(), bar)
                yield from (Difference(number, f"staff {staff}, as the result counts: {text}") for text in texts)


def f1(shared: int, on_both_sides: int) -> float:
    return 2 * shared / max(on_both_sides, 1)


def _by_place(staves: list[Staff]) -> dict[tuple[int, int], StaffBar]:
    return {(staff, number): bar for staff, bars in enumerate(staves, 1) for number, bar in enumerate(bars, 1)}


def _differences(truth: StaffBar, result: StaffBar) -> Iterator[str]:
    if truth.notes != result.notes:
        yield f"notes {_missed_and_added(Counter(truth.notes), Counter(result.notes), ' ')}"
    if truth.marks != result.marks:
        yield f"marks {_missed_and_added(truth.marks, result.marks, ', ')}"


def _missed_and_added(truth: Counter[T], result: Counter[T], separator: str) -> str:
    sides = {"missed": truth - result, "added": result - truth}
    return " ".join(
        f"{verb} [{separator.join(map(str, sorted(side.elements())))}]" for verb, side in sides.items() if side
    )
