"""The set-up's choices, with stand-ins for the package manager. CI runs the real thing on a new machine."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest
from support.programs import stand_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are Debian's programs")


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """The module, on a machine whose programs are those in `tmp_path` and whose Python finds only tmp_path/mscore."""
    spec = importlib.util.spec_from_file_location("environment", Path(__file__).parents[2] / "scripts/environment.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.VENV = module.BIN = tmp_path
    module.PYTHON = logging(tmp_path / "python", "sys.exit('-c' in sys.argv and not (here / 'mscore').exists())")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SCOREWRIGHT_MUSESCORE", raising=False)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    return module


def logging(path, body=""):
    log = "print(*sys.argv[1:], file=open(sys.argv[0] + '.log', 'a'), flush=True)"
    return stand_in(path, f"here = pathlib.Path(sys.argv[0]).parent\n{log}\n{body}")


def calls(path):
    log = path.with_suffix(".log")
    return log.read_text().splitlines() if log.exists() else []


def test_musescore_is_installed_aloud_and_once(environment, tmp_path, capsys):
    apt = logging(tmp_path / "apt-get", "sys.exit(100) if 'update' in sys.argv else (here / 'mscore').touch()")
    assert environment.install_musescore()
    assert environment.install_musescore()
    assert calls(apt) == ["update", "install -y musescore3"]
    assert "Installing it with: apt-get update && apt-get install -y musescore3" in capsys.readouterr().err


def test_where_sudo_would_ask_nobody_the_step_is_printed(environment, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    apt, sudo = logging(tmp_path / "apt-get"), logging(tmp_path / "sudo", "sys.exit(1)")
    assert not environment.install_musescore()
    assert (calls(apt), calls(sudo)) == ([], ["-n true"])
    assert "sudo apt-get install -y musescore3`" in capsys.readouterr().err


def test_without_a_package_manager_the_download_is_named(environment, capsys):
    assert not environment.install_musescore()
    assert "musescore.org/download" in capsys.readouterr().err


def test_the_package_is_installed_only_when_something_is_missing(environment):
    for for_tests in (False, False, True, True, False):
        environment.install_package(for_tests=for_tests)
    assert [call.split()[-1] for call in calls(environment.PYTHON) if "install" in call] == [".", ".[test]"]
