"""Collecting the findings of every source into an account, and setting aside the dismissed ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from scorewright.core.errors import InputError, PlanError, ScorewrightError
from scorewright.core.findings import Finding, describe
from scorewright.core.plan.store import PLAN_NAME
from scorewright.omr.verify.evidence.written import Place
from scorewright.pipeline.account.account import Account, Comparison
from scorewright.pipeline.account.cases import Case, Clause, cases_of, clause_of, ranked
from scorewright.pipeline.account.dismissals import accepted_warnings, dismissals_path, read_dismissals
from scorewright.pipeline.account.from_builds import build_findings, differences_in_build, split_doubts
from scorewright.pipeline.account.from_pages import (
    compare_with_pages,
    is_own_echo,
    page_findings,
    unchecked,
    why_unchecked,
    with_chances,
)
from scorewright.pipeline.account.from_writer import texts_in, written_findings
from scorewright.pipeline.account.subject import Subject, open_file, open_with_pages

# A misprint note says that the score departs from the page on purpose.
_EXPLAINED_BY_A_MISPRINT = ("notes", "clef", "key", "metre", "marks", "timing")


def check(path: Path, plan: Path | None = None) -> Account:
    """The account of a working directory or a score, which must have pages and something to hold against them."""
    return check_subject(open_with_pages(path, plan))


def check_subject(subject: Subject) -> Account:
    if not _is_comparable(subject):
        raise PlanError(
            f"{subject.path}: has nothing to check yet; write its parts and bars with `patch`",
            describe(subject.compiled.errors),
        )
    return _account(subject, compare_with_pages(subject), ())


def account_of(subject: Subject, also: Sequence[Finding] = ()) -> Account:
    """Pages that are missing or cannot be opened leave every bar unchecked, and are no failure.

    `also` is what nothing has stored, such as what MuseScore dropped from a plan with no working directory.
    """
    if not subject.workdir or not _is_comparable(subject):
        return _account(subject, None, also)
    try:
        comparison = compare_with_pages(subject)
    except ScorewrightError as error:
        reason = replace(unchecked(str(error)), plain="unchecked, since the pages could not be opened")
        return _account(subject, None, also, reason)
    return _account(subject, comparison, also)


def _account(
    subject: Subject, comparison: Comparison | None, also: Sequence[Finding], why_not: Finding | None = None
) -> Account:
    score, stored = subject.compiled.score, read_dismissals(dismissals_path(subject.path, subject.workdir))
    plan = plan_behind(subject)
    if comparison:
        reasons = why_unchecked(subject, comparison)
    else:
        reason = why_not or unchecked("there are no pages to compare it with")
        reasons = {(bar.number, staff): reason for bar in score.bars for staff in range(len(bar.staves))}
    accepted = {place for place in reasons if stored.accepted and place_key(subject, place) in stored.accepted}
    cases, notes = _cases(subject, comparison, plan or subject, also, reasons)
    if plan:
        cases = _with_ids_of(plan, subject, cases)
    dismissed = {case.finding.id for case in cases if case.finding.id in stored.findings}
    left = {place: reason for place, reason in reasons.items() if place not in accepted}
    return Account(subject, comparison, cases, dismissed, left, [*subject.remarks, *notes])


def place_key(subject: Subject, place: Place) -> str:
    """The key under which an accepted staff's bar is stored. It changes when the notes do."""
    return f"{place[0]}:{place[1] + 1}:{subject.notes_at(*place)}"


def _is_comparable(subject: Subject) -> bool:
    compiled = subject.compiled
    return bool(compiled.score.parts and compiled.score.bars) and all(error.bar for error in compiled.errors)


def _cases(
    subject: Subject,
    comparison: Comparison | None,
    plan: Subject,
    also: Sequence[Finding],
    reasons: Mapping[Place, Finding],
) -> tuple[list[Case], list[Finding]]:
    """The cases, and the remarks that need no action."""
    compiled = subject.compiled
    score, staff_ids = compiled.score, compiled.score.staff_ids
    misprints = texts_in(score, "misprint")
    clauses = [
        clause_of(dispute, staff_ids)
        for dispute in (comparison.proof.disputes if comparison else ())
        if dispute.kind not in _EXPLAINED_BY_A_MISPRINT or (dispute.bar, dispute.staff) not in misprints
    ]
    settled = {(each.bar, each.staff, each.detail) for each in accepted_warnings(plan.path, plan.compiled)}
    findings = [each for each in dict.fromkeys(compiled.problems) if (each.bar, each.staff, each.detail) not in settled]
    doubts, left_over = split_doubts(subject)
    findings += [*written_findings(score, doubts, misprints), *left_over, *build_findings(subject), *also]
    if comparison:
        findings = [*with_chances(subject, findings), *page_findings(subject, comparison)]
    echoes = [clause for clause in clauses if clause.dispute and is_own_echo(clause.dispute, reasons)]
    findings += [replace(clause.finding, severity="note") for clause in echoes]
    clauses = [clause for clause in clauses if clause not in echoes]
    clauses += [Clause(finding) for finding in findings if finding.needs_a_look]
    cases = ranked([*cases_of(score, clauses), *map(Case, differences_in_build(subject))])
    return cases, [finding for finding in findings if not finding.needs_a_look]


def plan_behind(subject: Subject) -> Subject | None:
    if not subject.is_score or not subject.workdir:
        return None
    try:
        plan = open_file(subject.workdir / PLAN_NAME)
    except (InputError, PlanError):
        return None
    return plan if _is_comparable(plan) else None


def _with_ids_of(plan: Subject, subject: Subject, cases: list[Case]) -> list[Case]:
    """A score's finding takes the id that it has in the plan, so that one dismissal holds for both."""
    ids = {case.match_key: case.finding.id for case in account_of(plan).cases} if cases else {}

    def is_shared(case: Case) -> bool:
        place = case.bar, case.staff
        return case.match_key in ids and (not case.bar or plan.notes_at(*place) == subject.notes_at(*place))

    return [replace(c, finding=replace(c.finding, id=ids[c.match_key])) if is_shared(c) else c for c in cases]
