"""Playing a WAV file through the system's player, and stopping it from any later process.

A small keeper process runs the player for as long as a ticket file holds its number. Nobody else ends a process, so a
process id that has been given to another program cannot be hit.
"""

import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from scorewright.core.errors import MissingProgramError, ProgramError
from scorewright.core.process import start_program
from scorewright.core.programs import read_command
from scorewright.core.storage.files import write_atomically

PLAYER_VARIABLE = "SCOREWRIGHT_PLAYER"
_FILE_VARIABLE = "SCOREWRIGHT_PLAYING"
_PLAYERS = (
    ("afplay",),
    ("paplay",),
    ("pw-play",),
    ("aplay", "-q"),
    ("ffplay", "-nodisp", "-autoexit", "-loglevel", "error"),
    ("mpv", "--no-video"),
)
# The path reaches PowerShell in the environment, where it cannot be taken for code.
_WINDOWS_PLAYER = (
    "powershell",
    "-NoProfile",
    "-Command",
    f"(New-Object Media.SoundPlayer $env:{_FILE_VARIABLE}).PlaySync()",
)
_POLL_S = 0.05
# A player with no sound device gives up within this.
_EARLY_FAILURE_S = 0.5
_PATIENCE_S = 20


def start_playing(wav: Path) -> str:
    """Returns the player's name once it runs. Whatever was playing is stopped first."""
    command, folder = _player_command(wav.absolute()), _folder()
    stop_playing()
    write_atomically(folder / "ticket", ticket := secrets.token_hex(8))
    (folder / "started").unlink(missing_ok=True)
    with (folder / "log").open("wb") as log:
        keeping = [sys.executable, "-P", "-m", __name__, str(folder), ticket, *command]
        keeper = start_program(keeping, log, log, {_FILE_VARIABLE: str(wav.absolute())})
    deadline = time.monotonic() + _PATIENCE_S
    while keeper.poll() is None and not (folder / "started").exists() and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    if keeper.returncode:
        raise ProgramError(
            f"{command[0]}: could not play; check the sound device, or name another player in {PLAYER_VARIABLE}",
            (folder / "log").read_text(errors="replace").splitlines()[-3:],
        )
    return Path(command[0]).name


def stop_playing() -> bool:
    """Whether anything was playing."""
    folder = _folder()
    was_playing = not _is_free(folder, 0)
    (folder / "ticket").unlink(missing_ok=True)
    if not _is_free(folder, _PATIENCE_S):
        raise ProgramError(f"the player did not stop within {_PATIENCE_S} s; close it by hand")
    return was_playing


def _folder() -> Path:
    folder = user_cache_path("scorewright", appauthor=False) / "player"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _is_free(folder: Path, timeout: float) -> bool:
    try:
        with FileLock(folder / "lock", timeout=timeout):
            return True
    except Timeout:
        return False


def _player_command(wav: Path) -> list[str]:
    if setting := os.environ.get(PLAYER_VARIABLE, "").strip():
        return [*read_command(setting, PLAYER_VARIABLE, ""), str(wav)]
    if os.name == "nt":
        return list(_WINDOWS_PLAYER)
    if player := next((player for player in _PLAYERS if shutil.which(player[0])), None):
        return [*player, str(wav)]
    raise MissingProgramError(
        f"{wav}: no audio player was found; install paplay, aplay, ffplay or mpv, or name one in {PLAYER_VARIABLE}"
    )


def _holds(folder: Path, ticket: str) -> bool:
    try:
        return (folder / "ticket").read_text() == ticket
    except OSError:
        return False


def _keep(folder: Path, ticket: str, command: list[str]) -> int:
    with FileLock(folder / "lock", timeout=_PATIENCE_S), subprocess.Popen(command) as player:
        announce_at = time.monotonic() + _EARLY_FAILURE_S
        while player.poll() is None:
            if not _holds(folder, ticket):
                player.kill()
                return 0
            if announce_at and time.monotonic() > announce_at:
                (folder / "started").touch()
                announce_at = 0
            time.sleep(_POLL_S)
        return player.returncode


if __name__ == "__main__":
    sys.exit(_keep(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
