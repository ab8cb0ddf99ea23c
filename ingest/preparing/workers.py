"""Worker processes, in which every decoder runs.

A decoder that crashes or hangs then costs one page, and none can print on the caller's standard output or meet
another thread. `multiprocessing` would run the caller's main module again and cannot end a single hung worker.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from queue import Empty, LifoQueue
from typing import Any, Self

from scorewright.core.errors import ScorewrightError
from scorewright.core.progress import CANCEL_POLL_S, raise_if_cancelled
from scorewright.ingest.sources import limits

# Bounds the memory of a run on a machine with many cores.
MAX_WORKERS = 8
# The pages are the parallel unit; threads within one would only compete.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
# Otherwise glibc returns each freed image to the system, and the next one pays for fresh memory.
_REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}


class WorkerLostError(ScorewrightError):
    """The process crashed or was ended for taking too long."""


def describe_failure(where: str, error: Exception) -> str:
    """One line for what a call raised. A RuntimeError holds the traceback of something unforeseen."""
    if isinstance(error, WorkerLostError):
        return f"{where} cannot be read: {error}; export or scan it again"
    if isinstance(error, RuntimeError):
        return f"{where} met a fault in Scorewright ({str(error).strip().splitlines()[-1]}); please report it"
    return str(error)


class Workers:
    """Runs functions named as `module:function`, so that the caller need not import what they need."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._count = min(cores, MAX_WORKERS)
        self._threads = ThreadPoolExecutor(self._count)
        self._idle: LifoQueue[subprocess.Popen[bytes]] = LifoQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._closed = True
        for process in self._started:
            process.kill()
        self._threads.shutdown()
        for process in self._started:
            with suppress(OSError):
                process.__exit__(None, None, None)
            process.wait()

    def preload(self, module: str, workers: int) -> None:
        """Have up to so many workers import `module` while the caller does other things."""
        for _ in range(min(workers, self._count)):
            self._threads.submit(self._call, f"{__name__}:_load", (module,))

    def run(self, function: str, calls: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, Future[Any]]]:
        """Start the calls in order, and yield each one's index and outcome as it ends."""
        raise_if_cancelled()
        waiting = {self._threads.submit(self._call, function, call): index for index, call in enumerate(calls)}
        while waiting:
            ended, _ = wait(waiting, CANCEL_POLL_S, FIRST_COMPLETED)
            raise_if_cancelled()
            for future in sorted(ended, key=waiting.__getitem__):
                yield waiting.pop(future), future

    def _call(self, function: str, arguments: tuple[Any, ...]) -> Any:
        process = self._take()
        assert process.stdin
        assert process.stdout
        watchdog = threading.Timer(limits.MAX_SECONDS_A_PAGE, process.kill)
        start = time.monotonic()
        watchdog.start()
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            if time.monotonic() - start >= limits.MAX_SECONDS_A_PAGE:
                raise WorkerLostError(f"reading it took over {limits.MAX_SECONDS_A_PAGE:g} s") from None
            raise WorkerLostError("the decoder crashed or ran out of memory") from None
        finally:
            watchdog.cancel()
        self._idle.put(process)
        if error:
            raise error
        return result

    def _take(self) -> "subprocess.Popen[bytes]":
        with suppress(Empty):
            return self._idle.get_nowait()
        with self._starting:
            if self._closed:
                raise WorkerLostError("the run was stopped")
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | _ONE_THREAD | _REUSE_MEMORY,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._started.append(process)
            return process


def _load(module: str) -> None:
    import_module(module)


def _serve() -> None:
    """Answer calls until the caller closes the pipe or dies."""
    # Ctrl-C reaches the whole process group, and is the caller's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Importing the libraries makes many objects and no garbage.
    gc.set_threshold(50_000)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError):
        while True:
            name, arguments = pickle.load(sys.stdin.buffer)
            module, _, attribute = name.partition(":")
            answer: tuple[Any, Exception | None]
            try:
                function: Callable[..., Any] = getattr(import_module(module), attribute)
                answer = function(*arguments), None
            except (ScorewrightError, OSError) as error:
                answer = None, error
            except Exception:
                answer = None, RuntimeError(traceback.format_exc())
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
