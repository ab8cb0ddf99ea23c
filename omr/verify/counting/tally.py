"""Counting bars from one printed number to the next, in every way that engravers count them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scorewright.core.score.model import Bar, Score
from scorewright.omr.verify.alignment.bars import Span
from scorewright.omr.verify.evidence.page_bars import PageBar

# Where the score does not say which bars are short or in endings, so many of a line may be left out of the count.
UNKNOWN_SLACK = 2
_SECTION_ENDS = ("double", "final", "heavy", "heavy-heavy", "heavy-light")


@dataclass(eq=False)
class TalliedBar:
    """A bar of the pages, with what the score knows of it."""

    printed: PageBar
    # Its bar of the score, or the nearest one.
    position: int = 1
    written: Bar | None = None
    # Where the score has more or fewer bars than the pages: at this bar, or just after it.
    mismatches: list[Span] = field(default_factory=list)
    # The mismatches concern only bars of rest.
    differs_in_rests: bool = False
    # How many fewer than one bar it may count as, and how many more.
    fewer: int = 0
    more: int = 0
    # The length of the repeat that ends here, which some editions count twice.
    repeated: int = 0
    starts_line: bool = False
    # The barline before it is double, final or a repeat's.
    starts_section: bool = False
    starts_piece: bool = False
    ends_piece: bool = False

    @property
    def surplus(self) -> int:
        """How many more bars the score has here than the pages."""
        return sum(len(span.written) - len(span.printed) for span in self.mismatches)

    @property
    def is_known(self) -> bool:
        if self.written is None:
            return self.printed.is_silent
        return any(staff.known for staff in self.written.staves)

    @property
    def is_multirest(self) -> bool:
        return any(stretch.bar.count > 1 for stretch in self.printed.stretches)


class Step(NamedTuple):
    """How a printed number compares with the count that leads to it."""

    # The printed number less the counted one; 0 if they agree.
    miss: int
    # The bars that were counted, and last the numbered one.
    bars: Sequence[TalliedBar]
    # The printed number that the count started from; None if it started at 1 with a piece or a movement.
    start: int | None

    @property
    def is_plain(self) -> bool:
        """Whether the step has no page turn and no rest that could account for a miss."""
        is_one_page = self.bars[0].printed.page is self.bars[-1].printed.page
        return is_one_page and not any(bar.printed.is_silent for bar in self.bars[:-1])


def tally_bars(score: Score, printed: Sequence[PageBar], spans: Sequence[Span]) -> list[TalliedBar]:
    bars = [TalliedBar(bar) for bar in printed]
    for span in spans if bars else ():
        for bar in (bars[n] for n in span.printed):
            bar.position = min(span.written.start + 1, len(score.bars))
            bar.written = score.bars[span.written.start] if span.written else None
        if len(span.written) != len(span.printed):
            bars[span.printed.start if span.printed else max(span.printed.start - 1, 0)].mismatches.append(span)
    for before, bar in zip([None, *bars], bars, strict=False):
        surplus = (score.bars[n] for span in bar.mismatches for n in span.written)
        bar.differs_in_rests = bar.printed.is_silent and not any(map(_sounds, surplus))
        _find_starts(before, bar)
    _allow_for_conventions(bars)
    return bars


def _sounds(bar: Bar) -> bool:
    return any(event.notes for staff in bar.staves for voice in staff.voices for event in voice)


def _find_starts(before: TalliedBar | None, bar: TalliedBar) -> None:
    first = next(iter(bar.printed.stretches), None)
    bar.starts_line = first is not None and first.bar is first.system.bars[0] and first.bar.number == bar.printed.number
    barline = bar.printed.barline or (bar.written.barline if bar.written else "")
    bar.ends_piece = barline == "final"
    if before is None:
        bar.starts_piece = True
        return
    if first and first in before.printed.stretches:
        return
    barline = before.printed.barline or (before.written.barline if before.written else "")
    bar.starts_section = barline in (*_SECTION_ENDS, "repeat")
    is_said = bool(first and first.bar.starts_movement) or bool(bar.written and bar.written.movement is not None)
    bar.starts_piece = is_said or (before.ends_piece and bar.starts_line and bar.printed.shows_metre)


def _allow_for_conventions(bars: Sequence[TalliedBar]) -> None:
    """Allow for pickups, split bars, cadenzas and endings, which some engravers count and others do not."""
    repeat_start, ending, ending_length = 0, "", 0
    for index, bar in enumerate(bars):
        if len(bar.printed.stretches) > 1:
            bar.fewer, bar.more = 1, len(bar.printed.stretches) - 1
        if not (written := bar.written):
            continue
        if written.pickup or written.volta or written.length < written.metre.length or not written.metre.terms:
            bar.fewer = 1
        if written.volta != ending:
            # A later ending may start again from the first one's number.
            bar.fewer += ending_length if written.volta and ending else 0
            ending, ending_length = written.volta, 0
        ending_length += 1
        if written.repeat_start or bar.starts_piece:
            repeat_start = index
        if written.repeat_times:
            bar.repeated, repeat_start = (index + 1 - repeat_start) * (written.repeat_times - 1), index + 1


def count_to(start: int | None, bars: Sequence[TalliedBar], number: int) -> Step | None:
    """Count from `start` at the first bar, or from an opening, to `number` at the last. None if there is neither."""
    if start is not None and not miss_of(start, bars, number):
        return Step(0, bars, start)
    for index in reversed(range(len(bars))):
        bar = bars[index]
        may_restart = bar.starts_piece or bar.starts_section or (bar.starts_line and (index > 0 or start is None))
        if may_restart and not miss_of(1, bars[index:], number, opens=True):
            return Step(0, bars[index:], None)
    openings = [index for index, bar in enumerate(bars) if bar.starts_piece and (index > 0 or start is None)]
    if not openings:
        return None if start is None else Step(miss_of(start, bars, number), bars, start)
    own = bars[openings[-1] :]
    # An excerpt may open with any number.
    if len(own) == 1:
        return None
    steps = [Step(miss_of(1, own, number, opens=True), own, None)]
    if start is not None:
        steps.append(Step(miss_of(start, bars, number), bars, start))
    return min(steps, key=lambda step: abs(step.miss))


def miss_of(start: int, bars: Sequence[TalliedBar], number: int, opens: bool = False) -> int:
    """The number printed at the last bar less the count from `start`; 0 if some way of counting gives it."""
    fewer, more = sum(bar.fewer for bar in bars), sum(bar.more for bar in bars)
    # An incipit, or a pickup that is filled up with rests. Beside a long rest, its count is the likelier fault.
    if opens and not bars[0].fewer and not any(bar.is_multirest for bar in bars[:-1]):
        fewer += 1
    if not all(bar.is_known for bar in bars):
        fewer += UNKNOWN_SLACK
    miss = number - (start + len(bars) - 1)
    if any(-fewer <= miss - twice <= more for twice in (0, sum(bar.repeated for bar in bars[:-1]))):
        return 0
    # Of the ways to count, the score's own is the one to report.
    as_scored = miss + sum(bar.written.pickup for bar in bars[:-1] if bar.written)
    return as_scored or miss
