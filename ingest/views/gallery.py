"""WORKDIR/views: the pictures last asked for. Any of them can be made again."""

import hashlib
from contextlib import suppress
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.files import write_atomically

FOLDER = "views"
KEPT = 400


def save_picture(workdir: Path, name: str, png: bytes) -> Path:
    """Named by content too, so that a path which another reader holds never comes to show something else."""
    path = (workdir / FOLDER / f"{name}.{hashlib.sha256(png).hexdigest()[:6]}.png").absolute()
    try:
        write_atomically(path, png)
    except OSError as error:
        raise InputError(
            f"cannot write to {path.parent}: {error.strerror}; check permissions and free space"
        ) from error
    return path


def forget_old_pictures(workdir: Path) -> None:
    # Another process may be doing the same.
    with suppress(FileNotFoundError):
        pictures = sorted((workdir / FOLDER).glob("p*.??????.png"), key=lambda path: path.stat().st_mtime_ns)
        for path in pictures[:-KEPT]:
            path.unlink()
