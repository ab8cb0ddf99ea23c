"""Finding Audiveris, and what it needs to read words."""

import os
import re
import sys
from pathlib import Path

from scorewright.core.errors import MissingProgramError
from scorewright.core.process import run_program
from scorewright.core.programs import find_program, flatpak_command, program_files_folders, stated_command

ENVIRONMENT_VARIABLE = "SCOREWRIGHT_AUDIVERIS"
HOW_TO_INSTALL = "install it from https://audiveris.github.io"
FLATPAK_ID = "org.audiveris.audiveris"
START_SECONDS = 30

# The name that audiveris-py reads.
_OTHER_VARIABLE = "AUDIVERIS_BIN"
_MAC_PROGRAM = "Contents/MacOS/Audiveris"
_SETTINGS = "AudiverisLtd/audiveris"
_ROOT = Path("/")

Command = tuple[str, ...]


class NotInstalledError(MissingProgramError):
    """No setting names Audiveris, and it is in no usual place."""


def find_audiveris(command: str | None = None) -> Command:
    if stated := stated_command("--audiveris", command, [ENVIRONMENT_VARIABLE, _OTHER_VARIABLE], _MAC_PROGRAM):
        return stated
    for place in ("audiveris", "Audiveris", *_usual_places()):
        if program := find_program(str(place)):
            return (program,)
    if flatpak := flatpak_command(FLATPAK_ID, _ROOT):
        return flatpak
    raise NotInstalledError(
        f"Audiveris was not found; {HOW_TO_INSTALL}, or give its path in --audiveris or {ENVIRONMENT_VARIABLE}"
    )


def stated_version(command: Command) -> str | None:
    finished = run_program([*command, "-batch", "-version"], timeout=START_SECONDS)
    found = re.search(r"(?i)(?:version|audiveris)\W+(\d+\.\d+(?:\.\d+)?)", finished.stdout)
    return found[1] if found and not finished.exit_code else None


def ocr_folder(command: Command) -> Path:
    """Where Audiveris looks for Tesseract's languages."""
    home = Path.home()
    platform: str = sys.platform
    if stated := os.environ.get("TESSDATA_PREFIX"):
        return Path(stated)
    if FLATPAK_ID in command:
        return home / ".var/app" / FLATPAK_ID / "config" / _SETTINGS / "tessdata"
    if platform == "win32":
        return Path(os.environ.get("APPDATA", home), _SETTINGS, "config/tessdata")
    if platform == "darwin":
        return home / "Library/Application Support" / _SETTINGS / "tessdata"
    return Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", _SETTINGS, "tessdata")


def _usual_places() -> list[Path]:
    platform: str = sys.platform
    if platform == "win32":
        roots = program_files_folders()
        return [root / "Audiveris" / name for root in roots for name in ("Audiveris.exe", "bin/Audiveris.bat")]
    if platform == "darwin":
        return [root / "Applications/Audiveris.app" / _MAC_PROGRAM for root in (_ROOT, Path.home())]
    return [_ROOT / "opt/audiveris/bin/Audiveris"]
