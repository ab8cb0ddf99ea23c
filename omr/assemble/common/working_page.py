"""One page's symbols in staff spaces. Each step takes those that it understands, so what is left is unexplained."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from statistics import median_high
from typing import Generic, NamedTuple, TypeVar

from scorewright.core.findings import Severity
from scorewright.omr.assemble.common.model import Chord, Row, System, Upright
from scorewright.omr.model.symbols import Box, Glyph, PageSymbols, Point, Stroke, Word

Item = TypeVar("Item")

MAX_LEAN = 0.12


class ByPlace(Generic[Item]):
    """Items in the order of one coordinate."""

    def __init__(self, items: Iterable[Item], place: Callable[[Item], float]) -> None:
        self.items = sorted(items, key=place)
        self._places = [place(item) for item in self.items]

    def between(self, low: float, high: float) -> list[Item]:
        return self.items[bisect_left(self._places, low) : bisect_right(self._places, high)]


class Remark(NamedTuple):
    box: Box
    message: str
    # None for the nearest, if any is near.
    row: Row | None
    kind: str
    severity: Severity


class Sheet:
    def __init__(self, page: PageSymbols) -> None:
        self.id = page.id
        # A tablature's lines lie further apart, and a single line has no spacing of its own.
        usual = [staff.space for staff in page.staves if staff.lines == 5]
        self.scale = median_high(usual or [staff.space / (1.5 if staff.lines > 1 else 1) for staff in page.staves])
        self.millimetres = page.unit * self.scale
        self.width, self.height = page.width / self.scale, page.height / self.scale
        self.is_exact = not page.is_scanned
        box, point = self._box, self._point
        self.rows = [
            Row(box(Box(s.left, s.top, s.right, s.bottom)), s.lines, s.space / self.scale) for s in page.staves
        ]
        self.glyphs = [Glyph(g.name, box(g.box), g.confidence, g.alternatives) for g in page.glyphs]
        self.words = [
            replace(w, box=box(w.box), baseline=w.baseline / self.scale, size=w.size / self.scale) for w in page.words
        ]
        self.beams = [
            replace(b, start=point(b.start), end=point(b.end), thickness=b.thickness / self.scale) for b in page.beams
        ]
        self.curves = [replace(c, start=point(c.start), middle=point(c.middle), end=point(c.end)) for c in page.curves]
        self.hairpins = [replace(hairpin, box=box(hairpin.box)) for hairpin in page.hairpins]
        self.unexplained, self.covered = list(map(box, page.unexplained)), list(map(box, page.covered))
        self.uprights: list[Upright] = []
        # Level or slanted.
        self.lines: list[Stroke] = []
        for stroke in page.strokes:
            start, end, width = point(stroke.start), point(stroke.end), stroke.width / self.scale
            if abs(start.x - end.x) < min(MAX_LEAN, abs(start.y - end.y)):
                top, bottom = sorted((start.y, end.y))
                x = (start.x + end.x) / 2
                self.uprights.append(Upright(x, top, bottom, width, stroke.dashed, stroke.confidence, stroke.hooks))
            else:
                self.lines.append(Stroke(min(start, end), max(start, end), width, stroke.dashed))
        self.systems: list[System] = []
        # Around each system that has nothing but notation of a kind that is not read.
        self.other_notation: list[Box] = []
        self.chords: list[Chord] = []
        self.remarks: list[Remark] = []

    def _box(self, box: Box) -> Box:
        scale = self.scale
        return Box(box.left / scale, box.top / scale, box.right / scale, box.bottom / scale)

    def _point(self, point: Point) -> Point:
        return Point(point.x / self.scale, point.y / self.scale)

    def on_page(self, box: Box) -> Box:
        return Box(*(side * self.scale for side in box))

    def named(self, names: Container[str]) -> list[Glyph]:
        return [glyph for glyph in self.glyphs if glyph.name in names]

    def take(self, names: Container[str]) -> list[Glyph]:
        taken = self.named(names)
        self.glyphs = [glyph for glyph in self.glyphs if glyph.name not in names]
        return taken

    def use(self, used: Iterable[Glyph | Word | Stroke]) -> None:
        if gone := set(used):
            self.glyphs = [glyph for glyph in self.glyphs if glyph not in gone]
            self.words = [word for word in self.words if word not in gone]
            self.lines = [line for line in self.lines if line not in gone]

    def drop(self, chord: Chord) -> None:
        for chords in (chord.measure.chords, chord.row.chords, self.chords, chord.beam):
            if chord in chords:
                chords.remove(chord)

    def nearest_row(self, x: float, y: float) -> Row:
        return min(self.rows, key=lambda row: row.distance(y) + max(row.box.left - x, x - row.box.right, 0) / 2)

    def rows_around(self, x: float, y: float) -> tuple[Row | None, Row | None]:
        """The nearest whose middle is above the point, and below it."""
        near = [row for row in self.rows if row.box.left - 8 < x < row.box.right + 4] or self.rows
        above = max((row for row in near if row.box.y <= y), key=lambda row: row.box.y, default=None)
        below = min((row for row in near if row.box.y > y), key=lambda row: row.box.y, default=None)
        return above, below

    def chords_by_x(self) -> ByPlace[Chord]:
        return ByPlace(self.chords, lambda chord: chord.x)

    def remark(
        self, box: Box, message: str, row: Row | None = None, *, kind: str, severity: Severity = "warning"
    ) -> None:
        """For a musician to read. A warning says that the music may be wrong, and makes its bar doubtful."""
        self.remarks.append(Remark(box, message, row, kind, severity))


def height_at(start: Point, end: Point, x: float) -> float:
    return start.y + (end.y - start.y) * (x - start.x) / max(end.x - start.x, 1e-6)
