"""Deciding doubtful bars: each is accepted, or replaced."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorewright.core.errors import PlanError, UsageError
from scorewright.core.findings import Finding, describe
from scorewright.core.plan.compile import Compiled
from scorewright.core.plan.doubts import without_doubts
from scorewright.core.plan.patching import RESTRUCTURING, apply_patch, spread_entry
from scorewright.core.plan.schema import PlanHeader
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.plan.store import locked, plan_file, read_plan_document
from scorewright.core.progress import uninterrupted
from scorewright.core.ranges import format_ranges, parse_ranges
from scorewright.core.storage.documents import read_document_file
from scorewright.editor.edits.editing import record_step
from scorewright.pipeline.account.choices import choices_of
from scorewright.pipeline.account.gathering import account_of
from scorewright.pipeline.account.settling import Settled, settle
from scorewright.pipeline.account.subject import Subject, is_score, open_file, score_ahead_of_plan
from scorewright.pipeline.inputs.plans import compile_document, store_plan
from scorewright.pipeline.operations.passages import write_passage
from scorewright.pipeline.operations.review import HOW_TO_DECIDE, staves_shown
from scorewright.pipeline.results import Accounted

_PATCH_FIELDS = (*PlanHeader.model_fields, *RESTRUCTURING)


@dataclass(kw_only=True)
class Decided(Accounted):
    """The result of `review-apply`. It lists only the findings of the decided bars."""

    # The plan or the score that was changed.
    plan_path: Path
    accepted: str
    replaced: str
    # What else was stored, such as "title".
    fields: list[str] = field(default_factory=list)
    # The scores that lost red text.
    cleared_in: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        done = [f"accepted bars {self.accepted}"] if self.accepted else []
        done += [f"replaced bars {self.replaced}"] if self.replaced else []
        done += [f"stored {', '.join(self.fields)}"] if self.fields else []
        done += [f"{path}: the red text is removed" for path in self.cleared_in]
        left = f"bars {self.doubtful_bars} are still in doubt" if self.doubtful_bars else "no bar is in doubt"
        return "\n".join([*done, *self.notes, *self.lines(), f"{self.plan_path}: {self.counts}; {left}"])


@dataclass
class _Decisions:
    accepted: set[int]
    # One for each bar that is replaced.
    entries: list[dict[str, Any]]

    @property
    def replaced(self) -> set[int]:
        return {entry["bar"] for entry in self.entries}

    @property
    def doubted(self) -> set[int]:
        """The bars whose new text has a doubt of its own."""
        return {entry["bar"] for entry in self.entries if entry.get("doubt") or "!doubt" in str(entry)}


def review_apply(
    score_path: Path,
    decisions: dict[str, Any] | None = None,
    *,
    decisions_path: Path | None = None,
    output_path: Path | None = None,
    force: bool = False,
) -> Decided:
    """Settle bars that you have compared with the page. Accepted ones lose their doubts, in the built score too.

    Args:
        score_path: A working directory, a plan or a score.
        decisions: "accept": the bars that are right, as "3,5-7". "choose": readings offered, as "4:2a". Beside them,
            all that a patch takes, such as "bars". If one is at fault, none is stored. In a shell: a file, - for
            stdin, or the JSON.
        decisions_path: A file of that JSON, in its place.
        output_path: Write the plan here, and leave the input as it is.
        force: Replace a file that is not ours; the old one is kept.
    """
    if (decisions is None) == (decisions_path is None):
        raise UsageError(f"{score_path}: give either decisions or decisions_path. {HOW_TO_DECIDE}")
    given = read_document_file(decisions_path) if decisions_path else decisions or {}
    given = {"bars": [given]} if "bar" in given else given
    fields, notes = [key for key in (*RESTRUCTURING, *given) if key in given and key in _PATCH_FIELDS], list[str]()
    if score := _score_to_change(score_path, needs_plan=bool(fields or output_path)):
        subject = open_file(score, score_path if score_path.is_dir() else None)
        given = _with_chosen(given, subject) if "choose" in given else given
        decided = _read_decisions(given, len(subject.compiled.score.bars), score)
        account, cleared_in = _apply_to_score(subject, decided)
    else:
        path = plan_file(score_path)
        given = _with_chosen(given, open_file(path)) if "choose" in given else given
        target = plan_file(output_path) if output_path else path
        decided, notes = _apply_to_plan(path, target, given, force, [decisions_path] if decisions_path else [])
        account, cleared_in = _settle(open_file(target), decided)
    if decided.entries and not account.subject.is_score and account.subject.workdir:
        notes.append("`build` brings the replaced bars into the score")
    summary = account.summary(decided.accepted | decided.replaced)
    summary.remarks = [remark for remark in summary.remarks if remark.kind in ("unchecked", "score")]
    return Decided(
        **vars(summary),
        plan_path=account.subject.path,
        accepted=format_ranges(decided.accepted - decided.replaced),
        replaced=format_ranges(decided.replaced),
        fields=list(dict.fromkeys(fields)),
        cleared_in=cleared_in,
        notes=notes,
    )


def _with_chosen(given: dict[str, Any], subject: Subject) -> dict[str, Any]:
    """The decisions with each chosen reading as one of their "bars"."""
    choose, written = given["choose"], given.get("bars") or []
    names = (" ".join(map(str, choose)) if isinstance(choose, list) else str(choose or "")).replace(",", " ").split()
    offered = {choice.name: choice.passage for choice in choices_of(account_of(subject))}
    entries = list(written) if isinstance(written, list) else [written]
    faults = []
    for name in dict.fromkeys(names):
        if not (passage := offered.get(name)):
            faults.append(Finding(f"choose: {name} is not on offer; `review-create` lists the readings of each doubt"))
        elif any(
            isinstance(e, dict) and e.get("bar") == passage["bar"] and passage.keys() <= e.keys() for e in entries
        ):
            faults.append(Finding(f"choose: {name} is a second text for its staff; give one", passage["bar"]))
        else:
            entries.append(passage)
    if faults:
        raise _refusal(subject.path, faults)
    return {key: value for key, value in given.items() if key != "choose"} | {"bars": entries}


def _score_to_change(path: Path, needs_plan: bool) -> Path | None:
    if not is_score(path):
        return score_ahead_of_plan(path) if path.is_dir() and not needs_plan else None
    if needs_plan:
        raise UsageError(
            f'{path}: is a score, which takes only "accept", "choose" and "bars" and is changed in place; '
            "`edit` changes its titles, parts and bars"
        )
    return path


def _apply_to_score(subject: Subject, decided: _Decisions) -> Settled:
    if not decided.entries:
        return _settle(subject, decided)
    with record_step(subject.path, f"decide bars {format_ranges(decided.accepted | decided.replaced)}"):
        write_passage(subject.path, {"bars": decided.entries})
        return _settle(open_file(subject.path, subject.workdir), decided)


def _apply_to_plan(
    path: Path, target: Path, given: dict[str, Any], force: bool, inputs: list[Path]
) -> tuple[_Decisions, list[str]]:
    read_plan_document(path)
    with locked(target):
        document = read_plan_document(path)
        if moves := {key: given[key] for key in RESTRUCTURING if key in given}:
            document = apply_patch(document, moves, str(path)).document
        before = compile_document(document, path)
        header = {key: value for key, value in given.items() if key in PlanHeader.model_fields}
        bar_count = max(len(before.score.bars), count if type(count := header.get("bar_count")) is int else 0)
        decided = _read_decisions(given, bar_count, path)
        # A new plan is written once, so it loses the accepted doubts here and not as they are settled.
        cleared = decided.replaced | (set() if target == path else decided.accepted)
        document["bars"] = [
            without_doubts(entry) if isinstance(entry, dict) and entry.get("bar") in cleared else entry
            for entry in document.get("bars", [])
        ]
        patched = apply_patch(document, header | {"bars": decided.entries}, str(path))
        after = compile_document(patched.document, path)
        if faults := [*patched.refusals, *_faults(before, after, decided)]:
            raise _refusal(path, faults)
        return decided, store_plan(patched.document, path, target, force, inputs)


def _settle(subject: Subject, decided: _Decisions) -> Settled:
    """A replaced bar has been looked at too, but what the page says against its new notes stays open."""
    with uninterrupted():
        account = account_of(subject)
        accepted, replaced, ids = decided.accepted - decided.replaced, decided.replaced, account.score.staff_ids
        settled = replaced - decided.doubted
        cases = [c for c in account.open_cases if c.bar in accepted or (c.bar in settled and c.is_written)]
        places = {(bar, staff) for bar in accepted for staff in staves_shown(account, bar)}
        places |= {(entry["bar"], ids.index(key)) for entry in decided.entries for key in entry if key in ids}
        return settle(account, cases, places)


def _read_decisions(given: dict[str, Any], bar_count: int, path: Path) -> _Decisions:
    fields = ["accept", "choose", "bars", *_PATCH_FIELDS]
    accept, entries = given.get("accept"), given.get("bars") or []
    refusals = [Finding(f"{key}: unknown field; {suggest(key, fields)}") for key in given if key not in fields]
    if not isinstance(entries, list) or not (accept or entries or given.keys() & _PATCH_FIELDS):
        refusals.append(Finding(f"there is no decision. {HOW_TO_DECIDE}"))
        entries = []
    spread = [change for entry in entries for _, change in spread_entry(entry, bar_count, refusals)]
    refusals += [Finding(f"the music ends at bar {bar_count}", e["bar"]) for e in spread if e["bar"] > bar_count]
    refusals += [
        Finding('has no new text; give it, or put the bar in "accept"', e["bar"]) for e in spread if len(e) == 1
    ]
    if refusals:
        raise _refusal(path, refusals)
    text = ",".join(map(str, accept)) if isinstance(accept, list) else str(accept or "")
    return _Decisions(set(parse_ranges(text, bar_count, "the accepted bars")) if text else set(), spread)


def _refusal(path: Path, faults: list[Finding]) -> PlanError:
    return PlanError(f"{path}: no decision was stored; mend what is listed, and send all again", describe(faults))


def _faults(before: Compiled, after: Compiled, decided: _Decisions) -> list[Finding]:
    """Errors in the decided bars, and any that the decisions caused elsewhere."""
    old, bars = set(before.errors), decided.accepted | decided.replaced
    unwritten = [n for n in after.unwritten if n in decided.accepted]
    return [
        *(Finding("is not written, so there is nothing to accept", n) for n in unwritten),
        *(error for error in after.errors if error.bar in bars or error not in old),
    ]
