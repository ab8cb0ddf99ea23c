"""A reading of one player's rhythm in a bar, and the columns that it fixes for the other players."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

from scorewright.core.notation.time import WHOLE, Ticks
from scorewright.omr.assemble.common.model import Chord, Cost, Step

# Chords nearer than this are in one column.
COLUMN = 0.35
# The finest plain note value; a time off this grid lies within a tuplet.
GRID = WHOLE // 1024
# For each chord, the onset and the end that it must have. A chord that is not listed is left out.
Times = Mapping[Chord, tuple[Ticks, Ticks]]


class Timing(NamedTuple):
    cost: Cost
    steps: tuple[Step, ...]
    # The last step of each voice.
    voices: tuple[Step, ...]
    # The latest onset, and the x of its first chord.
    now: Ticks
    now_x: float
    # Added to the cost while searching, and no part of the result's.
    bias: Cost = 0
    # On a scan, how unusual its rhythms and its spacing are. That ranks readings, but is no fault of a right one.
    oddness: Cost = 0
    # The room and the time between the last two onsets.
    stride: tuple[float, Ticks] | None = None
    # Readings that lost to this one: how much more each costs, and its steps up to where the two agree again.
    beaten: tuple[tuple[Cost, tuple[Step, ...], int], ...] = ()

    @property
    def end(self) -> Ticks:
        return max((voice.end for voice in self.voices), default=0)

    @property
    def rank(self) -> Cost:
        return self.cost + self.bias + self.oddness


class Columns:
    """The onsets that other players' chords have fixed, by their x."""

    def __init__(self) -> None:
        self._xs: list[float] = []
        self._onsets: list[Ticks] = []

    def add(self, timing: Timing) -> None:
        for step in timing.steps:
            x, onset = step.chord.column, step.onset
            at = bisect_left(self._onsets, onset)
            is_known = self._onsets[at : at + 1] == [onset]
            fits = (not at or self._xs[at - 1] < x) and all(x < later for later in self._xs[at:][:1])
            if not is_known and fits and (step.chord.heads or step.value not in ("1", "breve")):
                self._xs.insert(at, x)
                self._onsets.insert(at, onset)

    def around(self, x: float) -> list[tuple[float, Ticks]]:
        at = bisect_left(self._xs, x)
        return list(zip(self._xs[max(at - 2, 0) : at + 2], self._onsets[max(at - 2, 0) : at + 2], strict=True))
