"""Finding an outside program's command and time limit from the user's options and environment variables."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scorewright.core.errors import MissingProgramError, UsageError

MAX_SECONDS = 10**6


def stated_command(option: str, value: str | None, variables: Sequence[str], in_mac_app: str) -> tuple[str, ...] | None:
    """The command in the option's value, or else in the first variable that is set. A wrong one is an error."""
    for origin, setting in ((option, value), *((name, os.environ.get(name)) for name in variables)):
        if setting and setting.strip():
            return read_command(setting.strip(), origin, in_mac_app)
    return None


def stated_seconds(variable: str) -> float | None:
    if not (setting := os.environ.get(variable, "").strip()):
        return None
    with suppress(ValueError):
        if 0 < (seconds := float(setting)) < MAX_SECONDS:
            return seconds
    raise UsageError(f"{variable} is {setting!r}; set it to a number of seconds, or unset it")


def read_command(setting: str, origin: str, in_mac_app: str) -> tuple[str, ...]:
    """Reads a path, which may have spaces, or a command with arguments. `origin` is its flag or variable."""
    if program := find_program(setting, in_mac_app):
        return (program,)
    try:
        # Backslashes separate folders on Windows, where shlex then leaves the quotes on.
        words = [word.strip('"') for word in shlex.split(setting, posix=sys.platform != "win32")]
    except ValueError:
        raise MissingProgramError(f"{origin} has an unclosed quotation mark: {setting}") from None
    if program := find_program(words[0], in_mac_app):
        return (program, *words[1:])
    for name in (setting, words[0]):
        if os.path.isfile(os.path.expanduser(name)):  # noqa: PTH111, PTH113 - Path raises on names that cannot be files
            raise MissingProgramError(f"{origin}: {name} is not executable; run chmod +x on it")
    raise MissingProgramError(
        f"{origin}: no program {setting!r} was found; correct it, or leave it out to search the usual places"
    )


def find_program(name: str, in_mac_app: str = "") -> str | None:
    path = os.path.expanduser(name)  # noqa: PTH111 - Path would drop a leading "./", which stops the search of PATH
    if path.rstrip("/").endswith(".app"):
        path = str(Path(path, in_mac_app))
    found = shutil.which(path)
    return str(Path(found).absolute()) if found else None


def flatpak_command(application: str, root: Path) -> tuple[str, ...] | None:
    folders = (root / "var/lib/flatpak/app", Path.home() / ".local/share/flatpak/app")
    if (flatpak := find_program("flatpak")) and any((folder / application).is_dir() for folder in folders):
        return (flatpak, "run", application)
    return None


def program_files_folders() -> list[Path]:
    return [Path(os.environ[name]) for name in ("ProgramFiles", "ProgramFiles(x86)") if name in os.environ]
