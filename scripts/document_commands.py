"""Write docs/commands.md from the operations: `python scripts/document_commands.py`."""

import inspect
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import docstring_parser

from scorewright.core.storage.files import write_atomically
from scorewright.pipeline import api
from scorewright.pipeline.registry import OPERATIONS, Operation

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands and tools

<!-- Written by scripts/document_commands.py from the operations' signatures and docstrings. Change those. -->

A command is run as `pipeline COMMAND`. The MCP tool and the Python function take the same arguments, with names such as
`input_path` and `allow_issues`. `--output-dir` and `--output-path` are also `-o`. `pipeline mcp` serves the tools.
See also [`--json`, exit codes and set-up](agents.md), and [other projects' names](other-projects.md).

| Command | MCP tool | Python | Does |
|---|---|---|---|"""


def page() -> str:
    return "\n".join([INTRODUCTION, *map(index_row, OPERATIONS), *map(section, OPERATIONS)]) + "\n"


def index_row(operation: Operation) -> str:
    function = operation.load()
    names = [operation.command, operation.tool, function.__name__ if function in vars(api).values() else None]
    cells = [f"`{name}`" if name else "" for name in names]
    linked = 0 if operation.command else 1
    cells[linked] = f"[{cells[linked]}](#{names[linked]})"
    return row(*cells, operation.summary)


def section(operation: Operation) -> str:
    function = operation.load()
    doc, hints = docstring_parser.parse(function.__doc__ or ""), get_type_hints(function)
    helps = {parameter.arg_name: parameter.description or "" for parameter in doc.params}
    lines = ["", f"## {operation.command or operation.tool}", "", plain(doc.short_description or "")]
    if doc.long_description:
        lines += ["", "```text", doc.long_description, "```"]
    if parameters := inspect.signature(function).parameters:
        lines += ["", "| Argument | Values | Meaning |", "|---|---|---|"]
    for name, parameter in parameters.items():
        shown = spelling(parameter, hints[name]) if operation.command else name
        lines.append(row(f"`{shown}`", values(parameter, hints[name]), plain(helps.get(name, ""))))
    return "\n".join(lines)


def spelling(parameter: inspect.Parameter, hint: Any) -> str:
    name = parameter.name.replace("_", "-")
    if parameter.kind is parameter.KEYWORD_ONLY:
        return f"--{name}"
    return name.upper() + "..." * (get_origin(hint) is list)


def values(parameter: inspect.Parameter, hint: Any) -> str:
    choices = [choice for kind in (hint, *get_args(hint)) if get_origin(kind) is Literal for choice in get_args(kind)]
    words = [f"`{choice}`" + " (default)" * (choice == parameter.default) for choice in choices]
    if parameter.default is parameter.empty:
        words.append("required")
    elif parameter.default and not choices:
        words.append(f"default `{parameter.default}`")
    return ", ".join(words)


def plain(text: str) -> str:
    """Help is plain text but for its backticks."""
    pieces = " ".join(text.split()).split("`")
    pieces[::2] = [piece.translate({ord(sign): f"\\{sign}" for sign in "*<"}) for piece in pieces[::2]]
    return "`".join(pieces)


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    write_atomically(PAGE, page())
