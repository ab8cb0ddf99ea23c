"""What `--verbose` adds: a log of what ran, and a folder of pictures and intermediate files.

Modules log with the standard `logging` at debug level. Never log a password, a token or an environment.
"""

import logging
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_log = logging.getLogger(__name__)
_folder: ContextVar[Path | None] = ContextVar("verbose_folder", default=None)


def verbose_folder() -> Path | None:
    """The folder for pictures and intermediate files, or None without `--verbose`."""
    return _folder.get()


@contextmanager
def verbose_run(name: str) -> Iterator[None]:
    """A whole command under `--verbose`. Its folder holds the user's pages, so only that user may open it."""
    folder = Path(tempfile.mkdtemp(prefix="scorewright-verbose-"))
    with verbosely(folder):
        _log.debug("overlays and intermediate files go to %s", folder)
        try:
            with stage(name):
                yield
        except Exception:
            _log.debug("%s failed", name, exc_info=True)
            raise
        finally:
            with suppress(OSError):
                folder.rmdir()
            _log.debug("%s", f"files are kept in {folder}" if folder.exists() else "there were no files to keep")


@contextmanager
def verbosely(folder: Path | None) -> Iterator[None]:
    """Log the block's work to stderr, and keep its files in `folder`. With None, do nothing."""
    if not folder:
        yield
        return
    logger, handler = logging.getLogger("scorewright"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d [%(process)d] %(message)s", "%H:%M:%S"))
    level, token = logger.level, _folder.set(folder)
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.removeHandler(handler)
        _folder.reset(token)


@contextmanager
def stage(name: str, subfolder: str = "") -> Iterator[None]:
    """Log how long a block, or a decorated function, takes. Its files go into `subfolder`, if one is named."""
    started, folder = time.monotonic(), _folder.get()
    token = _folder.set(folder and folder / subfolder)
    _log.debug("%s ...", name)
    try:
        yield
    finally:
        _folder.reset(token)
        _log.debug("%s: %.2f s", name, time.monotonic() - started)


def keep_files(scratch: Path) -> None:
    """Under `--verbose`, copy a temporary folder that is about to be deleted."""
    if folder := _folder.get():
        # This runs during clean-up, and must not hide the error that is being reported.
        with suppress(OSError):
            if any(path.is_file() for path in scratch.rglob("*")):
                kept = shutil.copytree(scratch, folder / "intermediate" / scratch.name.lstrip("."), symlinks=True)
                _log.debug("kept %s as %s", scratch, kept)
