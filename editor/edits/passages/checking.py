"""Compiling a passage for the place where it is to go."""

from dataclasses import dataclass, replace
from typing import Any

from scorewright.core.errors import PlanError
from scorewright.core.findings import Finding, describe
from scorewright.core.notation.signs import parse_metre
from scorewright.core.notation.time import format_wholes
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.renumbering import renumbered
from scorewright.core.plan.staff_texts import BAR_REPEAT
from scorewright.core.plan.store import plan_from_document
from scorewright.core.rules.boundaries import opening_sign
from scorewright.core.score.model import Bar, Score
from scorewright.editor.edits.passages.placing import PlacedPassage
from scorewright.editor.edits.passages.reading import LAYOUT_FIELDS, notes_as_text, parts_at
from scorewright.editor.edits.passages.sources import read_sources
from scorewright.editor.mscx.document import ScoreDocument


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


def check_passage(passage: PlacedPassage, document: ScoreDocument, name: str) -> Checked:
    """Compile the passage, or raise PlanError with every error, by the score's bar numbers."""
    checked, errors = compile_passage(passage, document, name)
    if errors:
        raise PlanError(
            f"{name}: the passage has errors, so nothing was changed; mend what is listed", describe(errors)
        )
    return checked


def compile_passage(passage: PlacedPassage, document: ScoreDocument, name: str) -> tuple[Checked, list[Finding]]:
    """The passage and its errors. It is compiled after the bars that it copies and the bar before it."""
    score, entries, first, last = document.score, passage.entries, passage.bars[0], passage.bars[-1]
    problems = [problem for number, entry in entries.items() for problem in _misfits(entry, score.bars[number - 1])]
    sources = read_sources(entries, document)
    start = len(sources.bars) + 2
    shift = first - start
    given = renumbered(entries, lambda number: number - shift)
    sources.point_at(given, shift, score.staff_ids)

    bars = [*sources.bars, _bar_before(score, first, entries, passage.in_force) | {"bar": start - 1}]
    for number, bar in enumerate(score.bars[first - 1 : last], start):
        fields = {key: value for key, value in given.get(number, {}).items() if key not in LAYOUT_FIELDS}
        if passage.in_force is None and isinstance(own := fields.get("key", {}), dict) and "*" not in own:
            fields["key"] = _keys_of(score, bar, unless=own) | own
        length = f"pickup {format_wholes(bar.length)}" if bar.pickup else format_wholes(bar.length)
        bars.append(fields | {"bar": number, "time": str(bar.metre), "length": length, "partial": True})
    plan, malformed = plan_from_document({"bars": bars}, name)
    in_score = [*sources.numbers, max(first - 1, 1), *passage.bars]
    compiled = compile_plan(
        plan,
        parts=parts_at(score, first),
        transposition_at=lambda number, staff: document.transposition_at(in_score[number - 1], staff),
    )
    excerpt = replace(
        compiled.score, bars=[replace(b, number=n) for n, b in enumerate(compiled.score.bars[start - 2 :], 1)]
    )
    found = (
        p
        for p in (*malformed, *compiled.problems)
        if p.severity == "error" or (p.staff_id and (p.bar or start) >= start)
    )
    problems += [replace(p, bar=p.bar and (first if p.bar == start - 1 else in_score[p.bar - 1])) for p in found]
    errors = [problem for problem in problems if problem.severity == "error"]
    # Whether a tie finds its note can be told only in the score.
    warnings = [p for p in problems if p.severity != "error" and not p.detail.startswith("the tied")]
    return Checked(excerpt, first, entries, warnings), errors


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


def _bar_before(score: Score, first: int, entries: dict[int, dict[str, Any]], in_force: Any) -> dict[str, Any]:
    """A bar that sets the key in which the passage was read, and has the notes for a bar repeat to copy."""
    entry = entries[first]
    before, ids = score.bars[max(first - 2, 0)], score.staff_ids
    keys: dict[str, Any] = {staff_id: opening_sign(score, staff, "key", first) for staff, staff_id in enumerate(ids)}
    stated = in_force.get("key") if isinstance(in_force, dict) else None
    if stated is not None:
        keys |= (
            {i: key for i, key in stated.items() if i in keys}
            if isinstance(stated, dict)
            else {i: stated for i in ids if any(i in each for each in entries.values())}
        )
    fields = {"time": str(before.metre), "length": format_wholes(before.length), "key": keys}
    repeating = [
        staff for staff, staff_id in enumerate(ids) if first > 1 and BAR_REPEAT in str(entry.get(staff_id))[:4]
    ]
    return fields | {ids[0]: "R"} | {ids[staff]: notes_as_text(before.staves[staff], before) for staff in repeating}
