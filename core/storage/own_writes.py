"""Reporting each file that an operation writes, so that its caller can tell them from other people's changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# Called with a finished temporary file and the path that it is about to take.
Observer = Callable[[Path, Path], None]

_observer: ContextVar[Observer | None] = ContextVar("write_observer", default=None)


def note_own_write(finished: Path, path: Path) -> None:
    if observer := _observer.get():
        observer(finished, path)


@contextmanager
def observing_writes(observer: Observer) -> Iterator[None]:
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)
