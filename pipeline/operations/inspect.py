"""Reading a plan back, and listing its problems."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorewright.core.plan.echo import echo_pitches
from scorewright.core.plan.schema import PlanBar
from scorewright.core.plan.staff_texts import choose_staves
from scorewright.core.plan.store import format_document
from scorewright.core.ranges import parse_ranges
from scorewright.pipeline.inputs.plans import PlanReport, describe_staves, open_plan, report_on
from scorewright.pipeline.results import text_of


@dataclass(kw_only=True)
class Inspection(PlanReport):
    title: str
    # Staff id -> its instrument and opening clef.
    staves: dict[str, str]
    doubts: list[str]
    bars: list[dict[str, Any]] = field(default_factory=list)
    pitches: list[str] = field(default_factory=list)
    # As a patch takes it. Left out where only later bars are asked for.
    header: dict[str, Any] = field(default_factory=dict)

    def text(self) -> str:
        staves = [f"{staff_id}: {what}" for staff_id, what in self.staves.items()]
        header = [format_document(self.header).rstrip(), *staves] if self.header else []
        bars = [json.dumps(bar, ensure_ascii=False) for bar in self.bars]
        return text_of(*header, *(bars or self.doubts), *self.pitches, super().text())


def inspect(input_path: Path, *, bars: str | None = None, staves: str | None = None, echo: bool = False) -> Inspection:
    """Show a plan's header, doubts, problems and remaining bars, or the text of some bars.

    Args:
        input_path: A plan, or its working directory.
        bars: Bars to show as they are written, such as 5-8.
        staves: Only these part or staff ids, such as "voice, piano.2".
        echo: Also give the pitches worked out for those bars.
    """
    path, plan, compiled = open_plan(input_path)
    score, ids = compiled.score, compiled.score.staff_ids
    numbers = set(parse_ranges(bars, len(score.bars), "bars")) if bars else set()
    chosen = {ids[staff] for staff in choose_staves(score, staves)}
    entries = [entry.model_dump(exclude_defaults=True) for entry in plan.bars if entry.bar in numbers]
    shown = chosen | set(PlanBar.model_fields)
    header = plan.model_dump(mode="json", exclude_defaults=True, exclude={"bars"})
    return Inspection(
        **vars(report_on(path, compiled, [p for p in compiled.problems if not numbers or p.bar in numbers])),
        title=plan.title,
        header=header if not numbers or 1 in numbers else {},
        staves=describe_staves(score),
        doubts=[
            f"bar {bar.number}, {staff_id}: {mark.name}: {mark.value}"
            for bar in score.bars
            for staff_id, staff_bar in zip(ids, bar.staves, strict=True)
            for _, mark in staff_bar.directions
            if mark.name in ("doubt", "misprint")
        ],
        bars=[{key: value for key, value in entry.items() if key in shown or not staves} for entry in entries],
        pitches=echo_pitches(score, numbers or range(1, len(score.bars) + 1), chosen) if echo else [],
    )


def validate(input_path: Path) -> PlanReport:
    """List every error and warning in a plan, and the bars that remain.

    Args:
        input_path: A plan, or its working directory.
    """
    path, _, compiled = open_plan(input_path)
    return report_on(path, compiled, compiled.problems)
