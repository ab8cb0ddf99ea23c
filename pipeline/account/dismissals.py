"""Dismissed findings and accepted bars. They are kept in WORKDIR/dismissed.json, or beside a file with no pages."""

import hashlib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.findings import Finding
from scorewright.core.language.printer import format_staff_bar
from scorewright.core.plan.compile import Compiled
from scorewright.core.plan.store import locked
from scorewright.core.storage.documents import read_document_file
from scorewright.core.storage.files import HIDDEN_FOLDER, write_atomically
from scorewright.ingest.records.manifest import MANIFEST_NAME

FILE_NAME = "dismissed.json"
FORMAT = "scorewright-dismissed"
VERSION = 1


@dataclass
class Dismissals:
    # Each finding's id, with its message.
    findings: dict[str, str] = field(default_factory=dict)
    # The staves' bars that were compared with the page, as "BAR:STAFF:digest of the notes".
    accepted: set[str] = field(default_factory=set)


def dismissals_path(subject: Path, workdir: Path | None) -> Path:
    return workdir / FILE_NAME if workdir else subject.parent / HIDDEN_FOLDER / f"{subject.name}.{FILE_NAME}"


def read_dismissals(path: Path) -> Dismissals:
    if not path.exists():
        return Dismissals()
    record = read_document_file(path)
    findings, accepted = record.get("findings"), record.get("accepted", [])
    if record.get("format") != FORMAT or not isinstance(findings, dict) or not isinstance(accepted, list):
        raise InputError(f"{path}: is no list of dismissed findings; delete it, and they are shown again")
    if record.get("version") != VERSION:
        raise InputError(f"{path}: is version {record.get('version')}, from a newer Scorewright; upgrade to open it")
    return Dismissals(findings, set(map(str, accepted)))


def change_dismissals(
    path: Path, added: Mapping[str, str], accepted: Collection[str] = (), removed: Collection[str] = ()
) -> None:
    """`removed` may hold findings' ids and accepted bars alike."""
    with locked(path):
        stored = read_dismissals(path)
        record = {
            "format": FORMAT,
            "version": VERSION,
            "findings": {key: text for key, text in stored.findings.items() if key not in removed} | dict(added),
            "accepted": sorted(stored.accepted.difference(removed).union(accepted)),
        }
        write_atomically(path, json.dumps(record, indent=1) + "\n", like=path.with_name(MANIFEST_NAME))


def accepted_warnings(plan_path: Path, compiled: Compiled) -> list[Finding]:
    """The first release kept these in a file of their own, under a digest of the warning and its bar."""
    keys = set()
    with suppress(InputError, KeyError, TypeError):
        keys = set(read_document_file(plan_path.parent / HIDDEN_FOLDER / f"{plan_path.name}.accepted")["warnings"])

    def key(problem: Finding) -> str:
        bar = compiled.score.bars[(problem.bar or 1) - 1]
        texts = [format_staff_bar(staff_bar, bar) for staff_bar in bar.staves]
        return hashlib.sha256(json.dumps([str(problem), texts]).encode()).hexdigest()[:16]

    return [each for each in compiled.problems if keys and each.severity == "warning" and key(each) in keys]
