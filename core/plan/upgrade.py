"""Bringing a plan of an earlier format to the present one, such that it builds the same music."""

from typing import Any

from scorewright.core.plan.schema import VERSION, PlanBar
from scorewright.core.plan.staff_texts import REFERENCE


def upgraded(document: dict[str, Any]) -> dict[str, Any]:
    """In format 1 a copy from another staff took the letters, as `written` now does."""
    if document.get("version") != 1:
        return document
    if isinstance(entries := document.get("bars"), list):
        document = document | {"bars": [_bar(entry) if isinstance(entry, dict) else entry for entry in entries]}
    return document | {"version": VERSION}


def _bar(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: value if key in PlanBar.model_fields else _staff(value) for key, value in entry.items()}


def _staff(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_staff, value[:1]), *value[1:]]
    found = REFERENCE.fullmatch(value.strip()) if isinstance(value, str) else None
    return f"{found.string} written" if found and found["staff"] and not found["written"] else value
