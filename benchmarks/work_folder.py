"""The folder that a benchmark works in."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def work_folder(keep: Path | None = None) -> Iterator[Path]:
    """An empty folder, which is removed afterwards unless it is to be kept inside `keep`."""
    if keep is None:
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)
    else:
        keep.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=keep))
        yield folder
        print(f"The files are in {folder}")
