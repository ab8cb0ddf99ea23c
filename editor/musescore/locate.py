"""Finding MuseScore, or saying how to get it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from scorewright.core.errors import MissingProgramError
from scorewright.core.programs import find_program, flatpak_command, program_files_folders, stated_command
from scorewright.editor.musescore.install_steps import install_step
from scorewright.editor.musescore.log import FLATPAK_ID
from scorewright.editor.musescore.program import MuseScore

ENVIRONMENT_VARIABLE = "SCOREWRIGHT_MUSESCORE"

# Newest first. The bare names come last because they may be any version.
_NAMES_ON_PATH = (
    *("mscore4portable", "mscore4", "musescore4", "MuseScore4"),
    *("mscore3", "musescore3", "MuseScore3", "mscore-portable"),
    *("mscore", "musescore"),
)
_MAC_PROGRAM = "Contents/MacOS/mscore"
_ROOT = Path("/")


def find_musescore(command: str | None = None) -> MuseScore:
    if found := stated_command("--musescore", command, [ENVIRONMENT_VARIABLE], _MAC_PROGRAM) or next(
        _installed(), None
    ):
        return MuseScore(found)
    raise MissingProgramError(
        f"MuseScore was not found; {install_step().instruction}, or give its path in --musescore or "
        f"{ENVIRONMENT_VARIABLE}"
    )


def _installed() -> Iterator[tuple[str, ...]]:
    for name in _NAMES_ON_PATH:
        if program := find_program(name):
            yield (program,)
    for folder, pattern in _usual_places():
        for path in sorted(folder.glob(pattern), key=lambda path: _newest_first(path.relative_to(folder))):
            if program := find_program(str(path)):
                yield (program,)
    if flatpak := flatpak_command(FLATPAK_ID, _ROOT):
        yield flatpak


def _newest_first(path: Path) -> list[int]:
    return [-int(number) for number in re.findall(r"\d+", str(path))] or [0]


def _usual_places() -> list[tuple[Path, str]]:
    home = Path.home()
    platform: str = sys.platform
    if platform == "win32":
        roots = program_files_folders()
        return [(root, "MuseScore*/bin/MuseScore[34].exe") for root in (*roots, home / "AppData/Local/Programs")]
    if platform == "darwin":
        return [(root, f"MuseScore*.app/{_MAC_PROGRAM}") for root in (_ROOT / "Applications", home / "Applications")]
    folders = (home / ".local/bin", home / "Applications", _ROOT / "opt")
    return [
        (home / ".local/bin", "mscore4portable"),
        *((folder, "MuseScore*.AppImage") for folder in folders),
        (_ROOT / "snap/bin", "musescore"),
    ]
