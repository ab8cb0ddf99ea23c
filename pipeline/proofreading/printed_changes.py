"""Where each line changes its clef, key or metre, for the views that leave out the bars in which it does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from scorewright.core.errors import ScorewrightError
from scorewright.core.notation.signs import Clef
from scorewright.core.rules.boundaries import sign_in_force
from scorewright.core.score.model import Score
from scorewright.ingest.numbered.piece import Carried, PiecePage, PieceSystem
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.views.opening import Sign, SignKind
from scorewright.ingest.views.parts import PlanSoFar
from scorewright.omr.assemble.common.model import Row, WorkingPage
from scorewright.omr.assemble.page import read_page
from scorewright.omr.assemble.staves.clefs import settle_clefs
from scorewright.omr.assemble.staves.keys import MAX_KEY_GAP, settle_keys
from scorewright.omr.model.symbols import CLEFS, DIGITS, Glyph
from scorewright.omr.pages.page_symbols import symbols_of_pages

# How far the layout's staff may lie from the reader's, and how far before its bar a change may be printed.
SAME_STAFF_SP = 1.5
AHEAD_OF_BAR_SP = 6.0
# The staves of a system print one change within this of each other.
SAME_CHANGE_SP = 4.0
# Of each sign of a key, for those that the detector missed.
KEY_SIGN_SP = 0.9
# A bass clef's dots may be glyphs of their own, and a metre's digits may be text.
LEAST_HALF_WIDTH_SP = 1.1
WIDEST_METRE_SP = 5.0
_METRE_GLYPHS = (*DIGITS, "time-common", "time-cut")


class _Read(NamedTuple):
    # With every sign that was detected, and with only those that agree with the other lines and staves.
    seen: WorkingPage
    settled: WorkingPage
    # All of them, whatever the assembler made of each.
    glyphs: list[Glyph]


class PrintedChanges:
    """Finds a system's clefs, keys and metres. On a scan, the plan adds those that the detector missed."""

    def __init__(self, workdir: Workdir, plan: PlanSoFar) -> None:
        self._workdir, self._plan = workdir, plan
        self._pages: dict[str, _Read | None] = {}

    def __call__(self, page: PiecePage, system: PieceSystem, carried: Sequence[Carried]) -> list[Sign]:
        """`carried` has the score's staves, from 1, for each printed one; it is empty if they are not known."""
        if page.id not in self._pages:
            self._pages[page.id] = self._read(page)
        read = self._pages[page.id]
        settled = list(_signs(read.settled, read.glyphs, system)) if read else []
        if read and read.settled.is_exact:
            return settled
        seen = list(_signs(read.seen, read.glyphs, system)) if read else []
        signs = [sign for sign in settled if not _is_stray_metre(sign, settled, system)]
        for planned in _planned(self._plan, system, carried):
            alike = [s for s in seen if s.is_change and (s.kind, s.staff) == (planned.kind, planned.staff)]
            start = planned.bar_left - AHEAD_OF_BAR_SP * system.space
            there = [s for s in alike if start < s.left < planned.bar_right]
            signs += there or [Sign(planned.kind, planned.staff, planned.x, planned.x, is_found=False)]
        return list(dict.fromkeys(signs))

    def _read(self, page: PiecePage) -> _Read | None:
        """A page that cannot be read, such as a locked one, can still be viewed."""
        if not (self._workdir.path / self._workdir.page(page.id).original).exists():
            return None
        with suppress(ScorewrightError):
            if symbols := symbols_of_pages(self._workdir, [page]).symbols.get(page.id):
                # Nor does a page that trips the assembler hide its picture.
                with suppress(Exception):
                    return _Read(read_page(symbols), _settled(read_page(symbols)), WorkingPage(symbols).glyphs)
        return None


def _settled(page: WorkingPage) -> WorkingPage:
    for _, alike in groupby(page.systems, lambda system: len(system.rows)):
        for rows in zip(*(system.rows for system in alike), strict=True):
            settle_clefs(list(rows))
    settle_keys([], page.systems)
    return page


def _signs(page: WorkingPage, every_glyph: list[Glyph], system: PieceSystem) -> Iterator[Sign]:
    scale = page.scale
    for index, staff in enumerate(system.staves):
        x, y = (staff.left + staff.right) / 2 / scale, (staff.top + staff.bottom) / 2 / scale
        for row in page.rows:
            if not (row.box.left < x < row.box.right and abs(row.box.y - y) < SAME_STAFF_SP):
                continue
            glyphs = sorted((g for g in every_glyph if row.distance(g.box.y) <= 1.5), key=lambda g: g.box.left)
            music = min([row.system.bars[0].right, *(chord.x for chord in row.chords)])
            for kind, place, (at, left, right) in _places(row, glyphs):
                yield Sign(kind, index, left * scale, right * scale, is_change=place > 0 or at > music)


