"""A page while it is being assembled: its symbols in staff spaces, and what has been made of them so far."""

from collections.abc import Container, Iterable
from dataclasses import replace
from statistics import median_high
from typing import NamedTuple

from scorewright.core.findings import Severity
from scorewright.omr.assemble.common.costs import EXPORT_COSTS, scan_costs
from scorewright.omr.assemble.common.model import Chord, Figures, Harmony, PrintedTempo, Rehearsal, Row, System, Upright
from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import Box, Glyph, PageSymbols, Point, Stroke, Word

# How far apart the two ends of an upright stroke may lie horizontally.
MAX_UPRIGHT_SLANT = 0.12
# A wider stroke is a background or a border.
MAX_STROKE_WIDTH = 5


class Remark(NamedTuple):
    box: Box
    message: str
    # None stands for the nearest row, if any is near.
    row: Row | None
    kind: str
    severity: Severity


class WorkingPage:
    """A page while it is being assembled. Each step removes the symbols that it reads, so the rest is unexplained."""

    def __init__(self, page: PageSymbols) -> None:
        self.id = page.id
        # A tablature's lines lie further apart, and a single line has no spacing of its own.
        usual = [staff.space for staff in page.staves if staff.lines == 5]
        self.scale = median_high(usual or [staff.space / (1.5 if staff.lines > 3 else 1) for staff in page.staves])
        self.millimetres = page.unit * self.scale
        self.width, self.height = page.width / self.scale, page.height / self.scale
        self.is_exact = not page.is_scanned
        self.costs = EXPORT_COSTS if self.is_exact else scan_costs()
        box, point = self._box, self._point
        self.rows = [
            Row(box(Box(s.left, s.top, s.right, s.bottom)), s.lines, s.space / self.scale) for s in page.staves
        ]
        self.glyphs = [Glyph(g.name, box(g.box), g.confidence, g.alternatives, g.step, g.stems) for g in page.glyphs]
        self.faint = [replace(glyph, box=box(glyph.box)) for glyph in page.faint]
        # Whatever becomes of them, and with those that were too faint to be read.
        self.detected = [*self.glyphs, *self.faint]
        self.stems = [replace(stem, root=point(stem.root), tip=point(stem.tip)) for stem in page.stems]
        self.words = [
            replace(w, box=box(w.box), baseline=w.baseline / self.scale, size=w.size / self.scale) for w in page.words
        ]
        self.beams = [
            replace(b, start=point(b.start), end=point(b.end), thickness=b.thickness / self.scale) for b in page.beams
        ]
        self.curves = [replace(c, start=point(c.start), middle=point(c.middle), end=point(c.end)) for c in page.curves]
        self.hairpins = [replace(hairpin, box=box(hairpin.box)) for hairpin in page.hairpins]
        self.grids = [replace(grid, box=box(grid.box), fret_gap=grid.fret_gap / self.scale) for grid in page.grids]
        self.harmony: list[Harmony] = []
        self.figures: list[Figures] = []
        self.tempos: list[PrintedTempo] = []
        self.rehearsals: list[Rehearsal] = []
        self.unexplained, self.covered = list(map(box, page.unexplained)), list(map(box, page.covered))
        self.uprights: list[Upright] = []
        # The strokes that are horizontal or slanted.
        self.lines: list[Stroke] = []
        for stroke in page.strokes:
            start, end, width = point(stroke.start), point(stroke.end), stroke.width / self.scale
            if width > MAX_STROKE_WIDTH:
                continue
            if abs(start.x - end.x) < min(MAX_UPRIGHT_SLANT, abs(start.y - end.y)):
                top, bottom = sorted((start.y, end.y))
                x = (start.x + end.x) / 2
                self.uprights.append(Upright(x, top, bottom, width, stroke.dashed, stroke.confidence))
            else:
                self.lines.append(Stroke(min(start, end), max(start, end), width, stroke.dashed))
        self.systems: list[System] = []
        # The box of each system that is wholly in a notation that is not read.
        self.other_notation: list[Box] = []
        self.chords: list[Chord] = []
        self.remarks: list[Remark] = []

    def _box(self, box: Box) -> Box:
        scale = self.scale
        return Box(box.left / scale, box.top / scale, box.right / scale, box.bottom / scale)

    def _point(self, point: Point) -> Point:
        return Point(point.x / self.scale, point.y / self.scale)

    def unscaled(self, box: Box) -> Box:
        """Convert a box from staff spaces back to the coordinates of the page's symbols."""
        return Box(*(side * self.scale for side in box))

    def named(self, names: Container[str]) -> list[Glyph]:
        return [glyph for glyph in self.glyphs if glyph.name in names]

    def take(self, names: Container[str]) -> list[Glyph]:
        taken = self.named(names)
        self.glyphs = [glyph for glyph in self.glyphs if glyph.name not in names]
        return taken

    def use(self, used: Iterable[Glyph | Word | Stroke]) -> None:
        """Remove symbols that have been read, so that no later step sees them."""
        if gone := set(used):
            self.glyphs = [glyph for glyph in self.glyphs if glyph not in gone]
            self.words = [word for word in self.words if word not in gone]
            self.lines = [line for line in self.lines if line not in gone]

    def drop(self, chord: Chord) -> None:
        for chords in (chord.bar.chords, chord.row.chords, self.chords, chord.beam):
            if chord in chords:
                chords.remove(chord)

    def nearest_row(self, x: float, y: float) -> Row:
        return min(self.rows, key=lambda row: row.distance(y) + max(row.box.left - x, x - row.box.right, 0) / 2)

    def rows_around(self, x: float, y: float) -> tuple[Row | None, Row | None]:
        """The nearest row whose middle is above the point, and the nearest below it."""
        near = [row for row in self.rows if row.box.left - 8 < x < row.box.right + 4] or self.rows
        above = max((row for row in near if row.box.y <= y), key=lambda row: row.box.y, default=None)
        below = min((row for row in near if row.box.y > y), key=lambda row: row.box.y, default=None)
        return above, below

    def chords_by_x(self) -> ByPlace[Chord]:
        return ByPlace(self.chords, lambda chord: chord.x)

    def remark(
        self, box: Box, message: str, row: Row | None = None, *, kind: str, severity: Severity = "warning"
    ) -> None:
        """Record a message for a musician. A warning says that the music may be wrong, and makes its bar doubtful."""
        self.remarks.append(Remark(box, message, row, kind, severity))
