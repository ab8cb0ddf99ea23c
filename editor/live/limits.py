"""The time and size limits of a request to any plugin."""

import json
from typing import Any

from scorewright.core.errors import UsageError
from scorewright.core.programs import stated_seconds

TIMEOUT_VARIABLE = "SCOREWRIGHT_EDITOR_TIMEOUT"
DEFAULT_TIMEOUT_S = 30
# As in protocol.js.
MAX_REQUEST_CHARACTERS = 1_000_000
NOT_RESENT = "; it may have been carried out, and was not sent again"


def timeout() -> float:
    return stated_seconds(TIMEOUT_VARIABLE) or DEFAULT_TIMEOUT_S


def request_text(action: str, message: dict[str, Any]) -> str:
    if len(text := json.dumps(message)) > MAX_REQUEST_CHARACTERS:
        raise UsageError(f"{action}: is past the limit of {MAX_REQUEST_CHARACTERS:,} characters; send it in parts")
    return text
