"""Each score in a process of its own, so that a crash, a hang or a leak costs that score alone.

The process's standard input is a lifeline: when that closes, because its time is up or its caller has died, it ends
what it has started and leaves. `run_program` has no such line, and would leave it running after a kill.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from scorewright.core.process import Finished
from scorewright.pipeline.batch.job import Job
from scorewright.pipeline.batch.records import Outcome, Record, read_record, write_record

# For a process to end its own children, before it is killed.
GRACE_S = 5.0
_POLL_S = 0.2


def run_isolated(job: Job, stop: threading.Event | None = None) -> Outcome:
    """The outcome is also recorded, unless the run was stopped."""
    if not job.record_path.exists():
        remedy = "every worker needs the library and the output folder, under the same paths as here"
        return Outcome("failed", remarks=[f"{job.out}: is not there for the worker; {remedy}"])
    started = time.monotonic()
    ending = _run_process(job, started + job.settings.timeout, stop or threading.Event())
    record = read_record(job.record_path) or Record(name=job.name)
    if not record.outcome and not (stop and stop.is_set()):
        seconds = time.monotonic() - started
        remark = f"the work on it {ending}; run `transcribe` on it alone, and please report it"
        if seconds >= job.settings.timeout:
            remark = f"it took over {job.settings.timeout:g} s; run the batch again with a longer --timeout"
        record.outcome = Outcome("failed", seconds=round(seconds, 1), remarks=[remark])
        write_record(job.record_path, record)
    return record.outcome or Outcome("waiting")


def _run_process(job: Job, deadline: float, stop: threading.Event) -> str:
    """How it ended."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            # A session of its own would slip out from under `nice`.
            process_group=0,
        )
        assert process.stdin
        try:
            with suppress(BrokenPipeError), process.stdin as lifeline:
                pickle.dump(job, lifeline)
                lifeline.flush()
                while process.poll() is None and time.monotonic() < deadline and not stop.is_set():
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_S)
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_S)
        finally:
            _kill_group(process.pid)
            process.kill()
            process.wait()
        log.seek(max(0, log.seek(0, os.SEEK_END) - 1000))
        last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    return Finished(process.returncode, "", "").ending + f" ({last_line})" * bool(last_line)


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _take_lifeline() -> int:
    """Off standard input: on Windows, loading a library such as numpy's hangs while a thread is reading that."""
    lifeline = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return lifeline


def _hold_lifeline(lifeline: int) -> None:
    os.read(lifeline, 1)
    if sys.platform == "win32":
        # There `kill` would end the process before it has ended its children.
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(GRACE_S)
    _kill_group(os.getpid())


def _serve() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    # A shell starts background commands with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_hold_lifeline, args=(_take_lifeline(),), daemon=True).start()
    from scorewright.pipeline.batch.work import work_on

    # The process of a run or a worker that was killed may still be leaving.
    with FileLock(job.record_path.with_suffix(".lock")):
        record = read_record(job.record_path) or Record(name=job.name)
        started = time.monotonic()
        record.outcome = work_on(job, record)
        record.outcome.seconds = round(time.monotonic() - started, 1)
        write_record(job.record_path, record)


if __name__ == "__main__":
    _serve()
