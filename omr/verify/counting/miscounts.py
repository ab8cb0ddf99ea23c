"""Bars that the plan and the pages count differently. Each run of them is one finding."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from scorewright.core.describing.bar_labels import BarLabels
from scorewright.core.score.model import Score
from scorewright.ingest.numbered.piece import name_bars
from scorewright.omr.model.plain_words import page_words
from scorewright.omr.verify.alignment.bars import BarSummary, Span
from scorewright.omr.verify.disputes.dispute import Dispute
from scorewright.omr.verify.evidence.page_bars import PageBar


def check_bar_counts(
    score: Score, bars: Sequence[PageBar], spans: Sequence[Span], written: Sequence[BarSummary], are_all_known: bool
) -> Iterator[Dispute]:
    """Report unpaired bars. Unless the pages' bars `are_all_known`, the plan may go on past them."""
    for (in_plan, on_page), group in groupby(spans, lambda span: (len(span.written), len(span.printed))):
        run = list(group)
        numbers = [n + 1 for span in run for n in span.written]
        printed = [bars[n] for span in run for n in span.printed]
        if not in_plan:
            yield _skipped(score, run[0].written.start, printed)
        elif not on_page:
            known = [number for number in numbers if written[number - 1].outline is not None]
            if known and (are_all_known or run[0].printed.start < len(bars)):
                yield _surplus(known, written, BarLabels(score))
        elif in_plan != on_page:
            yield from (_divided(span, bars) for span in run)


def _dispute(numbers: Sequence[int], cause: str, text: str, account: str, printed: Sequence[PageBar] = ()) -> Dispute:
    spots = printed[0].spots if printed else []
    first, *later = numbers
    return Dispute(first, 0, "bars", cause, text, spots=spots, later_bars=later, is_whole_bar=True, account=account)


def _skipped(score: Score, before: int, printed: Sequence[PageBar]) -> Dispute:
    """A dispute about printed bars that the plan lacks after its first `before` bars."""
    where = "after this bar" if before >= len(score.bars) else "before this bar"
    is_silent = all(bar.cells and not any(cell.heads for cell in bar.cells) for bar in printed)
    remedy = "check the count of rests, or `correct` the layout" if is_silent else "insert what is missing"
    text = (
        f"{where} the plan lacks {name_bars([bar.number for bar in printed])} of the pages, "
        f"on page {printed[0].page.id}{''.join(f' system {each.system.number}' for each in printed[0].stretches[:1])}; "
        f"{remedy}"
    )
    count = "a bar" if len(printed) == 1 else f"{len(printed)} bars"
    place = page_words(printed[0].page.id)
    if printed[0].stretches:
        place = f"system {printed[0].stretches[0].system.number} of {place}"
    account = f"{where} the score lacks {count}{' of rest' if is_silent else ''}, printed in {place}"
    return _dispute([min(before + 1, len(score.bars))], "skipped", text, account, printed)


def _surplus(numbers: list[int], written: Sequence[BarSummary], labels: BarLabels) -> Dispute:
    first, count = numbers[0] - 1, len(numbers)
    own = written[first : first + count]
    is_doubled = own[0].outline and own in (written[max(first - count, 0) : first], written[first + count :][:count])
    what = "written twice" if is_doubled else "not found on the pages"
    remedy = "see `view --overlay`, then delete them or `correct` the layout"
    text = f"{name_bars(numbers)} of the plan {'is' if count == 1 else 'are'} {what}; {remedy}"
    account = f"{labels.names(numbers)} {'is' if count == 1 else 'are'} {'in the score twice' if is_doubled else what}"
    return _dispute(numbers, "doubled" if is_doubled else "surplus", text, account)


def _divided(span: Span, bars: Sequence[PageBar]) -> Dispute:
    printed = [bars[n] for n in span.printed]
    first, last = printed[0], printed[-1]
    if len(printed) == 1:
        text, mend = f"this bar and the next are one on the page, bar {first.number}", f"bar {first.number}: split"
        account = "this bar and the next seem to be one bar on the page"
    else:
        text = f"this bar is two on the page, {first.number} and {last.number}"
        account = "this bar seems to be two bars on the page"
        is_one_line = first.stretches[-1].system is last.stretches[0].system
        mend = f"bars {first.number}-{last.number}: merge" if is_one_line else f"bar {last.number}: continues"
    text += f'; if the plan is right, `correct` the layout with "{mend}"'
    return _dispute([n + 1 for n in span.written], "barline", text, account, printed)
