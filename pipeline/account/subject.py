"""The subject of an account: a plan or a score, with the working directory of its pages if it has one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.findings import Finding
from scorewright.core.plan.compile import Compiled, compile_plan
from scorewright.core.plan.from_score import plan_of
from scorewright.core.plan.schema import Plan
from scorewright.core.plan.store import PLAN_NAME, plan_from_document, read_plan
from scorewright.core.shell import shell_command
from scorewright.core.storage.archive import SCORE_SUFFIXES
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.drafts.fingerprints import notes_digest
from scorewright.pipeline.account.builds import PAGES_TAG, built_scores, find_pages, music_digest
from scorewright.pipeline.inputs.plans import open_plan, workdir_of


@dataclass
class Subject:
    path: Path
    # A score's is made from the file, with the staff ids that `read` and `write` use.
    plan: Plan
    compiled: Compiled
    workdir: Path | None
    # Why this file was chosen, where it is not the one that was named.
    remarks: list[Finding] = field(default_factory=list)

    @property
    def is_score(self) -> bool:
        return is_score(self.path)

    @property
    def pages(self) -> Path:
        if not self.workdir:
            raise InputError(f"{self.path}: has no pages; name their working directory")
        return self.workdir

    @cached_property
    def digest(self) -> str:
        return music_digest(self.plan)

    def notes_at(self, bar: int, staff: int) -> str:
        """A digest of that staff's bar. Staves count from 0."""
        return notes_digest(self.compiled.score.bars[bar - 1].staves[staff])


def is_score(path: Path) -> bool:
    return path.suffix.lower() in SCORE_SUFFIXES and not path.is_dir()


def open_subject(path: Path) -> Subject:
    """Open a score, a plan or a working directory. For the last, a score edited since its build is preferred."""
    if path.is_dir() and (score := score_ahead_of_plan(path)):
        subject = open_score(score, path)
        text = f"{score.name} has been changed since it was built, so it is checked in place of the plan"
        plain = f"this is {score.name}, with the changes that were made after it was built"
        subject.remarks.append(Finding(text, severity="note", kind="score", source="musescore", plain=plain))
        return subject
    return open_file(path)


def open_file(path: Path, workdir: Path | None = None) -> Subject:
    """Open a score or a plan. Without `workdir`, its pages are looked for."""
    return open_score(path, workdir) if is_score(path) else open_plan_subject(path, workdir)


def open_plan_subject(path: Path, workdir: Path | None = None) -> Subject:
    path, plan, compiled = open_plan(path)
    return Subject(path, plan, compiled, workdir or workdir_of(path))


def open_with_pages(path: Path, plan: Path | None = None) -> Subject:
    """Open a subject that must have pages. `plan` is another plan or score to compare with the pages of `path`."""
    if not is_score(path):
        workdir = Workdir.open(path).path
        return open_file(plan, workdir) if plan else open_subject(workdir)
    subject = open_score(path)
    if not subject.workdir:
        command = shell_command("pipeline", "verify", "WORKDIR", "--plan", path)
        raise InputError(
            f"{path}: its pages were not found; put its working directory beside it, or name that, as in `{command}`. "
            "`prepare` makes one from the pages"
        )
    return open_file(plan, subject.workdir) if plan else subject


def open_score(path: Path, workdir: Path | None = None) -> Subject:
    from scorewright.pipeline.inputs.any_score import read_any_score

    read = read_any_score(path)
    numberings = [bar.numbering for bar in read.score.bars]
    plan, problems = plan_from_document(plan_of(read.score), str(path))
    compiled = compile_plan(plan)
    for bar, numbering in zip(compiled.score.bars, numberings, strict=False):
        bar.numbering = numbering
    compiled.problems = [_softened(problem) for problem in (*problems, *compiled.problems)]
    return Subject(path, plan, compiled, workdir or find_pages(path, read.metadata.get(PAGES_TAG, "")))


def _softened(problem: Finding) -> Finding:
    """What is an error in a plan may be notation that only MuseScore has, and that cannot be mended."""
    if problem.severity != "error" or not problem.bar:
        return problem
    return replace(problem, severity="warning", plain="this notation could not be checked against the page")


def changed_scores(workdir: Path) -> list[Path]:
    """The scores built here that somebody has edited since, the most recently saved last."""
    from scorewright.editor.edits.gate import is_ours
    from scorewright.editor.live.sync import catch_up_with_editor

    scores = list(built_scores(workdir))
    for score in scores:
        catch_up_with_editor(score)
    return sorted((score for score in scores if not is_ours(score)), key=lambda score: score.stat().st_mtime_ns)


def score_ahead_of_plan(workdir: Path) -> Path | None:
    if not (changed := changed_scores(workdir)):
        return None
    if not (workdir / PLAN_NAME).exists():
        return changed[-1]
    digest, builds = music_digest(read_plan(workdir / PLAN_NAME)[0]), built_scores(workdir)
    return next((score for score in reversed(changed) if builds[score].plan == digest), None)
