"""Connecting an agent: the guide, the skill, and the MCP client's configuration."""

import json
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from scorewright.core.plan.schema import Plan
from scorewright.core.shell import shell_command
from scorewright.editor.edits.gate import write_outputs
from scorewright.pipeline.results import Prose, Result, text_of

NAME = "scorewright"
_SKILL_FOLDERS = {"claude": "~/.claude/skills", "codex": "~/.codex/skills"}
Topic = Literal["workflow", "reference", "editing", "schema"]
SKILL_FILES = {"workflow": "SKILL.md", "reference": "reference.md", "editing": "editing.md"}


@dataclass(kw_only=True)
class InstalledSkill(Result):
    path: Path
    # Copies of the files that `force` replaced.
    backups: list[Path]

    def text(self) -> str:
        return text_of(f"installed the skill in {self.path}", *(f"kept the earlier {path}" for path in self.backups))


def install_skill(
    *, client: Literal["claude", "codex"] = "claude", output_dir: Path | None = None, force: bool = False
) -> InstalledSkill:
    """Install the agent skill, which has the same text as `guide`.

    Args:
        client: Whose skills folder to use.
        output_dir: Another skills folder; the skill goes into its subfolder scorewright.
        force: Replace a file that is not ours; the old one is kept.
    """
    folder = (output_dir or Path(_SKILL_FOLDERS[client]).expanduser()) / NAME
    outputs = write_outputs({folder / name: skill_text(name).encode() for name in SKILL_FILES.values()}, force=force)
    return InstalledSkill(path=folder, backups=[output.kept for output in outputs if output.kept])


@dataclass(kw_only=True)
class ClientConfiguration(Prose):
    server: dict[str, Any]


def mcp_config(client: Literal["json", "claude-code", "codex", "vscode"] = "json") -> ClientConfiguration:
    """Print what an MCP client needs in order to start this installation's server.

    Args:
        client: json suits Claude Desktop, Cursor and Gemini; claude-code is a command to run; codex is TOML.
    """
    # By the interpreter's full path, because a desktop client does not have the shell's PATH.
    program, arguments = sys.executable, ["-m", "scorewright.pipeline.cli", "mcp"]
    server = {"command": program, "args": arguments}
    quoted = json.dumps(program, ensure_ascii=False)
    texts = {
        "json": json.dumps({"mcpServers": {NAME: server}}, indent=2),
        "vscode": json.dumps({"servers": {NAME: {"type": "stdio", **server}}}, indent=2),
        "claude-code": shell_command("claude", "mcp", "add", NAME, "--", program, *arguments),
        "codex": f"[mcp_servers.{NAME}]\ncommand = {quoted}\nargs = {json.dumps(arguments)}",
    }
    return ClientConfiguration(content=texts[client], server=server)


def guide(topic: Topic = "workflow") -> Prose:
    """Learn how to transcribe and edit. Read the workflow before writing a plan or a passage.

    Args:
        topic: workflow has all that most music needs; reference, every field and mark; editing, changing any MSCZ.
    """
    if topic == "schema":
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Plan.model_json_schema()
        return Prose(content=json.dumps(schema, indent=1, ensure_ascii=False))
    text = skill_text(SKILL_FILES[topic])
    return Prose(content=text.split("---\n", 2)[-1].lstrip() if text.startswith("---") else text)


def skill_text(name: str) -> str:
    return files("scorewright.pipeline.skill").joinpath(name).read_text(encoding="utf-8")
