"""Finding MuseScore, or saying how to get it."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from scorewright.core.errors import MissingProgramError
from scorewright.editor.install_steps import install_step
from scorewright.editor.mscore import MuseScore

ENVIRONMENT_VARIABLE = "SCOREWRIGHT_MUSESCORE"

# Newest first. The bare names come last because they may be any version.
_NAMES_ON_PATH = (
    *("mscore4portable", "mscore4", "musescore4", "MuseScore4"),
    *("mscore3", "musescore3", "MuseScore3", "mscore-portable"),
    *("mscore", "musescore"),
)
_FLATPAK_ID = "org.musescore.MuseScore"
_MAC_PROGRAM = "Contents/MacOS/mscore"
_ROOT = Path("/")


def find_musescore(command: str | None = None) -> MuseScore:
    """`command`, else the environment's, else the first in the usual places. A wrong setting is never passed over."""
    for setting, origin in ((command, "--musescore"), (os.environ.get(ENVIRONMENT_VARIABLE), ENVIRONMENT_VARIABLE)):
        if setting and setting.strip():
            return MuseScore(_read_command(setting.strip(), origin))
    if found := next(_installed(), None):
        return MuseScore(found)
    raise MissingProgramError(
        f"MuseScore was not found; {install_step().instruction}, or give its path in --musescore or "
        f"{ENVIRONMENT_VARIABLE}"
    )


def _read_command(setting: str, origin: str) -> tuple[str, ...]:
    """A path, spaces and all, or else a command with arguments."""
    if program := _program(setting):
        return (program,)
    try:
        # Backslashes separate folders on Windows, where shlex then leaves the quotes on.
        words = [word.strip('"') for word in shlex.split(setting, posix=sys.platform != "win32")]
    except ValueError:
        raise MissingProgramError(f"{origin} has an unclosed quotation mark: {setting}") from None
    if program := _program(words[0]):
        return (program, *words[1:])
    for name in (setting, words[0]):
        if os.path.isfile(os.path.expanduser(name)):  # noqa: PTH111, PTH113 - Path raises on names that cannot be files
            raise MissingProgramError(f"{origin}: {name} is not executable; run chmod +x on it")
    raise MissingProgramError(
        f"{origin}: no program {setting!r} was found; correct it, or leave it out to search the usual places"
    )


def _program(name: str) -> str | None:
    path = os.path.expanduser(name)  # noqa: PTH111 - Path would drop a leading "./", which stops the search of PATH
    if path.rstrip("/").endswith(".app"):
        path = str(Path(path, _MAC_PROGRAM))
    found = shutil.which(path)
    return str(Path(found).absolute()) if found else None


def _installed() -> Iterator[tuple[str, ...]]:
    for name in _NAMES_ON_PATH:
        if program := _program(name):
            yield (program,)
    for folder, pattern in _usual_places():
        for path in sorted(folder.glob(pattern), key=lambda path: _newest_first(path.relative_to(folder))):
            if program := _program(str(path)):
                yield (program,)
    flatpaks = (_ROOT / "var/lib/flatpak/app", Path.home() / ".local/share/flatpak/app")
    if (flatpak := _program("flatpak")) and any((folder / _FLATPAK_ID).is_dir() for folder in flatpaks):
        yield (flatpak, "run", _FLATPAK_ID)


def _newest_first(path: Path) -> list[int]:
    return [-int(number) for number in re.findall(r"\d+", str(path))] or [0]


def _usual_places() -> list[tuple[Path, str]]:
    home = Path.home()
    platform: str = sys.platform
    if platform == "win32":
        roots = [Path(os.environ[name]) for name in ("ProgramFiles", "ProgramFiles(x86)") if name in os.environ]
        return [(root, "MuseScore*/bin/MuseScore[34].exe") for root in (*roots, home / "AppData/Local/Programs")]
    if platform == "darwin":
        return [(root, f"MuseScore*.app/{_MAC_PROGRAM}") for root in (_ROOT / "Applications", home / "Applications")]
    folders = (home / ".local/bin", home / "Applications", _ROOT / "opt")
    return [
        (home / ".local/bin", "mscore4portable"),
        *((folder, "MuseScore*.AppImage") for folder in folders),
        (_ROOT / "snap/bin", "musescore"),
    ]
