"""Gathering what is said of a score into findings: one of each kind for a staff's bar, the most pressing first."""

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

MOST_CLAUSES = 5
ID_LENGTH = 6
# From the most pressing down. A reader's other kinds rank with the doubts.
_KINDS = ("page", "bars", "staves", "clef", "key", "notes", "metre", "timing", "plan", "range", "tie", "doubt", "marks")
_IN_ERROR = "this could not be written, so the staff rests here"


class Clause(NamedTuple):
    """One thing that is said of a place."""

    finding: Finding
    dispute: "Dispute | None" = None

    @property
    def label(self) -> str:
        finding = self.finding
        pieces = [f"voice {finding.voice}" if finding.voice else "", f"`{finding.token}`" if finding.token else ""]
        return finding.within or ", ".join(filter(None, pieces))

    @property
    def text(self) -> str:
        """What an id rests on. It stays as it is when the wording changes."""
        return self.dispute.text if self.dispute else self.finding.detail


@dataclass(frozen=True)
class Case:
    """A finding with all that it rests on."""

    finding: Finding
    clauses: tuple[Clause, ...] = ()

    @property
    def disputes(self) -> "list[Dispute]":
        return [clause.dispute for clause in self.clauses if clause.dispute]

    @property
    def bar(self) -> int:
        """0 if it belongs to none."""
        return self.finding.bar or 0

    @property
    def staff(self) -> int:
        """From 0."""
        return (self.finding.staff or 1) - 1

    @property
    def bars(self) -> tuple[int, ...]:
        return self.finding.bars

    @property
    def is_whole_bar(self) -> bool:
        return self.finding.staff_id is None

    @property
    def is_remark(self) -> bool:
        """It points to nothing on the page."""
        return not self.disputes

    @property
    def is_written(self) -> bool:
        """A doubt that stands in the plan, or as red text in the score."""
        return self.finding.source == "writer"

    @property
    def gist(self) -> tuple[object, ...]:
        """The same in a plan and in its score, whose texts and ids may differ."""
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
        # A reader's or MuseScore's word is not merged with the page's, since they lapse for different causes.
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
        id=_id(score, clauses),
    )
    return Case(finding, tuple(clauses))


def _id(score: Score, clauses: list[Clause]) -> str:
    """Stored dismissals rest on every character of this."""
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
    if len(texts) > MOST_CLAUSES:
        texts = [*texts[:MOST_CLAUSES], f"and {len(texts) - MOST_CLAUSES} more, so read the bar again"]
    return "; ".join(texts)
