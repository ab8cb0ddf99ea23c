"""Taking one score as far as it goes. Every step may be cut short and done again."""

import shutil
from pathlib import Path

from scorewright.core.errors import ScorewrightError
from scorewright.core.files import hidden_folder
from scorewright.ingest.draft_record import holds_own_plan
from scorewright.ingest.numbering import read_piece
from scorewright.ingest.prepare import OccupiedError
from scorewright.pipeline.library.effort import outcome_of_pages, outcome_of_plan
from scorewright.pipeline.library.job import Job
from scorewright.pipeline.library.records import Outcome, Record, digest_files, write_record
from scorewright.pipeline.operations.build import build
from scorewright.pipeline.operations.draft import draft
from scorewright.pipeline.operations.prepare import prepare
from scorewright.pipeline.operations.review_page import review
from scorewright.pipeline.proofreading.checked import check_plan


def work_on(job: Job, record: Record) -> Outcome:
    """`record` gets the basis of the outcome, unless that is a failure or a conflict."""
    basis = job.basis()
    try:
        if job.settings.mode == "prepare":
            outcome = _prepare(job)
            basis.work = job.work_digest()
        else:
            is_draft = not holds_own_plan(job.workdir)
            concerns, notes = _draft(job) if is_draft else ([], _prepare(job).remarks)
            basis.work = job.work_digest()
            concerns += _build(job, record)
            notes += ["built from the plan as it was changed"] * (not is_draft)
            outcome = outcome_of_plan(check_plan(job.workdir), is_draft, concerns, notes)
            review(job.workdir, output_path=job.review_page)
    except OccupiedError:
        return conflict(job.score_file if record.is_foreign(job.score_file) else job.workdir)
    except (ScorewrightError, OSError) as error:
        failure = ScorewrightError.from_os_error(error) if isinstance(error, OSError) else error
        # The report says where the source lies already.
        remarks = [str(failure), *failure.details]
        for file in job.source.files:
            remarks = [remark.replace(str(file), file.name) for remark in remarks]
        return Outcome("failed", remarks=remarks)
    record.basis = basis
    return outcome


def conflict(path: Path) -> Outcome:
    remark = f"the source has changed, but {path.name} has been worked on and is kept; move it away to start again"
    return Outcome("conflict", remarks=[remark])


def _prepare(job: Job) -> Outcome:
    prepared = prepare(list(job.source.files), output_dir=job.workdir)
    remarks = [*_by_page(prepared.failed), *_by_page(prepared.warnings), *_by_page(prepared.skipped), *prepared.notes]
    return outcome_of_pages(read_piece(job.workdir), remarks)


def _draft(job: Job) -> tuple[list[str], list[str]]:
    """The concerns and the notes."""
    settings = job.settings
    drafted = draft(
        list(job.source.files),
        output_dir=job.workdir,
        engine=settings.engine,
        instruments=settings.instruments,
        audiveris=settings.audiveris,
    )
    # The built-in reader has a finding for each instrument that it assumes.
    assumed = [f"assumed, as no name says so: {name}" for name in drafted.assumed_instruments.values()]
    concerns = list(map(str, drafted.findings)) or assumed
    return concerns, [*_by_page(drafted.skipped), *drafted.notes]


def _build(job: Job, record: Record) -> list[str]:
    """The record learns of the file before it appears, so that no kill can make it look like somebody's work."""
    staging = hidden_folder(job.workdir) / "batch"
    staged = staging / job.score_file.name
    try:
        built = build(job.workdir, output_path=staged, allow_issues=True, musescore=job.settings.musescore)
        if record.is_foreign(job.score_file):
            raise OccupiedError(str(job.score_file))
        record.written = list(dict.fromkeys([*record.written, digest_files([staged])]))
        write_record(job.record_path, record)
        staged.replace(job.score_file)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return [f"MuseScore dropped or changed: {line}" for line in built.dropped]


def _by_page(reasons: dict[str, str]) -> list[str]:
    return [f"page {pages}: {reason}" for pages, reason in reasons.items()]
