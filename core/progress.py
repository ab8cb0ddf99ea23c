"""Long work says how far it is; the command line draws a bar from that and the MCP server tells its client."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int, int, str], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)
_patience: ContextVar[float | None] = ContextVar("caller_patience", default=None)


def report_progress(done: int, total: int, message: str) -> None:
    if listener := _listener.get():
        listener(done, total, message)


def caller_patience() -> float | None:
    """Seconds within which the caller wants an answer, so that work which can wait is left; None is no limit."""
    return _patience.get()


@contextmanager
def listening(listener: Listener, patience: float | None = None) -> Iterator[None]:
    with_listener, with_patience = _listener.set(listener), _patience.set(patience)
    try:
        yield
    finally:
        _listener.reset(with_listener)
        _patience.reset(with_patience)
