"""How talking to an editor fails."""

from collections.abc import Sequence

from scorewright.core.errors import ProgramError


class EditorError(ProgramError):
    """The editor or its plugin refused, failed or stayed silent. `code` is our plugin's word for the cause."""

    def __init__(self, message: str, code: str = "", details: Sequence[str] = ()) -> None:
        super().__init__(message, details)
        self.code = code


class NoEditorError(EditorError):
    """Nothing listens on the port."""


class PortTakenError(EditorError):
    """What listens on the port is not the plugin that was looked for."""
