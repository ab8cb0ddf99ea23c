"""Failures that a user can act on. Each message is one line naming the file, the cause and the remedy."""

from collections.abc import Sequence


class ScorewrightError(Exception):
    """The base of every expected failure; `details` are further lines, such as each problem in a plan."""

    exit_code = 1

    def __init__(self, message: str, details: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.details = tuple(details)

    @staticmethod
    def from_os_error(error: OSError) -> "InputError":
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        return InputError(f"{place}{error.strerror or error}; check the path, its permissions and the free space")


class UsageError(ScorewrightError):
    """The arguments ask for something that cannot be done."""

    exit_code = 2


class InputError(ScorewrightError):
    """A file is missing, damaged, past a limit, or not what it should be."""

    exit_code = 3


class PlanError(ScorewrightError):
    """A score plan or a patch breaks the plan's rules."""

    exit_code = 4


class MissingProgramError(ScorewrightError):
    """An outside program is needed and was not found."""

    exit_code = 5


class ProgramError(ScorewrightError):
    """An outside program hung, crashed or wrote something unusable."""

    exit_code = 6
