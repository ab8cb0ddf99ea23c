"""Merging a patch into a plan's document. What is not named stays as it is; null removes."""

import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from scorewright.core.errors import PlanError, UsageError
from scorewright.core.findings import Finding
from scorewright.core.plan.parts import read_parts
from scorewright.core.plan.renaming import rename_parts
from scorewright.core.plan.renumbering import delete_bars, insert_bars
from scorewright.core.plan.schema import PlanBar
from scorewright.core.plan.schema_errors import schema_problems
from scorewright.core.plan.staff_texts import staff_numbers, unknown_staff
from scorewright.core.plan.store import plan_from_document
from scorewright.core.plan.upgrade import upgraded
from scorewright.core.ranges import parse_ranges
from scorewright.core.score.model import MAX_BARS

Entry = dict[str, Any]
# These take effect first, so the rest of a patch uses the new ids and numbers.
RESTRUCTURING = ("rename", "delete", "insert")
_REMARKS = ("doubt", "misprint")


@dataclass
class Patched:
    document: dict[str, Any]
    bars: set[int] = field(default_factory=set)
    # (bar, staff id) -> the text that the patch replaced.
    replaced: dict[tuple[int, str], Any] = field(default_factory=dict)
    # Why some of the patch's entries were not stored.
    refusals: list[Finding] = field(default_factory=list)


def apply_patch(document: dict[str, Any], patch: dict[str, Any], name: str) -> Patched:
    """Raises PlanError if the patch as a whole is malformed; a malformed bar is refused alone."""
    document = upgraded(document)
    patch = {"bars": [patch]} if "bar" in patch else dict(upgraded(patch))
    entries, deleted, inserted = patch.pop("bars", None) or [], patch.pop("delete", None), patch.pop("insert", None)
    if not isinstance(entries, list) or len(entries) > MAX_BARS:
        raise PlanError(
            f'{name}: the patch\'s "bars" must be a list of objects such as {{"bar": 1, ...}}; nothing was stored'
        )
    if (new_ids := patch.pop("rename", None)) is not None:
        document = document | {"bars": list(_by_number(document.get("bars", []), name).values())}
        document = rename_parts(document, plan_from_document(document | {"bars": []}, name)[0], new_ids)
    header = {key: value for key, value in (document | patch).items() if key != "bars" and value is not None}
    parts = read_parts(plan_from_document(header, f"{name} (nothing was stored)")[0], [])
    bars = _by_number(document.get("bars", []), name)
    if deleted is not None:
        bars = delete_bars(bars, set(parse_ranges(str(deleted), max(bars, default=1), "the bars to delete")))
    if inserted is not None:
        bars = insert_bars(bars, inserted)
    staff_ids = [staff_id for part in parts for staff_id in part.staff_ids]
    aliases = {alias: staff_ids[staff] for alias, staff in staff_numbers(parts).items()}
    patched = Patched(header)
    for entry in entries:
        for number, change in spread_entry(entry, max(bars, default=1), patched.refusals):
            _merge(bars, number, {aliases.get(key, key): value for key, value in change.items()}, staff_ids, patched)
    patched.document["bars"] = [bars[number] for number in sorted(bars)]
    return patched


def _by_number(entries: Any, name: str) -> dict[int, Entry]:
    numbered = (
        [e for e in entries if isinstance(e, dict) and type(e.get("bar")) is int] if isinstance(entries, list) else []
    )
    bars = {entry["bar"]: entry for entry in numbered}
    if not isinstance(entries, list) or len(bars) != len(entries):
        raise PlanError(f'{name}: its "bars" need a different whole number each; run `validate` and mend the file')
    return bars


def spread_entry(entry: Any, last: int, refusals: list[Finding]) -> list[tuple[int, Entry]]:
    """An entry for "5-8" is one for each of those bars, and its `same_as` counts up with them."""
    try:
        if not isinstance(entry, dict) or "bar" not in entry:
            raise UsageError(f'{str(entry)[:40]!r} needs to be an object with a "bar" number')
        text = str(entry["bar"])
        numbers = parse_ranges(text, last if re.search(r"\D\s*$", text) else MAX_BARS, "bar")
    except UsageError as error:
        refusals.append(Finding(f"{error}. Not stored"))
        return []
    same_as = entry.get("same_as")
    shifted = (({"same_as": same_as + number - numbers[0]} if type(same_as) is int else {}) for number in numbers)
    return [(number, entry | {"bar": number} | shift) for number, shift in zip(numbers, shifted, strict=True)]


def _merged_remarks(old: Any, new: Any) -> Any:
    """A null among remarks by staff removes that staff's remark, and keeps those of staves that are not named."""
    if not isinstance(new, dict) or None not in new.values():
        return new
    merged = (old if isinstance(old, dict) else {}) | new
    return {staff: text for staff, text in merged.items() if text is not None} or None


def _merge(bars: dict[int, Entry], number: int, change: Entry, staff_ids: list[str], patched: Patched) -> None:
    change = change | {
        key: _merged_remarks(bars.get(number, {}).get(key), change[key]) for key in _REMARKS if key in change
    }
    given = {key: value for key, value in change.items() if value is not None}
    unknown = [key for key in given if key not in PlanBar.model_fields and key not in staff_ids]
    problems = [
        Finding(unknown_staff(key, staff_ids) if staff_ids else 'give the "parts" first', number) for key in unknown
    ]
    try:
        PlanBar.model_validate({key: value for key, value in given.items() if key not in unknown})
    except ValidationError as error:
        problems += schema_problems(error, PlanBar.model_fields, number)
    if problems:
        patched.refusals += [Finding(f"{problem.detail} (the bar was not stored)", number) for problem in problems]
        return
    old = bars.pop(number, {})
    patched.replaced |= {(number, key): old[key] for key in given if key in staff_ids and key in old}
    merged = {key: value for key, value in (old | change).items() if value is not None}
    if merged.get("partial") and all(staff_id in merged for staff_id in staff_ids):
        del merged["partial"]
    order = {key: place for place, key in enumerate([*PlanBar.model_fields, *staff_ids])}
    if len(merged) > 1:
        bars[number] = dict(sorted(merged.items(), key=lambda item: order.get(item[0], len(order))))
    patched.bars.add(number)
