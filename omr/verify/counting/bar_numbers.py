"""Printed bar numbers that disagree with our count, on pages that follow each other."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from scorewright.core.describing.bar_labels import BarLabels
from scorewright.core.wording import counted
from scorewright.ingest.numbered.piece import name_bars
from scorewright.omr.model.grouping import split_runs
from scorewright.omr.model.plain_words import page_words
from scorewright.omr.verify.counting.landmarks import Landmark, MusicPage, steps_between
from scorewright.omr.verify.counting.page_order import PageTurn, by_page_numbers
from scorewright.omr.verify.counting.tally import Step, TalliedBar, count_to
from scorewright.omr.verify.disputes.dispute import Dispute
from scorewright.omr.verify.evidence.printed import Spot

ON_A_SCAN = 0.8
# Barlines that may be missed or false in one line. A greater miss has another cause.
MOST_BARLINES = 3

_Miss = tuple[Step, Landmark]


def check_bar_numbers(pages: Sequence[MusicPage], labels: BarLabels) -> Iterator[Dispute]:
    """Report miscounts, except where the score departs from the pages' bars, which `check_bar_counts` reports."""
    misses = [
        (step, number)
        for step, number in _misses(pages)
        if not any(bar.mismatches for bar in step.bars[:-1]) and not _is_an_excerpt(step)
    ]
    runs = split_runs(misses, lambda run, miss: _has_same_cause(run[-1][0], miss[0]))
    yield from (_miscounted(run, pages, labels) for run in runs)


def rests_rightly_counted(pages: Sequence[MusicPage]) -> list[TalliedBar]:
    """The multi-bar rests whose figure was misread, and whose length in the score agrees with the bar numbers."""
    found = []
    for step, number in _misses(pages):
        differing = [bar for bar in step.bars[:-1] if bar.mismatches]
        mended = count_to(step.start, step.bars, number.value - sum(bar.surplus for bar in differing))
        if mended and not mended.miss and all(bar.differs_in_rests for bar in differing):
            found += differing
    return found


def count_dispute(
    bars: Sequence[TalliedBar], cause: str, text: str, account: str, spots: list[Spot], pages: Sequence[MusicPage]
) -> Dispute:
    """A dispute about whole bars. It is certain only if the `pages` that it rests on are all exported."""
    first, *later = sorted({bar.position for bar in bars})
    certainty = 1.0 if all(page.printed.is_exact for page in pages) else ON_A_SCAN
    return Dispute(
        first, 0, "bars", cause, text, certainty, spots=spots, later_bars=later, is_whole_bar=True, account=account
    )


def _misses(pages: Sequence[MusicPage]) -> list[_Miss]:
    numbers = [number for page in pages for number in page.bar_numbers]
    steps = steps_between([bar for page in pages for bar in page.bars], numbers)
    return [(step, number) for step, number in zip(steps, numbers, strict=True) if step and step.miss]


def _is_an_excerpt(step: Step) -> bool:
    """Whether the jump looks like an excerpt, which may start at any bar, or follow another after a double barline."""
    between = step.bars[:-1]
    if abs(step.miss) <= MOST_BARLINES or any(bar.is_multirest for bar in between):
        return False
    if step.start is None:
        return step.miss > 0 and not any(bar.printed.is_silent for bar in between)
    return any(bar.starts_section and bar.starts_line for bar in step.bars[1:])


def _has_same_cause(before: Step, step: Step) -> bool:
    """Whether two successive steps miss the same way, as when one kind of barline is missed line after line."""
    has_rests = any(_suspect_rests(each.bars[:-1], each.miss) for each in (before, step))
    return before.bars[-1] is step.bars[0] and before.miss * step.miss > 0 and not has_rests


def _suspect_rests(bars: Sequence[TalliedBar], miss: int) -> list[list[TalliedBar]]:
    """The printed rests, each as its bars, that could account for the miss."""
    silent = (bar for bar in bars if bar.printed.is_silent)
    rests = [list(own) for _, own in groupby(silent, lambda bar: bar.printed.stretches[0])]
    long_enough = [rest for rest in rests if len(rest) + miss > 0]
    multirests = [rest for rest in long_enough if len(rest) > 1]
    # A rest whose figure was not read is one silent bar.
    return long_enough if miss > 0 and (multirests or miss > 1) else multirests


def _miscounted(run: list[_Miss], pages: Sequence[MusicPage], labels: BarLabels) -> Dispute:
    bars, miss = [bar for step, _ in run for bar in step.bars[:-1]], sum(step.miss for step, _ in run)
    number, positions = run[-1][1], [bar.position for bar in bars]
    touched = {bar.printed.page for bar in (*bars, number.bar)}
    pages = [page for page in pages if page.page in touched]
    remedy = "see `view --overlay` and `correct` the layout"
    if len(run) == 1 and (rests := _suspect_rests(bars, miss)):
        bars = [rest[0] for rest in rests]
        cause, remedy = "a multi-bar rest probably has the wrong length", '`correct` with "bar N: rest COUNT"'
        if len(rests) == 1:
            length = len(rests[0]) + miss
            cause = f"the rest here should probably last {counted(length, 'bar')}"
            remedy = f'`correct` with "bar {bars[0].printed.number}: rest {length}"'
    elif abs(miss) == 1:
        cause = "a barline was probably missed" if miss > 0 else "a barline is probably false"
    elif abs(miss) <= MOST_BARLINES or len(run) > 1:
        cause = "barlines were probably missed" if miss > 0 else "some barlines are probably false"
    else:
        cause = "barlines or a whole line may be lost" if miss > 0 else "some barlines or a whole line may be false"
    if any(by_page_numbers([before], page) != PageTurn(True) for before, page in pairwise(pages)) and miss > 1:
        cause += ", unless a page is missing"
    fact = (
        f"bar number {number.value} is printed on {page_words(number.spot.page)} where the count gives "
        f"{number.value - miss}"
    )
    amount = f"{counted(abs(miss), 'bar')} too {'few' if miss > 0 else 'many'}"
    text = f"{fact}, so the plan has {amount} in {name_bars(positions)}: {cause}; {remedy}"
    account = f"{fact}, so the score has {amount} in {labels.names(positions)}: {cause}"
    return count_dispute(bars, "bar number", text, account, [*bars[0].printed.spots, number.spot], pages)
