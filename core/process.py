"""The one way Scorewright runs another program."""

import logging
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from scorewright.core.errors import MissingProgramError, ProgramError
from scorewright.core.progress import CANCEL_POLL_S, raise_if_cancelled
from scorewright.core.verbose import stage

# Only the end of a very talkative program's output is kept.
MAX_OUTPUT_BYTES = 4_000_000
MAX_LOGGED_CHARACTERS = 2000

_log = logging.getLogger(__name__)
Command = Sequence[str | Path]
# Variables that are added to ours.
Environment = Mapping[str, str] | None


@dataclass(frozen=True)
class Finished:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def ending(self) -> str:
        return describe_exit(self.exit_code)


def describe_exit(code: int) -> str:
    """How a process ended, to follow its name in a message."""
    if code < 0:
        return f"crashed ({signal.strsignal(-code) or f'signal {-code}'})"
    return f"exited with code {code}"


class ProgramTimeoutError(ProgramError):
    """The program was still running at its time limit, and was ended."""


def run_program(
    command: Command, *, timeout: float, environment: Environment = None, cwd: Path | None = None
) -> Finished:
    """Run `command` with no input. The caller judges the exit code.

    Output goes to files, not pipes, so a child that outlives the program cannot keep us waiting.
    """
    raise_if_cancelled()
    with stage(Path(command[0]).name), tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = start_program(command, stdout, stderr, environment, cwd)
        try:
            deadline = time.monotonic() + timeout
            while process.returncode is None:
                if time.monotonic() >= deadline:
                    raise ProgramTimeoutError(f"{command[0]}: did not finish within {timeout:g} s and was ended")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(CANCEL_POLL_S)
                raise_if_cancelled()
        finally:
            # Also reached on cancelling, and on Ctrl-C, which a program in its own session does not hear.
            if process.returncode is None:
                _end_tree(process)
        finished = Finished(process.returncode, _tail(stdout), _tail(stderr))
    _log.debug("%s", f"it {finished.ending}\n{finished.stderr[-MAX_LOGGED_CHARACTERS:]}".strip())
    return finished


def start_program(
    command: Command, out: IO[bytes], errors: IO[bytes], environment: Environment = None, cwd: Path | None = None
) -> subprocess.Popen[bytes]:
    """Start a program in a session of its own, in which it goes on after we end."""
    # Secrets reach a program through its environment or a file, and those are never logged.
    _log.debug("running %s", shlex.join(map(str, command)))
    variables = {**os.environ, **(environment or {})}
    try:
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, env=variables, cwd=cwd, start_new_session=True
        )
    except OSError as error:
        raise MissingProgramError(f"{command[0]}: cannot be started ({error.strerror}); check the path") from error


def kill_group(leader: int) -> None:
    """Kill the process group that this process leads, if there is one."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _end_tree(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    kill_group(process.pid)
    process.kill()
    process.wait()


def _tail(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
    return output.read().decode(errors="replace")
