"""How two scores differ as music."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.ranges import name_bars, parse_ranges
from scorewright.core.score.diff import Difference, diff_scores
from scorewright.pipeline.any_score import read_any_score
from scorewright.pipeline.operations.results import Result


@dataclass(kw_only=True)
class ScoreDiff(Result):
    same: bool
    differences: list[Difference]
    # How many more there are than are listed, and then where all of them lie, by staff or by kind.
    unlisted: int
    summary: dict[str, str]
    # What either file has that a plan cannot hold.
    not_compared: list[str]

    def text(self) -> str:
        lines = ["The music is the same; engraving and layout are not compared."] * self.same
        lines += map(str, self.differences)
        lines += [f"and {self.unlisted:,} more; in all:"] * bool(self.unlisted)
        lines += [f"  {name}: {bars}" for name, bars in self.summary.items()]
        return "\n".join([*lines, *(f"not compared: {line}" for line in self.not_compared)])


def diff(
    input_path: Path, other_path: Path, *, bars: str | None = None, limit: int = 40, musescore: str | None = None
) -> ScoreDiff:
    """List how two scores differ as music, by bar and staff, in the plan's language. Layout is not compared.

    Args:
        input_path: The earlier: MSCZ, MusicXML, MIDI or a plan.
        other_path: The later; its bar numbers and staff ids are used.
        bars: Only these: 9-16.
        limit: The most to list; 40.
        musescore: Its path or command; only MIDI and old files need it.
    """
    if limit < 0:
        raise UsageError(f"the limit is {limit}; give 0 or more")
    before, after = read_any_score(input_path, musescore), read_any_score(other_path, musescore)
    last = len(after.score.bars)
    wanted = set(parse_ranges(bars, last, "bars")) if bars else None
    found = [d for d in diff_scores(before.score, after.score) if not wanted or wanted.intersection(_bars_of(d, last))]
    places: dict[str, set[int]] = defaultdict(set)
    for difference in found if len(found) > limit else ():
        if difference.bar:
            name = f"bars {difference.change}" if difference.what == "bars" else difference.what
            places[f"{difference.staves[0]} {name}" if len(difference.staves) == 1 else name].update(
                _bars_of(difference, last)
            )
    return ScoreDiff(
        status="needs_review" if found else "pass",
        same=not found,
        differences=found[:limit],
        unlisted=max(0, len(found) - limit),
        summary={name: name_bars(numbers) for name, numbers in places.items()},
        not_compared=[
            f"{path.name}: {line}"
            for path, read in ((input_path, before), (other_path, after))
            for line in read.not_read
        ],
    )


def _bars_of(difference: Difference, last: int) -> range:
    if difference.bar is None:
        return range(0)
    first = min(difference.bar, last)
    return range(first, first + (difference.count if difference.change == "added" else 1))
