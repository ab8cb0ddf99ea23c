"""The bars of the pages, as the working directory numbers them, each with what it prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scorewright.ingest.piece import Piece, PieceBar, PiecePage, PieceSystem
from scorewright.omr.verify.printed import Cell, PrintedPage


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


def page_bars(piece: Piece, printed: Mapping[str, PrintedPage]) -> list[PageBar]:
    """The bars of a multi-bar rest share one stretch."""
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
