"""The port and the token that one copy of the plugin serves with, kept beside it for the user alone to read."""

import hashlib
import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.files import replacing

DEFAULT_PORT = 8765
FILE_NAME = "connection.json"
FORMAT = 1


@dataclass(frozen=True)
class Connection:
    port: int
    token: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)

    @property
    def url(self) -> str:
        return f"ws://127.0.0.1:{self.port}"

    def proof(self, challenge: str) -> str:
        """What protocol.js answers to a ping. MD5 is the one digest that QML has, and need only be one-way here."""
        text = f"{self.token}:{self.port}:{challenge}:{self.token}"
        return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()

    def write(self, plugin_folder: Path) -> None:
        # The new file would take the old one's permissions.
        if (path := plugin_folder / FILE_NAME).exists():
            path.chmod(0o600)
        with replacing(path) as temporary:
            temporary.touch(mode=0o600)
            temporary.write_text(json.dumps({"format": FORMAT, "port": self.port, "token": self.token}))


def read_connection(plugin_folder: Path) -> Connection | None:
    """None where it is missing or damaged; installing writes a new one."""
    try:
        stored = json.loads((plugin_folder / FILE_NAME).read_bytes())
        return Connection(int(stored["port"]), str(stored["token"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None
