"""A MuseScore with no window, and its own settings and plugin, which disturbs no one's editor."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from scorewright.core.process import kill_group, start_program
from scorewright.core.storage.files import write_atomically
from scorewright.editor.musescore.program import headless_environment
from scorewright.plugin.autostart import FOLDER_NAME, autostart_changes
from scorewright.plugin.connection import Connection
from scorewright.plugin.install import apply_changes, write_plugin

# Each of these would otherwise open a dialog that no one can answer, or go online.
_QUIET_SETTINGS_3 = r"""[application]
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
_QUIET_SETTINGS_4 = """[application]
hasCompletedFirstLaunchSetup=true
welcomeDialogShowOnStartup=false
welcomeDialogLastShownVersion={version}
checkForUpdate=false
paths\\myPlugins={plugins}
[musesounds]
checkForUpdate=false
[project]
autoSaveEnabled=false
"""
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PLUGINS = "Plugins"
_FOLDER_PREFIX = "scorewright-editor-"
_END_TIMEOUT_S = 5

# An editor outlives the call that started it, and a Popen that is dropped meanwhile warns of that.
_started: dict[int, subprocess.Popen[bytes]] = {}


@dataclass(frozen=True)
class Headless:
    process: subprocess.Popen[bytes]
    folder: Path

    @property
    def plugin_folder(self) -> Path:
        return self.folder / _PLUGINS / FOLDER_NAME

    def last_log_lines(self) -> list[str]:
        text = _COLOUR.sub("", (self.folder / "log").read_text(errors="replace"))
        lines = [line for line in text.splitlines() if line.strip()]
        return ([line for line in lines if "| ERROR |" in line] or lines)[-3:]


def start_headless(command: Sequence[str], version: str, score: Path) -> Headless:
    folder, major = Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX)), int(version.partition(".")[0])
    environment = private_settings(folder, version)
    plugin = folder / _PLUGINS / FOLDER_NAME
    write_plugin(plugin, Connection())
    apply_changes(autostart_changes(major, plugin, folder / "MuseScore" / f"MuseScore{major}", enabled=True))
    # No MIDI input and no web view.
    options = ["-m", "-w"] if major == 3 else []
    return Headless(start_editor([*command, *options, str(score)], environment, folder / "log"), folder)


def private_settings(folder: Path, version: str) -> dict[str, str]:
    """Write them, and return the environment in which MuseScore uses them."""
    major = int(version.partition(".")[0])
    text = _QUIET_SETTINGS_3 if major == 3 else _QUIET_SETTINGS_4.format(version=version, plugins=folder / _PLUGINS)
    write_atomically(folder / "MuseScore" / f"MuseScore{major}.ini", text)
    # With a shared TMPDIR, MuseScore would hand the score to an editor that is already running.
    places = ("HOME", "TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    return dict.fromkeys(places, str(folder)) | headless_environment()


def start_editor(
    command: Sequence[str], environment: Mapping[str, str] | None = None, log: Path = Path(os.devnull)
) -> subprocess.Popen[bytes]:
    with log.open("wb") as output:
        process = start_program(command, output, output, environment)
    _started[process.pid] = process
    return process


def end_headless(process_id: int, folder: Path) -> None:
    if _runs_in(process_id, folder):
        kill_group(process_id)
        deadline = time.monotonic() + _END_TIMEOUT_S
        while _runs_in(process_id, folder) and time.monotonic() < deadline:
            time.sleep(0.01)
    if process := _started.pop(process_id, None):
        with suppress(subprocess.TimeoutExpired):
            process.wait(_END_TIMEOUT_S)
    if folder.name.startswith(_FOLDER_PREFIX):
        shutil.rmtree(folder, ignore_errors=True)


def _runs_in(process_id: int, folder: Path) -> bool:
    """The number alone is not enough: the system may have given it to another program since."""
    try:
        return bool(psutil.Process(process_id).environ().get("XDG_CONFIG_HOME") == str(folder))
    except psutil.Error:
        return False
