"""Findings about built scores: what MuseScore dropped, and what has been changed since."""

from collections.abc import Iterator
from dataclasses import replace

from scorewright.core.findings import Finding
from scorewright.core.plan.store import PLAN_NAME
from scorewright.core.score.model import Score
from scorewright.core.shell import shell_command
from scorewright.omr.drafts.fingerprints import notes_digest
from scorewright.omr.verify.evidence.written import Place
from scorewright.pipeline.account.builds import Build, built_scores, read_builds
from scorewright.pipeline.account.from_writer import texts_in
from scorewright.pipeline.account.subject import Subject, changed_scores


def build_findings(subject: Subject) -> Iterator[Finding]:
    score, workdir = subject.compiled.score, subject.workdir
    if subject.is_score:
        if build := _build_of(subject):
            yield from (_in_score(each, score) for each in build.dropped if _is_unmended(each, build, score))
        return
    if not workdir:
        return
    if build := _current_build(subject):
        yield from build.dropped
    for path in changed_scores(workdir) if subject.path.name == PLAN_NAME else ():
        plain = f"{path.name} has been changed since it was built, and those changes are not in this"
        text = f"{plain} plan; `verify` and `review` take that score, and `import` makes a plan of it"
        yield Finding(text, severity="note", kind="score", source="musescore", plain=f"{plain} version")


def differences_in_build(subject: Subject) -> list[Finding]:
    """Where the built score differs from the pages and its plan does not, so that both give the same account."""
    return build.strayed if not subject.is_score and (build := _current_build(subject)) else []


def _current_build(plan: Subject) -> Build | None:
    builds = built_scores(plan.workdir) if plan.workdir else {}
    current = [build for path, build in builds.items() if build.plan == plan.digest and path.suffix.lower() == ".mscz"]
    return current[-1] if current else None


def split_doubts(subject: Subject) -> tuple[dict[Place, list[str]], list[Finding]]:
    """The doubts that are open, and a remark if a score has red text over notes that have been mended."""
    score = subject.compiled.score
    doubts = texts_in(score, "doubt")
    if not subject.is_score or not (build := _build_of(subject)):
        return doubts, []
    still_open: dict[Place, list[str]] = {}
    mended = set()
    for (bar, staff), texts in doubts.items():
        digest = subject.notes_at(bar, staff)
        for text in texts:
            if digest not in build.doubts.get(text, [digest]):
                mended.add(bar)
            elif text not in build.echoes:
                still_open.setdefault((bar, staff), []).append(text)
    if not mended:
        return still_open, []
    first, *later = sorted(mended)
    plain = "the notes under the red text have been changed, so it can be deleted"
    text = f"{plain}: accept the bar with `{shell_command('pipeline', 'review-apply', subject.path.name)}`"
    remark = Finding(text, first, severity="note", kind="doubt", source="writer", plain=plain, later_bars=tuple(later))
    return still_open, [remark]


def describe_build(plan: str, dropped: list[Finding], echoes: list[str], saved: Score | None) -> Build:
    """`saved` is the file as it reads back, so that only a person's change alters a digest."""
    build = Build(plan=plan, dropped=dropped, echoes=echoes)
    if saved:
        for (bar, staff), texts in texts_in(saved, "doubt").items():
            for text in texts:
                build.doubts.setdefault(text, []).append(notes_digest(saved.bars[bar - 1].staves[staff]))
        build.bars = {bar: _digests(saved, bar) for finding in dropped for bar in finding.bars}
    return build


def _build_of(subject: Subject) -> Build | None:
    """A score that was renamed is taken for the newest of its kind."""
    if not subject.workdir:
        return None
    if build := built_scores(subject.workdir).get(subject.path.resolve()):
        return build
    recorded = read_builds(subject.workdir).scores.items()
    return next((b for name, b in reversed(recorded) if name.lower().endswith(subject.path.suffix.lower())), None)


def _is_unmended(finding: Finding, build: Build, score: Score) -> bool:
    return not finding.bars or any(_digests(score, bar) == build.bars.get(bar) for bar in finding.bars)


def _in_score(finding: Finding, score: Score) -> Finding:
    if finding.staff and finding.staff <= score.staff_count:
        return replace(finding, staff_id=score.staff_ids[finding.staff - 1])
    return replace(finding, staff_id=None, staff=None)


def _digests(score: Score, number: int) -> list[str]:
    return [notes_digest(staff_bar) for bar in score.bars[number - 1 : number] for staff_bar in bar.staves]
