"""Writing files so that neither an interruption nor another writer leaves half of one."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scorewright.core.errors import InputError

HIDDEN_FOLDER = ".scorewright"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(6)}.partial{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def hidden_folder(parent: Path) -> Path:
    """The place under `parent` for locks and intermediate files."""
    folder = parent / HIDDEN_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def holding(lock_path: Path, seconds: float, refusal: str) -> Iterator[None]:
    """Waits so long for the lock, and then fails with the message `refusal`."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock_path).acquire(timeout=seconds)
    except Timeout:
        raise InputError(refusal) from None
    with held:
        yield
