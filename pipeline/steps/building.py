"""Writing a plan as a score file, and remembering where its pages are."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from scorewright.core.errors import MissingProgramError, PlanError, UsageError
from scorewright.core.findings import describe
from scorewright.core.musicxml.write import compress_musicxml, write_musicxml
from scorewright.core.notation.marks import Mark
from scorewright.core.progress import cancelled_by
from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Direction, Score
from scorewright.core.score.snapshot import snapshot
from scorewright.core.verbose import stage
from scorewright.core.wording import counted
from scorewright.editor.edits.gate import Output, Vouch, claim
from scorewright.editor.musescore.locate import ENVIRONMENT_VARIABLE, find_musescore
from scorewright.editor.musescore.program import MuseScore
from scorewright.editor.outputs.building.build import BuiltScore, build_mscz
from scorewright.ingest.records.manifest import MANIFEST_NAME
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.account.builds import PAGES_TAG, forget_build, key_of, record_build
from scorewright.pipeline.account.from_builds import describe_build
from scorewright.pipeline.account.from_writer import red_text, texts_in
from scorewright.pipeline.account.gathering import account_of
from scorewright.pipeline.account.subject import Subject, open_score

SUFFIXES = (".mscz", ".musicxml", ".mxl", ".xml")


def describe_size(bars: int, staves: int, notes: int) -> str:
    counts = ((bars, "bar", "bars"), (staves, "staff", "staves"), (notes, "note", "notes"))
    return ", ".join(f"{count} {one if count == 1 else several}" for count, one, several in counts)


def claim_score(target: Path, *, force: bool, inputs: Iterable[Path], vouch: Vouch | None = None) -> Output:
    if target.suffix.lower() not in SUFFIXES or target.is_dir():
        raise UsageError(f"{target}: cannot be built; name a file that ends in .mscz, .musicxml or .mxl")
    return claim(target, force=force, inputs=inputs, vouch=vouch)


@stage("building the score")
def build_score(
    subject: Subject, output: Output, *, allow_issues: bool, mark_doubts: bool, musescore: str | None
) -> tuple[BuiltScore, Account]:
    """With `mark_doubts`, every open finding is written over its bar."""
    _require_buildable(subject, allow_issues)
    workdir, score = subject.workdir, subject.compiled.score
    if mark_doubts or allow_issues or output.path.suffix.lower() == ".mscz":
        # These change the score, and the account is of the plan as it is.
        score = snapshot(score)[0]
    echoes = _mark_findings(score, account_of(subject)) if mark_doubts else []
    _mark_unwritten(score)
    output.like = workdir / MANIFEST_NAME if workdir else subject.path
    built = _write(score, output, musescore, {PAGES_TAG: key_of(workdir)} if workdir else {})
    # The score is there now, and must find its pages whatever the caller does.
    with cancelled_by(None):
        if not workdir:
            forget_build(output.path)
            return built, account_of(subject, built.findings)
        _record(subject, output.path, built, echoes, has_red_text=bool(texts_in(score, "doubt")))
    return built, account_of(subject)


def _record(subject: Subject, path: Path, built: BuiltScore, echoes: list[str], has_red_text: bool) -> None:
    """Record the build. An MSCZ has been through MuseScore, so it is compared with the pages too."""
    is_mscz = path.suffix.lower() == ".mscz"
    saved = open_score(path, subject.pages) if is_mscz or has_red_text else None
    build = describe_build(subject.digest, built.findings, echoes, saved.compiled.score if saved else None)
    record_build(subject.pages, path, build)
    if saved and is_mscz and not subject.compiled.unwritten:
        known, ids = {case.match_key for case in account_of(subject).cases}, subject.compiled.score.staff_ids
        build.strayed = [
            replace(case.finding, staff_id=None if case.is_whole_bar else ids[case.staff], source="musescore")
            for case in account_of(saved).cases
            if case.disputes and case.match_key not in known
        ]
        record_build(subject.pages, path, build)


def _require_buildable(subject: Subject, allow_issues: bool) -> None:
    path, compiled, errors = subject.path, subject.compiled, subject.compiled.errors
    # No bar can stand in for a part whose instrument is unknown.
    if errors and (not allow_issues or any(error.bar is None for error in errors)):
        count = counted(len(errors), "error")
        raise PlanError(f"{path}: has {count}; mend what is listed with `patch`", describe(compiled.problems))
    if not compiled.score.bars:
        raise PlanError(f"{path}: has no bars; write some with `patch`")
    if compiled.unwritten and not allow_issues:
        raise PlanError(
            f'{path}: {name_bars(set(compiled.unwritten))} not written yet; write them, set "bar_count" if the '
            "piece is shorter, or allow issues to build with rests there"
        )


def _mark_findings(score: Score, account: Account) -> list[str]:
    """A finding that belongs to no bar, such as a page that was not read, stands over the first."""
    texts = []
    for case in reversed(account.open_cases):
        if not case.is_written and case.finding.severity != "error" and case.finding.source != "musescore":
            texts.append(red_text(case.finding))
            bar = score.bars[min(max(case.bar, 1), len(score.bars)) - 1]
            bar.staves[case.staff].directions.insert(0, Direction(0, Mark("doubt", texts[-1])))
    return texts


def _mark_unwritten(score: Score) -> None:
    for bar in score.bars:
        if missing := [staff_bar for staff_bar in bar.staves if not staff_bar.known]:
            missing[0].directions.insert(0, Direction(0, Mark("doubt", "not transcribed")))


def _write(score: Score, output: Output, musescore: str | None, tags: dict[str, str]) -> BuiltScore:
    suffix = output.path.suffix.lower()
    if suffix != ".mscz":
        xml = write_musicxml(score)
        output.write(compress_musicxml(xml) if suffix == ".mxl" else xml)
        return BuiltScore()
    return build_mscz(score, output, musescore_if_any(musescore), tags)


def musescore_if_any(command: str | None) -> MuseScore | None:
    """MuseScore, or None if it is not installed. One that the user has named must exist."""
    try:
        return find_musescore(command)
    except MissingProgramError:
        if command or os.environ.get(ENVIRONMENT_VARIABLE):
            raise
        return None
