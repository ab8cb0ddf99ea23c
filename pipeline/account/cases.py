"""Merging a score's findings into cases: one of each kind for a staff's bar, the most pressing first."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from scorewright.core.findings import Finding
from scorewright.core.language.printer import format_staff_bar
from scorewright.core.score.model import Score

if TYPE_CHECKING:
    from scorewright.omr.verify.disputes.dispute import Dispute

MAX_CLAUSES = 5
ID_LENGTH = 6
# From the most pressing down. A reader's other kinds rank with the doubts.
_KINDS = ("page", "bars", "staves", "clef", "key", "notes", "metre", "timing", "plan", "range", "tie", "doubt", "marks")
_IN_ERROR = "this could not be written, so the staff rests here"


class Clause(NamedTuple):
    """A finding before it is merged, with the proofreader's dispute if it came from one."""

    finding: Finding
    dispute: "Dispute | None" = None

    @property
    def label(self) -> str:
        finding = self.finding
        pieces = [f"voice {finding.voice}" if finding.voice else "", f"`{finding.token}`" if finding.token else ""]
        return finding.within or ", ".join(filter(None, pieces))

    @property
    def text(self) -> str:
        """The text from which the id is computed. It stays the same when a message is reworded."""
        return self.dispute.text if self.dispute else self.finding.detail


@dataclass(frozen=True)
class Case:
    """A finding as it is shown, with the clauses that were merged into it."""

    finding: Finding
    clauses: tuple[Clause, ...] = ()

    @property
    def disputes(self) -> "list[Dispute]":
        return [clause.dispute for clause in self.clauses if clause.dispute]

    @property
    def bar(self) -> int:
        """Its bar, or 0 if it has none."""
        return self.finding.bar or 0

    @property
    def staff(self) -> int:
        """Its staff, counted from 0."""
        return (self.finding.staff or 1) - 1

    @property
    def bars(self) -> tuple[int, ...]:
        return self.finding.bars

    @property
    def is_whole_bar(self) -> bool:
        return self.finding.staff_id is None

    @property
    def is_remark(self) -> bool:
        """Whether it points to no place on the page."""
        return not self.disputes

    @property
    def is_written(self) -> bool:
        """Whether it is a doubt written in the plan, or red text in the score."""
        return self.finding.source == "writer"

    @property
    def match_key(self) -> tuple[object, ...]:
        """A key that matches a case in a plan with the same case in its score, where the id may differ."""
        texts = sorted({" ".join(clause.text.split()) for clause in self.clauses})
        return self.bar, self.staff, self.finding.kind, *(texts or [self.finding.id])


def clause_of(dispute: "Dispute", staff_ids: list[str]) -> Clause:
    finding = Finding(
        dispute.wording,
        dispute.bar,
        None if dispute.is_whole_bar else staff_ids[dispute.staff],
        severity="warning",
        kind=dispute.kind,
        source="proofreader",
        plain=dispute.plain,
        staff=dispute.staff + 1,
        within=dispute.label,
        later_bars=tuple(dispute.later_bars),
        certainty=dispute.certainty,
    )
    return Clause(finding, dispute)


def cases_of(score: Score, clauses: Iterable[Clause]) -> list[Case]:
    grouped: dict[object, list[Clause]] = defaultdict(list)
    for clause in clauses:
        finding = clause.finding
        is_placed = finding.bar and finding.bar <= len(score.bars)
        # A reader's and MuseScore's findings are not merged with the proofreader's: they expire differently.
        apart = finding.source if finding.source in ("reader", "musescore") else ""
        grouped[(finding.bar, finding.staff or 1, finding.kind, apart) if is_placed else finding].append(clause)
    return ranked(_case(score, own) for own in grouped.values())


def ranked(cases: Iterable[Case]) -> list[Case]:
    def rank(case: Case) -> tuple[float, ...]:
        finding = case.finding
        kind = _KINDS.index(finding.kind if finding.kind in _KINDS else "doubt")
        return kind, -round(finding.certainty, 1), case.bar, case.staff

    return sorted(cases, key=rank)


def _case(score: Score, clauses: list[Clause]) -> Case:
    clauses = sorted(clauses, key=lambda c: c.dispute.spots[0].box.left if c.dispute and c.dispute.spots else 0)
    first, findings = clauses[0], [clause.finding for clause in clauses]
    is_error = any(each.severity == "error" for each in findings)
    plain = _joined(list(dict.fromkeys(each.plain or each.detail for each in findings)))
    finding = replace(
        first.finding,
        detail=_joined(_labelled((c.label, c.finding.detail) for c in clauses)).removeprefix(f"{first.label}: "),
        severity="error" if is_error else "warning",
        plain=_IN_ERROR if is_error and first.finding.bar else plain,
        staff=first.finding.staff or (1 if first.finding.bar else None),
        later_bars=tuple(sorted({bar for each in findings for bar in each.later_bars} - {first.finding.bar or 0})),
        certainty=round(max(each.certainty for each in findings), 2),
        readings=tuple(reading for each in findings for reading in each.readings),
        id=_id(score, clauses),
    )
    return Case(finding, tuple(clauses))


def _id(score: Score, clauses: list[Clause]) -> str:
    """The case's id. Dismissals are stored by id, so the hashed text must never change."""
    first = clauses[0].finding
    texts = _labelled((clause.label, clause.text) for clause in clauses)
    place = f"bar {first.bar}, {first.staff_id}" if first.staff_id else f"bar {first.bar or first.page}"
    place += ", " if clauses[0].label else ": "
    music = [
        format_staff_bar(staff_bar, bar)
        for bar in score.bars[(first.bar or 0) - 1 : first.bar or 0]
        for staff, staff_bar in enumerate(bar.staves, 1)
        if not first.staff_id or staff == first.staff
    ]
    return hashlib.sha256(json.dumps([place + _joined(texts), texts, music]).encode()).hexdigest()[:ID_LENGTH]


def _labelled(labelled: Iterable[tuple[str, str]]) -> list[str]:
    return list(dict.fromkeys(f"{label}: {text}" if label else text for label, text in labelled))


def _joined(texts: list[str]) -> str:
    if len(texts) > MAX_CLAUSES:
        texts = [*texts[:MAX_CLAUSES], f"and {len(texts) - MAX_CLAUSES} more, so read the bar again"]
    return "; ".join(texts)
