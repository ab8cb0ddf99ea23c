"""How talking to an editor fails."""

from collections.abc import Sequence

from scorewright.core.errors import ProgramError


class EditorError(ProgramError):
    """The editor or its plugin refused, failed or stayed silent. `code` is our plugin's word for the cause."""

    def __init__(self, message: str, code: str = "", details: Sequence[str] = ()) -> None:
        super().__init__(message, details)
        self.code = code


class NoEditorError(EditorError):
    """The editor is closed, or there never was one."""
