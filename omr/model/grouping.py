"""Sorting things on a page by position, and grouping neighbours."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class ByPlace(Generic[Item]):
    """Items in the order of one coordinate."""

    def __init__(self, items: Iterable[Item], place: Callable[[Item], float]) -> None:
        self.items = sorted(items, key=place)
        self._places = [place(item) for item in self.items]

    def between(self, low: float, high: float) -> list[Item]:
        return self.items[bisect_left(self._places, low) : bisect_right(self._places, high)]


def split_runs(items: Iterable[Item], continues: Callable[[list[Item], Item], bool]) -> list[list[Item]]:
    """Split the items, in order, into runs. An item joins the last run if `continues(run, item)`."""
    runs: list[list[Item]] = []
    for item in items:
        if runs and continues(runs[-1], item):
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def clusters(items: Iterable[Item], place: Callable[[Item], float], width: float) -> list[list[Item]]:
    """Sort the items by `place`, and group those that lie less than `width` past the first of their group."""
    return split_runs(sorted(items, key=place), lambda run, item: place(item) - place(run[0]) < width)
