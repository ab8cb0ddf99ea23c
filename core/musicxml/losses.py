"""The list of what an import could not carry, or had to assume."""

from collections import defaultdict

from scorewright.core.ranges import format_ranges

_MAX_BARS_TEXT = 60


class Losses:
    def __init__(self) -> None:
        self._bars: dict[str, set[int]] = defaultdict(set)

    def add(self, what: str, bar: int | None = None) -> None:
        self._bars[what].update([bar] if bar else [])

    def lines(self) -> list[str]:
        return [f"{what} ({name_bars(bars)})" if bars else what for what, bars in self._bars.items()]


def name_bars(bars: set[int]) -> str:
    text = format_ranges(bars)
    if len(text) > _MAX_BARS_TEXT:
        text = f"{text[:_MAX_BARS_TEXT].rpartition(',')[0]}…, {len(bars)} in all"
    return f"bar{'s' * (len(bars) > 1)} {text}"
