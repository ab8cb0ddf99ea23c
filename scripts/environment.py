"""The set-up that `scripts/demo` and `scripts/test` share. It needs only Python 3.8 and its standard library."""

from __future__ import annotations

import hashlib
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")

_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11))"
_FIND_MUSESCORE = "from scorewright.editor.musescore.locate import find_musescore; find_musescore()"


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quiet: bool = False, cwd: Path = ROOT) -> bool:
    """Run a command, with the environment's programs first on PATH."""
    path = f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"
    try:
        finished = subprocess.run(command, cwd=cwd, env={**os.environ, "PATH": path}, capture_output=quiet)
    except OSError:
        return False
    return finished.returncode == 0


def install_package(*, for_tests: bool) -> None:
    """Make `.venv` and install the package in it, unless that was done for this checkout and these requirements."""
    if not succeeds(PYTHON, "-m", "pip", "--version", quiet=True):
        _make_venv()
    fingerprint = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamps = [VENV / name for name in ("installed", "installed-for-tests")][: 1 + for_tests]
    if stamps[-1].exists() and stamps[-1].read_text() == fingerprint:
        return
    say("Installing Scorewright and its libraries into .venv")
    requirement = ".[test]" if for_tests else "."
    if not succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", requirement):
        sys.exit("pip could not install the package; mend what it reports above, then run this again")
    # pip compiles no editable source, and where Python may not write bytecode every command would do it again.
    succeeds(PYTHON, "-m", "compileall", "-q", "core", "editor", "ingest", "omr", "pipeline", "plugin", quiet=True)
    for stamp in stamps:
        stamp.write_text(fingerprint)


def install_musescore() -> bool:
    """Whether MuseScore is there afterwards. Its absence is no failure, since MusicXML is written without it."""
    if succeeds(PYTHON, "-c", _FIND_MUSESCORE, quiet=True):
        return True
    if setting := os.environ.get("SCOREWRIGHT_MUSESCORE", "").strip():
        say(f"SCOREWRIGHT_MUSESCORE names no program ({setting}); correct it or unset it")
        return False
    step = runpy.run_path(str(ROOT / "editor" / "musescore" / "install_steps.py"))["install_step"]()
    if step.commands and _may_install(step.commands[0]):
        say(f"MuseScore is missing. Installing it with: {' && '.join(step.commands)}")
        # One unreachable package source fails the update and need not stop the install, so only the outcome counts.
        for command in step.commands:
            succeeds(*shlex.split(command))
        if succeeds(PYTHON, "-c", _FIND_MUSESCORE, quiet=True):
            return True
    say(f"MuseScore is missing, so no MSCZ can be written; {step.instruction}")
    return False


def install_chromium() -> None:
    _install_for_tests("chromedriver", "chromium chromium-driver", "the review page")


def install_virtual_screen() -> None:
    _install_for_tests("xdotool", "xvfb xdotool", "typing in MuseScore")


def _install_for_tests(program: str, packages: str, subject: str) -> None:
    if shutil.which(program):
        return
    prefix = "sudo " * (sys.platform == "linux" and os.geteuid() != 0)
    commands = [f"{prefix}apt-get update", f"{prefix}apt-get install -y --no-install-recommends {packages}"]
    if shutil.which("apt-get") and _may_install(commands[0]):
        say(f"{program} is missing. Installing it with: {' && '.join(commands)}")
        for command in commands:
            succeeds(*shlex.split(command))
    if not shutil.which(program):
        say(f"Without {program} on PATH, the tests of {subject} are skipped")


def _may_install(command: str) -> bool:
    """With nobody at the terminal, sudo would wait for a password for ever."""
    if not command.startswith("sudo "):
        return True
    return bool(shutil.which("sudo")) and (sys.stdin.isatty() or succeeds("sudo", "-n", "true", quiet=True))


def _make_venv() -> None:
    candidates = (sys.executable, "python3", *(f"python3.{minor}" for minor in range(14, 10, -1)))
    python = next((name for name in candidates if succeeds(name, "-c", _NEW_ENOUGH, quiet=True)), None)
    if python is None:
        sys.exit("Scorewright needs Python 3.11 or later; get it from https://www.python.org/downloads/")
    say("Making the environment .venv")
    if not succeeds(python, "-m", "venv", "--clear", VENV):
        sys.exit("Python could not make an environment; on Debian or Ubuntu run `sudo apt-get install python3-venv`")
