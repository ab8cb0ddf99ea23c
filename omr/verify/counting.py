"""Our count of pages and bars, held against what the pages print. Each cause is one finding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from scorewright.core.findings import Finding
from scorewright.core.score.bar_labels import BarLabels
from scorewright.core.score.model import Score
from scorewright.ingest.piece import Piece, PiecePage, name_bars, name_pages
from scorewright.omr.verify.bar_alignment import Span
from scorewright.omr.verify.disputes import Dispute
from scorewright.omr.verify.doubled_pages import find_doubles
from scorewright.omr.verify.landmarks import Landmark, MusicPage, find_landmarks, steps_between
from scorewright.omr.verify.page_bars import PageBar
from scorewright.omr.verify.page_order import PageOrder, Turn, by_page_numbers
from scorewright.omr.verify.plain_words import page_words, pages_words
from scorewright.omr.verify.printed import PrintedPage, Spot
from scorewright.omr.verify.tally import Step, TalliedBar, count_to, tally_bars

ON_A_SCAN = 0.8
# Barlines that may be missed or false in one line. A greater miss has another cause.
MOST_BARLINES = 3


@dataclass
class Count:
    disputes: list[Dispute] = field(default_factory=list)
    # They ask for nothing.
    notes: list[Finding] = field(default_factory=list)
    # Where the score departs from the pages' bars for a cause that is named here.
    explained: set[Span] = field(default_factory=set)
    # Bars of rest that the score rightly has and the layout lacks, with the index of the printed rest.
    rests: dict[Span, int] = field(default_factory=dict)


def check_count(
    score: Score, piece: Piece, printed: Mapping[str, PrintedPage], bars: Sequence[PageBar], spans: Sequence[Span]
) -> Count:
    return _Counting(score, piece).run(list(_unbroken(piece, printed, tally_bars(score, bars, spans))))


def _unbroken(piece: Piece, printed: Mapping[str, PrintedPage], bars: list[TalliedBar]) -> Iterator[list[MusicPage]]:
    """Runs of pages that were read. Nothing can be counted across a page that was not."""
    by_page = {page: list(own) for page, own in groupby(bars, lambda bar: bar.printed.page)}
    run: list[MusicPage] = []
    passed_over: list[PiecePage] = []
    for page in piece.pages:
        if page.id in printed and page in by_page and page.systems and not page.lacks_bars:
            run.append(MusicPage(page, printed[page.id], by_page[page], passed_over))
            passed_over = []
        elif page.kind in ("blank", "text", "skip"):
            passed_over.append(page)
        else:
            yield run
            run, passed_over = [], []
    yield run


class _Counting:
    def __init__(self, score: Score, piece: Piece) -> None:
        self.piece, self.labels, self.count = piece, BarLabels(score), Count()

    def run(self, runs: list[list[MusicPage]]) -> Count:
        pages = [page for run in runs for page in run]
        find_landmarks(pages)
        doubles = _strays(pages, find_doubles(pages))
        for is_double, group in groupby(pages, doubles.__contains__):
            if is_double:
                self._doubled({page: doubles[page] for page in group})
        for run in filter(None, ([page for page in run if page not in doubles] for run in runs)):
            for joined in self._joined(run):
                self._count_bars(joined)
        return self.count

    def _doubled(self, doubles: dict[MusicPage, MusicPage]) -> None:
        bars = [bar for page in doubles for bar in page.bars]
        both = [*bars, *(bar for page in dict.fromkeys(doubles.values()) for bar in page.bars)]
        copies, firsts = [page.page for page in doubles], [page.page for page in doubles.values()]
        verb = "repeats" if len(copies) == 1 else "repeat"
        fact = f"{pages_words(copies)} {verb} {pages_words(firsts)}"
        self.count.explained |= {span for bar in both for span in bar.mismatches if not span.written}
        if sum(bar.surplus for bar in both) == -len(bars):
            self._note(f"{fact}, and the score has that music once", copies[0])
            return
        positions = [bar.position for bar in bars]
        text = (
            f"{fact}, so {name_bars(positions)} are doubled; take the copy out of the input, "
            f'or `correct` with "page {name_pages(copies)}: skip" and delete those bars'
        )
        account = f"{fact}, so {self.labels.names(positions)} are there twice; delete them unless they are meant to be"
        self._dispute(bars, "doubled page", text, account, bars[0].printed.spots, [*doubles, *doubles.values()])

    def _joined(self, pages: list[MusicPage]) -> Iterator[list[MusicPage]]:
        """In their right order, and parted where pages are missing."""
        order = PageOrder(pages)
        best = order.best()
        if best != pages:
            self._disordered(pages, best)
        run = best[:1]
        for page in best[1:]:
            turn = order.turn(run, page)
            if turn and not turn.follows:
                self._gap(run[-1], page, turn)
                yield run
                run = []
            run.append(page)
        yield run

    def _disordered(self, pages: list[MusicPage], best: list[MusicPage]) -> None:
        moved = [n for n, (page, right) in enumerate(zip(pages, best, strict=True)) if page is not right]
        given, right = pages[moved[0] : moved[-1] + 1], best[moved[0] : moved[-1] + 1]
        order = ", ".join(page.page.id for page in right)
        if any(_is_chosen(before.page, page.page) for before, page in pairwise(given)):
            self._note(f"the pages are in the order chosen with --pages; their numbers give {order}", given[0].page)
            return
        bars = [bar for page in given for bar in page.bars]
        near = [*(page.bars[-1] for page in pages[: moved[0]][-1:]), *bars]
        self.count.explained |= {s for bar in near for s in bar.mismatches if not s.written or not s.printed}
        fact = f"the pages are out of order: by their printed numbers they go {order}"
        statement = f"pages: order {name_pages(page.page for page in right)}"
        text = f'{fact}; `correct` with "{statement}" and move the bars to match, or give the pages in that order'
        account = f"{fact}; put them in that order and transcribe again"
        self._dispute(bars, "page order", text, account, bars[0].printed.spots, given)

    def _gap(self, before: MusicPage, page: MusicPage, turn: Turn) -> None:
        between = f"between {page_words(before.page.id)} and {page_words(page.page.id)}"
        if _is_chosen(before.page, page.page):
            self._note(f"the pages were chosen with --pages, and {between} {turn.evidence}", page.page)
        elif skipped := [each for each in page.passed_over if each.kind == "skip"]:
            self._note(f"a correction skips {pages_words(skipped)}, and {between} {turn.evidence}", page.page)
        elif turn.is_between_pieces:
            self._note(f"{between} {turn.evidence}; a new piece starts there, so no bar is lacking", page.page)
        else:
            cause = "missing or out of order" if turn.goes_back else "missing"
            rest = ", or a multi-bar rest there has the wrong length" if turn.may_be_a_rest else ""
            fact = f"a page seems to be {cause} {between}{rest}: {turn.evidence}"
            text = f"{fact}; give all the pages, in order, and start again"
            if turn.may_be_a_rest:
                text += ', or `correct` the rest with "bar N: rest COUNT"'
            account = f"{fact}; check the pages against the original, and transcribe again with all of them"
            spots = [turn.landmark.spot] if turn.landmark else []
            self._dispute(page.bars[:1], "missing page", text, account, spots, [before, page])

    def _count_bars(self, pages: list[MusicPage]) -> None:
        numbers = [number for page in pages for number in page.bar_numbers]
        for step, number in zip(steps_between([b for page in pages for b in page.bars], numbers), numbers, strict=True):
            if not step or not step.miss:
                continue
            if any(bar.mismatches for bar in step.bars[:-1]):
                self._accept_rests(step, number)
            elif not _is_an_excerpt(step):
                own = [page for page in pages if any(bar.printed.page is page.page for bar in step.bars)]
                self._miscounted(step, number, own)

    def _accept_rests(self, step: Step, number: Landmark) -> None:
        """Score and layout differ here, which is reported anyway, unless the score has a long rest right."""
        differing = [bar for bar in step.bars[:-1] if bar.mismatches]
        mended = count_to(step.start, step.bars, number.value - sum(bar.surplus for bar in differing))
        if mended and not mended.miss and all(bar.differs_in_rests for bar in differing):
            for bar in differing:
                self.count.explained.update(bar.mismatches)
                self.count.rests |= {span: bar.printed.number - 1 for span in bar.mismatches if not span.printed}

    def _miscounted(self, step: Step, number: Landmark, pages: list[MusicPage]) -> None:
        bars, size = step.bars[:-1], abs(step.miss)
        amount = f"{size} {'bar' if size == 1 else 'bars'} too {'few' if step.miss > 0 else 'many'}"
        place = f"on {page_words(number.spot.page)}"
        fact = f"bar number {number.value} is printed {place} where the count gives {number.value - step.miss}"
        positions = [bar.position for bar in bars]
        if rests := _suspect_rests(bars, step.miss):
            bars = [rest[0] for rest in rests]
            cause = plain_cause = "a multi-bar rest probably has the wrong length"
            remedy = '`correct` with "bar N: rest COUNT"'
            if len(rests) == 1:
                cause = plain_cause = f"the rest here should probably last {_bars(len(rests[0]) + step.miss)}"
                remedy = f'`correct` with "bar {bars[0].printed.number}: rest {len(rests[0]) + step.miss}"'
        elif size <= MOST_BARLINES:
            cause = "a barline was probably missed" if step.miss > 0 else "a barline is probably false"
            plain_cause, remedy = "compare the barlines", "see `view --overlay` and `correct` the layout"
        else:
            cause = plain_cause = "a line of music may be lost" if step.miss > 0 else "a line of music may be doubled"
            remedy = "see `view --overlay` and `correct` the layout"
        if any(by_page_numbers([before], page) != Turn(True) for before, page in pairwise(pages)):
            cause, plain_cause = (f"{each}, unless a page is missing" for each in (cause, plain_cause))
        text = f"{fact}, so there {'is' if size == 1 else 'are'} {amount} in {name_bars(positions)}: {cause}; {remedy}"
        account = f"{fact}, so the score has {amount} in {self.labels.names(positions)}; {plain_cause}"
        self._dispute(bars, "bar number", text, account, [*bars[0].printed.spots, number.spot], pages)

    def _dispute(
        self, bars: Sequence[TalliedBar], cause: str, text: str, account: str, spots: list[Spot], pages: list[MusicPage]
    ) -> None:
        first, *later = sorted({bar.position for bar in bars})
        certainty = 1.0 if all(page.printed.is_exact for page in pages) else ON_A_SCAN
        self.count.disputes.append(
            Dispute(first, 0, "bars", cause, text, certainty, "", spots, [], later, is_whole_bar=True, account=account)
        )

    def _note(self, text: str, page: PiecePage) -> None:
        plain = text.replace("chosen with --pages", "chosen by number")
        note = Finding(text, severity="note", kind="page", source="proofreader", plain=plain, page=page.id)
        self.count.notes.append(note)


def _strays(pages: list[MusicPage], doubles: dict[MusicPage, MusicPage]) -> dict[MusicPage, MusicPage]:
    """Of two like pages, the one that is out of its place, with the other. As a rule that is the later."""
    order, previous = PageOrder(pages), {page: before for before, page in pairwise(pages)}
    strays = {}
    for copy, first in doubles.items():
        turns = [order.turn([previous[page]], page) if page in previous else None for page in (first, copy)]
        is_early = turns[0] and not turns[0].follows and turns[1] and turns[1].follows and previous[copy] not in doubles
        if is_early and first not in strays:
            strays[first] = copy
        else:
            strays[copy] = first
    return strays


def _is_chosen(before: PiecePage, page: PiecePage) -> bool:
    """Whether `--pages` left pages out between them, or put them in this order."""
    return page.input_page - before.input_page != page.sheet - before.sheet


def _is_an_excerpt(step: Step) -> bool:
    """One may start at any bar without saying so, and a sheet of them jumps at a double barline."""
    counted = step.bars[:-1]
    if abs(step.miss) <= MOST_BARLINES or any(bar.is_multirest for bar in counted):
        return False
    if step.start is None:
        return step.miss > 0 and not any(bar.printed.is_silent for bar in counted)
    return any(bar.starts_section and bar.starts_line for bar in step.bars[1:])


def _suspect_rests(bars: Sequence[TalliedBar], miss: int) -> list[list[TalliedBar]]:
    """The printed rests, each as its bars, that could account for the miss."""
    silent = (bar for bar in bars if bar.printed.is_silent)
    rests = [list(own) for _, own in groupby(silent, lambda bar: bar.printed.stretches[0])]
    long_enough = [rest for rest in rests if len(rest) + miss > 0]
    counted = [rest for rest in long_enough if len(rest) > 1]
    # A rest whose figure was not read is one silent bar.
    return long_enough if miss > 0 and (counted or miss > 1) else counted


def _bars(count: int) -> str:
    return "1 bar" if count == 1 else f"{count} bars"
