"""A request for pictures, and its resolution into pages to prepare, pictures to show, and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from scorewright.core.errors import InputError, UsageError
from scorewright.core.ranges import format_ranges, parse_ranges
from scorewright.ingest.numbered.on_demand import OnDemandPiece
from scorewright.ingest.numbered.piece import Piece, PiecePage, PieceSystem, name_pages
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.views.allowance import MOST_PICTURES
from scorewright.ingest.views.opening import FindSigns
from scorewright.ingest.views.parts import PlanSoFar, staves_named
from scorewright.ingest.views.passage import Passage
from scorewright.ingest.views.pictures import Picture, PicturePlanner
from scorewright.ingest.views.regions import parse_region
from scorewright.ingest.views.selection import Selection

_WHOLE_PAGE = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Request:
    page: str | None = None
    system: str | None = None
    bars: str | None = None
    staves: str | None = None
    region: str | None = None
    unwritten: bool = False
    overlay: bool = False
    skip: int = 0
    whole: bool = False
    # Whether one bar of one staff is also shown in close-up.
    close_up: bool = False

    @property
    def by_bar(self) -> bool:
        return bool(self.system or self.bars or self.staves or self.unwritten)

    @property
    def is_page_with_bars(self) -> bool:
        return bool(self.page) and not (self.by_bar or self.region or self.overlay or self.whole)

    def places(self) -> list["Request"]:
        """`bars` such as "5:4, 6:violas" are a request for each bar with its own staves."""
        if ":" not in (self.bars or ""):
            return [self]
        places = [[word.strip() for word in place.split(":")] for place in (self.bars or "").split(",")]
        if self.staves or self.unwritten or not all(len(place) == 2 and all(place) for place in places):
            raise UsageError(
                f'bars {self.bars!r}: write each as bar:staff, as in "5:4, 6:violas", with no `staves` or `next`'
            )
        return [replace(self, bars=bar, staves=staves) for bar, staves in dict.fromkeys(map(tuple, places))]

    def check(self) -> None:
        if self.skip < 0:
            raise UsageError(f"skip is {self.skip}; it counts the pictures already seen, from 0")
        if self.region and self.by_bar:
            raise UsageError("a region is a rectangle of a page; give it with `page` alone")
        if self.overlay and (self.staves or self.unwritten):
            raise UsageError("an overlay shows whole pages or systems; leave out `staves` and `next`")
        if self.whole and (self.by_bar or self.region):
            raise UsageError("`whole` shows pages without their bar views; give it with `page` alone")


class ResolvedRequest:
    def __init__(self, workdir: Workdir, request: Request, plan: PlanSoFar, find_signs: FindSigns) -> None:
        request.check()
        if plan.problem and request.unwritten:
            raise InputError(plan.problem)
        self._workdir, self._request, self._plan, self._find_signs = workdir, request, plan, find_signs
        self._region = parse_region(request.region) if request.region else None
        self._on_demand = OnDemandPiece(workdir)
        self._planner = PicturePlanner(workdir, plan)
        self._prepare()
        self._pages = self._named_pages()
        self._selection = self._select()
        # Pages that were reached and could not be shown.
        self._passed: list[PiecePage] = []

    @property
    def piece(self) -> Piece:
        return self._on_demand.piece

    @property
    def waits_for_pages(self) -> bool:
        """Whether pending pages may hold more of what was asked for."""
        if self._request.bars and not re.search(r"(-|–|—|\.\.)\s*([,;]|$)", self._request.bars):
            return False
        pages = self._pages
        if self._request.unwritten:
            # Bars cannot be told from written ones until they have numbers.
            pages = self.piece.pages[: max(map(self.piece.pages.index, pages)) + 1]
        return any(page.kind == "pending" for page in pages)

    def pictures(self) -> Iterator[Picture]:
        request = self._request
        # Pictures after a pending page would later change their places, which `skip` counts.
        pages = list(takewhile(lambda page: page.kind != "pending", self._pages))
        if self._region:
            for page in self._showable(pages):
                yield from self._planner.region(page, self._region, marked=request.overlay)
        elif request.by_bar and request.overlay:
            for page, system in self._systems(pages):
                if not system.bars or any(self._selection.passages(page, system)):
                    yield self._planner.whole_system(page, system)
        elif request.by_bar:
            yield from self._reading_size(pages)
        else:
            for page in self._showable(pages):
                yield self._planner.whole_page(page, marked=request.overlay)
                if request.is_page_with_bars:
                    yield from self._reading_size([page])
                    if page.lacks_bars and not page.systems:
                        yield from self._planner.region(page, _WHOLE_PAGE)

    def notes(self) -> list[str]:
        """What the pictures planned so far leave out."""
        notes = [f"The plan was not used: {self._plan.problem}."] if self._plan.problem else []
        if hidden := self._selection.hidden:
            notes.append(f"Staves {self._request.staves} are not printed in bars {format_ranges(hidden)}.")
        for page in self._passed:
            if problem := self._workdir.page(page.id).problem:
                notes.append(f"Page {page.id} cannot be shown: {problem}.")
        lacking = [page for page in self.piece.pages if page.lacks_bars and page.kind != "pending"]
        if lacking:
            notes.append(
                f"Bars are missing from the numbering on page {name_pages(lacking)}: view each by `page`, then tell "
                f'`correct` "page {lacking[0].id}: 12 bars" (as you count them), "page {lacking[0].id}: skip", '
                "or its systems."
            )
        if pending := [page for page in self.piece.pages if page.kind == "pending"]:
            notes.append(
                f"Page {name_pages(pending)} is not prepared yet, so bars after {self.piece.bar_count} have no "
                "numbers; asking for them prepares more."
            )
        notes += [f"Correction {number} is not applied: {why}." for number, why in self.piece.stale.items()]
        return notes

    def _prepare(self) -> None:
        request, on_demand = self._request, self._on_demand
        if request.bars:
            numbers = [int(number) for number in re.findall(r"\d{1,9}", request.bars)]
            on_demand.prepare_until(lambda piece: piece.bar_count >= max(numbers, default=0))
        elif request.page or not (request.unwritten or request.staves):
            numbers = (
                self.piece.page_numbers_named(request.page)
                if request.page
                else [page.number for page in self.piece.pages]
            )
            # Each page gives at least one picture.
            reached = numbers[: request.skip + MOST_PICTURES + 1]
            on_demand.prepare_pages(reached, numbered=not self._region or request.overlay)
        else:
            on_demand.prepare_until(self._has_wanted_bars)

    def _has_wanted_bars(self, piece: Piece) -> bool:
        if not piece.bar_count:
            return False
        selection = self._select()
        return any(
            selection.numbers(page.counted_bars) or any(any(selection.passages(page, s)) for s in page.systems)
            for page in piece.pages
        )

    def _named_pages(self) -> list[PiecePage]:
        request, pages = self._request, self.piece.pages
        if request.page:
            pages = self.piece.pages_named(request.page)
        elif request.region or request.system:
            pages = [page for page in pages if page.systems or page.lacks_bars or page.counted] or pages
            if len(pages) > 1:
                what = "region" if request.region else "system"
                raise UsageError(f"say which page the {what} is on; the pages with music are {name_pages(pages)}")
        if request.page and not any(page.width for page in pages):
            problem = self._workdir.page(pages[0].id).problem
            if problem or pages[0].kind != "pending":
                raise InputError(
                    problem or f"page {pages[0].id} was skipped before it was prepared; undo that to see it"
                )
        return pages

    def _select(self) -> Selection:
        request, piece, plan = self._request, self.piece, self._plan
        selection = Selection(
            plan, len(plan.staves) or piece.most_staves, self._find_signs, only_unwritten=request.unwritten
        )
        if request.bars:
            selection = replace(selection, bars=frozenset(piece.bars_named(request.bars)))
        if request.staves and (count := max(selection.score_staves, piece.most_staves if request.system else 0)):
            staves = frozenset(staves_named(request.staves, plan.staves, count))
            by_place = bool(request.system) and not re.search(r"[^\W\d]", request.staves)
            selection = replace(selection, staves=staves, by_place=by_place)
        return selection

    def _showable(self, pages: Sequence[PiecePage]) -> Iterator[PiecePage]:
        for page in pages:
            if page.width:
                yield page
            else:
                self._passed.append(page)

    def _systems(self, pages: Sequence[PiecePage]) -> Iterator[tuple[PiecePage, PieceSystem]]:
        for page in pages:
            if not self._request.system:
                yield from ((page, system) for system in page.systems)
            elif not page.systems:
                raise UsageError(f"page {page.id} has no systems; view it by `page` or `region`")
            else:
                numbers = parse_ranges(self._request.system, len(page.systems), f"page {page.id}'s system")
                yield from ((page, page.systems[number - 1]) for number in numbers)

    def _reading_size(self, pages: Sequence[PiecePage]) -> Iterator[Picture]:
        """A page whose bars were only counted is shown whole, in regions."""
        for counted, run in groupby(pages, lambda page: bool(page.counted) and not self._request.system):
            if counted:
                for page in self._showable([page for page in run if self._selection.numbers(page.counted_bars)]):
                    for index, picture in enumerate(self._planner.region(page, _WHOLE_PAGE)):
                        yield replace(picture, starts_system=not index, starts_bars=not index)
            else:
                systems = self._systems(list(run))
                passages = (passage for page, system in systems for passage in self._selection.passages(page, system))
                if self._request.close_up and len(self._selection.bars or ()) == 1 and not self._request.unwritten:
                    yield from self._with_close_ups(list(passages))
                else:
                    yield from self._planner.passages(passages)

    def _with_close_ups(self, passages: Sequence[Passage]) -> Iterator[Picture]:
        yield from self._planner.passages(passages)
        for passage in passages:
            if len(passage.staves) == 1 and self._request.staves:
                yield from self._planner.close_ups(passage)
