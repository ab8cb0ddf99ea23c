"""A MuseScore 3 with no window, its own settings and its own port, which disturbs no one's editor."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import MissingProgramError
from scorewright.core.files import write_atomically
from scorewright.plugin.connection import Connection
from scorewright.plugin.install import FOLDER_NAME, enable, write_plugin

# Each of these would otherwise open a dialog that no one can answer, or go online.
QUIET_SETTINGS = r"""[application]
startup\firstStart=false
startup\sessionStart=EMPTY
autosave\useAutosave=false
[ui]
application\startup\showStartCenter=false
application\startup\showSplashScreen=false
application\startup\showTours=false
application\startup\checkUpdate=false
application\startup\checkExtensionsUpdate=false
"""
_FOLDER_PREFIX = "scorewright-editor-"
_END_TIMEOUT_S = 5

# An editor outlives the call that started it, and a Popen that is dropped meanwhile warns of that.
_started: dict[int, subprocess.Popen[bytes]] = {}


@dataclass(frozen=True)
class Headless:
    process: subprocess.Popen[bytes]
    folder: Path
    connection: Connection

    @property
    def plugin_folder(self) -> Path:
        return self.folder / FOLDER_NAME

    def log(self) -> list[str]:
        return (self.folder / "log").read_text(errors="replace").splitlines()


def start_headless(command: Sequence[str], score: Path) -> Headless:
    folder = Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX))
    connection = Connection(free_port())
    settings = folder / "settings"
    write_atomically(settings / "MuseScore" / "MuseScore3.ini", QUIET_SETTINGS)
    write_plugin(folder / FOLDER_NAME, connection)
    enable(folder / FOLDER_NAME, settings / "plugins.xml")
    # With a shared TMPDIR, MuseScore would hand the score to an editor that is already running.
    places = ("HOME", "TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    environment = dict.fromkeys(places, str(folder)) | {"QT_QPA_PLATFORM": "offscreen"}
    arguments = [*command, "-c", str(settings), "-m", "-w", str(score)]
    return Headless(start_editor(arguments, environment, folder / "log"), folder, connection)


def start_editor(
    command: Sequence[str], environment: Mapping[str, str] | None = None, log: Path = Path(os.devnull)
) -> subprocess.Popen[bytes]:
    """Start a program that goes on after we end."""
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, **(environment or {})},
                start_new_session=True,
            )
        except OSError as error:
            raise MissingProgramError(f"{command[0]}: cannot be started ({error.strerror}); check the path") from None
    _started[process.pid] = process
    return process


def end_headless(process_id: int, folder: Path) -> None:
    if sys.platform == "linux" and _runs_in(process_id, folder):
        with suppress(ProcessLookupError):
            os.killpg(process_id, signal.SIGKILL)
        deadline = time.monotonic() + _END_TIMEOUT_S
        while _runs_in(process_id, folder) and time.monotonic() < deadline:
            time.sleep(0.01)
    if process := _started.pop(process_id, None):
        with suppress(subprocess.TimeoutExpired):
            process.wait(_END_TIMEOUT_S)
    if folder.name.startswith(_FOLDER_PREFIX):
        shutil.rmtree(folder, ignore_errors=True)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _runs_in(process_id: int, folder: Path) -> bool:
    """The number alone is not enough: the system may have given it to another program since."""
    try:
        return os.fsencode(folder) in Path(f"/proc/{process_id}/cmdline").read_bytes()
    except OSError:
        return False
