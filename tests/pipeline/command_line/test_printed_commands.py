"""Commands that the product prints are pasted into a real shell."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.page_files import book
from support.programs import real_musescore

from scorewright.core.errors import ScorewrightError
from scorewright.core.shell import shell_command
from scorewright.pipeline import api
from scorewright.pipeline.registry import OPERATIONS

ROOT = Path(__file__).parents[3]
AWKWARD = """Bach's "Air" & $HOME; (2) *"""
COMMANDS = "|".join(operation.command for operation in OPERATIONS if operation.command)


def paste(command, folder):
    """Hints may leave out the program's name."""
    line = command if command.startswith("pipeline ") else f"pipeline {command}"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-c", line], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{line}\n{done.stderr}"


def commands_in(text):
    """By their names; only those that name a path."""
    found = [command for command in re.findall("`(.*?)`", text) if "Air" in command]
    return {command.removeprefix("pipeline ").split()[0]: command for command in found}


def refusal(function, *arguments, **options):
    with pytest.raises(ScorewrightError) as raised:
        function(*arguments, **options)
    return str(raised.value)


def test_the_next_steps_and_the_remedies_run_as_printed(tmp_path, monkeypatch):
    real_musescore()
    monkeypatch.chdir(tmp_path)
    work, score = tmp_path / AWKWARD, Path(f"-{AWKWARD}.mscz")
    steps = commands_in(api.draft([book(tmp_path / "a.pdf", "m")], output_dir=work).next)
    assert "build" in steps
    for command in steps.values():
        paste(command, tmp_path)
    api.build(work, output_path=score)
    api.write_passage(score, {"bar": 1, "piano.1": "C5/2."})
    remedies = commands_in(refusal(api.build, work, output_path=score) + refusal(api.validate, score))
    assert {"verify", "undo"} <= remedies.keys()
    (tmp_path / "PASSAGE").write_text('{"bar": 2, "piano.1": "D5/2."}')
    for command in remedies.values():
        paste(command, tmp_path)


@pytest.mark.parametrize("name", [AWKWARD, "-a", "~", "a\nb", "`a`", "Für Elise!", "a\\b"])
def test_a_shell_hands_on_the_file_that_was_named(tmp_path, name):
    (tmp_path / name).write_text("found")
    assert subprocess.check_output(["sh", "-c", shell_command("cat", Path(name))], cwd=tmp_path) == b"found"


def test_windows_gets_double_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell_command("build", r"C:\Bach's Air", "-o", r"C:\a.mscz") == r"""build "C:\Bach's Air" -o C:\a.mscz"""


def unquoted_commands(source):
    """F-strings in which a command, in backticks, goes on with a value."""
    if not re.search(rf"`(pipeline )?({COMMANDS}) ", source):
        return
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            text = "".join(part.value if isinstance(part, ast.Constant) else "\0" for part in node.values)
            if re.search(rf"`(pipeline )?({COMMANDS}) [^`]*\0", text):
                yield node.lineno


def test_no_message_puts_a_value_into_a_command_by_itself():
    assert list(unquoted_commands('f"then `build {folder} -o a.mscz`"')) == [1]
    packages = ("core", "ingest", "omr", "editor", "plugin", "pipeline")
    files = [file for package in packages for file in (ROOT / package).rglob("*.py")]
    assert [f"{file}:{line}" for file in files for line in unquoted_commands(file.read_text())] == []
