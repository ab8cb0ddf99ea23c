"""A plan after proofreading: what is open, what was dismissed, and how each bar stands."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypedDict

from scorewright.core.errors import PlanError
from scorewright.core.findings import describe
from scorewright.core.plan.compile import Compiled
from scorewright.core.plan.store import plan_file
from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Score
from scorewright.ingest.workdir import Workdir
from scorewright.omr.verify.evidence import Evidence, gather_evidence
from scorewright.omr.verify.proofread import UNCLEAR_PRINT, Proof, proofread
from scorewright.pipeline.operations.results import Status
from scorewright.pipeline.plans import open_plan
from scorewright.pipeline.proofreading.dismissals import read_dismissals
from scorewright.pipeline.proofreading.findings import Case, cases_of, own_disputes, remarks_in

Standing = Literal["confirmed", "doubted", "unchecked"]
MOST_PLACES = 12
# A misprint note says that the plan departs from the page on purpose.
_EXPLAINED_BY_A_MISPRINT = ("notes", "clef", "key", "metre", "marks", "timing")


class Counts(TypedDict):
    """Of bars."""

    confirmed: int
    doubted: int
    unchecked: int


@dataclass
class Checked:
    workdir: Workdir
    plan_path: Path
    score: Score
    evidence: Evidence
    proof: Proof
    # The most pressing first.
    cases: list[Case]
    dismissed: set[str]

    @cached_property
    def open_cases(self) -> list[Case]:
        return [case for case in self.cases if case.finding.id not in self.dismissed]

    @cached_property
    def standings(self) -> dict[int, Standing]:
        """A bar is confirmed only if every one of its staves is."""
        standings: dict[int, Standing] = {bar.number: "confirmed" for bar in self.score.bars}
        standings |= {bar: "unchecked" for bar, _ in self.proof.unchecked}
        standings |= {bar: "doubted" for case in self.open_cases for bar in case.bars}
        return standings

    @property
    def doubted_bars(self) -> set[int]:
        return {bar for bar, standing in self.standings.items() if standing == "doubted"}

    @property
    def counts(self) -> Counts:
        count = Counter(self.standings.values())
        return Counts(confirmed=count["confirmed"], doubted=count["doubted"], unchecked=count["unchecked"])

    @property
    def status(self) -> Status:
        """Only a plan whose every bar is confirmed passes."""
        is_written = all(staff_bar.known for bar in self.score.bars for staff_bar in bar.staves)
        if not self.open_cases and not is_written:
            return "awaiting_agent"
        return "needs_review" if self.open_cases or self.proof.unchecked else "pass"

    @cached_property
    def staff_names(self) -> list[str]:
        return [
            f"{part.name or part.instrument.name}{f', staff {n}' * (len(part.staves) > 1)}"
            for part in self.score.parts
            for n in range(1, len(part.staves) + 1)
        ]

    @property
    def remarks(self) -> list[str]:
        """A bar with a misprint may count as confirmed, although it is not what the page shows."""
        misprints = remarks_in(self.score, "misprint").items()
        listed = [f"misprint, bar {bar}, {self.staff_names[staff]}: {text}" for (bar, staff), text in misprints]
        return self.why_unchecked + listed

    @property
    def why_unchecked(self) -> list[str]:
        by_reason: dict[str, set[int]] = defaultdict(set)
        ids, places = self.score.staff_ids, list[str]()
        for (bar, staff), reason in self.proof.unchecked.items():
            if self.standings[bar] == "unchecked":
                by_reason[reason].add(bar)
                places += [f"{bar}:{ids[staff]}"] * (reason == UNCLEAR_PRINT)
        remarks = [f"unchecked, {name_bars(bars)}: {reason}" for reason, bars in by_reason.items()]
        if len(ids) > 1 and 0 < len(places) <= MOST_PLACES:
            remarks.append(f"the unclear places, as bar:staff, are {', '.join(places)}")
        remarks += [f"page {page} was not read: {why}" for page, why in self.evidence.unread.items()]
        return remarks


def check_plan(workdir: Path, plan: Path | None = None) -> Checked:
    """By default the working directory's own plan."""
    opened = Workdir.open(workdir)
    path, _, compiled = open_plan(plan_file(plan or opened.path))
    return check_compiled(opened, path, compiled)


def check_compiled(workdir: Workdir, path: Path, compiled: Compiled) -> Checked:
    score = compiled.score
    if not score.parts or not score.bars or any(error.bar is None for error in compiled.errors):
        raise PlanError(
            f"{path}: has nothing to check yet; write its parts and bars with `patch`", describe(compiled.errors)
        )
    evidence = gather_evidence(workdir, [bar.number for bar in score.bars if any(each.known for each in bar.staves)])
    proof = proofread(score, evidence.piece, evidence.printed)
    misprints = remarks_in(score, "misprint")
    disputes = [
        d for d in proof.disputes if d.kind not in _EXPLAINED_BY_A_MISPRINT or (d.bar, d.staff) not in misprints
    ]
    cases = cases_of(score, [*disputes, *own_disputes(path, compiled)])
    stored = read_dismissals(workdir.path)
    dismissed = {case.finding.id for case in cases if case.finding.id in stored}
    return Checked(workdir, path, score, evidence, proof, cases, dismissed)
