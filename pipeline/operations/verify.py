"""Proofreading a plan against its pages."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.findings import Finding
from scorewright.core.ranges import parse_ranges
from scorewright.pipeline.operations.results import BarCounts
from scorewright.pipeline.proofreading.checked import Checked, check_plan
from scorewright.pipeline.proofreading.dismissals import change_dismissals

MOST_LISTED = 300
MOST_PRINTED = 60


@dataclass(kw_only=True)
class Verified(BarCounts):
    plan_path: Path
    # The open ones, most pressing first, and how many more there are than are listed.
    findings: list[Finding]
    unlisted: int = 0
    # The ids that `restore` takes.
    dismissed: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def text(self) -> str:
        lines = [f"{each.id}  {each.kind:6}  {each.message}" for each in self.findings[:MOST_PRINTED]]
        if more := len(self.findings) + self.unlisted - len(lines):
            lines.append(f"and {more} more; mend these first, or choose some with --bars")
        if any(each.kind not in ("doubt", "plan") for each in self.findings):
            lines.append(
                "`view --compare` shows where the page differs, and with `--bars` any bar. "
                "Then `patch` the bar, or `verify --dismiss ID` if it is right."
            )
        dismissed = f"; dismissed: {', '.join(self.dismissed)}" * bool(self.dismissed)
        return "\n".join([*lines, *self.remarks, f"{self.plan_path}: {self.counts}{dismissed}"])


def verify(
    workdir: Path,
    *,
    plan: Path | None = None,
    bars: str | None = None,
    dismiss: str | list[str] | None = None,
    restore: str | list[str] | None = None,
) -> Verified:
    """Check the plan against the ink of its pages, and list where they differ, most pressing first.

    Args:
        workdir: The working directory.
        plan: By default its own.
        bars: List only the findings of these, such as 17-32.
        dismiss: Ids of findings that you looked at and where the plan is right. Holds until the bar changes.
        restore: Ids of dismissed findings to open again, or all.
    """
    checked = check_plan(workdir, plan)
    wanted = set(parse_ranges(bars, len(checked.score.bars), "bars") if bars else checked.standings)
    if dismiss or restore:
        checked = _decided(checked, _ids(dismiss), _ids(restore))
    findings = [case.finding for case in checked.open_cases if wanted.intersection(case.bars)]
    return Verified(
        status=checked.status,
        plan_path=checked.plan_path,
        findings=findings[:MOST_LISTED],
        unlisted=len(findings[MOST_LISTED:]),
        dismissed=sorted(checked.dismissed),
        remarks=checked.remarks,
        **checked.counts,
    )


def _ids(given: str | list[str] | None) -> set[str]:
    text = ",".join(given) if isinstance(given, list) else given or ""
    return set(re.findall(r"[^\s,;]+", text.lower()))


def _decided(checked: Checked, dismiss: set[str], restore: set[str]) -> Checked:
    cases = {case.finding.id: case for case in checked.cases}
    restore = checked.dismissed if restore == {"all"} else restore
    faults = [
        f"{key}: is no finding now; its bar may have changed" for key in sorted((dismiss | restore) - cases.keys())
    ]
    faults += [
        f"{key}: is the plan's own; mend the error with `patch`, or settle the doubt with `review-apply`"
        for key in sorted(dismiss & cases.keys())
        if not cases[key].may_be_dismissed
    ]
    if faults:
        raise UsageError(f"{checked.workdir.path}: nothing was dismissed or restored; `verify` lists the ids", faults)
    change_dismissals(checked.workdir.path, {key: cases[key].finding.message for key in sorted(dismiss)}, restore)
    return replace(checked, dismissed=(checked.dismissed - restore) | dismiss)
