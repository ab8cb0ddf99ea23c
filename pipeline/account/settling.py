"""Accepting findings and bars: their red texts leave the score and the plan, and the decision is stored."""

from collections.abc import Collection
from pathlib import Path

from scorewright.core.plan.doubts import without_doubts
from scorewright.core.plan.store import PLAN_NAME, locked, read_plan_document, write_plan_document
from scorewright.core.progress import uninterrupted
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.edits.gate import EDITABLE_SUFFIXES, is_ours, staying_ours
from scorewright.editor.mscx.structure.doubts import clear_doubts
from scorewright.omr.verify.evidence.written import Place
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.account.builds import built_scores
from scorewright.pipeline.account.cases import Case
from scorewright.pipeline.account.dismissals import change_dismissals, dismissals_path
from scorewright.pipeline.account.from_writer import red_text, texts_in
from scorewright.pipeline.account.gathering import account_of, place_key, plan_behind
from scorewright.pipeline.account.subject import Subject, open_file

# The new account, and the scores that lost red text.
Settled = tuple[Account, list[Path]]


def settle(account: Account, cases: Collection[Case], places: Collection[Place] = ()) -> Settled:
    """Dismiss `cases`, and accept the staves' bars at `places` as compared with the page."""
    subject = account.subject
    ids = {case.finding.id for case in cases} | account.dismissed
    looked_at = {*places, *((case.bar, case.staff) for case in cases if case.bar and not case.is_whole_bar)}
    still_open = [case for case in account.open_cases if case.finding.id not in ids]
    kept = {(case.bar or 1, case.staff, text) for case in still_open for text in _texts_of(case)}
    cleared = looked_at | {(case.bar or 1, case.staff) for case in cases}
    with uninterrupted():
        scores = [path for path in _scores_of(subject) if _clear_score(path, subject, cleared, kept)]
        if plan := plan_behind(subject) if subject.is_score else subject:
            _clear_plan(plan, subject, cleared, kept)
        # An id depends on the bar's text, which has just lost its doubt, so cases are matched by their keys.
        keys = {case.match_key for case in account.cases if case.finding.id in ids}
        after = account_of(open_file(subject.path, subject.workdir))
        dismissed = {case.finding.id: case.finding.message for case in after.cases if case.match_key in keys}
        accepted = {place_key(subject, place) for place in looked_at if _is_written(subject, place)}
        change_dismissals(dismissals_path(subject.path, subject.workdir), dismissed, accepted)
    return account_of(after.subject), scores


def reopen(account: Account, ids: Collection[str] | None) -> Account:
    """Restore the dismissed findings with these ids. None restores all of them, and every accepted bar."""
    subject, score = account.subject, account.score
    if ids is None:
        ids, places = account.dismissed, {(bar.number, s) for bar in score.bars for s in range(score.staff_count)}
    else:
        places = {(case.bar, case.staff) for case in account.cases if case.bar and case.finding.id in ids}
    removed = {*ids, *(place_key(subject, place) for place in places if _is_written(subject, place))}
    change_dismissals(dismissals_path(subject.path, subject.workdir), {}, removed=removed)
    return account_of(subject)


def _texts_of(case: Case) -> list[str]:
    return [clause.text for clause in case.clauses] if case.is_written else [red_text(case.finding)]


def _is_written(subject: Subject, place: Place) -> bool:
    bars = subject.compiled.score.bars
    return place[0] <= len(bars) and bars[place[0] - 1].staves[place[1]].known


def _scores_of(subject: Subject) -> list[Path]:
    is_own_plan = subject.workdir and subject.path.resolve() == (subject.workdir / PLAN_NAME).resolve()
    built = built_scores(subject.workdir) if subject.workdir and is_own_plan else {}
    return [
        path for path in ([subject.path] if subject.is_score else built) if path.suffix.lower() in EDITABLE_SUFFIXES
    ]


def _settled_texts(
    target: Subject, subject: Subject, places: set[Place], kept: set[tuple[int, int, str]]
) -> set[tuple[int, int, str]]:
    """The red texts to remove from `target`: only those over the same notes that were looked at."""
    is_same = target is subject or _is_build_of(target, subject) or _is_build_of(subject, target)

    return {
        (bar, staff, text)
        for (bar, staff), texts in texts_in(target.compiled.score, "doubt").items()
        if (bar, staff) in places and _is_written(subject, (bar, staff))
        if is_same or target.notes_at(bar, staff) == subject.notes_at(bar, staff)
        for text in texts
    } - kept


def _is_build_of(score: Subject, plan: Subject) -> bool:
    if plan.is_score or not plan.workdir or not is_ours(score.path):
        return False
    build = built_scores(plan.workdir).get(score.path.resolve())
    return build is not None and build.plan == plan.digest


def _clear_score(path: Path, subject: Subject, places: set[Place], kept: set[tuple[int, int, str]]) -> bool:
    target = subject if subject.is_score else open_file(path, subject.workdir)
    if texts := _settled_texts(target, subject, places, kept):
        with staying_ours(path), edit_score(path, "accept doubts") as file:
            clear_doubts(file, texts)
    return bool(texts)


def _clear_plan(plan: Subject, subject: Subject, places: set[Place], kept: set[tuple[int, int, str]]) -> None:
    if not (texts := _settled_texts(plan, subject, places, kept)):
        return
    ids = plan.compiled.score.staff_ids
    left: dict[int, dict[str, str]] = {bar: {} for bar, _, _ in texts}
    for (bar, staff), own in texts_in(plan.compiled.score, "doubt").items():
        if bar in left and (rest := [text for text in own if (bar, staff, text) not in texts]):
            left[bar][ids[staff]] = "; ".join(rest)
    with locked(plan.path):
        document = read_plan_document(plan.path)
        for index, entry in enumerate(document["bars"]):
            if isinstance(entry, dict) and entry.get("bar") in left:
                doubts = {"doubt": left[entry["bar"]]} if left[entry["bar"]] else {}
                document["bars"][index] = without_doubts(entry) | doubts
        write_plan_document(plan.path, document)
