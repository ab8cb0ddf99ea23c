"""WORKDIR/dismissed.json: the findings that somebody has looked at and found groundless."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from scorewright.core.documents import read_document_file
from scorewright.core.errors import InputError
from scorewright.core.files import write_atomically
from scorewright.core.plan.store import locked

FILE_NAME = "dismissed.json"
FORMAT = "scorewright-dismissed"
VERSION = 1


def read_dismissals(workdir: Path) -> dict[str, str]:
    """Each finding's id, with its message."""
    path = workdir / FILE_NAME
    if not path.exists():
        return {}
    record = read_document_file(path)
    if record.get("format") != FORMAT or not isinstance(record.get("findings"), dict):
        raise InputError(f"{path}: is no list of dismissed findings; delete it, and they are shown again")
    if record.get("version") != VERSION:
        raise InputError(f"{path}: is version {record.get('version')}, from a newer Scorewright; upgrade to open it")
    return dict(record["findings"])


def change_dismissals(workdir: Path, added: Mapping[str, str], removed: Collection[str] = ()) -> None:
    path = workdir / FILE_NAME
    with locked(path):
        findings = {key: text for key, text in read_dismissals(workdir).items() if key not in removed} | dict(added)
        write_atomically(
            path, json.dumps({"format": FORMAT, "version": VERSION, "findings": findings}, indent=1) + "\n"
        )
