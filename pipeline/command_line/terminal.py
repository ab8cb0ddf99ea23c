"""What the command line reads and prints. Stdout holds the result alone."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from scorewright.core.errors import ScorewrightError
from scorewright.core.progress import listening
from scorewright.core.storage.documents import parse_document, read_document_file
from scorewright.pipeline.results import Result


def read_document(argument: str) -> dict[str, Any]:
    """A JSON object given as a file, as `-` for standard input, or in the argument itself."""
    if argument == "-":
        return parse_document(sys.stdin.buffer.read(), "standard input")
    if argument.lstrip().startswith(("{", "[")):
        return parse_document(argument, "the argument")
    return read_document_file(Path(argument).expanduser())


def show(result: Result, as_json: bool) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(result.as_json() if as_json else result.text(), flush=True)


def show_failure(error: ScorewrightError, as_json: bool) -> None:
    print(f"pipeline: {error}", *(f"  {line}" for line in error.details), sep="\n", file=sys.stderr)
    if as_json:
        print(json.dumps({"status": "error", "message": str(error), "details": error.details}))


def progress_lines() -> AbstractContextManager[None]:
    return listening(lambda done, total, message: print(f"{done}/{total} {message}", file=sys.stderr, flush=True))


@contextmanager
def progress_bar(or_lines: bool) -> Iterator[None]:
    """Off a terminal there is no bar, but with `or_lines` there is a line for each step."""
    if not sys.stderr.isatty():
        with progress_lines() if or_lines else nullcontext():
            yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", visible=False)

        def listen(done: int, total: int, message: str) -> None:
            progress.update(task, completed=done, total=total, description=message, visible=True)

        with listening(listen):
            yield
