"""How an action fails."""

from collections.abc import Sequence

from scorewright.core.errors import ScorewrightError, UsageError


class StepError(UsageError):
    """One of several calls could not be carried out, and the score is as it was before the first."""

    def __init__(self, message: str, index: int, details: Sequence[str] = ()) -> None:
        super().__init__(message, details)
        self.index = index


class SpliceError(ScorewrightError):
    """Changed bars could not be written into the file, or did not read back as they were written."""
