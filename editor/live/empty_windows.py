"""Closing a score in MuseScore 4.4 to 4.6, where that ends its window if any other window is empty."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.storage.files import hidden_folder, holding
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.limits import timeout
from scorewright.editor.live.processes import sibling_processes
from scorewright.editor.live.window import Window, answering_windows, capabilities_of

# One reload: a save, the load and another save.
_REQUESTS_IN_A_RELOAD = 3


@contextmanager
def one_window_at_a_time(window: Window) -> Iterator[None]:
    """A window is empty for a moment while it reloads, which would end another that reloads too."""
    lock = hidden_folder(window.plugin_folder) / "closing.lock"
    with holding(lock, _REQUESTS_IN_A_RELOAD * timeout(), "another MuseScore window is still reloading; try again"):
        yield


def refuse_if_a_window_may_be_empty(score: Path, window: Window, outcome: str) -> None:
    if window.process is None:
        raise UsageError(f"{score}: MuseScore's other windows cannot be counted, so {outcome}; close the score there")
    if not (siblings := sibling_processes(window.process)):
        return
    answering = [other for other in answering_windows(window.plugin_folder, siblings) if other.process in siblings]
    with_score = {other.process for other in answering if _has_a_score(other)}
    if any(process.is_running for process in siblings - with_score):
        raise UsageError(
            f"{score}: another MuseScore window has no score, or does not run our plugin. Loading a changed file "
            f"could then end this window, so {outcome}; close that window and try again"
        )


def _has_a_score(window: Window) -> bool:
    try:
        return capabilities_of(window)["score"] is not None
    except EditorError:
        return False
