"""What `--verbose` adds: a log of what ran, and a folder of pictures and intermediate files.

Modules log with the standard `logging` at debug level. Never log a password, a token or an environment.
"""

import logging
import shutil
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
            if any(scratch.iterdir()):
                kept = shutil.copytree(scratch, folder / "intermediate" / scratch.name.lstrip("."), symlinks=True)
                _log.debug("kept %s as %s", scratch, kept)
