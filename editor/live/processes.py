"""MuseScore's processes. A plugin that is silent may be busy or gone, and only its process tells which."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_MUSESCORE = re.compile(r"(?i)m(use)?score")
# With one of these, MuseScore has no window.
_CONSOLE_OPTION = re.compile(r"-[ojv]$|--(export-to|job|version|score-(?!display)|register-)")
_END_TIMEOUT_S = 5


@dataclass(frozen=True)
class Process:
    id: int
    # The number alone is not enough: the system may have given it to another program since.
    name: str

    @staticmethod
    def numbered(process_id: int) -> "Process":
        return Process(process_id, psutil.Process(process_id).name())

    @property
    def is_running(self) -> bool:
        try:
            process = psutil.Process(self.id)
            return bool(process.name() == self.name and process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False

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
    """The one that holds a connection from this port."""
    # Only root may list all connections on macOS, so each process is asked, the likely ones first.
    for process in sorted(psutil.process_iter(["name"]), key=lambda found: not _is_musescore(found)):
        with suppress(psutil.Error):
            if any(held.laddr and held.laddr.port == port for held in process.net_connections("tcp4")):
                return Process(process.pid, process.name())
    return None


def window_processes() -> set[Process]:
    """This user's MuseScores that have a window, whether or not they run our plugin."""
    return {Process(process.pid, process.info["name"]) for process in _windows(psutil.Process())}


def sibling_processes(editor: Process) -> set[Process]:
    """The other windows of the same MuseScore."""
    siblings = set()
    with suppress(psutil.Error):
        own = psutil.Process(editor.id)
        for process in _windows(own):
            with suppress(psutil.Error):
                if process != own and Path(process.exe()).name == Path(own.exe()).name:
                    siblings.add(Process(process.pid, process.info["name"]))
    return siblings


def _windows(like: psutil.Process) -> Iterator[psutil.Process]:
    for process in filter(_is_musescore, psutil.process_iter(["name"])):
        with suppress(psutil.Error):
            is_near = process.username() == like.username() and _meeting_place(process) == _meeting_place(like)
            words = process.cmdline()
            if is_near and words and not any(map(_CONSOLE_OPTION.match, words)):
                yield process


def _is_musescore(process: psutil.Process) -> bool:
    return bool(_MUSESCORE.match(process.info["name"] or ""))


def _meeting_place(process: psutil.Process) -> Path | None:
    """On Linux, MuseScore's windows know each other through a socket in TMPDIR, and a headless editor has its own."""
    return Path(process.environ().get("TMPDIR") or "/tmp") if sys.platform == "linux" else None
