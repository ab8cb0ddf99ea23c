"""MuseScore's processes. A plugin that is silent may be busy or gone, and only its process tells which."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# An AppImage's own process only mounts the program.
_MUSESCORE = re.compile(r"(?i)m(use)?score(?!.*\.appimage)")
# With one of these, MuseScore has no window.
_CONSOLE_OPTION = re.compile(r"-[ojv]$|--(export-to|job|version|score-(?!display)|register-)")
_END_TIMEOUT_S = 5


@dataclass(frozen=True)
class Process:
    id: int
    # Its executable's name, since the system may give the number to another. MuseScore 4 calls its process "main".
    program: str

    @staticmethod
    def numbered(process_id: int) -> "Process | None":
        try:
            process = psutil.Process(process_id)
            return None if process.status() == psutil.STATUS_ZOMBIE else Process(process_id, Path(process.exe()).name)
        except psutil.Error:
            return None

    @property
    def is_running(self) -> bool:
        return Process.numbered(self.id) == self

    def descends_from(self, process_id: int) -> bool:
        with suppress(psutil.Error):
            return process_id in (self.id, *(parent.pid for parent in psutil.Process(self.id).parents()))
        return False

    def end(self) -> None:
        if self.is_running:
            with suppress(psutil.Error):
                process = psutil.Process(self.id)
                process.terminate()
                process.wait(_END_TIMEOUT_S)


def process_at(port: int) -> Process | None:
    """The process that holds a connection from this port."""
    # Only root may list all connections on macOS, so each process is asked, the likely ones first.
    for process in sorted(_all_processes(), key=lambda found: not _MUSESCORE.match(found.program)):
        with suppress(psutil.Error):
            if any(
                held.laddr and held.laddr.port == port for held in psutil.Process(process.id).net_connections("tcp")
            ):
                return process
    return None


def window_processes() -> set[Process]:
    """This user's MuseScores that have a window, whether or not they run our plugin."""
    own = psutil.Process().pid
    return {found for found in _all_processes() if _MUSESCORE.match(found.program) and _is_window_near(found, own)}


def sibling_processes(editor: Process) -> set[Process]:
    """The other windows of the same MuseScore."""
    others = (found for found in _all_processes() if found.program == editor.program and found != editor)
    return {found for found in others if _is_window_near(found, editor.id)}


def _all_processes() -> Iterator[Process]:
    return filter(None, map(Process.numbered, psutil.pids()))


def _is_window_near(found: Process, other_id: int) -> bool:
    try:
        process, other = psutil.Process(found.id), psutil.Process(other_id)
        is_near = process.username() == other.username() and _meeting_place(process) == _meeting_place(other)
        return is_near and not any(map(_CONSOLE_OPTION.match, process.cmdline()))
    except psutil.Error:
        return False


def _meeting_place(process: psutil.Process) -> Path | None:
    """On Linux, MuseScore's windows know each other through a socket in TMPDIR, and a headless editor has its own."""
    return Path(process.environ().get("TMPDIR") or "/tmp") if sys.platform == "linux" else None
