"""How two scores differ as music."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.comparing.diff import Difference, diff_scores
from scorewright.core.errors import UsageError
from scorewright.core.ranges import name_bars, parse_ranges
from scorewright.pipeline.inputs.any_score import ReadScore, read_any_score
from scorewright.pipeline.results import Result


@dataclass(kw_only=True)
class ScoreDiff(Result):
    same: bool
    differences: list[Difference]
    # How many more there are than are listed, and then where all of them lie, by staff or by kind.
    unlisted: int
    summary: dict[str, str]
    # What could not be read in either file. Where it may hide a difference, `same` is false.
    not_compared: list[str]

    def text(self) -> str:
        lines = list(map(str, self.differences))
        if self.same:
            lines.append("The music is the same; engraving and layout are not compared.")
        elif self.unlisted:
            lines.append(f"and {self.unlisted:,} more; in all:")
        elif not self.differences:
            lines.append("The scores may differ in what could not be compared; the rest is the same.")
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
    for read in (before, after):
        # A plan and MuseScore end with a final barline unasked, and MusicXML does not.
        if read.format.startswith("MusicXML") and not read.score.bars[-1].barline:
            read.score.bars[-1].barline = "single"
    last = len(after.score.bars)
    wanted = set(parse_ranges(bars, last, "bars")) if bars else None
    found = [d for d in diff_scores(before.score, after.score) if not wanted or wanted.intersection(_bars_of(d, last))]
    places: dict[str, set[int]] = defaultdict(set)
    for difference in found if len(found) > limit else ():
        if difference.bar:
            name = f"bars {difference.change}" if difference.what == "bars" else difference.what
            place = f"{difference.staves[0]} {name}" if len(difference.staves) == 1 else name
            places[place].update(_bars_of(difference, last))
    left_out = (input_path, _not_compared(before)), (other_path, _not_compared(after))
    has_gaps = any(read.format == "plan" and read.not_read for read in (before, after))
    is_same = not found and not has_gaps and _not_compared(before) == _not_compared(after)
    return ScoreDiff(
        status="pass" if is_same else "needs_review",
        same=is_same,
        differences=found[:limit],
        unlisted=max(0, len(found) - limit),
        summary={name: name_bars(numbers) for name, numbers in places.items()},
        not_compared=[f"{path.name}: {line}" for path, lines in left_out for line in lines],
    )


def _not_compared(read: ReadScore) -> list[str]:
    compared = {each.what for bar in read.score.bars for staff_bar in bar.staves for each in staff_bar.unmodelled}
    return [line for line in read.not_read if line.rpartition(" (bar")[0] not in compared]


def _bars_of(difference: Difference, last: int) -> range:
    if difference.bar is None:
        return range(0)
    first = min(difference.bar, last)
    return range(first, first + (difference.count if difference.change == "added" else 1))
