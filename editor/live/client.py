"""A connection to a MuseScore plugin: ours, or another project's in either wire format. Nothing is ever resent."""

import json
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, InvalidURI, WebSocketException
from websockets.sync.client import ClientConnection, connect

from scorewright.core.errors import UsageError
from scorewright.core.programs import stated_seconds
from scorewright.editor.live.errors import EditorError, NoEditorError, PortTakenError
from scorewright.plugin.connection import Connection

TIMEOUT_VARIABLE = "SCOREWRIGHT_EDITOR_TIMEOUT"
DEFAULT_TIMEOUT_S = 30
PROTOCOL = 1
# As in protocol.js.
MAX_REQUEST_CHARACTERS = 1_000_000
MAX_REPLY_BYTES = 32_000_000
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_MAX_CAUSE = 300

Wire = Literal["action", "command"]

_REMEDIES = {
    "busy": "answer the dialog that is open in MuseScore, then try again",
    "token": "restart MuseScore, so that the plugin reads its token again",
    "wrong_score": "bring the bound score to the front, or run bind-score",
    "unknown": "run `pipeline install-plugin` and restart MuseScore",
    "reload": "open it in MuseScore by hand; the file itself is whole",
}


class Client:
    def __init__(self, url: str, socket: ClientConnection) -> None:
        self.url, self._socket = url, socket
        self.wire: Wire = "action"
        # Set only for our own plugin.
        self.connection: Connection | None = None
        # The name of the score that requests are meant for. Our plugin refuses them if another is in front.
        self.score_name = ""

    @property
    def is_ours(self) -> bool:
        return self.connection is not None

    def request(self, action: str, params: dict[str, Any] | None = None) -> Any:
        """The result, or an EditorError for a failure in any of the forms that plugins use."""
        message: dict[str, Any] = {self.wire: action, "params": params or {}}
        if self.connection:
            message |= {"id": secrets.token_hex(8), "token": self.connection.token, "score": self.score_name}
        reply = self._exchange(action, message)
        if (cause := _failure_in(reply)) is None:
            return reply.get("result")
        code = str(reply.get("code", "")) if self.is_ours else ""
        remedy = _REMEDIES.get(code, "look at the score in MuseScore before going on")
        raise EditorError(f"{self.url}: {action} failed: {cause}; {remedy}", code, _progress_in(reply))

    def greet(self, connections: Sequence[Connection]) -> None:
        """Learn the wire format by pings. The token is used only once the plugin has shown that it holds it too."""
        challenge = secrets.token_hex(16)
        reply = self._exchange("ping", {"action": "ping", "params": {"challenge": challenge}})
        if reply.get("plugin") == "scorewright":
            self.connection = self._proven(reply, challenge, connections)
        elif not _is_pong(reply):
            self.wire = "command"
            if not _is_pong(self._exchange("ping", {"command": "ping"})):
                raise port_taken(self.url)

    def _proven(self, reply: dict[str, Any], challenge: str, connections: Sequence[Connection]) -> Connection:
        address = urlsplit(self.url)
        for known in connections if address.hostname in _LOOPBACK else ():
            if known.port == address.port and reply.get("proof") == known.proof(challenge):
                if reply.get("protocol") != PROTOCOL:
                    raise EditorError(f"{self.url}: the plugin is of another release; {_REMEDIES['unknown']}")
                return known
        raise EditorError(
            f"{self.url}: the plugin there holds a wrong token, so nothing was sent; {_REMEDIES['unknown']}", "token"
        )

    def _exchange(self, action: str, message: dict[str, Any]) -> dict[str, Any]:
        text = json.dumps(message)
        if len(text) > MAX_REQUEST_CHARACTERS:
            raise UsageError(f"{action}: is past the limit of {MAX_REQUEST_CHARACTERS:,} characters; send it in parts")
        outcome = "" if action == "ping" else "; it may have been carried out, and was not sent again"
        deadline = time.monotonic() + timeout()
        try:
            self._socket.send(text)
            while True:
                reply = json.loads(self._socket.recv(max(0, deadline - time.monotonic())))
                if not isinstance(reply, dict):
                    raise ValueError
                # Ours answers a request that timed out earlier once its dialog is closed.
                if not self.is_ours or reply.get("id") in (message["id"], None):
                    return reply
        except TimeoutError:
            # With no ids, a late reply would pass for the next request's.
            if not self.is_ours:
                self.close()
            cause = f"no answer to {action} within {timeout():g} s{outcome}; look for an open dialog in MuseScore"
            raise EditorError(f"{self.url}: {cause}", "timeout") from None
        except ConnectionClosed as error:
            if error.sent and error.sent.code == 1009:
                cause = (
                    f"the reply to {action} is past the limit of {MAX_REPLY_BYTES // 10**6} MB{outcome}; ask for less"
                )
                raise EditorError(f"{self.url}: {cause}", "oversized") from None
            cause = f"the editor closed during {action}{outcome}; open the score again and look at it"
            raise EditorError(f"{self.url}: {cause}", "closed") from None
        except (ValueError, RecursionError):
            if action == "ping":
                raise port_taken(self.url) from None
            cause = f"the reply to {action} is not a JSON object{outcome}; look at the score in MuseScore"
            raise EditorError(f"{self.url}: {cause}", "malformed") from None

    def close(self) -> None:
        self._socket.close()


