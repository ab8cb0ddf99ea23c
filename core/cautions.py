"""Warnings that code at any depth can add to an operation's result, since an agent never sees stderr."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from scorewright.core.progress import setting

_collected: ContextVar[list[str] | None] = ContextVar("cautions", default=None)


def caution(text: str) -> None:
    if (collected := _collected.get()) is not None:
        if text in collected:
            return
        collected.append(text)
    logging.getLogger(__name__).warning("%s", text)


@contextmanager
def collecting_cautions() -> Iterator[list[str]]:
    with setting(_collected, collected := list[str]()):
        yield collected
