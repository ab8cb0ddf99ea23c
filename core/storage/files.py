"""Atomic writes that keep a file's permissions, scratch folders and file locks."""

import hashlib
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.progress import raise_if_cancelled, setting
from scorewright.core.verbose import keep_files

HIDDEN_FOLDER = ".scorewright"
_OWNER_ONLY = 0o600
# Called with a finished temporary file and the path that it is about to take.
Observer = Callable[[Path, Path], None]
_observer: ContextVar[Observer | None] = ContextVar("write_observer", default=None)


@contextmanager
def replacing(path: Path, *, like: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds and is not cancelled.

    The new file has the old one's permissions. A copy or a sidecar names its original in `like`, and is then open to
    nobody who cannot open that.
    """
    raise_if_cancelled()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(6)}.partial{path.suffix}")
    try:
        if path.exists() or (like and like.exists()):
            temporary.touch(_OWNER_ONLY)
        yield temporary
        move_over(temporary, path, like=like)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str, *, like: Path | None = None) -> None:
    with replacing(path, like=like) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def move_over(finished: Path, path: Path, *, like: Path | None = None) -> None:
    """The last step of `replacing`, for a file that was made elsewhere on the same disk."""
    original = like if like and like.exists() else None
    if path.exists():
        _copy_permissions(finished, path.stat())
        if original:
            restrict_like(finished, original)
    elif original:
        _copy_permissions(finished, original.stat(), _OWNER_ONLY)
    raise_if_cancelled()
    if observer := _observer.get():
        observer(finished, path)
    finished.replace(path)


def observing_writes(observer: Observer) -> AbstractContextManager[None]:
    """Report each file that the block writes, so that the caller can tell them from other people's changes."""
    return setting(_observer, observer)


def restrict_like(path: Path, original: Path) -> None:
    """Remove from `path` the permissions that `original` denies to other people."""
    mode = stat.S_IMODE(path.stat().st_mode)
    if (narrower := mode & (original.stat().st_mode | stat.S_IRWXU)) != mode:
        # Refused for another user's file, and on a disk that has no permissions.
        with suppress(PermissionError):
            path.chmod(narrower)


def _copy_permissions(path: Path, model: os.stat_result, added_mode: int = 0) -> None:
    if sys.platform != "win32":
        # Only root may give a file away, and only a group's member may give it to the group.
        with suppress(OSError):
            os.chown(path, model.st_uid if os.geteuid() == 0 else -1, model.st_gid)
    mode = model.st_mode & 0o777 | added_mode
    if path.stat().st_gid != model.st_gid:
        # Another group gets only what everybody has.
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(PermissionError):
        path.chmod(mode)


@contextmanager
def scratch_folder(parent: Path, prefix: str = ".scorewright-") -> Iterator[Path]:
    """A folder that is gone afterwards, for making files that are then moved to their places on the same disk.

    On Windows a file keeps its folder's access list when it is moved, so there the folder takes its parent's, and
    not the owner-only list that `tempfile` would give it.
    """
    folder = parent.absolute() / f"{prefix}{secrets.token_hex(6)}"
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield folder
    finally:
        keep_files(folder)
        shutil.rmtree(folder, ignore_errors=True)


def hidden_folder(parent: Path) -> Path:
    """The place under `parent` for locks and intermediate files."""
    folder = parent / HIDDEN_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def holding(lock_path: Path, seconds: float, refusal: str) -> Iterator[None]:
    """Hold a file lock. After waiting `seconds` for it, fail with the message `refusal`."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock_path).acquire(timeout=seconds)
    except Timeout:
        raise InputError(refusal) from None
    with held:
        yield


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
