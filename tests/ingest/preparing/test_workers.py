"""Standard functions that die or sleep stand in for a decoder that crashes or hangs."""

import os
import threading

import pytest

from scorewright.core.progress import Cancelled, cancelled_by
from scorewright.ingest.preparing.workers import WorkerLostError, Workers, describe_failure
from scorewright.ingest.sources import limits


def call(workers, function, *arguments):
    [(_, outcome)] = workers.run(function, [arguments])
    return outcome.result()


def test_a_crash_costs_one_call():
    with Workers() as workers:
        with pytest.raises(WorkerLostError, match="crashed"):
            call(workers, "os:_exit", 1)
        assert call(workers, "os:getpid") != os.getpid()


def test_a_hang_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS_A_PAGE", 0.3)
    with Workers() as workers, pytest.raises(WorkerLostError, match=r"over 0\.3 s"):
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
    with Workers() as workers, pytest.raises(RuntimeError) as caught:
        call(workers, "operator:truediv", 1, 0)
    assert describe_failure("a.pdf page 2", caught.value) == (
        "a.pdf page 2 met a fault in Scorewright (ZeroDivisionError: division by zero); please report it"
    )
