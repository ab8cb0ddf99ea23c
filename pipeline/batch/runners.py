"""Running the jobs, here or on a Dask cluster. Each runner yields a job with its outcome as it ends."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Protocol

from scorewright.core.errors import MissingProgramError, ProgramError, UsageError
from scorewright.pipeline.batch.isolation import run_isolated
from scorewright.pipeline.batch.job import Job
from scorewright.pipeline.batch.records import Outcome

if TYPE_CHECKING:
    from distributed import Client

CONNECT_TIMEOUT_S = 10


class Runner(Protocol):
    def __call__(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]: ...


@contextmanager
def local_runner(processes: int) -> Iterator[Runner]:
    stop, threads = threading.Event(), ThreadPoolExecutor(processes)

    def run(jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        futures = {threads.submit(run_isolated, job, stop): job for job in jobs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()

    try:
        yield run
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        stop.set()
        threads.shutdown()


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

    futures = {client.submit(run_isolated, job, pure=False, priority=-n): job for n, job in enumerate(jobs)}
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
