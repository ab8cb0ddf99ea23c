"""Plans on disk: one bar a line, replaced in one step, and changed under a lock."""

import json
import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scorewright.core.errors import InputError, PlanError
from scorewright.core.findings import Finding, describe
from scorewright.core.plan.schema import FORMAT, VERSION, Plan, PlanBar, PlanGroup, PlanPage, PlanPart
from scorewright.core.plan.schema_errors import field_names, schema_problems
from scorewright.core.plan.upgrade import upgraded
from scorewright.core.score.model import MAX_BARS
from scorewright.core.shell import shell_command
from scorewright.core.storage.documents import read_document_file, refuse_newer
from scorewright.core.storage.files import hidden_folder, holding, write_atomically

PLAN_NAME = "plan.json"
LOCK_TIMEOUT_S = 30
_SEVERAL_BARS = re.compile(r" *\d+ *([-–—,;]|\.\.)[-–—,;.\d ]*")


def plan_file(path: Path) -> Path:
    """`path` is a plan, or the working directory that holds one."""
    return path / PLAN_NAME if path.is_dir() else path


def read_plan(path: Path) -> tuple[Plan, list[Finding]]:
    """The plan without its malformed bars, and what is wrong with those."""
    return plan_from_document(read_plan_document(path), str(path))


def read_plan_document(path: Path) -> dict[str, Any]:
    if not path.exists() and path.name == PLAN_NAME and path.parent.is_dir():
        raise InputError(f"{path}: there is no plan yet; write its parts and bars with `patch` (score_apply_patch)")
    if path.suffix.lower() in (".musicxml", ".xml", ".mxl", ".mscz", ".mscx"):
        raise InputError(
            f"{path}: is a score, not a plan; `{shell_command('overview', path)}` shows its header and parts, "
            f"`{shell_command('read', path, '--bars', '1-2')}` the bars of an MSCZ, and `import` makes a plan of it"
        )
    document = read_document_file(path)
    if document.get("format", FORMAT) != FORMAT or "pages" in document:
        raise InputError(f"{path}: is not a score plan; name the plan, or its working directory")
    refuse_newer(path, document.get("version"), VERSION)
    return document


def plan_from_document(document: dict[str, Any], name: str) -> tuple[Plan, list[Finding]]:
    document = upgraded(document)
    entries = document.get("bars", [])
    if not isinstance(entries, list) or len(entries) > MAX_BARS:
        raise PlanError(f'{name}: "bars" must be a list of at most {MAX_BARS:,} objects, such as {{"bar": 1, ...}}')
    problems: list[Finding] = []
    bars: dict[int, PlanBar] = {}
    for position, entry in enumerate(entries, 1):
        if (bar := _read_bar(entry, position, problems)) is None:
            continue
        if bar.bar in bars:
            problems.append(Finding("has two entries; join them into one", bar.bar))
        bars.setdefault(bar.bar, bar)
    try:
        header = {key: value for key, value in document.items() if key not in ("bars", "$schema") and value is not None}
        plan = Plan.model_validate(header)
    except ValidationError as error:
        problems += schema_problems(error, field_names(Plan, PlanPart, PlanGroup, PlanPage))
        raise PlanError(f"{name}: the header is malformed; mend what is listed", describe(problems)) from None
    plan.bars = [bars[number] for number in sorted(bars)]
    return plan, problems


def _read_bar(entry: Any, position: int, problems: list[Finding]) -> PlanBar | None:
    if not isinstance(entry, dict) or "bar" not in entry:
        problems.append(Finding(f'entry {position} of "bars" needs to be an object with a "bar" number, from 1'))
        return None
    if isinstance(entry["bar"], str) and _SEVERAL_BARS.fullmatch(entry["bar"]):
        remedy = "a plan has one entry a bar; send this entry with `patch`, which spreads it, or write each bar"
        problems.append(
            Finding(f'entry {position} of "bars": bar: {entry["bar"][:40]!r} is several bars, and {remedy}')
        )
        return None
    try:
        return PlanBar.model_validate({key: value for key, value in entry.items() if value is not None})
    except ValidationError as error:
        if type(entry["bar"]) is int and entry["bar"] > 0:
            problems += schema_problems(error, PlanBar.model_fields, entry["bar"])
        else:
            found = schema_problems(error, PlanBar.model_fields)
            problems += [Finding(f'entry {position} of "bars": {problem.detail}') for problem in found]
        return None


def format_document(document: dict[str, Any]) -> str:
    def member(key: str, value: Any) -> str:
        if key in ("parts", "bars") and value:
            return f'"{key}": [\n' + ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in value) + "\n ]"
        return f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"

    keys = sorted(document, key=lambda key: key == "bars")
    return "{\n " + ",\n ".join(member(key, document[key]) for key in keys) + "\n}\n"


def plan_bytes(document: dict[str, Any]) -> bytes:
    # A lone surrogate can only stand in a string, where its escape is valid JSON.
    return format_document(document).encode(errors="backslashreplace")


def write_plan_document(path: Path, document: dict[str, Any], like: Path | None = None) -> None:
    """A new file is as private as `like`."""
    write_atomically(path, plan_bytes(document), like=like)


def locked(path: Path) -> AbstractContextManager[None]:
    path = path.resolve()
    refusal = f"{path}: another process has held it for {LOCK_TIMEOUT_S} s; try again"
    return holding(hidden_folder(path.parent) / f"{path.name}.lock", LOCK_TIMEOUT_S, refusal)
