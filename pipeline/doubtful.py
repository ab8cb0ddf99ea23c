"""The bars of a plan that deserve a look, and the warnings that somebody has looked at and accepted."""

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.documents import read_document_file
from scorewright.core.errors import InputError
from scorewright.core.files import HIDDEN_FOLDER, write_atomically
from scorewright.core.findings import Finding
from scorewright.core.language.printer import format_staff_bar
from scorewright.core.plan.compile import Compiled

FORMAT = "scorewright-accepted"
VERSION = 1


@dataclass
class DoubtfulBar:
    bar: int
    # Ids.
    staves: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def doubtful_bars(plan_path: Path, compiled: Compiled) -> list[DoubtfulBar]:
    found: dict[int, DoubtfulBar] = {}
    score, staff_ids = compiled.score, compiled.score.staff_ids
    for bar in score.bars:
        for staff_id, staff_bar in zip(staff_ids, bar.staves, strict=True):
            for doubt in (mark.value for _, mark in staff_bar.directions if mark.name == "doubt"):
                item = found.setdefault(bar.number, DoubtfulBar(bar.number))
                item.staves.append(staff_id)
                item.doubts.append(f"{staff_id}: {doubt}")
    for problem in open_problems(plan_path, compiled):
        if problem.bar:
            item = found.setdefault(problem.bar, DoubtfulBar(problem.bar))
            item.staves += [problem.staff_id] if problem.staff_id else staff_ids
            item.problems.append(str(problem))
    for item in found.values():
        item.staves = [staff_id for staff_id in staff_ids if staff_id in item.staves]
    return [found[number] for number in sorted(found)]


def open_problems(plan_path: Path, compiled: Compiled) -> list[Finding]:
    """All but the warnings that were accepted."""
    accepted = _accepted(plan_path)
    return [p for p in dict.fromkeys(compiled.problems) if p.severity == "error" or _key(p, compiled) not in accepted]


def accept_warnings(plan_path: Path, compiled: Compiled, bars: Collection[int]) -> None:
    """They are not listed for review again while their bars stay as they are."""
    keys = {_key(p, compiled) for p in compiled.problems if p.severity == "warning" and p.bar in bars}
    if keys:
        record = {"format": FORMAT, "version": VERSION, "warnings": sorted(keys | _accepted(plan_path))}
        write_atomically(_record(plan_path), json.dumps(record))


def _record(plan_path: Path) -> Path:
    return plan_path.parent / HIDDEN_FOLDER / f"{plan_path.name}.accepted"


def _accepted(plan_path: Path) -> set[str]:
    """A record that cannot be read only means that its warnings are shown again."""
    with suppress(InputError, KeyError, TypeError):
        record = read_document_file(_record(plan_path))
        return set(record["warnings"]) if record["version"] == VERSION else set()
    return set()


def _key(problem: Finding, compiled: Compiled) -> str:
    bars = compiled.score.bars[(problem.bar or 1) - 1 : problem.bar]
    texts = [format_staff_bar(staff_bar, bar) for bar in bars for staff_bar in bar.staves]
    return hashlib.sha256(json.dumps([str(problem), texts]).encode()).hexdigest()[:16]
