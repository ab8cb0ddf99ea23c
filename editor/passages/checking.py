"""Compiling a passage for the place where it is to go."""

from dataclasses import dataclass, replace
from typing import Any

from scorewright.core.errors import PlanError
from scorewright.core.findings import Finding, describe
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.passages import BAR_REPEAT
from scorewright.core.plan.renumbering import renumbered
from scorewright.core.plan.store import plan_from_document
from scorewright.core.score.excerpt import opening_sign
from scorewright.core.score.model import Bar, Score
from scorewright.core.score.signs import parse_metre
from scorewright.core.score.time import format_wholes
from scorewright.editor.passages.placing import PlacedPassage
from scorewright.editor.passages.reading import LAYOUT_FIELDS, parts_at, plain_text


@dataclass
class Checked:
    # Its first bar is an extra one, which stands for the bar before the passage.
    excerpt: Score
    # The number in the score of the passage's first bar.
    first: int
    # By the score's bar numbers: the fields that the passage gives, null ones too.
    entries: dict[int, dict[str, Any]]
    warnings: list[Finding]

    def bar(self, number: int) -> Bar:
        return self.excerpt.bars[number - self.first + 1]


def check_passage(passage: PlacedPassage, score: Score, name: str) -> Checked:
    """Raises PlanError with every error, by the score's bar numbers."""
    entries, first, last = passage.entries, passage.bars[0], passage.bars[-1]
    shift = first - 2
    problems = [problem for number, entry in entries.items() for problem in _misfits(entry, score.bars[number - 1])]

    bars = [_bar_before(score, first, entries[first], passage.in_force)]
    given = renumbered(entries, lambda number: number - shift)
    for number, bar in enumerate(score.bars[first - 1 : last], 2):
        fields = {key: value for key, value in given.get(number, {}).items() if key not in LAYOUT_FIELDS}
        if passage.in_force is None and isinstance(own := fields.get("key", {}), dict) and "*" not in own:
            fields["key"] = _keys_of(score, bar, unless=own) | own
        length = "pickup " * bar.pickup + format_wholes(bar.length)
        bars.append(fields | {"bar": number, "time": str(bar.metre), "length": length, "partial": True})
    plan, malformed = plan_from_document({"bars": bars}, name)
    compiled = compile_plan(plan, parts=parts_at(score, first))
    found = (p for p in (*malformed, *compiled.problems) if p.severity == "error" or (p.staff_id and p.bar != 1))
    problems += [replace(problem, bar=problem.bar and max(problem.bar + shift, first)) for problem in found]
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise PlanError(
            f"{name}: the passage has errors, so nothing was changed; mend what is listed", describe(errors)
        )
    # Whether a tie finds its note can be told only in the score.
    return Checked(compiled.score, first, entries, [p for p in problems if not p.message.startswith("the tied")])


def _misfits(entry: dict[str, Any], bar: Bar) -> list[Finding]:
    problems = [
        Finding(f"{key}: is set with `edit`, not in a passage", bar.number) for key in LAYOUT_FIELDS if key in entry
    ]
    try:
        if (time := entry.get("time")) and parse_metre(str(time)).terms != bar.metre.terms:
            problems.append(
                Finding(f"time: the score has {bar.metre} here, not {time}; change it with `edit` first", bar.number)
            )
    except ValueError as error:
        problems.append(Finding(f"time: {error}", bar.number))
    return problems


def _keys_of(score: Score, bar: Bar, unless: dict[str, Any]) -> dict[str, str]:
    """The score's own change of key at this bar, in which a passage with no key of its own is read."""
    return {
        staff_id: mark.value
        for staff_id, staff_bar in zip(score.staff_ids, bar.staves, strict=True)
        for onset, mark in staff_bar.directions
        if not onset and mark.name == "key" and staff_id.partition(".")[0] not in unless
    }


def _bar_before(score: Score, first: int, entry: dict[str, Any], in_force: Any) -> dict[str, Any]:
    """It brings in the key that the passage was read in, and the notes for a bar repeat to copy."""
    before, ids = score.bars[max(first - 2, 0)], score.staff_ids
    keys: dict[str, Any] = {staff_id: opening_sign(score, staff, "key", first) for staff, staff_id in enumerate(ids)}
    stated = in_force.get("key") if isinstance(in_force, dict) else None
    if stated is not None:
        keys |= (
            {i: key for i, key in stated.items() if i in keys}
            if isinstance(stated, dict)
            else {i: stated for i in ids if i in entry}
        )
    fields = {"bar": 1, "time": str(before.metre), "length": format_wholes(before.length), "key": keys}
    repeating = [
        staff for staff, staff_id in enumerate(ids) if first > 1 and BAR_REPEAT in str(entry.get(staff_id))[:4]
    ]
    return fields | {ids[0]: "R"} | {ids[staff]: plain_text(before.staves[staff], before) for staff in repeating}
