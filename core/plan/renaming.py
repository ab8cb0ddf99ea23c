"""Giving parts other ids, wherever a plan names them."""

import re
from collections.abc import Callable
from typing import Any

from scorewright.core.errors import PlanError
from scorewright.core.plan.schema import PlanBar, PlanHeader
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.plan.staff_texts import rewrite_reference

_BY_STAFF = ("key", "doubt", "misprint")


def rename_parts(document: dict[str, Any], header: PlanHeader, new_ids: Any) -> dict[str, Any]:
    """`header` is the document's validated header. All the ids change at once, so two parts may swap theirs."""
    _check(new_ids, [part.id for part in header.parts])

    def renamed(name: str) -> str:
        part_id, dot, staff = name.partition(".")
        return f"{new_ids.get(part_id, part_id)}{dot}{staff}"

    changed = {
        "parts": [_with_id(part, renamed(part["id"])) for part in document["parts"]],
        "bars": rename_in_bars(document["bars"], renamed),
    }
    if header.groups:
        changed["groups"] = [group | {"parts": list(map(renamed, group["parts"]))} for group in document["groups"]]
    return document | changed


def rename_in_bars(bars: list[dict[str, Any]], renamed: Callable[[str], str]) -> list[dict[str, Any]]:
    def follow(found: re.Match[str]) -> str | None:
        start, end = found.span("staff")
        return found["staff"] and found.string[:start] + renamed(found["staff"]) + found.string[end:]

    def renamed_field(key: str, value: Any) -> tuple[str, Any]:
        if key in _BY_STAFF and isinstance(value, dict):
            return key, {renamed(name): text for name, text in value.items()}
        return (key, value) if key in PlanBar.model_fields else (renamed(key), rewrite_reference(value, follow))

    return [dict(renamed_field(*item) for item in entry.items()) for entry in bars]


def _with_id(part: dict[str, Any], new_id: str) -> dict[str, Any]:
    """A part that had its instrument from its id keeps that instrument."""
    is_told_by_id = new_id != part["id"] and not (part.get("instrument") or part.get("name"))
    return part | {"id": new_id} | ({"instrument": part["id"].replace("_", " ")} if is_told_by_id else {})


def _check(new_ids: Any, ids: list[str]) -> None:
    if not isinstance(new_ids, dict) or not new_ids or not all(isinstance(new, str) for new in new_ids.values()):
        raise PlanError('"rename" takes old and new part ids, as in {"piano_2": "horn"}; nothing was stored')
    after = [new_ids.get(part_id, part_id) for part_id in ids]
    for old, new in new_ids.items():
        if old not in ids:
            raise PlanError(f'"rename": there is no part {old!r}, so nothing was stored; {suggest(old, ids)}')
        if new in PlanBar.model_fields or after.count(new) > 1:
            raise PlanError(f'"rename": the id {new!r} is taken, so nothing was stored; choose another')
