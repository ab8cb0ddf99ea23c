"""Writing files so that an interruption never leaves half of one."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
