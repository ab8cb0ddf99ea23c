"""What the operations on plans share: opening one beside its pages, storing it, and reporting its problems."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorewright.core.findings import Finding, most_pressing
from scorewright.core.plan.compile import Compiled, compile_plan
from scorewright.core.plan.schema import Plan
from scorewright.core.plan.store import plan_bytes, plan_file, plan_from_document, read_plan, write_plan_document
from scorewright.core.ranges import format_ranges
from scorewright.core.score.model import Score
from scorewright.ingest.numbered.numbering import source_layout
from scorewright.ingest.records.manifest import MANIFEST_NAME
from scorewright.pipeline.results import Result, Status, text_of


def workdir_of(plan_path: Path) -> Path | None:
    return plan_path.parent if (plan_path.parent / MANIFEST_NAME).is_file() else None


def open_plan(input_path: Path) -> tuple[Path, Plan, Compiled]:
    path = plan_file(input_path)
    plan, problems = read_plan(path)
    return path, plan, _compile(plan, problems, path)


def store_plan(
    document: dict[str, Any], path: Path, target: Path, force: bool, inputs: Iterable[Path] = ()
) -> list[str]:
    """Store the changed plan of `path`. Another `target` goes through the output gate, whose notes are returned."""
    if target.resolve() == path.resolve():
        write_plan_document(target, document, like=path.with_name(MANIFEST_NAME) if workdir_of(path) else None)
        return []
    from scorewright.editor.edits.gate import Output

    output = Output(target, force, (path, *inputs), like=path if path.exists() else None)
    output.write(plan_bytes(document))
    return output.notes


def compile_document(document: dict[str, Any], path: Path, focus: Iterable[int] | None = None) -> Compiled:
    """Compile a plan's JSON as if it were stored at `path`."""
    return _compile(*plan_from_document(document, str(path)), path, focus)


def _compile(plan: Plan, problems: list[Finding], path: Path, focus: Iterable[int] | None = None) -> Compiled:
    """A plan that lies in a working directory takes its bar count, breaks and page from there."""
    folder = workdir_of(path)
    compiled = compile_plan(plan, source_layout(folder) if folder else None, focus)
    compiled.problems[:0] = problems
    return compiled


def describe_staves(score: Score) -> dict[str, str]:
    return {
        staff_id: f"{part.instrument.name}, {clef} clef"
        for part in score.parts
        for staff_id, clef in zip(part.staff_ids, part.clefs, strict=True)
    }


@dataclass(kw_only=True)
class PlanReport(Result):
    plan_path: Path
    bar_count: int
    # The bars still to write, such as "9-32".
    remaining: str
    problems: list[Finding] = field(default_factory=list)
    # How many more there are than are listed.
    unlisted: int = 0

    def text(self) -> str:
        progress = f"all {self.bar_count} bars are written" if self.bar_count else "no bars yet"
        if self.remaining:
            progress = f"bars {self.remaining} of {self.bar_count} remain"
        more = f"and {self.unlisted} more" if self.unlisted else ""
        return text_of(*map(str, self.problems), more, f"{self.plan_path}: {progress}")


def report_on(path: Path, compiled: Compiled, problems: Iterable[Finding]) -> PlanReport:
    listed, unlisted = most_pressing(problems)
    is_unfinished = compiled.unwritten or not compiled.score.bars
    status: Status = "needs_review" if listed else "awaiting_agent" if is_unfinished else "pass"
    return PlanReport(
        status=status,
        plan_path=path,
        bar_count=len(compiled.score.bars),
        remaining=format_ranges(compiled.unwritten),
        problems=listed,
        unlisted=unlisted,
    )