@contextmanager
def connected(url: str, connections: Sequence[Connection] = ()) -> Iterator[Client]:
    """`connections` are those of our own copies of the plugin, one of which may be what answers."""
    try:
        # No proxy, which would see the token; no keep-alive, which a long save would trip.
        opening = connect(
            url, proxy=None, open_timeout=timeout(), close_timeout=1, ping_interval=None, max_size=MAX_REPLY_BYTES
        )
        socket = opening.__enter__()
    except (InvalidURI, ValueError):
        raise UsageError(f"{url[:100]}: is not a WebSocket address; write it as ws://localhost:8765") from None
    except TimeoutError:
        cause = (
            f"did not take the connection within {timeout():g} s; MuseScore is busy, or another program has the port"
        )
        raise EditorError(f"{url}: {cause}", "timeout") from None
    except (WebSocketException, ConnectionResetError):
        raise port_taken(url) from None
    except OSError:
        raise NoEditorError(f"{url}: no editor is listening; run open-score, or editor-connect") from None
    try:
        client = Client(url, socket)
        client.greet(connections)
        yield client
    finally:
        with suppress(OSError):
            socket.close()


def port_taken(url: str) -> PortTakenError:
    return PortTakenError(
        f"{url}: the port is taken by another program or plugin; "
        "close that, or move ours with `pipeline install-plugin --port NUMBER`"
    )


def timeout() -> float:
    return stated_seconds(TIMEOUT_VARIABLE) or DEFAULT_TIMEOUT_S


def _is_pong(reply: dict[str, Any]) -> bool:
    return reply.get("result") == "pong"


def _failure_in(reply: dict[str, Any]) -> str | None:
    """Plugins also wrap a failure in a "success", alone or as one step of a sequence."""
    if "result" not in reply and reply.get("status") != "success":
        return _cause_in(reply) or "the reply holds no result"
    waiting: list[Any] = [reply]
    while waiting:
        if isinstance(level := waiting.pop(0), dict):
            if cause := _cause_in(level):
                return cause
            steps = level.get("results")
            waiting += [level.get("result"), *(steps if isinstance(steps, list) else ())]
    return None


def _cause_in(level: dict[str, Any]) -> str | None:
    if level.get("error") or level.get("success") is False or level.get("status") == "error":
        said = level.get("error") if level.get("error") is not True else None
        return " ".join(str(said or level.get("message") or "no cause was given").split())[:_MAX_CAUSE]
    return None


def _progress_in(reply: dict[str, Any]) -> list[str]:
    """How far a failed sequence got."""
    fields = reply | (result if isinstance(result := reply.get("result"), dict) else {})
    names = ("failedIndex", "failedAction", "completedIndices")
    return [f"{name}: {json.dumps(fields[name])[:_MAX_CAUSE]}" for name in names if name in fields]
