"""WORKDIR/draft.json: which plan a reader wrote, so that it can be told from one that somebody has worked on."""

import hashlib
import json
from pathlib import Path
from typing import Any

from scorewright.core.documents import read_document_file
from scorewright.core.errors import InputError
from scorewright.core.files import write_atomically

FILE_NAME = "draft.json"
FORMAT = "scorewright-draft"
VERSION = 1
_PLAN_NAME = "plan.json"


def record_draft(workdir: Path, plan: dict[str, Any], report: dict[str, Any]) -> None:
    record = {"format": FORMAT, "version": VERSION, "plan_sha256": _digest(plan), **report}
    write_atomically(workdir / FILE_NAME, json.dumps(record, indent=1))


def holds_own_plan(workdir: Path) -> bool:
    """Whether there is a plan that is not known to be an untouched draft."""
    if not (workdir / _PLAN_NAME).exists():
        return False
    try:
        record, plan = read_document_file(workdir / FILE_NAME), read_document_file(workdir / _PLAN_NAME)
    except InputError:
        return True
    return (record.get("version"), record.get("plan_sha256")) != (VERSION, _digest(plan))


def discard_draft(workdir: Path) -> None:
    if (workdir / _PLAN_NAME).exists() and not holds_own_plan(workdir):
        (workdir / _PLAN_NAME).unlink()
        (workdir / FILE_NAME).unlink()


def _digest(plan: dict[str, Any]) -> str:
    """Of the content, so that a file which was only saved again is still the draft."""
    return hashlib.sha256(json.dumps(plan, sort_keys=True).encode()).hexdigest()
