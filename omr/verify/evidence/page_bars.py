"""The bars of the pages, as the working directory numbers them, each with what it prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scorewright.ingest.numbered.piece import Piece, PieceBar, PiecePage, PieceSystem
from scorewright.omr.model.symbols import Box
from scorewright.omr.verify.evidence.printed import Cell, PrintedPage, Spot


@dataclass(eq=False)
class Stretch:
    """One system between two barlines."""

    page: PiecePage
    system: PieceSystem
    bar: PieceBar
    # One for each staff of the system; None where it was not read.
    cells: list[Cell | None]


@dataclass(eq=False)
class PageBar:
    number: int
    page: PiecePage
    # Two where a line break divides the bar, and none on a page whose bars were only counted.
    stretches: list[Stretch] = field(default_factory=list)

    @property
    def cells(self) -> list[Cell]:
        return [cell for stretch in self.stretches for cell in stretch.cells if cell]

    @property
    def is_silent(self) -> bool:
        return bool(self.cells) and not any(cell.heads or cell.repeated_bars for cell in self.cells)

    @property
    def barline(self) -> str:
        """The style of the right barline, as the plan names it, or "repeat"."""
        for cell in self.cells[-1:]:
            bar = cell.row.system.bar_at((cell.left + cell.right) / 2)
            return "repeat" if bar.repeat_end else bar.barline
        return ""

    @property
    def shows_metre(self) -> bool:
        return any(cell.left < x < (cell.left + 3 * cell.right) / 4 for cell in self.cells for x, _ in cell.row.metres)

    @property
    def spots(self) -> list[Spot]:
        return [
            Spot(each.page.id, Box(each.bar.left, each.system.top, each.bar.right, each.system.bottom))
            for each in self.stretches
        ]


def page_bars(piece: Piece, printed: Mapping[str, PrintedPage]) -> list[PageBar]:
    """The bars of all the pages, in order. The bars of a multi-bar rest share one stretch."""
    bars: list[PageBar] = []
    for page in piece.pages:
        bars += [PageBar(number, page) for number in page.counted_bars]
        read = printed.get(page.id)
        for system in page.systems:
            middles = [((staff.left + staff.right) / 2, (staff.top + staff.bottom) / 2) for staff in system.staves]
            rows = [read and read.row_at(*middle) for middle in middles]
            for bar in (bar for bar in system.bars if bar.number):
                cells = [read.cell(row, bar.left, bar.right) if read and row else None for row in rows]
                stretch = Stretch(page, system, bar, cells)
                if bar.continues:
                    bars[-1].stretches.append(stretch)
                else:
                    bars += [PageBar(number, page, [stretch]) for number in bar.numbers]
    return bars
