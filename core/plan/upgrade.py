"""Bringing a plan of an earlier format to the present one, such that it builds the same music."""

import re
from typing import Any

from scorewright.core.plan.schema import VERSION, PlanBar
from scorewright.core.plan.staff_texts import rewrite_reference


def upgraded(document: dict[str, Any]) -> dict[str, Any]:
    """In format 1 a copy from another staff took the letters, as `written` now does."""
    if document.get("version") != 1:
        return document
    if isinstance(entries := document.get("bars"), list):
        document = document | {"bars": [_bar(entry) if isinstance(entry, dict) else entry for entry in entries]}
    return document | {"version": VERSION}


def _bar(entry: dict[str, Any]) -> dict[str, Any]:
    def as_written(found: re.Match[str]) -> str | None:
        return f"{found.string} written" if found["staff"] and not found["written"] else None

    return {
        k: value if k in PlanBar.model_fields else rewrite_reference(value, as_written) for k, value in entry.items()
    }
