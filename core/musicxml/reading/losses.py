"""The list of what an import could not carry, or had to assume."""

from collections import defaultdict
from collections.abc import Callable

from scorewright.core.ranges import name_bars

# Adds to the losses of the bar that is being read.
Lose = Callable[[str], None]


class Losses:
    def __init__(self) -> None:
        self._bars: dict[str, set[int]] = defaultdict(set)

    def add(self, what: str, bar: int | None = None) -> None:
        self._bars[what].update([bar] if bar else [])

    def items(self) -> list[tuple[str, list[int]]]:
        """Each loss with its bars, in order."""
        return [(what, sorted(bars)) for what, bars in self._bars.items()]

    def lines(self) -> list[str]:
        return [f"{what} ({name_bars(bars)})" if bars else what for what, bars in self._bars.items()]
