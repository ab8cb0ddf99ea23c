"""The pool of worker processes, in which a crash or a hang costs one page, or one score of a batch.

It is built on `subprocess`, because `multiprocessing` and the pools over it, such as Pebble, run the caller's main
module again, and leave a busy worker behind when the caller is killed. A worker's standard input is its lifeline:
when that closes, the worker cancels its work and exits.
"""

import faulthandler
import gc
import logging
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Self

from scorewright.core.errors import ScorewrightError
from scorewright.core.process import describe_exit, kill_group
from scorewright.core.progress import CANCEL_POLL_S, Cancelled, cancelled_by, raise_if_cancelled
from scorewright.core.verbose import verbose_folder, verbosely

# Bounds the memory of a run on a machine with many cores.
MAX_WORKERS = 8
# A page that takes longer has hung its decoder, and is reported as damaged.
MAX_SECONDS_A_PAGE = 120.0
# The time that a worker gets to end the programs that it has started.
GRACE_S = 3.0
_PAGE_ENVIRONMENT = {
    # The pages are the parallel unit; threads within one would only compete.
    **dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
    ),
    # Otherwise glibc returns each freed image to the system, and the next one pays for fresh memory.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}

_log = logging.getLogger(__name__)
_Process = subprocess.Popen[bytes]
_shared: ContextVar["Workers | None"] = ContextVar("page_workers", default=None)


class WorkerError(ScorewrightError):
    """A call ended in a way that its function did not foresee. The message follows "it", as in "it crashed"."""

    # How long the call ran.
    seconds = 0.0


class WorkerLostError(WorkerError):
    """The process crashed, or was ended for taking too long."""


def describe_failure(page: str, error: Exception) -> str:
    """One line about a page whose call raised `error`."""
    if isinstance(error, WorkerLostError):
        return f"{page} cannot be read: reading it {error}; export or scan it again"
    if isinstance(error, WorkerError):
        return f"{page} {error}; please report it"
    return str(error)


class Workers:
    """Runs functions named as `module:function`, so that the caller need not import what they need.

    With `whole_scores`, each call gets a new process, which may start workers and programs of its own.
    """

    def __init__(self, count: int = 0, seconds: float = MAX_SECONDS_A_PAGE, *, whole_scores: bool = False) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._count, self._seconds, self._whole_scores = count or min(cores, MAX_WORKERS), seconds, whole_scores
        self._verbose_folder = verbose_folder()
        self._threads = ThreadPoolExecutor(self._count)
        # The last one has imported the most, and is taken first.
        self._idle: deque[_Process] = deque()
        self._alive: set[_Process] = set()
        self._starting = threading.Lock()
        self._closed = False
        self._to_import: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._closed = True
        self._end(*self._alive)
        self._threads.shutdown()
        for process in list(self._alive):
            self._release(process)

    def preload(self, workers: int, *modules: str) -> None:
        """Start workers until there are so many. They import `modules` while the caller does other things."""
        for _ in range(min(workers, self._count) - len(self._alive)):
            self._idle.appendleft(self._start(*modules))

    def import_while_waiting(self, *modules: str) -> None:
        """Have the caller import what it needs later, while it waits for calls to end."""
        self._to_import += modules

    def run(self, function: str, calls: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, Future[Any]]]:
        """Start the calls in order, and yield each one's index and outcome as it ends."""
        raise_if_cancelled()
        waiting = {self._threads.submit(self._call, function, call): index for index, call in enumerate(calls)}
        ended: SimpleQueue[Future[Any]] = SimpleQueue()
        for future in waiting:
            future.add_done_callback(ended.put)
        while waiting:
            while self._to_import and ended.empty():
                import_module(self._to_import.pop(0))
            try:
                future = ended.get(timeout=CANCEL_POLL_S)
            except Empty:
                continue
            finally:
                raise_if_cancelled()
            yield waiting.pop(future), future

    def _call(self, function: str, arguments: tuple[Any, ...]) -> Any:
        request = pickle.dumps((function, arguments, self._verbose_folder, self._seconds))
        process, started = self._take(), time.monotonic()
        assert process.stdin
        assert process.stdout
        watchdog = threading.Timer(min(self._seconds, threading.TIMEOUT_MAX), self._end, [process])
        watchdog.start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            answer = None
        finally:
            watchdog.cancel()
        if self._closed:
            raise Cancelled
        seconds = time.monotonic() - started
        is_late = seconds >= self._seconds
        if answer and not is_late and not self._whole_scores:
            self._idle.append(process)
        else:
            self._end(process)
            self._release(process)
        ending = f"took over {self._seconds:g} s" if is_late else describe_exit(process.returncode or 0)
        if ending.startswith("crashed"):
            ending += " or ran out of memory"
        result, error, trace = answer or (None, WorkerLostError(ending), f"the worker {ending}")
        _log.debug("%s", f"worker {process.pid} ran {function}: {seconds:.2f} s\n{trace}".strip())
        if isinstance(error, WorkerError):
            error.seconds = seconds
        if error:
            raise error
        return result

    def _take(self) -> _Process:
        with suppress(IndexError):
            return self._idle.pop()
        return self._start()

    def _start(self, *modules: str) -> _Process:
        with self._starting:
            if self._closed:
                raise Cancelled
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()", *modules],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if self._verbose_folder else subprocess.DEVNULL,
                env=None if self._whole_scores else os.environ | _PAGE_ENVIRONMENT,
                # A group holds a score's own workers too. A session would slip out from under `nice`.
                process_group=0 if self._whole_scores else None,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._alive.add(process)
            return process

    def _end(self, *processes: _Process) -> None:
        if self._whole_scores:
            deadline = time.monotonic() + GRACE_S
            for process in processes:
                _close(process.stdin)
            for process in processes:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(deadline - time.monotonic())
                kill_group(process.pid)
        for process in processes:
            process.kill()

    def _release(self, process: _Process) -> None:
        process.wait()
        _close(process.stdin)
        _close(process.stdout)
        self._alive.discard(process)


