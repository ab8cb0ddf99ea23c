"""The token that one copy of the plugin shares with us, kept beside it for the user alone to read."""

import hashlib
import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.storage.files import replacing

FILE_NAME = "connection.json"
FORMAT = 2


@dataclass(frozen=True)
class Connection:
    token: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)

    def proof(self, port: int, challenge: str, window: str) -> str:
        """What transport.js shows when it connects. MD5 is the one digest that QML has, and need only be one-way."""
        text = f"{self.token}:{port}:{challenge}:{window}:{self.token}"
        return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()

    def write(self, plugin_folder: Path) -> None:
        # The new file would take the old one's permissions.
        if (path := plugin_folder / FILE_NAME).exists():
            path.chmod(0o600)
        with replacing(path) as temporary:
            temporary.touch(mode=0o600)
            temporary.write_text(json.dumps({"format": FORMAT, "token": self.token}))


def read_connection(plugin_folder: Path) -> Connection | None:
    """None where it is missing or damaged; installing writes a new one."""
    try:
        return Connection(str(json.loads((plugin_folder / FILE_NAME).read_bytes())["token"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None
