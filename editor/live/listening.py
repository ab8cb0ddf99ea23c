"""Calling our plugin, which listens on nothing: we listen on loopback, say so in a file beside it, and it connects."""

import http.client
import json
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scorewright.core.storage.files import hidden_folder, holding
from scorewright.editor.live.errors import NoEditorError
from scorewright.plugin.connection import read_connection

EVERY_WINDOW = "*"
# As in transport.js.
_CALLS_FILE = "calls.json"
_LOCK_WAIT_S = 10
# How long the rest of a post may take once it has begun.
_POST_TIMEOUT_S = 2
_MAX_POST_BYTES = 1_000_000
_MAX_LINE_BYTES = 200


@dataclass
class Post:
    """One HTTP request from the plugin, which waits for our response."""

    window: str
    body: bytes
    peer_port: int
    _socket: socket.socket

    def respond(self, text: str = "") -> None:
        """Send the response. With no text, the plugin hangs up."""
        content = text.encode()
        head = f"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        # A plugin that has gone is found out by waiting for its next post.
        with self._socket, suppress(OSError):
            self._socket.sendall(head.encode() + content)


class Listener:
    def __init__(self, plugin_folder: Path, server: socket.socket) -> None:
        if (connection := read_connection(plugin_folder)) is None:
            raise NoEditorError(f"{plugin_folder}: the plugin is missing or damaged; run `pipeline install-plugin`")
        self.connection, self._folder, self._server = connection, plugin_folder, server
        self.port: int = server.getsockname()[1]
        self._challenge = secrets.token_hex(16)

    @contextmanager
    def calling(self, window: str, seconds: float) -> Iterator[None]:
        """Ask a window to connect. The call expires after `seconds`, in case this process is killed."""
        call = {"window": window, "port": self.port, "challenge": self._challenge, "expires": time.time() + seconds}
        self._write_calls([call])
        try:
            yield
        finally:
            self._write_calls([])

    def accept(self, seconds: float) -> Post | None:
        """The next post; None if nothing came, or if the sender did not prove that it holds the token."""
        self._server.settimeout(seconds)
        try:
            peer, (_, peer_port) = self._server.accept()
        except TimeoutError:
            return None
        peer.settimeout(_POST_TIMEOUT_S)
        with suppress(OSError, ValueError, http.client.HTTPException), peer.makefile("rb") as stream:
            _, window, proof = stream.readline(_MAX_LINE_BYTES).decode("ascii").partition(" HTTP/")[0].split("/")
            if secrets.compare_digest(proof, self.connection.proof(self.port, self._challenge, window)):
                length = int(http.client.parse_headers(stream).get("Content-Length", 0))
                return Post(window, stream.read(min(length, _MAX_POST_BYTES)), peer_port, peer)
        peer.close()
        return None

    def _write_calls(self, ours: list[dict[str, Any]]) -> None:
        file = hidden_folder(self._folder) / _CALLS_FILE
        with holding(file.with_suffix(".lock"), _LOCK_WAIT_S, f"{file}: another process holds it; try again"):
            file.touch(0o600)
            try:
                calls = json.loads(file.read_bytes())
                others = [c for c in calls if c["challenge"] != self._challenge and c["expires"] > time.time()]
            except (ValueError, KeyError, TypeError):
                others = []
            # In place: Windows cannot rename over a file that is being read, and the plugin waits out half a file.
            file.write_text(json.dumps(others + ours))


@contextmanager
def listening(plugin_folder: Path) -> Iterator[Listener]:
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield Listener(plugin_folder, server)
