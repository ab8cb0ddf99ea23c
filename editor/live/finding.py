"""Which editor a request is meant for."""

import os
from contextlib import suppress
from pathlib import Path

from scorewright.editor.live.bindings import Binding, all_bindings
from scorewright.editor.live.errors import EditorError, NoEditorError
from scorewright.editor.live.processes import window_processes
from scorewright.editor.live.session import release
from scorewright.editor.live.window import URL_PREFIX, Window, answering_windows, capabilities_of
from scorewright.plugin.install import installations

URL_VARIABLE = "SCOREWRIGHT_MUSESCORE_WS"
# Where other projects' plugins listen.
USUAL_URL = "ws://localhost:8765"


def is_ours(url: str) -> bool:
    return url.startswith(URL_PREFIX)


def persons_windows() -> list[Window]:
    """The windows that run an installed copy of our plugin, the newest MuseScore's first."""
    windows: list[Window] = []
    for installation in installations()[::-1]:
        with suppress(NoEditorError):
            silent = window_processes() - {window.process for window in windows}
            windows += answering_windows(Path(installation.folder), silent)
    return windows


def window_at(url: str) -> Window:
    for window in [binding.window for binding in all_bindings() if binding.url == url] or persons_windows():
        if window.url == url:
            return window
    raise NoEditorError(f"{url[:100]}: this editor is closed; editor-status gives the address of one that is open")


def likeliest_url() -> str:
    # A person's editor before a headless one.
    bound = sorted(open_bindings(), key=lambda binding: bool(binding.private_folder))
    return bound[0].url if bound else unbound_url()


def unbound_url() -> str:
    if setting := os.environ.get(URL_VARIABLE, "").strip():
        return setting
    return next((window.url for window in persons_windows()), USUAL_URL)


def open_bindings(url: str | None = None) -> list[Binding]:
    """The bindings whose editor still has the score, at `url` if one is given. The others are ended."""
    return [binding for binding in all_bindings() if url in (None, binding.url) and _is_open(binding)]


def _is_open(binding: Binding) -> bool:
    try:
        if binding.is_open_in(capabilities_of(binding.window)):
            return True
    except NoEditorError:
        pass
    except EditorError:
        # It is there but in trouble, which the next request to it will report.
        return True
    release(binding)
    return False
