"""Which files we wrote: a record of digests for each, in the hidden folder beside it.

A record holds no path, so it stays true when the folder is moved or copied.
"""

import json
import os
from contextlib import AbstractContextManager
from pathlib import Path

from scorewright.core.storage.files import HIDDEN_FOLDER, digest, holding, write_atomically

FORMAT = "scorewright-output"
VERSION = 1
LOCK_TIMEOUT_S = 120
_FOLDER = Path(HIDDEN_FOLDER, "outputs")


def recorded_digests(path: Path) -> list[str]:
    """The digests of what we wrote at `path`; none if the record is missing, damaged or from a later release."""
    try:
        record = json.loads(_record_path(path).read_bytes())
        return list(record["digests"]) if record["version"] == VERSION else []
    except (OSError, ValueError, KeyError, TypeError):
        return []


def record_digests(path: Path, digests: list[str]) -> None:
    write_atomically(
        _record_path(path), json.dumps({"format": FORMAT, "version": VERSION, "digests": digests}), like=path
    )


def locked_ledger(folder: Path) -> AbstractContextManager[None]:
    (folder / _FOLDER).mkdir(parents=True, exist_ok=True)
    refusal = f"{folder}: another command has been writing there for {LOCK_TIMEOUT_S} s; try again"
    return holding(folder / _FOLDER / "lock", LOCK_TIMEOUT_S, refusal)


def _record_path(path: Path) -> Path:
    return path.parent / _FOLDER / f"{digest(os.fsencode(path.name))}.json"
