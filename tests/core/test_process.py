import sys
import time

import pytest

from scorewright.core import process
from scorewright.core.errors import MissingProgramError
from scorewright.core.process import ProgramTimeoutError, run_program


def python(code, *arguments, timeout=60, **options):
    return run_program([sys.executable, "-S", "-c", code, *arguments], timeout=timeout, **options)


def test_gives_back_both_outputs_and_the_exit_code():
    finished = python("import sys; print('out'); print('err', file=sys.stderr); sys.exit(3)")
    assert (finished.stdout, finished.stderr, finished.ending) == ("out\n", "err\n", "exited with code 3")


def test_arguments_reach_the_program_untouched():
    argument = "Für Elise; $HOME 'a' \"b\" *"
    assert python("import sys; print(sys.argv[1], end='')", argument).stdout == argument


def test_adds_to_the_environment_and_gives_no_input(tmp_path):
    code = "import os, sys; print(os.environ['ADDED'], 'PATH' in os.environ, repr(sys.stdin.read()), os.listdir())"
    assert python(code, environment={"ADDED": "1"}, cwd=tmp_path).stdout == "1 True '' []\n"


def test_names_a_crash():
    assert python("import os; os.kill(os.getpid(), 9)").ending.startswith("crashed (Killed")


def test_keeps_the_end_of_long_output_that_is_not_utf_8(monkeypatch):
    monkeypatch.setattr(process, "MAX_OUTPUT_BYTES", 4)
    assert python(r"import os; os.write(1, b'x' * 100000 + b'\xffend')").stdout == "\ufffdend"


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(MissingProgramError, match="absent: cannot be started"):
        run_program([tmp_path / "absent"], timeout=5)


def test_a_timeout_ends_the_program_and_its_children(tmp_path):
    beats = tmp_path / "beats"
    with pytest.raises(ProgramTimeoutError, match="within 1 s"):
        run_program(["sh", "-c", 'for n in $(seq 400); do echo >>"$0"; sleep 0.05; done & wait', beats], timeout=1)
    size = beats.stat().st_size
    time.sleep(0.4)
    assert beats.stat().st_size == size
