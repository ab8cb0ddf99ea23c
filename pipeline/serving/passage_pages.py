"""A long passage, in runs of bars that each stand alone, so that every page can be changed and written back."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from scorewright.core.errors import UsageError
from scorewright.core.ranges import format_ranges
from scorewright.pipeline.operations.passages import PassageRead, read_passage
from scorewright.pipeline.serving.paging import MAX_CHARACTERS, ROOM
from scorewright.pipeline.serving.replies import as_json


@dataclass(kw_only=True)
class PassagePage(PassageRead):
    # The bars that were asked for and are not in this passage.
    remaining: str
    next: str


def read_passage_page(input_path: Path, *, bars: str, **options: Any) -> PassageRead:
    read = read_passage(input_path, bars=bars, **options)
    first, last = read.passage["bars"][0]["bar"], read.passage["bars"][-1]["bar"]
    end = last
    while (size := len(read.as_json())) > ROOM:
        if end == first:
            raise UsageError(
                f"{input_path}: bar {first} alone is over the {MAX_CHARACTERS:,} characters of a result; "
                "choose fewer `staves`, or use the command `read`"
            )
        # Cutting the longer passage would leave half a slur, so the shorter one is read afresh.
        end = min(end - 1, _last_that_fits(read.passage["bars"], ROOM / size))
        read = read_passage(input_path, bars=f"{first}-{end}", **options)
    if end == last:
        return read
    remaining = format_ranges(range(end + 1, last + 1))
    step = f'These are bars {first}-{end}. For the rest, make the same call with `bars` "{remaining}".'
    return PassagePage(**vars(read), remaining=remaining, next=step)


def _last_that_fits(entries: list[dict[str, Any]], share: float) -> int:
    """The bar up to which they take a little under this share of their text. The first always counts."""
    ends = list(accumulate(len(as_json(entry)) for entry in entries))
    return int(entries[max(bisect_right(ends, 0.95 * share * ends[-1]), 1) - 1]["bar"])