@contextmanager
def page_workers() -> Iterator[Workers]:
    """The pool of an enclosing block, or a new one. Steps that share a pool import their libraries once."""
    if workers := _shared.get():
        yield workers
        return
    with Workers() as workers:
        token = _shared.set(workers)
        try:
            yield workers
        finally:
            _shared.reset(token)


def _close(pipe: IO[bytes] | None) -> None:
    assert pipe
    with suppress(OSError):
        pipe.close()


def _serve() -> None:
    """A worker's main function: answer calls until the lifeline closes."""
    # Ctrl-C reaches the whole process group, and is the caller's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Importing the libraries makes many objects and no garbage.
    gc.set_threshold(50_000)
    faulthandler.enable()
    # The pipes leave the standard streams: decoders print, and on Windows numpy hangs while a thread reads stdin.
    lifeline, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: SimpleQueue[bytes] = SimpleQueue()
    cancel = threading.Event()
    threading.Thread(target=_listen, args=(lifeline, requests, cancel), daemon=True).start()
    # A call that needs a broken module reports it.
    with suppress(Exception):
        for module in sys.argv[1:]:
            import_module(module)
    with suppress(Cancelled, BrokenPipeError), cancelled_by(cancel), answers:
        while request := requests.get():
            pickle.dump(_answer(*pickle.loads(request)), answers)
            answers.flush()


def _listen(lifeline: IO[bytes], requests: SimpleQueue[bytes], cancel: threading.Event) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(lifeline))
    cancel.set()
    requests.put(b"")
    time.sleep(GRACE_S)
    kill_group(os.getpid())
    os._exit(1)


def _answer(
    function: str, arguments: tuple[Any, ...], folder: Path | None, seconds: float
) -> tuple[Any, Exception | None, str]:
    """The call's result, or its error and traceback."""
    if folder and seconds < threading.TIMEOUT_MAX:
        # Show where a call hangs, shortly before it is ended.
        faulthandler.dump_traceback_later(0.9 * seconds)
    try:
        with verbosely(folder):
            return pkgutil.resolve_name(function)(*arguments), None, ""
    except (ScorewrightError, OSError) as error:
        return None, error, traceback.format_exc()
    except Exception:
        trace = traceback.format_exc()
        return None, WorkerError(f"met a fault in Scorewright ({trace.strip().splitlines()[-1]})"), trace
    finally:
        faulthandler.cancel_dump_traceback_later()
