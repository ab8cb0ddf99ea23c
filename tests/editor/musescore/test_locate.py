"""Stand-in files in each system's usual places; only Linux runs here for real."""

import os
import sys
from pathlib import Path

import pytest
from support.programs import stand_in

from scorewright.core import programs
from scorewright.core.errors import MissingProgramError
from scorewright.editor.musescore import install_steps, locate
from scorewright.editor.musescore.locate import ENVIRONMENT_VARIABLE, find_musescore


class Machine:
    """An empty machine under one folder."""

    def __init__(self, root, monkeypatch):
        self.root, self.monkeypatch = root, monkeypatch
        monkeypatch.delenv(ENVIRONMENT_VARIABLE, raising=False)
        for name, folder in {"PATH": "bin", "HOME": "home", "ProgramFiles": "PF", "ProgramFiles(x86)": "PF86"}.items():
            monkeypatch.setenv(name, str(root / folder))
        monkeypatch.setattr(locate, "_ROOT", root)
        self.runs("linux")

    def runs(self, platform):
        # Not sys.platform itself, by which the standard library would call into Windows.
        fake = type("sys", (), {"platform": platform})
        self.monkeypatch.setattr(locate, "sys", fake)
        self.monkeypatch.setattr(programs, "sys", fake)
        self.monkeypatch.setattr(install_steps, "sys", fake)

    def has(self, *paths):
        return [str(stand_in(self.root / path)) for path in paths]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


PLACES = [
    ("linux", "bin/mscore3"),
    ("linux", "bin/musescore"),
    ("linux", "bin/mscore4portable"),
    ("linux", "home/.local/bin/mscore4portable"),
    ("linux", "home/Applications/MuseScore-Studio-4.5.2.251141401-x86_64.AppImage"),
    ("linux", "opt/MuseScore-3.6.2.548021370-x86_64.AppImage"),
    ("linux", "snap/bin/musescore"),
    ("darwin", "Applications/MuseScore 4.app/Contents/MacOS/mscore"),
    ("darwin", "home/Applications/MuseScore 3.app/Contents/MacOS/mscore"),
    ("win32", "PF/MuseScore 4/bin/MuseScore4.exe"),
    ("win32", "PF86/MuseScore 3/bin/MuseScore3.exe"),
]


@pytest.mark.parametrize(("platform", "path"), PLACES)
def test_the_usual_places(machine, platform, path):
    machine.runs(platform)
    assert machine.has(path) == list(find_musescore().command)


@pytest.mark.parametrize(
    ("platform", "newer", "older"),
    [
        ("linux", "bin/mscore4portable", "bin/mscore3"),
        ("linux", "opt/MuseScore-Studio-4.10.0-x86_64.AppImage", "opt/MuseScore-Studio-4.9.1-x86_64.AppImage"),
        ("darwin", *(f"Applications/MuseScore {n}.app/Contents/MacOS/mscore" for n in (4, 3))),
        ("win32", "PF/MuseScore 4/bin/MuseScore4.exe", "PF/MuseScore 3/bin/MuseScore3.exe"),
    ],
)
def test_the_newer_of_two_in_one_place(machine, platform, newer, older):
    machine.runs(platform)
    assert machine.has(older, newer)[1:] == list(find_musescore().command)


def test_a_flatpak_counts_only_if_musescore_is_in_it(machine):
    (flatpak,) = machine.has("bin/flatpak")
    with pytest.raises(MissingProgramError):
        find_musescore()
    (machine.root / "var/lib/flatpak/app/org.musescore.MuseScore").mkdir(parents=True)
    assert find_musescore().command == (flatpak, "run", "org.musescore.MuseScore")


def test_the_flag_outranks_the_environment_which_outranks_the_search(machine, monkeypatch):
    _, environment, flag = machine.has("bin/mscore", "a/mscore", "b/mscore")
    monkeypatch.setenv(ENVIRONMENT_VARIABLE, environment)
    assert find_musescore().command == find_musescore(" ").command == (environment,)
    assert find_musescore(flag).command == (flag,)


def test_settings_as_people_type_them(machine, monkeypatch):
    program, runner = machine.has("home/MuseScore 4.app/Contents/MacOS/mscore", "bin/xvfb-run")
    monkeypatch.chdir(Path(program).parent)
    for setting in (program, f'"{program}"', f" {program}\n", "~/MuseScore 4.app", "~/MuseScore 4.app/", "./mscore"):
        assert find_musescore(setting).command == (program,), setting
    assert find_musescore(f"xvfb-run -a '{program}'").command == (runner, "-a", program)


def test_backslashes_survive_on_windows(machine):
    machine.runs("win32")
    (runner,) = machine.has("bin/runner")
    assert find_musescore(r'runner "C:\Program Files\M.exe"').command == (runner, r"C:\Program Files\M.exe")


def test_a_wrong_setting_is_never_passed_over(machine, monkeypatch):
    _, image = machine.has("bin/mscore", "My Programs/MuseScore.AppImage")
    Path(image).chmod(0o644)
    for setting, cause in (
        (image, "chmod"),
        ("absent", "no program 'absent'"),
        ('"a', "unclosed"),
        ('""', "no program"),
    ):
        with pytest.raises(MissingProgramError, match=f"--musescore.*{cause}"):
            find_musescore(setting)
    monkeypatch.setenv(ENVIRONMENT_VARIABLE, "absent")
    with pytest.raises(MissingProgramError, match=ENVIRONMENT_VARIABLE):
        find_musescore()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a user id")
@pytest.mark.parametrize(
    ("platform", "manager", "step"),
    [
        ("linux", "apt-get", "`sudo apt-get update && sudo apt-get install -y musescore3`"),
        ("linux", "dnf", "`sudo dnf install -y musescore`"),
        ("darwin", "brew", "`brew install --cask musescore`"),
        ("win32", "winget", "`winget install"),
        ("darwin", "apt-get", "musescore.org/download"),
    ],
)
def test_without_musescore_the_message_has_the_exact_step(machine, monkeypatch, platform, manager, step):
    machine.runs(platform)
    machine.has(f"bin/{manager}")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(MissingProgramError) as raised:
        find_musescore()
    assert step in str(raised.value)
