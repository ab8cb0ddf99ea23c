"""A file as one `Score` over a run of edits, some of which may change its XML instead."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TypeVar

from scorewright.core.errors import ScorewrightError
from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import MAX_BARS, Score
from scorewright.editor.edits.notes.timeline import Timeline
from scorewright.editor.mscx.document import ScoreDocument
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.score import bar_count
from scorewright.editor.mscx.structure.bars import append_bars, delete_bars

# Appending means reading the whole score again, so notes that run past the end are given bars ahead of their need.
_SPARE_BARS = 64
_T = TypeVar("_T")


class SpliceError(ScorewrightError):
    """Changed bars could not be written into the file, or did not read back as they were written."""


class NoteEditor:
    """Changes to `score` are written into the file together: at `commit`, or before `restructure`."""

    def __init__(self, file: ScoreFile) -> None:
        self._file = file
        self._read: tuple[ScoreDocument, Timeline] | None = None
        # At the end of the file, but not of `score`.
        self._spare_bars = 0
        # Whoever changes `score` sets this.
        self.has_changes = False
        # Notation that the model cannot hold, and that went with the notes which were removed.
        self.dropped: list[str] = []
        self.slur_numbers = count()

    @property
    def timeline(self) -> Timeline:
        return self._read[1] if self._read else self._show(ScoreDocument(self._file))

    @property
    def score(self) -> Score:
        return self.timeline.score

    @property
    def file(self) -> ScoreFile:
        """The file, for reading what `score` does not hold. Its notes may be out of date."""
        self.drop_spare_bars()
        return self._file

    def restructure(self, change: Callable[[ScoreFile], _T]) -> _T:
        """Change the XML. Bars and events found before this call no longer belong to `score`."""
        self.commit()
        self._read = None
        return change(self._file)

    def extend_to(self, end: Ticks) -> None:
        """Append empty bars until the score lasts so long. Bars and events found earlier may then be stale."""
        while end > self.timeline.end:
            if not self._spare_bars:
                spare = max(1, min(_SPARE_BARS, MAX_BARS - len(self.score.bars)))
                # The edit that needs the bars may have changed earlier ones already.
                self.has_changes = True
                self.restructure(partial(append_bars, count=spare))
                self._spare_bars = spare
            self._spare_bars -= 1
            self._show(self._read[0] if self._read else ScoreDocument(self._file))

    def drop_spare_bars(self) -> None:
        if self._spare_bars:
            self.commit()

    def commit(self) -> None:
        if self._read and self.has_changes:
            try:
                self._read[0].commit()
            except ScorewrightError as error:
                raise SpliceError(str(error), error.details) from None
            self.dropped += self._read[0].dropped
            self._read, self.has_changes = None, False
        if self._spare_bars:
            last = bar_count(self._file)
            delete_bars(self._file, range(last - self._spare_bars + 1, last + 1))
            self._read, self._spare_bars = None, 0

    def _show(self, document: ScoreDocument) -> Timeline:
        bars = document.score.bars
        self._read = document, Timeline(replace(document.score, bars=bars[: len(bars) - self._spare_bars]))
        return self._read[1]
