"""A draft's header: making sure that it builds, and giving its parts the instruments that the user names."""

from collections.abc import Sequence
from typing import Any

from scorewright.core.errors import PlanError, UsageError
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.instruments.matching import match_name
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.parts import read_parts
from scorewright.core.plan.renaming import rename_in_bars
from scorewright.core.plan.store import plan_from_document
from scorewright.core.score.model import Part

Document = dict[str, Any]

# What a part keeps when its instrument changes.
_PRINTED = ("id", "name", "short_name", "small", "beaming", "pedal", "lines")


def mend_header(plan: Document) -> list[str]:
    """No bar can be built under a faulty header, so what is at fault gives way. Returns what did, and why."""
    if not _fault(plan):
        return []
    notes = []
    for index, part in enumerate(plan.get("parts", [])):
        if fault := _fault({"parts": [part]}):
            clefs = {"clefs": part["clefs"]} if "clefs" in part else {}
            plan["parts"][index] = {"id": part["id"], "name": part.get("name", "")[:80], "instrument": "piano"}
            plan["parts"][index] |= clefs or {"clefs": ["treble"] * _staves_written(plan, part["id"])}
            notes.append(f"The part {part['id']} was made a piano: {fault}.")
    for name in [name for name in plan if name not in ("parts", "bars")]:
        if (fault := _fault({"parts": plan.get("parts", []), name: plan[name]})) and not _fault(
            {"parts": plan["parts"]}
        ):
            del plan[name]
            notes.append(f"The {name} was left out: {fault}.")
    return notes


def _fault(plan: Document) -> str | None:
    try:
        header, _ = plan_from_document(plan | {"bars": []}, "the draft")
        return next((error.message for error in compile_plan(header, focus=()).errors), None)
    except PlanError as error:
        return error.details[0].removeprefix("error: header: ") if error.details else str(error)


def _staves_written(plan: Document, part_id: str) -> int:
    keys = {key for entry in plan["bars"] for key in entry}
    return max((number for number in range(1, 5) if f"{part_id}.{number}" in keys), default=1)


def parts_of(plan: Document) -> list[Part]:
    return read_parts(plan_from_document(plan | {"bars": []}, "the draft")[0], [])


def set_instruments(plan: Document, names: Sequence[str]) -> None:
    """One for each part from the top down, or one for each staff; "" leaves a part as it is."""
    parts = parts_of(plan)
    has_crossings = any("!staff:" in str(entry) for entry in plan["bars"])
    staff_count = sum(len(part.staves) for part in parts)
    if len(parts) < len(names) == staff_count and not has_crossings:
        _make_each_staff_a_part(plan, parts)
        parts = parts_of(plan)
    if len(names) != len(parts):
        found = ", ".join(part.instrument.name for part in parts)
        other_way = f", or each of the {staff_count} staves" * (staff_count > len(parts) and not has_crossings)
        raise UsageError(
            f"instruments: {len(names)} are named, and the pages have {len(parts)} ({found}); name each{other_way}"
        )
    for entry, part, name in zip(plan["parts"], parts, names, strict=True):
        if name and (instrument := find_instrument(name)).name != part.instrument.name:
            kept = (*_PRINTED, "strings", *["kit"] * instrument.unpitched)
            printed = {key: value for key, value in entry.items() if key in kept}
            entry.clear()
            entry.update(printed | {"instrument": instrument.name, "clefs": [str(clef) for clef in part.clefs]})


def _make_each_staff_a_part(plan: Document, parts: list[Part]) -> None:
    """Old hymn books brace their voices like a piano's staves."""
    new_ids = {old: f"staff_{n + 1}" for part in parts for old, n in zip(part.staff_ids, part.staves, strict=True)}
    by_part = {part.id: [new_ids[old] for old in part.staff_ids] for part in parts}
    plan["parts"] = [
        entry | {"id": new_id, "clefs": [str(clef)]}
        for entry, part in zip(plan["parts"], parts, strict=True)
        for new_id, clef in zip(by_part[part.id], part.clefs, strict=True)
    ]
    for group in plan.get("groups", ()):
        group["parts"] = [new_id for old in group["parts"] for new_id in by_part[old]]
    for entry in (entry for entry in plan["bars"] if isinstance(entry.get("key"), dict)):
        entry["key"] = {new: key for old, key in entry["key"].items() for new in by_part.get(old, [old])}
    plan["bars"] = rename_in_bars(plan["bars"], lambda old: new_ids.get(old, old))


def assumed_instruments(plan: Document) -> dict[str, str]:
    """By part id, the instrument of each part whose printed name does not give one."""

    def is_named(printed: str) -> bool:
        return (match := match_name(printed)) is not None and len(match.instruments) == 1

    named = zip(parts_of(plan), plan["parts"], strict=True)
    return {part.id: part.instrument.name for part, entry in named if not is_named(entry.get("name") or "")}
