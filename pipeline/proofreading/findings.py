"""Disputes and the plan's own problems as findings: one of each kind for a staff's bar, the most pressing first."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from scorewright.core.findings import Finding
from scorewright.core.language.printer import format_staff_bar
from scorewright.core.plan.checks import notes_out_of_reach
from scorewright.core.plan.compile import Compiled
from scorewright.core.score.model import Score
from scorewright.core.score.ties import check_ties
from scorewright.omr.verify.disputes import Dispute, Kind
from scorewright.pipeline.doubtful import open_problems

MOST_CLAUSES = 5
ID_LENGTH = 6
_RANKS = {kind: rank for rank, kind in enumerate(get_args(Kind))}


@dataclass(frozen=True)
class Case:
    """A finding with all that it rests on."""

    finding: Finding
    disputes: list[Dispute]
    # The message without its bar and staff.
    reason: str

    @property
    def bar(self) -> int:
        return self.disputes[0].bar

    @property
    def staff(self) -> int:
        """From 0."""
        return self.disputes[0].staff

    @property
    def bars(self) -> list[int]:
        return sorted({bar for each in self.disputes for bar in (each.bar, *each.later_bars)})

    @property
    def is_whole_bar(self) -> bool:
        return self.disputes[0].is_whole_bar

    @property
    def is_remark(self) -> bool:
        """A doubt or a warning, which says nothing about the page that the plan's writer does not know."""
        return all(each.cause in ("warning", "doubt") for each in self.disputes)

    @property
    def may_be_dismissed(self) -> bool:
        """An error must be mended, and a doubt taken out of the plan."""
        return not any(each.cause in ("error", "doubt") for each in self.disputes)


def cases_of(score: Score, disputes: Iterable[Dispute]) -> list[Case]:
    grouped: dict[tuple[int, int, Kind], list[Dispute]] = defaultdict(list)
    for dispute in disputes:
        grouped[dispute.bar, dispute.staff, dispute.kind].append(dispute)
    staff_ids = score.staff_ids
    cases = [_case(score, staff_ids, own) for own in grouped.values()]
    return sorted(cases, key=lambda case: _rank(case.finding))


def _rank(finding: Finding) -> tuple[float, ...]:
    return _RANKS[finding.kind], -round(finding.certainty, 1), finding.bar or 0, finding.staff or 0


def _case(score: Score, staff_ids: list[str], disputes: list[Dispute]) -> Case:
    disputes = sorted(disputes, key=lambda each: each.spots[0].box.left if each.spots else 0)
    first, bar = disputes[0], score.bars[disputes[0].bar - 1]
    clauses = _clauses((each.label, each.text) for each in disputes)
    reason = _reason(_clauses((each.label, each.wording) for each in disputes))
    place = f"bar {first.bar}" if first.is_whole_bar else f"bar {first.bar}, {staff_ids[first.staff]}"
    place += ", " if first.label else ": "
    staves = bar.staves if first.is_whole_bar else [bar.staves[first.staff]]
    texts = [format_staff_bar(each, bar) for each in staves]
    digest = hashlib.sha256(json.dumps([place + _reason(clauses), clauses, texts]).encode())
    certainty = round(max(each.certainty for each in disputes), 2)
    finding = Finding(
        reason.removeprefix(f"{first.label}: "),
        first.bar,
        None if first.is_whole_bar else staff_ids[first.staff],
        severity="warning",
        kind=first.kind,
        source="proofreader",
        staff=first.staff + 1,
        within=first.label,
        certainty=certainty,
        id=digest.hexdigest()[:ID_LENGTH],
    )
    return Case(finding, disputes, reason)


def _clauses(labelled: Iterable[tuple[str, str]]) -> list[str]:
    return list(dict.fromkeys(f"{label}: {text}" if label else text for label, text in labelled))


def _reason(clauses: list[str]) -> str:
    more = [f"and {len(clauses) - MOST_CLAUSES} more, so read the bar again"] * (len(clauses) > MOST_CLAUSES)
    return "; ".join([*clauses[:MOST_CLAUSES], *more])


def own_disputes(plan_path: Path, compiled: Compiled) -> Iterator[Dispute]:
    """What needs no page: the musical checks, the plan's other problems and the doubts written in it."""
    score, staff_ids = compiled.score, compiled.score.staff_ids
    problems = [problem for problem in open_problems(plan_path, compiled) if problem.bar]
    kinds: dict[str, Kind] = {}
    for part in (part for part in score.parts if any(each.staff_id in part.staff_ids for each in problems)):
        kinds |= {flaw.message: "range" for flaw in notes_out_of_reach(score, part)}
        kinds |= {flaw.message: "tie" for flaw in check_ties(score, part, score.events(part))}
    for problem in problems:
        if problem.bar and problem.bar <= len(score.bars):
            staff = staff_ids.index(problem.staff_id) if problem.staff_id in staff_ids else None
            label = ", ".join(
                [f"voice {problem.voice}"] * bool(problem.voice) + [f"`{problem.token}`"] * bool(problem.token)
            )
            kind = kinds.get(problem.detail, "plan")
            yield Dispute(
                problem.bar,
                staff or 0,
                kind,
                problem.severity,
                problem.detail,
                label=label,
                is_whole_bar=staff is None,
            )
    for (number, staff), text in remarks_in(score, "doubt").items():
        yield Dispute(number, staff, "doubt", "doubt", text)


def remarks_in(score: Score, name: str) -> dict[tuple[int, int], str]:
    """The "doubt" or "misprint" texts, under their bar and their staff from 0."""
    return {
        (bar.number, staff): "; ".join(texts)
        for bar in score.bars
        for staff, staff_bar in enumerate(bar.staves)
        if (texts := [mark.value for _, mark in staff_bar.directions if mark.name == name])
    }
