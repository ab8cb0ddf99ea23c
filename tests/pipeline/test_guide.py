"""Every example that an agent is taught with runs."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import jsonschema
import pytest
from support.plans import PIANO, compiled, musicxml, plan, problems
from support.programs import real_musescore

from scorewright.core.notation.marks import MARKS
from scorewright.pipeline import api, cli
from scorewright.pipeline.operations.patch import patch
from scorewright.pipeline.operations.setup import guide, install_skill, mcp_config
from scorewright.pipeline.registry import OPERATIONS

WORKFLOW, REFERENCE = guide().text(), guide("reference").text()
EDITING = guide("editing").text()
DOCS = Path(__file__).parents[2] / "docs"
PLANS = [json.loads(block) for block in re.findall(r"```json\n(.*?)```", WORKFLOW + REFERENCE, re.DOTALL)]


def first_column(heading):
    tables = re.findall(rf"\| {heading} \| Means \|\n.*\n((?:\|.*\n)+)", WORKFLOW + REFERENCE)
    cells = [row.split(" | ")[0] for table in tables for row in table.splitlines()]
    return [code for cell in cells for code in re.findall(r"`(.*?)`", cell)]


def as_voice(marks):
    first, _, last = marks.partition(" … ")
    return f"C4/4{first} D4{last}" if last else " ".join(f"C4/4{mark}" for mark in re.split(r" (?=!)", marks)) + " C4"


VOICES = [*first_column("Write"), *re.findall(r"`(C4/4'.*?)`", WORKFLOW), *map(as_voice, first_column("Marks"))]


@pytest.mark.parametrize("document", PLANS)
def test_example_plans_are_sound_and_fit_the_schema(tmp_path, document):
    assert patch(tmp_path, document).status == "pass"
    schema = json.loads(guide("schema").text())
    jsonschema.validate(json.loads((tmp_path / "plan.json").read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"bars": [{"bar": 1, "s": 5}]}, schema)


@pytest.mark.parametrize("text", VOICES)
def test_example_voices_are_sound(text):
    assert problems(plan({"p.1": text}, parts=PIANO, time="free")) == []


def test_musescore_finds_all_the_examples_valid(tmp_path):
    """MuseScore checks its input against the MusicXML schema."""
    source = tmp_path / "all.musicxml"
    root = musicxml(plan(*({"p.1": text, "length": "free"} for text in VOICES if text != "R"), parts=PIANO))

    def is_valid():
        root.getroottree().write(source)
        return "not a valid MusicXML" not in str(real_musescore().convert_noting(source, [tmp_path / "all.mscz"])[1])

    assert is_valid()
    root.find(".//staccato").tag = "nonsense"
    assert not is_valid()


def test_the_examples_cover_the_marks():
    bars = compiled(plan(*({"p.1": text} for text in VOICES), parts=PIANO, time="free")).score.bars
    shown = set(re.findall(r"!([\w<>-]+)", WORKFLOW + REFERENCE)) | {
        "ppppp",
        "pppp",
        "ppp",
        "ff",
        "fff",
        "ffff",
        "fffff",
    }
    assert len(bars) > 40
    assert set(MARKS) - shown == set()


def test_the_workflow_is_short():
    # No tokeniser spends more than one token on each word piece of four letters, digit or other sign.
    assert len(re.findall(r"[A-Za-z]{1,4}|\S", WORKFLOW)) < 4000


@pytest.mark.parametrize("text", [WORKFLOW, EDITING], ids=["workflow", "editing"])
def test_the_guides_name_real_commands_flags_and_tools(capsys, text):
    rows = re.findall(r"^\|.*`(?:\w+_\w+|undo)` \|$", text, re.MULTILINE)
    commands = [shlex.split(code) for row in rows for code in re.findall(r"`([a-z-]+ [A-Za-z].*?)`", row)]
    assert len(commands) >= 8
    for command, *words in commands:
        assert cli.main([command, "--help"]) == 0
        assert {word for word in words if word.startswith("-")} <= set(re.findall(r"-[\w-]+", capsys.readouterr().out))
    assert set(re.findall(r"\w*score_\w+", text)) <= {operation.tool for operation in OPERATIONS}


def test_the_example_passage_can_be_written(tmp_path):
    real_musescore()
    api.patch(tmp_path, plan({"piano.1": "R"}, {"piano.1": "R"}, {"piano.1": "R"}, parts=[{"id": "piano"}], time="3/4"))
    passage = json.loads(re.findall(r"```json\n(.*?)```", EDITING, re.DOTALL)[0])
    assert api.write_passage(api.build(tmp_path).output_path, passage).changed == "2-3"


def test_the_published_schema_is_current():
    assert json.loads((DOCS / "plan.schema.json").read_text()) == json.loads(guide("schema").text())


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(.*?)```", (DOCS / "connect-an-agent.md").read_text(), re.DOTALL)[0])
    assert capsys.readouterr().out == "2\n"


def test_the_manual_names_the_whole_public_api():
    section = (DOCS / "connect-an-agent.md").read_text().partition("## Python")[2].partition("```")[0]
    assert set(re.findall(r"`(\w+)`", section)) - {"Path"} == set(api.__all__)


def test_the_skill_is_the_same_text(tmp_path):
    folder = install_skill(output_dir=tmp_path).path
    text = (folder / "SKILL.md").read_text()
    assert text.startswith("---\nname: scorewright\n")
    assert text.endswith(WORKFLOW)
    (folder / "SKILL.md").write_text("edited")
    assert [path.read_text() for path in install_skill(output_dir=tmp_path, force=True).backups] == ["edited"]


def test_client_configurations_agree():
    server = json.loads(mcp_config().text())["mcpServers"]["scorewright"]
    assert tomllib.loads(mcp_config("codex").text())["mcp_servers"]["scorewright"] == server
    assert shlex.split(mcp_config("claude-code").text())[5:] == [server["command"], *server["args"]]
