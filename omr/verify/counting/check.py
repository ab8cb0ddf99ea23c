"""Compares our count of pages and bars with the numbers that the pages print. Each cause is one finding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from scorewright.core.describing.bar_labels import BarLabels
from scorewright.core.findings import Finding
from scorewright.core.score.model import Score
from scorewright.ingest.numbered.piece import Piece, PiecePage, name_bars, name_pages
from scorewright.omr.model.plain_words import page_words, pages_words
from scorewright.omr.verify.alignment.bars import Span
from scorewright.omr.verify.counting.bar_numbers import check_bar_numbers, count_dispute, rests_rightly_counted
from scorewright.omr.verify.counting.doubled_pages import find_doubles
from scorewright.omr.verify.counting.landmarks import MusicPage, find_landmarks
from scorewright.omr.verify.counting.page_order import PageOrder, PageTurn
from scorewright.omr.verify.counting.tally import TalliedBar, tally_bars
from scorewright.omr.verify.disputes.dispute import Dispute
from scorewright.omr.verify.evidence.page_bars import PageBar
from scorewright.omr.verify.evidence.printed import PrintedPage


@dataclass
class Count:
    disputes: list[Dispute] = field(default_factory=list)
    # Findings that are only for information.
    notes: list[Finding] = field(default_factory=list)
    # Where the score departs from the pages' bars for a cause that is named here.
    explained: set[Span] = field(default_factory=set)
    # Bars of rest that the score rightly has and the layout lacks, with the index of the printed rest.
    rests: dict[Span, int] = field(default_factory=dict)


def check_count(
    score: Score, piece: Piece, printed: Mapping[str, PrintedPage], bars: Sequence[PageBar], spans: Sequence[Span]
) -> Count:
    return _Counting(score).run(list(_unbroken(piece, printed, tally_bars(score, bars, spans))))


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
    def __init__(self, score: Score) -> None:
        self.labels, self.count = BarLabels(score), Count()

    def run(self, runs: list[list[MusicPage]]) -> Count:
        pages = [page for run in runs for page in run]
        find_landmarks(pages)
        doubles = _strays(pages, find_doubles(pages))
        for is_double, group in groupby(pages, doubles.__contains__):
            if is_double:
                self._doubled({page: doubles[page] for page in group})
        for run in filter(None, ([page for page in run if page not in doubles] for run in runs)):
            for joined in self._joined(run):
                self.count.disputes += check_bar_numbers(joined, self.labels)
                self._accept(rests_rightly_counted(joined))
        return self.count

    def _accept(self, rests: list[TalliedBar]) -> None:
        for bar in rests:
            self.count.explained.update(bar.mismatches)
            self.count.rests |= {span: bar.printed.number - 1 for span in bar.mismatches if not span.printed}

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
        self.count.disputes.append(
            count_dispute(bars, "doubled page", text, account, bars[0].printed.spots, [*doubles, *doubles.values()])
        )

    def _joined(self, pages: list[MusicPage]) -> Iterator[list[MusicPage]]:
        """Put the pages in their right order, and split them into runs where pages are missing."""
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
        self.count.disputes.append(count_dispute(bars, "page order", text, account, bars[0].printed.spots, given))

    def _gap(self, before: MusicPage, page: MusicPage, turn: PageTurn) -> None:
        between = f"between {page_words(before.page.id)} and {page_words(page.page.id)}"
        if _is_chosen(before.page, page.page):
            self._note(f"the pages were chosen with --pages, and {between} {turn.evidence}", page.page)
        elif skipped := [each for each in page.passed_over if each.kind == "skip"]:
            self._note(f"a correction skips {pages_words(skipped)}, and {between} {turn.evidence}", page.page)
        elif turn.is_selection:
            self._note(f"a new piece starts {between}, where {turn.evidence}", page.page)
        else:
            cause = "missing or out of order" if turn.goes_back else "missing"
            rest = ", or a multi-bar rest there has the wrong length" if turn.may_be_a_rest else ""
            fact = f"a page seems to be {cause} {between}{rest}: {turn.evidence}"
            if turn.is_between_pieces:
                fact += ", though a new piece or movement starts there"
            text = f"{fact}; give all the pages, in order, and start again"
            if turn.may_be_a_rest:
                text += ', or `correct` the rest with "bar N: rest COUNT"'
            account = f"{fact}; check the pages against the original, and transcribe again with all of them"
            spots = [turn.landmark.spot] if turn.landmark else []
            self.count.disputes.append(
                count_dispute(page.bars[:1], "missing page", text, account, spots, [before, page])
            )

    def _note(self, text: str, page: PiecePage) -> None:
        plain = text.replace("chosen with --pages", "chosen by number")
        note = Finding(text, severity="note", kind="bars", source="proofreader", plain=plain, page=page.id)
        self.count.notes.append(note)


def _strays(pages: list[MusicPage], doubles: dict[MusicPage, MusicPage]) -> dict[MusicPage, MusicPage]:
    """Map the misplaced one of each two equal pages to the other. As a rule the later one is misplaced."""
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
    return page.input_page - before.input_page != page.number - before.number
