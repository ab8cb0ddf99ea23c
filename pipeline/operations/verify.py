"""Proofreading a plan or a score against its pages."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.ranges import parse_ranges
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.account.gathering import check
from scorewright.pipeline.results import Accounted


@dataclass(kw_only=True)
class Verified(Accounted):
    # The plan or the score that was checked.
    plan_path: Path
    # The ids that `restore` takes.
    dismissed: list[str] = field(default_factory=list)
    # The scores that lost the red text of a dismissed finding.
    cleared_in: list[Path] = field(default_factory=list)

    def text(self) -> str:
        lines = self.lines()
        if any(each.source == "proofreader" for each in self.findings):
            lines.append(
                "`view --compare` shows where the page differs, and with `--bars` any bar. "
                "Then mend the bar, or `verify --dismiss ID` if it is right."
            )
        lines += [f"{path}: the red text is removed" for path in self.cleared_in]
        dismissed = f"; dismissed: {', '.join(self.dismissed)}" if self.dismissed else ""
        return "\n".join([*lines, f"{self.plan_path}: {self.counts}{dismissed}"])


def verify(
    workdir: Path,
    *,
    plan: Path | None = None,
    bars: str | None = None,
    dismiss: str | list[str] | None = None,
    restore: str | list[str] | None = None,
) -> Verified:
    """Check the plan or score against the ink of its pages, and list where they differ, most pressing first.

    Args:
        workdir: The working directory, or a score built from one.
        plan: Another plan or score to check.
        bars: List only the findings of these, such as 17-32.
        dismiss: Ids of findings that you looked at and where the music is right. Holds until the bar changes.
        restore: Ids of dismissed findings to open again, or all.
    """
    account = check(workdir, plan)
    wanted = set(parse_ranges(bars, len(account.score.bars), "bars")) if bars else None
    cleared_in: list[Path] = []
    if dismiss or restore:
        account, cleared_in = _dismiss_and_restore(account, _ids(dismiss), _ids(restore))
    return Verified(
        **vars(account.summary(wanted)),
        plan_path=account.subject.path,
        dismissed=sorted(account.dismissed),
        cleared_in=cleared_in,
    )


def _ids(given: str | list[str] | None) -> set[str]:
    text = ",".join(given) if isinstance(given, list) else given or ""
    return set(re.findall(r"[^\s,;]+", text.lower()))


def _dismiss_and_restore(account: Account, dismiss: set[str], restore: set[str]) -> tuple[Account, list[Path]]:
    from scorewright.pipeline.account.settling import reopen, settle

    cases = {case.finding.id: case for case in account.cases}
    unknown = (dismiss | (restore - {"all"})) - cases.keys()
    faults = [f"{key}: is no finding now; its bar may have changed" for key in sorted(unknown)]
    faults += [
        f"{key}: is an error in the plan; mend it with `patch`"
        for key in sorted(dismiss & cases.keys())
        if cases[key].finding.severity == "error"
    ]
    if faults:
        raise UsageError(f"{account.subject.path}: nothing was dismissed or restored; `verify` lists the ids", faults)
    if restore:
        account = reopen(account, None if "all" in restore else restore)
    return settle(account, [cases[key] for key in dismiss]) if dismiss else (account, [])
