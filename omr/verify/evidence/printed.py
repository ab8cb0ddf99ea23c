"""What one page prints, as evidence. Lengths are in the page's staff spaces, and nothing here depends on rhythm."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from scorewright.core.notation.signs import Clef
from scorewright.ingest.layout import model as layout
from scorewright.omr.assemble.common.model import Chord, Head, Placed, Row, WorkingPage
from scorewright.omr.assemble.common.numbers import numbers_on
from scorewright.omr.assemble.common.page_layout import layout_of
from scorewright.omr.assemble.doubts.unexplained_ink import unexplained_ink
from scorewright.omr.assemble.figures.fingerings import read_fingerings
from scorewright.omr.assemble.figures.signs import find_figures
from scorewright.omr.assemble.form.endings import join_endings
from scorewright.omr.assemble.form.jumps import settle_repeats
from scorewright.omr.assemble.marks import lines
from scorewright.omr.assemble.marks.drum_marks import read_drum_letters
from scorewright.omr.assemble.marks.note_marks import read_note_marks
from scorewright.omr.assemble.page import read_page
from scorewright.omr.assemble.words.lyric_finding import find_lyric_lines
from scorewright.omr.assemble.words.lyrics import Sung, on_notes
from scorewright.omr.model.grouping import ByPlace, clusters
from scorewright.omr.model.symbols import Box, Curve, Glyph, PageSymbols
from scorewright.omr.verify.evidence.labels import labels_on

if TYPE_CHECKING:
    from scorewright.ingest.arrays import Gray

# Two heads this near on one step are one head with two stems.
SAME_HEAD_SP = 0.35
# The chords of one stack start this near to each other.
SAME_STACK_SP = 0.5
# How far the layout's staff may lie from the reader's.
SAME_STAFF_SP = 1.5


class Spot(NamedTuple):
    """A place on a page, in pixels of the clean page."""

    page: str
    box: Box


@dataclass(eq=False)
class PrintedHead:
    page: "PrintedPage" = field(repr=False)
    head: Head
    # More than one where voices share it.
    chords: list[Chord]

    def __post_init__(self) -> None:
        self.row, self.step, self.box, self.x = self.head.row, self.head.step, self.head.box, self.chords[0].x
        self.confidence = self.head.glyph.confidence

    @property
    def spot(self) -> Spot:
        return self.page.spot(self.box)

    @property
    def clef(self) -> Clef | None:
        return next((clef for x, clef in reversed(self.row.clefs) if x < self.box.x), None)

    @property
    def fifths(self) -> int | None:
        """The key signature in force. None on a line that prints neither clef nor key."""
        return next((key for x, key in reversed(self.row.keys) if x < self.box.x), 0 if self.row.clefs else None)


@dataclass(eq=False)
class Cell:
    """One staff between two barlines."""

    page: "PrintedPage"
    row: Row
    left: float
    right: float

    def __post_init__(self) -> None:
        self.heads = self.page.heads[self.row].between(self.left, self.right)
        self.stacks = clusters(self.heads, lambda head: head.x, SAME_STACK_SP)

    @property
    def rests(self) -> list[Chord]:
        return [chord for chord in self.row.chords if not chord.heads and self.left < chord.box.x < self.right]

    @property
    def repeated_bars(self) -> int:
        """How many bars back its repeat sign reaches, or 0 if it has none."""
        return self.row.system.bar_at((self.left + self.right) / 2).repeated_rows.get(self.row, 0)

    @property
    def has_unexplained_ink(self) -> bool:
        return any(ink.row is self.row and ink.reaches(self.left, self.right) for ink in self.page.unexplained)

    @property
    def box(self) -> Box:
        return self.row.box._replace(left=self.left, right=self.right)


class PrintedPage:
    def __init__(self, symbols: PageSymbols, is_exact: bool, image: Callable[[], "Gray"]) -> None:
        """An exact page was drawn by a notation program; the symbols of any other were detected in its `image`."""
        self.id, self.is_exact, self.image, self._symbols = symbols.id, is_exact, image, symbols
        self.assembled = page = read_page(symbols)
        join_endings(page.systems)
        settle_repeats(page.systems)
        self.labels = labels_on(page)
        self.heads = {row: ByPlace(heads, lambda head: head.box.x) for row, heads in self._heads().items()}
        self.placed: dict[Row, list[Placed]] = defaultdict(list)
        self.sung: dict[Chord, list[Sung]] = defaultdict(list)
        drum_letters = read_drum_letters(page) if page.systems else []
        for sung in (sung for line in find_lyric_lines([page]) for sung in on_notes(line)):
            self.sung[sung.chord].append(sung)
        # The words that were not taken for lyrics.
        self.unsung = page.words + drum_letters
        # What is written like a figure, and was not taken for one.
        self.like_figures = [each.box for each in find_figures(page) if not each.is_dash]
        if page.systems:
            lines.read_octave_lines(page, {})
            lines.read_dynamics(page)
            lines.read_hairpins(page)
            read_note_marks(page)
            read_fingerings(page)
        self.unread_signs = [(word.text, word.box) for word in page.words]
        self.unread_signs += [(number.text, number.box) for number in numbers_on(page) if not number.is_text]
        self.unexplained = unexplained_ink(page) if page.systems else []
        for placed in (each for system in page.systems for bar in system.bars for each in bar.placed):
            self.placed[placed.row].append(placed)
        self._cells: dict[tuple[Row, float, float], Cell] = {}

    def _heads(self) -> dict[Row, list[PrintedHead]]:
        found: dict[Row, list[PrintedHead]] = {row: [] for row in self.assembled.rows}
        for chord in self.assembled.chords:
            for head in (head for head in chord.heads if head.row in found):
                on_step = (other for other in found[head.row][-12:] if other.step == head.step)
                twins = (other for other in on_step if abs(other.box.x - head.box.x) < SAME_HEAD_SP)
                if twin := next(twins, None):
                    twin.chords.append(chord)
                else:
                    found[head.row].append(PrintedHead(self, head, [chord]))
        return found

    @cached_property
    def glyphs(self) -> ByPlace[Glyph]:
        """All the page's glyphs, including those that the assembler has used."""
        return ByPlace(WorkingPage(self._symbols).glyphs, lambda glyph: glyph.box.x)

    @cached_property
    def curves(self) -> dict[Row, ByPlace[Curve]]:
        """The curves, by the row nearest to their start."""
        found: dict[Row, list[Curve]] = {row: [] for row in self.assembled.rows}
        for curve in self.assembled.curves:
            found[self.assembled.nearest_row(*curve.start)].append(curve)
        return {row: ByPlace(curves, lambda curve: curve.start.x) for row, curves in found.items()}

    @cached_property
    def words(self) -> Counter[Hashable]:
        return Counter(word.text for word in self._symbols.words)

    @cached_property
    def runs(self) -> Counter[Hashable]:
        """Every three successive steps of each row, as a fingerprint for finding doubled pages."""
        found: Counter[Hashable] = Counter()
        for number, row in enumerate(self.assembled.rows):
            steps = [chord.heads[0].step for chord in row.chords if chord.heads]
            found.update((number, *steps[n : n + 3]) for n in range(len(steps)))
        return found

    def systems(self, stored: list[layout.System]) -> list[layout.System]:
        """The systems that the symbols show, in pixels. A bar runs over a line break where it does in `stored`."""
        for system, other in zip(self.assembled.systems, stored, strict=False):
            system.bars[-1].is_continued = system.bars[-1].barline == "none" and other.carried_from is not None
        return layout_of(self.assembled)

    def row_at(self, x: float, y: float) -> Row | None:
        """The row whose middle line passes through this pixel."""
        x, y = x / self.assembled.scale, y / self.assembled.scale
        rows = (row for row in self.assembled.rows if row.box.left < x < row.box.right)
        return next((row for row in rows if abs(row.box.y - y) < SAME_STAFF_SP), None)

    def cell(self, row: Row, left: float, right: float) -> Cell:
        """The row's cell between these two x positions in pixels."""
        if (key := (row, left, right)) not in self._cells:
            self._cells[key] = Cell(self, row, left / self.assembled.scale, right / self.assembled.scale)
        return self._cells[key]

    def spot(self, box: Box) -> Spot:
        return Spot(self.id, self.assembled.unscaled(box))
