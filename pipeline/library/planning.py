"""Opening a batch's output folder, and deciding which scores need work."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from scorewright.core.documents import read_document_file
from scorewright.core.errors import InputError, UsageError
from scorewright.core.files import write_atomically
from scorewright.core.progress import report_progress
from scorewright.ingest.prepare import is_workdir
from scorewright.pipeline.library.job import Job, Settings
from scorewright.pipeline.library.naming import free_name
from scorewright.pipeline.library.records import (
    VERSION,
    Outcome,
    Record,
    is_batch_output,
    read_records,
    record_path,
    records_folder,
    write_record,
)
from scorewright.pipeline.library.report import REPORT_NAMES
from scorewright.pipeline.library.shelf import Source
from scorewright.pipeline.library.work import conflict


@contextmanager
def claimed(out: Path, library: Path) -> Iterator[None]:
    """An output folder serves one library, and one run at a time."""
    if not is_batch_output(out) and (theirs := [name for name in REPORT_NAMES if (out / name).exists()]):
        raise UsageError(f"{out / theirs[0]}: exists and is no batch's; move it away, or choose another output folder")
    records_folder(out).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(records_folder(out) / "run.lock").acquire(timeout=0)
    except Timeout:
        raise UsageError(f"{out}: another batch is writing there; wait for it, or choose another folder") from None
    with lock:
        note, earlier = records_folder(out) / "library.json", library
        with suppress(InputError, KeyError, TypeError):
            earlier = Path(read_document_file(note)["folder"])
        # One that is gone has been moved.
        if earlier.exists() and not earlier.samefile(library):
            raise UsageError(f"{out}: holds the scores of {earlier}; choose another output folder for {library}")
        write_atomically(note, json.dumps({"format": "scorewright-batch", "version": VERSION, "folder": str(library)}))
        yield


def plan_jobs(
    sources: Sequence[Source], out: Path, settings: Settings, redo: bool
) -> tuple[dict[Job, Outcome], list[Job], list[str]]:
    """How each score stands, the jobs to run in their order, and the names of earlier scores whose source is gone."""
    records = read_records(out)
    taken = {record.name.casefold() for record in records.values()}
    outcomes: dict[Job, Outcome] = {}
    fresh: list[Job] = []
    retries: list[Job] = []
    report_progress(0, len(sources), "looking for what has changed")
    for source in sources:
        record = records.pop(record_path(out, source.place), None) or Record(name=free_name(source, out, taken))
        job = Job(source, out, record.name, settings)
        outcomes[job] = _standing(job, record, redo)
        if outcomes[job].state == "waiting":
            # What failed before may hang again, and must not hold up the rest.
            (retries if record.outcome and record.outcome.state == "failed" else fresh).append(job)
            write_record(job.record_path, record.model_copy(update={"outcome": None}))
    return outcomes, fresh + retries, sorted(record.name for record in records.values())


def _standing(job: Job, record: Record, redo: bool) -> Outcome:
    builds, outcome = job.settings.mode == "transcribe", record.outcome
    if builds and record.is_foreign(job.score_file):
        basis = job.basis()
        if record.basis.source not in ("", basis.source):
            return conflict(job.score_file)
        remarks = [f"{job.score_file.name} has been worked on, and is left as it is"]
        if record.basis.work not in ("", basis.work):
            remarks.append("its plan has changed too; `build` that under another name")
        earlier = outcome or Outcome("edited")
        return Outcome("edited", title=earlier.title, pages=earlier.pages, bars=earlier.bars, remarks=remarks)
    is_whole = is_workdir(job.workdir) and (job.score_file.exists() or not builds)
    if outcome and outcome.state not in ("failed", "conflict") and is_whole and not redo:
        return outcome if record.basis == job.basis() else Outcome("waiting")
    return Outcome("waiting")
