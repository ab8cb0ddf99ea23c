"""Whether one page follows another, by their bar numbers, page numbers and rehearsal marks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scorewright.omr.verify.counting.landmarks import MOST_LOST_PAGES, Landmark, MusicPage, marks_skipped, steps_between
from scorewright.omr.verify.counting.tally import Step, count_to

# A smaller miss, as a share of a page's bars, is a miscount and no lost page.
LEAST_PAGE_SHARE = 0.5
LEAST_PAGE_BARS = 2
# The recogniser easily loses one rehearsal mark.
LEAST_MARKS_LOST_ON_A_SCAN = 2


class PageTurn(NamedTuple):
    """Whether the printed numbers say that one page follows another."""

    follows: bool
    # Where it does not: why, as in "the page numbers go from 2 to 5", and what shows it.
    evidence: str = ""
    landmark: Landmark | None = None
    goes_back: bool = False
    # Only bar numbers say so, and a long rest may be misread.
    may_be_a_rest: bool = False
    # A piece or a movement starts with the second page.
    is_between_pieces: bool = False
    # The pages seem to be gathered from several books, or from far apart in one.
    is_selection: bool = False


class PageOrder:
    def __init__(self, pages: Sequence[MusicPage]) -> None:
        self.pages = pages
        self._marks = [mark.value for page in pages for mark in page.rehearsal_marks]

    def turn(self, before: Sequence[MusicPage], page: MusicPage) -> PageTurn | None:
        """The turn from the last of `before`, or an earlier page if that has no number. None if nothing tells."""
        step = _bar_step(before[-1], page)
        if step and (not step.miss or _is_mended(before[-1], page, step)):
            return PageTurn(True)
        by_number = by_page_numbers(before, page)
        if by_number and (by_number.follows or not step):
            return by_number
        if step and (by_number or _is_a_page_long(step, before[-1], page)):
            number = page.bar_numbers[0]
            evidence = f"bar number {number.value} is printed where {number.value - step.miss} is due"
            if by_number:
                return PageTurn(False, f"{by_number.evidence}, and {evidence}", number, by_number.goes_back)
            may_be_a_rest = any(bar.is_multirest for bar in step.bars[:-1])
            return PageTurn(False, evidence, number, step.miss < 0, may_be_a_rest)
        return self._by_rehearsal_marks(before, page)

    def best(self) -> list[MusicPage]:
        """The pages as they are, unless they follow each other better in another order."""
        pages = list(self.pages)
        turns = {page: self.turn([before], page) for before, page in pairwise(pages)}
        following = {before: page for before, page in pairwise(pages) if _follows(turns[page])}
        broken = {page for pair in pairwise(pages) if _breaks(turns[pair[1]]) for page in pair}
        heads = [page for page in pages if not _follows(turns.get(page))]
        for head in heads:
            last = head
            while last in following:
                last = following[last]
            # Where nothing is amiss, a page that would fit elsewhere is another part's.
            tails = (
                page
                for page in (pages if head in broken or head is pages[0] else filter(broken.__contains__, pages))
                if page not in following and page is not last
                if not page.bars[-1].ends_piece or (page.number and _follows(by_page_numbers([page], head)))
            )
            fitting = [tail for tail in tails if _follows(self.turn([tail], head))]
            if fitting:
                following[min(fitting, key=lambda tail: abs(pages.index(tail) - pages.index(head)))] = head
        led, order = set(following.values()), []
        for page in (page for page in pages if page not in led):
            order.append(page)
            while order[-1] in following:
                order.append(following[order[-1]])
        return order

    def _by_rehearsal_marks(self, before: Sequence[MusicPage], page: MusicPage) -> PageTurn | None:
        marked = next((each for each in reversed(before) if each.rehearsal_marks), None)
        if not marked or not page.rehearsal_marks or page.rehearsal_marks[0].value == 1:
            return None
        last, mark = marked.rehearsal_marks[-1], page.rehearsal_marks[0]
        skipped = marks_skipped(last, mark)
        if skipped == []:
            return PageTurn(True) if marked is before[-1] else None
        # Letters that come again may name the sections of a song.
        is_new = bool(skipped) and set(skipped or ()).isdisjoint(self._marks)
        if not is_new and len(set(self._marks)) < len(self._marks):
            return None
        if skipped and not page.printed.is_exact and len(skipped) < LEAST_MARKS_LOST_ON_A_SCAN:
            return None
        evidence = f"the rehearsal marks go from {last.label.text} to {mark.label.text}"
        return None if _is_between_pieces(before[-1], page) else PageTurn(False, evidence, mark, not is_new)


def by_page_numbers(before: Sequence[MusicPage], page: MusicPage) -> PageTurn | None:
    if not (number := page.number):
        return None
    # Blank pages and pages of text have numbers too.
    least, most = 1, 1 + len(page.passed_over)
    for earlier in reversed(before):
        if earlier.number:
            rise = number.value - earlier.number.value
            if least <= rise <= most:
                return PageTurn(True)
            is_new_book = number.value == 1 or earlier is not before[-1] or bool(page.passed_over)
            if rise == 0 or (rise < least and is_new_book):
                return None
            evidence = f"the page numbers go from {earlier.number.value} to {number.value}"
            is_between = _is_between_pieces(before[-1], page)
            is_selection = is_between and not 0 < rise - most <= MOST_LOST_PAGES
            return PageTurn(False, evidence, number, rise < 0, is_between_pieces=is_between, is_selection=is_selection)
        # A first page seldom prints its number. On a scan any page's may be unread.
        if earlier.bars[0].starts_piece and earlier.printed.is_exact and number.value == least + 1:
            return PageTurn(True)
        least, most = least + 1, most + 1 + len(earlier.passed_over)
    return None


def _is_between_pieces(before: MusicPage, page: MusicPage) -> bool:
    first = page.bars[0]
    return first.starts_piece or (before.bars[-1].printed.barline in ("final", "repeat") and first.printed.shows_metre)


def _bar_step(before: MusicPage, page: MusicPage, surplus: int = 0) -> Step | None:
    """The count from the last bar number of one page to the first of the other, unless the count restarts there."""
    if not page.bar_numbers:
        return None
    last, number = before.bar_numbers[-1] if before.bar_numbers else None, page.bar_numbers[0]
    tail = before.bars[before.bars.index(last.bar) if last else 0 :]
    head = page.bars[: page.bars.index(number.bar) + 1]
    step = count_to(last.value if last else None, [*tail, *head], number.value - surplus)
    return step if step and len(step.bars) > len(head) else None


def _is_mended(before: MusicPage, page: MusicPage, step: Step) -> bool:
    """Whether the score has the right count of some rest that was misread."""
    surplus = sum(bar.surplus for bar in step.bars[:-1] if bar.differs_in_rests)
    mended = _bar_step(before, page, surplus) if surplus else None
    return mended is not None and not mended.miss


def _is_a_page_long(step: Step, before: MusicPage, page: MusicPage) -> bool:
    printed = (sum(len(system.bars) for system in each.page.systems) for each in (before, page))
    # Where the lines of these pages are miscounted, those of this step may be too.
    within = (own for each in (before, page) for own in steps_between(each.bars, each.bar_numbers)[1:])
    worst = max((abs(own.miss) for own in within if own and own.is_plain), default=0)
    if worst and abs(step.miss) <= (worst + 1) * sum(bar.starts_line for bar in step.bars[1:]):
        return False
    return abs(step.miss) >= max(LEAST_PAGE_SHARE * min(printed), LEAST_PAGE_BARS)


def _follows(turn: PageTurn | None) -> bool:
    return turn is not None and turn.follows


def _breaks(turn: PageTurn | None) -> bool:
    return turn is not None and not turn.follows
