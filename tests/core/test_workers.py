"""Standard functions that die or sleep stand in for a decoder that crashes or hangs."""

import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from scorewright.core.progress import Cancelled, cancelled_by
from scorewright.core.verbose import verbosely
from scorewright.core.workers import WorkerError, WorkerLostError, Workers, describe_failure, page_workers


def call(workers, function, *arguments):
    [(_, outcome)] = workers.run(function, [arguments])
    return outcome.result()


def test_a_crash_costs_one_call():
    with Workers() as workers:
        with pytest.raises(WorkerLostError, match="exited with code 1"):
            call(workers, "os:_exit", 1)
        assert call(workers, "os:getpid") != os.getpid()


def test_steps_inside_one_block_share_a_worker_that_has_loaded_its_modules():
    with page_workers() as outer:
        outer.preload(1, "colorsys", "no_such_module")
        with page_workers() as step:
            worker = call(step, "os:getpid")
            assert call(step, "sys:modules.__contains__", "colorsys")
        with page_workers() as step:
            assert call(step, "os:getpid") == worker
    with page_workers() as later:
        assert call(later, "os:getpid") != worker


def test_a_hang_is_ended():
    with Workers(seconds=0.3) as workers, pytest.raises(WorkerLostError, match=r"over 0\.3 s"):
        call(workers, "time:sleep", 60)


def test_cancelling_ends_the_workers():
    cancel = threading.Event()
    with cancelled_by(cancel), Workers() as workers:
        worker = call(workers, "os:getpid")
        threading.Timer(0.1, cancel.set).start()
        with pytest.raises(Cancelled):
            list(workers.run("time:sleep", [(60,)] * 3))
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_what_a_decoder_prints_reaches_neither_the_caller_nor_the_answer(capfd):
    with Workers() as workers:
        assert call(workers, "os:write", 1, b"noise") == 5
    assert capfd.readouterr() == ("", "")


def test_an_unforeseen_error_is_told_in_one_line():
    with Workers() as workers, pytest.raises(WorkerError) as caught:
        call(workers, "operator:truediv", 1, 0)
    assert describe_failure("a.pdf page 2", caught.value) == (
        "a.pdf page 2 met a fault in Scorewright (ZeroDivisionError: division by zero); please report it"
    )


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from scorewright.core.workers import Workers\n"
        "with Workers() as workers:\n"
        "    print([outcome.result() for _, outcome in workers.run('operator:add', [(1, 2)])])\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "[3]\n"


@pytest.mark.parametrize("whole_scores", [False, True])
def test_a_killed_caller_leaves_neither_a_busy_worker_nor_its_program(tmp_path, whole_scores):
    (tmp_path / "slow.py").write_text(
        "from scorewright.core.process import run_program\ndef run(): run_program(['sleep', '600'], timeout=600)"
    )
    script = (
        "from scorewright.core.workers import Workers\n"
        f"list(Workers(whole_scores={whole_scores}).run('slow:run', [()]))"
    )
    with subprocess.Popen([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(tmp_path)}) as caller:
        deadline = time.monotonic() + 60
        while len(started := psutil.Process(caller.pid).children(recursive=True)) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        caller.kill()
    while any(map(is_running, started)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_verbose_shows_the_traceback_of_a_fault_and_of_a_crash(tmp_path, capfd):
    with verbosely(tmp_path), Workers() as workers:
        with pytest.raises(WorkerError):
            call(workers, "json:loads", "{")
        with pytest.raises(WorkerLostError, match="crashed"):
            call(workers, "ctypes:string_at", 0)
    out, err = capfd.readouterr()
    assert (out, "in raw_decode" in err, "in string_at" in err) == ("", True, True)
