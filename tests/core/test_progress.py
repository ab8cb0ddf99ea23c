from threading import Event

import pytest

from scorewright.core.progress import Cancelled, cancelled_by, raise_if_cancelled, uninterrupted


def test_only_work_inside_a_cancelled_call_is_stopped():
    cancel = Event()
    with cancelled_by(cancel):
        raise_if_cancelled()
        cancel.set()
        with pytest.raises(Cancelled):
            raise_if_cancelled()
    raise_if_cancelled()


def test_writes_that_belong_together_are_all_made_or_none():
    cancel, written = Event(), []
    with cancelled_by(cancel):
        with uninterrupted():
            cancel.set()
            raise_if_cancelled()
            written.append("first pair")
        with pytest.raises(Cancelled), uninterrupted():
            written.append("second pair")
    assert written == ["first pair"]
