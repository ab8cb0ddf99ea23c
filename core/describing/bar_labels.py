"""Bars as a musician finds them in MuseScore. Plans, arguments and JSON count by position instead."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from scorewright.core.ranges import runs_of
from scorewright.core.score.model import Bar, Numbering, Score


def shown_numbers(score: Score) -> list[int | None]:
    """The number that MuseScore shows at each bar, or None at a bar that it leaves out of the count."""
    numbers: list[int | None] = []
    last = 0
    for numbering in map(_numbering_of, score.bars):
        last = (0 if numbering.restarts else last) + numbering.offset
        if numbering.is_counted:
            last += 1
        numbers.append(last if numbering.is_counted else None)
    return numbers


class BarLabels:
    """Names for the bars of a score. Every method takes positions, from 1."""

    def __init__(self, score: Score) -> None:
        self._labels = _labels_of(score)
        self._movements = _movements_of(score)

    def label(self, position: int) -> str:
        """As in "12". An opening pickup is "0", and a bar left out of the count after bar 8 is "8b"."""
        if position > len(self._labels):
            return str(self._last_number() + position - len(self._labels))
        return self._labels[position - 1]

    def movement(self, position: int) -> str:
        """The movement's title, or "movement 2". It is "" in a score whose numbers never start again."""
        return self._movements[min(position, len(self._movements)) - 1] if self._movements else ""

    def name(self, first: int, last: int | None = None) -> str:
        """As in "bar 12", "bars 12-14", "the pickup bar" or, where numbers start again, "bar 3 of Trio"."""
        if last is not None and self.movement(first) != self.movement(last):
            return f"{self.name(first)} to {self.name(last)}"
        if last is not None and last != first:
            text = f"bars {self.label(first)}-{self.label(last)}"
        else:
            text = "the pickup bar" if self.label(first) == "0" else f"bar {self.label(first)}"
        return f"{text} of {self.movement(first)}" if self.movement(first) else text

    def names(self, positions: Iterable[int]) -> str:
        """As in "bars 2-4, 7", or "bar 9 of Minuet; bars 1-2 of Trio"."""
        by_movement = groupby(sorted(set(positions)), self.movement)
        return "; ".join(self._list([(run[0], run[-1]) for run in runs_of(own)], name) for name, own in by_movement)

    def _list(self, runs: list[tuple[int, int]], movement: str) -> str:
        if len(runs) == 1:
            return self.name(*runs[0])
        items = ", ".join(self.label(a) if a == b else f"{self.label(a)}-{self.label(b)}" for a, b in runs)
        return f"bars {items} of {movement}" if movement else f"bars {items}"

    def _last_number(self) -> int:
        return next((int(label) for label in reversed(self._labels) if label.isdecimal()), 0)


def _numbering_of(bar: Bar) -> Numbering:
    return bar.numbering or Numbering(is_counted=not bar.pickup, restarts=bar.movement is not None)


def _labels_of(score: Score) -> list[str]:
    labels = []
    last, uncounted = 0, -1
    for bar, number in zip(score.bars, shown_numbers(score), strict=True):
        if _numbering_of(bar).restarts:
            last, uncounted = 0, -1
        last, uncounted = (last, uncounted + 1) if number is None else (number, 0)
        labels.append(f"{last}{_suffix(uncounted)}")
    return labels


def _suffix(uncounted: int) -> str:
    if uncounted == 0:
        return ""
    return chr(ord("a") + uncounted) if uncounted < 26 else f"+{uncounted}"


def _movements_of(score: Score) -> list[str]:
    starts = [index for index, bar in enumerate(score.bars) if index == 0 or _numbering_of(bar).restarts]
    if len(starts) < 2:
        return []
    titles = [" ".join((score.bars[index].movement or "").split()) for index in starts]
    uses = Counter(titles)
    movements = []
    for count, (title, start, stop) in enumerate(zip(titles, starts, [*starts[1:], len(score.bars)], strict=True), 1):
        movements += [title if title and uses[title] == 1 else f"movement {count}"] * (stop - start)
    return movements
