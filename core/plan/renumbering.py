"""Inserting and deleting bars, for when they were miscounted. "Same as" follows the bars that move."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from scorewright.core.errors import PlanError
from scorewright.core.plan.schema import PlanBar
from scorewright.core.plan.staff_texts import rewrite_reference
from scorewright.core.score.model import MAX_BARS

_Bars = dict[int, dict[str, Any]]


def insert_bars(bars: _Bars, request: Any) -> _Bars:
    fields = {"count": 1} | request if isinstance(request, dict) else {}
    if set(fields) != {"before", "count"} or not all(type(n) is int and n > 0 for n in fields.values()):
        raise PlanError('"insert" takes {"before": 5, "count": 1}; nothing was stored')
    if max(bars, default=0) + fields["count"] > MAX_BARS:
        raise PlanError(f'"insert" would pass the limit of {MAX_BARS:,} bars; nothing was stored')
    return renumbered(bars, lambda number: number + fields["count"] if number >= fields["before"] else number)


def delete_bars(bars: _Bars, numbers: set[int]) -> _Bars:
    ordered = sorted(numbers)

    def new_number(number: int) -> int:
        if number in numbers:
            raise PlanError(f"bar {number} is copied by another bar; write that one out before deleting it")
        return number - bisect_left(ordered, number)

    kept: _Bars = {}
    # The metre and key that a deleted bar brought in still govern the bars after it.
    standing: dict[str, Any] = {}
    for number in range(1, max(bars, default=0) + 1):
        entry = bars.get(number, {})
        if number in numbers:
            standing |= {name: entry[name] for name in ("time", "key") if name in entry}
        elif entry or standing:
            kept[number], standing = {"bar": number} | standing | entry, {}
    return renumbered(kept, new_number)


def renumbered(bars: _Bars, new_number: Callable[[int], int]) -> _Bars:
    def follow(found: re.Match[str]) -> str | None:
        return found["bar"] and f"={new_number(int(found['bar']))}{found.string[found.end('bar') :]}"

    def moved(key: str, value: Any) -> Any:
        if key in ("bar", "same_as") and type(value) is int:
            return new_number(value)
        return value if key in PlanBar.model_fields else rewrite_reference(value, follow)

    return {
        new_number(number): {key: moved(key, value) for key, value in entry.items()} for number, entry in bars.items()
    }
