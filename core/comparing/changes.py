"""The one comparison of two scores' bars. `diff.py` words its result for a reader, and `losses.py` as what was lost."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from scorewright.core.comparing.canonical import CanonicalBar, CanonicalScore, CanonicalStaff


class StaffChange(NamedTuple):
    # From 0, in the old score and in the new.
    staves: tuple[int, int]
    old: CanonicalStaff
    new: CanonicalStaff


class BarChange(NamedTuple):
    # From 0, in the old score and in the new.
    bars: tuple[int, int]
    old: CanonicalBar
    new: CanonicalBar
    # Only those that differ.
    staves: list[StaffChange]


def list_changes(
    old: CanonicalScore, new: CanonicalScore, bars: Iterable[tuple[int, int]], staves: Sequence[tuple[int, int]]
) -> Iterator[BarChange]:
    """Each bar that differs in any way. `bars` and `staves` pair the old score's indexes with the new one's."""
    for i, j in bars:
        pairs = (StaffChange((a, b), old.staff(i, a), new.staff(j, b)) for a, b in staves)
        change = BarChange((i, j), old.bar(i), new.bar(j), [pair for pair in pairs if pair.old != pair.new])
        if change.staves or change.old != change.new:
            yield change
