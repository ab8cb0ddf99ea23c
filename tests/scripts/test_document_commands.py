"""The manual's lists of commands and tools say what the product has."""

import re
import runpy
from pathlib import Path

from scorewright.editor.actions.table import ACTIONS
from scorewright.pipeline.cli import main
from scorewright.pipeline.registry import OPERATIONS

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "document_commands.py"))


def words_of_help(command, capsys):
    assert main([command, "--help"]) == 0
    return set(re.findall(r"[\w-]+", capsys.readouterr().out))


def test_the_generated_pages_are_current():
    for path, text in SCRIPT["pages"]().items():
        assert path.read_text("utf-8") == text, "run `python scripts/document_commands.py`"


def test_an_actions_row_has_its_parameters_with_their_words_and_defaults():
    assert SCRIPT["action_row"](ACTIONS["addFermata"]) == (
        "| `addFermata` | edit | POSITION, `type?` (normal, short, long; default normal), `below?` (default false) |"
    )
    assert "`kind?` (dynamic, articulation, " in SCRIPT["action_row"](ACTIONS["getNotations"])


def test_each_argument_is_spelt_as_its_command_takes_it(capsys):
    for operation in (each for each in OPERATIONS if each.command):
        arguments = re.findall(r"^\| `([\w-]+)", SCRIPT["section"](operation), re.MULTILINE)
        assert set(arguments) <= words_of_help(operation.command, capsys)


def test_other_projects_names_lead_to_real_commands_flags_and_tools(capsys):
    text = (ROOT / "docs" / "other-projects.md").read_text("utf-8")
    rows = [line.split("|")[2:4] for line in text.splitlines() if line.startswith("| `")]
    assert len(rows) > 20
    for commands, tools in rows:
        assert set(re.findall(r"`(.*?)`", tools)) <= {operation.tool for operation in OPERATIONS}
        for command, *words in map(str.split, re.findall(r"`(.*?)`", commands)):
            assert set(words) <= words_of_help(command, capsys)
