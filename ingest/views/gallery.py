"""WORKDIR/views: the pictures last asked for. Any of them can be made again."""

from contextlib import suppress
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.storage.files import digest
from scorewright.ingest.records.manifest import MANIFEST_NAME
from scorewright.ingest.records.own_files import is_own_view, write_without_replacing

FOLDER = "views"
KEPT = 400


def save_picture(workdir: Path, name: str, png: bytes) -> Path:
    """Save under a name that includes a digest, so that a path never comes to show a different picture."""
    path = (workdir / FOLDER / f"{name}.{digest(png)[:6]}.png").absolute()
    try:
        return write_without_replacing(path, png, like=workdir / MANIFEST_NAME)
    except OSError as error:
        raise InputError(
            f"cannot write to {path.parent}: {error.strerror}; check permissions and free space"
        ) from error


def forget_old_pictures(workdir: Path) -> None:
    """Delete the oldest pictures, but none that somebody has changed."""
    # Another process may be doing the same.
    with suppress(FileNotFoundError):
        pictures = sorted((workdir / FOLDER).glob("p*.png"), key=lambda path: path.stat().st_mtime_ns)
        for path in filter(is_own_view, pictures[:-KEPT]):
            path.unlink()
