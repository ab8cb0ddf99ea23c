"""Which editor a request is meant for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from scorewright.editor.live.bindings import Binding, all_bindings
from scorewright.editor.live.client import Client, connected
from scorewright.editor.live.errors import EditorError, NoEditorError, PortTakenError
from scorewright.editor.live.session import connected_to, release
from scorewright.plugin.connection import DEFAULT_PORT, read_connection
from scorewright.plugin.install import Installation, installations

URL_VARIABLE = "SCOREWRIGHT_MUSESCORE_WS"


def usual_url(preferred: Installation | None = None) -> str:
    """Where a person's editor listens: the environment's address, else the installed plugin's."""
    if setting := os.environ.get(URL_VARIABLE, "").strip():
        return setting
    connections = [installation.connection for installation in ([preferred] if preferred else installations()[::-1])]
    return next((connection.url for connection in connections if connection), f"ws://localhost:{DEFAULT_PORT}")


@contextmanager
def connected_at(url: str) -> Iterator[tuple[Client, str]]:
    """Also yields the folder of the copy of our plugin that answered, if one did."""
    folders = [installation.folder for installation in installations()] + [b.plugin_folder for b in all_bindings()]
    known = {connection: folder for folder in folders if (connection := read_connection(Path(folder)))}
    with connected(url, list(known)) as client:
        yield client, known[client.connection] if client.connection else ""


def open_bindings(url: str | None = None) -> list[Binding]:
    """The bindings whose editor still listens, at `url` if one is given. The others are ended."""
    return [binding for binding in all_bindings() if is_at(binding, url) and _still_listens(binding)]


def is_at(binding: Binding, url: str | None) -> bool:
    return url is None or urlsplit(binding.url).netloc == urlsplit(url).netloc.replace("localhost", "127.0.0.1")


def _still_listens(binding: Binding) -> bool:
    try:
        with connected_to(binding) as client:
            if client.is_ours and binding.score_name in client.request("getCapabilities")["openScores"]:
                return True
    except (NoEditorError, PortTakenError):
        pass
    except EditorError:
        # It is there but in trouble, which the next request to it will report.
        return True
    release(binding)
    return False
