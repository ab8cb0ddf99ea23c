"""Running the jobs, here or on a Dask cluster. Each runner yields a job with its outcome as it ends."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from scorewright.core.errors import MissingProgramError, ProgramError, ScorewrightError, UsageError
from scorewright.core.workers import WorkerError, Workers
from scorewright.pipeline.batch.job import Job
from scorewright.pipeline.batch.records import Outcome, Record, read_record, write_record

if TYPE_CHECKING:
    from distributed import Client

CONNECT_TIMEOUT_S = 10

Runner = Callable[[Sequence[Job]], Iterator[tuple[Job, Outcome]]]


@contextmanager
def local_runner(processes: int, timeout: float) -> Iterator[Runner]:
    """Each score gets a process of its own, so that a crash, a hang or a leak costs that score alone."""

    def run(jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        for index, call in workers.run("scorewright.pipeline.batch.work:work_on", [(job,) for job in jobs]):
            yield jobs[index], _outcome(jobs[index], call)

    with Workers(processes, timeout, whole_scores=True) as workers:
        yield run


def _outcome(job: Job, call: Future[Outcome]) -> Outcome:
    """A worker records its own outcome. If it could not, the failure is recorded here."""
    try:
        return call.result()
    except (ScorewrightError, OSError) as error:
        seconds = error.seconds if isinstance(error, WorkerError) else 0.0
        cause = f"the work on it {error}" if isinstance(error, WorkerError) else str(error)
    remark = f"{job.without_folders(cause)}; run `transcribe --verbose` on it alone, and please report it"
    if seconds >= job.settings.timeout:
        remark = f"it took over {job.settings.timeout:g} s; run the batch again with a longer --timeout"
    record = read_record(job.record_path) or Record(name=job.name)
    record.outcome = record.outcome or Outcome("failed", seconds=round(seconds, 1), remarks=[remark])
    write_record(job.record_path, record)
    return record.outcome


def _run_on_dask_worker(job: Job) -> Outcome:
    if not job.record_path.exists():
        remedy = "every worker needs the library and the output folder, under the same paths as here"
        return Outcome("failed", remarks=[f"{job.out}: is not there for the worker; {remedy}"])
    with local_runner(1, job.settings.timeout) as run:
        return next(run([job]))[1]


@contextmanager
def cluster_runner(address: str) -> Iterator[Runner]:
    try:
        from distributed import Client
    except ImportError:
        raise MissingProgramError(
            "--scheduler needs Dask; run `pip install 'dask[distributed]'` here and on the workers, or leave it out"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"{address}: is no scheduler's address ({error}); give one such as tcp://HOST:8786") from None
    except (OSError, RuntimeError):
        raise ProgramError(f"{address}: no Dask scheduler answers; start `dask scheduler`, or check it") from None
    with client:
        yield partial(_run_on_cluster, client, address)


def _run_on_cluster(client: "Client", address: str, jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
    """The scheduler hands the job of a worker that died to another."""
    import distributed

    futures = {client.submit(_run_on_dask_worker, job, pure=False, priority=-n): job for n, job in enumerate(jobs)}
    for future in distributed.as_completed(futures, loop=client.loop):
        if future.cancelled():
            raise ProgramError(f"{address}: the scheduler was lost or gave up; run the same command to go on")
        try:
            outcome = future.result()
        except distributed.KilledWorker:
            outcome = Outcome("failed", remarks=["every worker that took it died; see their logs, and their memory"])
        except Exception as error:
            remedy = "check that it has this version of Scorewright"
            outcome = Outcome("failed", remarks=[f"the worker could not run it ({error!r}); {remedy}"])
        yield futures.pop(future), outcome
        future.release()
