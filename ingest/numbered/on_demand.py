"""Preparing no more of a long book than a request needs."""

from collections.abc import Callable, Iterable

from scorewright.ingest.numbered.numbering import number_piece
from scorewright.ingest.numbered.piece import Piece
from scorewright.ingest.records.corrections import read_corrections
from scorewright.ingest.records.workdir import Workdir

PAGES_AT_A_TIME = 6


class GrowingPiece:
    """The numbered piece, which grows as pending pages are prepared."""

    def __init__(self, workdir: Workdir) -> None:
        self.workdir = workdir
        self.corrections = read_corrections(workdir.path)
        self.piece = number_piece(workdir.manifest, self.corrections)

    def prepare_until(self, enough: Callable[[Piece], bool]) -> None:
        """Go on in reading order."""
        while not enough(self.piece) and self._prepare(self.piece.pending[:PAGES_AT_A_TIME]):
            pass

    def prepare_pages(self, sheets: Iterable[int], *, numbered: bool = True) -> None:
        """These sheets first, then those before them, on which their bar numbers depend."""
        wanted = set(sheets)
        self._prepare([page.id for page in self.piece.pages if page.sheet in wanted and page.kind == "pending"])
        if numbered and wanted:
            last = max(index for index, page in enumerate(self.piece.pages) if page.sheet in wanted)
            self._prepare([page.id for page in self.piece.pages[:last] if page.kind == "pending"])

    def _prepare(self, page_ids: list[str]) -> bool:
        if not page_ids:
            return False
        waiting = len(self.workdir.pending)
        self.workdir.prepare_pending(page_ids)
        self.piece = number_piece(self.workdir.manifest, self.corrections)
        return len(self.workdir.pending) < waiting