def _places(row: Row, glyphs: list[Glyph]) -> Iterator[tuple[SignKind, int, tuple[float, float, float]]]:
    """Each sign's kind and its place among those of that kind, with the row's x for it and its left and right."""
    for place, (x, _) in enumerate(_without_repeats(row.clefs)):
        yield "clef", place, _around(x, [g for g in glyphs if g.name in CLEFS and g.box.left < x < g.box.right])
    for place, (x, fifths) in enumerate(row.keys):
        yield "key", place, (x, x, _key_end(x, fifths, glyphs))
    for place, (x, _) in enumerate(row.metres):
        end = min([x + WIDEST_METRE_SP, *(chord.x for chord in row.chords if chord.x > x)])
        near = [g for g in glyphs if x - 2 * LEAST_HALF_WIDTH_SP < g.box.x < end and not row.distance(g.box.y)]
        yield "metre", place, _around(x, [glyph for glyph in near if glyph.name in _METRE_GLYPHS])


def _without_repeats(clefs: list[tuple[float, Clef]]) -> list[tuple[float, Clef]]:
    """Drop each clef that changes nothing, since it is often a misread note."""
    return [next(same) for _, same in groupby(clefs, lambda entry: entry[1])]


def _around(x: float, glyphs: list[Glyph]) -> tuple[float, float, float]:
    left = min((glyph.box.left for glyph in glyphs), default=x - LEAST_HALF_WIDTH_SP)
    return x, left, max([x + LEAST_HALF_WIDTH_SP, *(glyph.box.right for glyph in glyphs)])


def _key_end(x: float, fifths: int, glyphs: list[Glyph]) -> float:
    """The x after a key signature's signs, including the naturals that cancel the key before."""
    end, missing = x, abs(fifths)
    for glyph in (glyph for glyph in glyphs if glyph.name in ("sharp", "flat", "natural") and glyph.box.x > x):
        if glyph.box.left - end > MAX_KEY_GAP or (glyph.name != "natural" and not missing):
            break
        end = max(end, glyph.box.right)
        if glyph.name != "natural":
            missing -= 1
    return end + missing * KEY_SIGN_SP


def _is_stray_metre(sign: Sign, seen: list[Sign], system: PieceSystem) -> bool:
    """On a scan, a change that few of the staves show is a misread note."""
    if sign.kind != "metre" or not sign.is_change:
        return False
    alike = {s.staff for s in seen if s.kind == sign.kind and abs(s.left - sign.left) < SAME_CHANGE_SP * system.space}
    return 2 * len(alike) <= len(system.staves)


class _Planned(NamedTuple):
    kind: SignKind
    staff: int
    # Its bar's edges, and about where it is printed.
    bar_left: float
    bar_right: float
    x: float


def _planned(plan: PlanSoFar, system: PieceSystem, carried: Sequence[Carried]) -> Iterator[_Planned]:
    if not (score := plan.score):
        return
    for bar in (bar for bar in system.bars if 0 < bar.number <= len(score.bars) and not bar.continues):
        for index, numbers in enumerate(carried):
            # After an unwritten bar, a sign may only say what has held since the line's start.
            if not numbers or (bar.number > 1 and (bar.number - 1, numbers[0]) not in plan.written):
                continue
            for kind, onset in _changes_in(score, bar.number, numbers[0] - 1):
                if onset:
                    yield _Planned(kind, index, bar.left, bar.right, bar.right - system.space)
                elif bar is not system.bars[0]:
                    # A new clef stands before the barline, and a key or metre after it.
                    x = bar.left - system.space if kind == "clef" else bar.left + system.space
                    yield _Planned(kind, index, bar.left, bar.right, x)


def _changes_in(score: Score, number: int, staff: int) -> Iterator[tuple[SignKind, int]]:
    """The kind and onset of each change of metre, clef or key in a staff's bar."""
    bar = score.bars[number - 1]
    if number > 1 and bar.shows_metre and bar.metre != score.bars[number - 2].metre:
        yield "metre", 0
    for kind in ("clef", "key"):
        marks = [(onset, mark.value) for onset, mark in bar.staves[staff].directions if mark.name == kind]
        before = sign_in_force(score, staff, kind, number) if marks else ""
        for onset, value in marks:
            if value != before:
                yield kind, onset
            before = value
