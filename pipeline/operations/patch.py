"""Writing part of a plan."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scorewright.core.errors import InputError
from scorewright.core.findings import Finding
from scorewright.core.plan.compile import Compiled
from scorewright.core.plan.echo import echo_pitches
from scorewright.core.plan.patching import Patched, apply_patch
from scorewright.core.plan.schema import FORMAT, VERSION
from scorewright.core.plan.store import PLAN_NAME, locked, plan_file, read_plan_document
from scorewright.core.ranges import format_ranges
from scorewright.ingest.records.draft_record import discard_draft
from scorewright.pipeline.inputs.plans import (
    PlanReport,
    compile_document,
    describe_staves,
    report_on,
    store_plan,
    workdir_of,
)
from scorewright.pipeline.results import text_of


@dataclass(kw_only=True)
class PatchReport(PlanReport):
    stored: str
    # Bars that this patch did not touch and that still have errors.
    errors_elsewhere: str = ""
    # Where the patch gave the parts: each staff's id, with the instrument and clef that were understood.
    staves: dict[str, str] = field(default_factory=dict)
    pitches: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        staves = [f"{staff_id}: {what}" for staff_id, what in self.staves.items()]
        stored = f"stored bars {self.stored}" if self.stored else ""
        elsewhere = self.errors_elsewhere and f"bars {self.errors_elsewhere} still have errors; `validate` lists them"
        return text_of(*staves, stored, *self.pitches, super().text(), elsewhere, *self.notes)


def patch(
    input_path: Path, patch: dict[str, Any], *, echo: bool = False, output_path: Path | None = None, force: bool = False
) -> PatchReport:
    """Write the header or some bars of a plan, and hear what is wrong and what remains. `guide` teaches the language.

    Args:
        input_path: A working directory, or a plan (.json), which is made if it is new.
        patch: Header fields and "bars" to merge in; null removes. In a shell: a file, - for stdin, or the JSON.
        echo: Also return the pitches worked out for these bars.
        output_path: Write the patched plan here, and leave the input as it is.
        force: Replace a file that is not ours; the old one is kept.
    """
    path = plan_file(input_path)
    if not path.exists() and (path.suffix.lower() != ".json" or not path.parent.is_dir()):
        raise InputError(
            f"{input_path}: there is no such working directory; name one, or a .json file in a folder that exists"
        )
    target = plan_file(output_path) if output_path else path
    with locked(target):
        document = read_plan_document(path) if path.exists() else {}
        patched = apply_patch({"format": FORMAT, "version": VERSION} | document, patch, str(path))
        compiled = compile_document(patched.document, path, patched.bars)
        if kept := _keep_readable_text(patched, compiled):
            compiled = compile_document(patched.document, path, patched.bars)
        if not path.exists() and path.name == PLAN_NAME and (folder := workdir_of(path)):
            # A plan that is begun anew owes nothing to an earlier draft.
            discard_draft(folder)
        notes = store_plan(patched.document, path, target, force)
    near = {number + step for number in patched.bars for step in (-1, 0, 1)}
    is_local = bool(patched.bars) and bool(compiled.unwritten)
    elsewhere = {problem.bar for problem in compiled.errors if is_local and problem.bar and problem.bar not in near}
    problems = [*patched.refusals, *kept, *(p for p in compiled.problems if p.bar not in elsewhere)]
    report = PatchReport(
        **vars(report_on(target, compiled, problems)),
        stored=format_ranges(patched.bars),
        errors_elsewhere=format_ranges(elsewhere),
        staves=describe_staves(compiled.score) if "parts" in patch or "rename" in patch else {},
        pitches=echo_pitches(compiled.score, patched.bars) if echo else [],
        notes=notes,
    )
    return replace(report, status="needs_review") if elsewhere else report


def _keep_readable_text(patched: Patched, compiled: Compiled) -> list[Finding]:
    """A mistyped staff does not take the place of one that was written before."""
    spoilt = [p for p in compiled.errors if p.token and (p.bar, p.staff_id) in patched.replaced]
    entries = {entry["bar"]: entry for entry in patched.document["bars"]}
    for problem in spoilt:
        entries[problem.bar][problem.staff_id] = patched.replaced[problem.bar or 0, problem.staff_id or ""]
    return [replace(problem, detail=f"{problem.detail} (the earlier text was kept)") for problem in spoilt]
