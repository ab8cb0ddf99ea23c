"""The `pipeline` command. Only the chosen operation is imported, so the list of commands shows at once."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import takewhile

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.pipeline.command_line import terminal
from scorewright.pipeline.registry import GROUPS, OPERATIONS, OTHER_NAMES

_BY_COMMAND = {operation.command: operation for operation in OPERATIONS if operation.command}
_COMMANDS = (*_BY_COMMAND, "mcp")
_TAKING_PAGES = ("transcribe", "draft", "prepare")
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _speed_up_start()
    words = list(sys.argv[1:] if argv is None else argv)
    as_json = "--json" in words
    try:
        # A failure that is returned belongs to a result, which has been printed as the one JSON object.
        failure, as_json = _run(words), False
    except ScorewrightError as error:
        failure = error
    except BrokenPipeError:
        return 0
    except OSError as error:
        failure = ScorewrightError.from_os_error(error)
    except KeyboardInterrupt:
        print("pipeline: interrupted; run the same command to go on", file=sys.stderr)
        return _INTERRUPTED
    if failure:
        terminal.show_failure(failure, as_json)
    return failure.exit_code if failure else 0


def _speed_up_start() -> None:
    """Most of a short command's time would go to collecting what it imports, and to NumPy's idle threads."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _run(words: list[str]) -> ScorewrightError | None:
    # These options may also come before the command.
    leading = list(takewhile(("--json", "--verbose").__contains__, words))
    first, *rest = (words[len(leading) :] or ["--help"]) + leading
    name = OTHER_NAMES.get(first, first)
    if name in ("--help", "-h"):
        print(_help())
    elif name == "--version":
        from importlib.metadata import version

        print(version("scorewright"))
    elif name not in _COMMANDS:
        guess = "".join(f"did you mean {close}? " for close in get_close_matches(name, _COMMANDS, n=1))
        raise UsageError(f"there is no command {name!r}; {guess}`pipeline --help` lists them")
    else:
        with _head_start(name, rest):
            from scorewright.pipeline.command_line.commands import run_function, run_operation

            if name != "mcp":
                return run_operation(_BY_COMMAND[name], rest)
        from scorewright.pipeline.serving.server import serve

        run_function(serve, name, rest)
    return None


@contextmanager
def _head_start(command: str, words: list[str]) -> Iterator[None]:
    """A command that takes pages has a worker load its libraries while this process loads its own."""
    # A worker's log is set up when it starts, and `--verbose` has not been read yet.
    if command not in _TAKING_PAGES or {"--help", "--verbose"}.intersection(words):
        yield
        return
    from scorewright.core.workers import page_workers

    with page_workers() as workers:
        workers.preload(1, "scorewright.ingest.sources.pdf", "scorewright.ingest.preparing.page")
        yield


def _help() -> str:
    aliases = OTHER_NAMES | {name: each.alias_of for name, each in _BY_COMMAND.items() if each.alias_of}
    lines = [
        "Usage: pipeline COMMAND [ARGUMENTS]\n",
        "Scorewright turns sheet music into a MuseScore file, and edits any such file.",
        "Each command has --help and --verbose, and all but mcp have --json.",
        "An alias does the same work, and its --help gives its arguments.",
    ]
    for title, operations in GROUPS.items():
        lines.append(f"\n{title}:")
        for operation in (each for each in operations if each.command and not each.alias_of):
            others = ", ".join(alias for alias, command in aliases.items() if command == operation.command)
            lines.append(f"  {operation.command:17} {operation.summary}" + (f" Alias: {others}." if others else ""))
    return "\n".join([*lines, f"  {'mcp':17} Serve the tools over stdio."])


if __name__ == "__main__":
    sys.exit(main())
