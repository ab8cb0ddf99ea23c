"""The `pipeline` command. Only the chosen operation is imported, so the list of commands shows at once."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.pipeline.command_line import terminal
from scorewright.pipeline.registry import OPERATIONS

_BY_COMMAND = {operation.command: operation for operation in OPERATIONS if operation.command}
_SUMMARIES = {name: operation.summary for name, operation in _BY_COMMAND.items()} | {"mcp": "Serve MCP over stdio."}
# ScoreBridge's name for it.
_OTHER_NAMES = {"compile": "build"}
_INTERRUPTED = 130
_OBJECTS_A_COLLECTION = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _start_lightly()
    words = list(sys.argv[1:] if argv is None else argv)
    as_json = "--json" in words
    try:
        # A failure that is returned belongs to a result, which was the one object on stdout.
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


def _start_lightly() -> None:
    """Most of a short command's time would go to collecting what it imports, and to NumPy's idle threads."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)


def _run(words: list[str]) -> ScorewrightError | None:
    # --json may also come before the command.
    first, *rest = [*words[1:], words[0]] if len(words) > 1 and words[0] == "--json" else words or ["--help"]
    name = _OTHER_NAMES.get(first, first)
    if name in ("--help", "-h"):
        print(_help())
    elif name == "--version":
        from importlib.metadata import version

        print(version("scorewright"))
    elif name not in _SUMMARIES:
        guess = "".join(f"did you mean {close}? " for close in get_close_matches(name, _SUMMARIES, n=1))
        raise UsageError(f"there is no command {name!r}; {guess}`pipeline --help` lists them")
    else:
        from scorewright.pipeline.command_line.commands import run_function, run_operation

        if name != "mcp":
            return run_operation(_BY_COMMAND[name], rest)
        from scorewright.pipeline.serving.server import serve

        run_function(serve, name, rest)
    return None


def _help() -> str:
    width = max(map(len, _SUMMARIES))
    commands = "\n".join(f"  {name:{width}}  {summary}" for name, summary in _SUMMARIES.items())
    return (
        "Usage: pipeline COMMAND [ARGUMENTS]\n\n"
        "Scorewright turns sheet music into a MuseScore file, and edits any such file.\n"
        f"`pipeline guide` shows how. Each command has --help, and all but mcp have --json.\n\n{commands}"
    )


if __name__ == "__main__":
    sys.exit(main())
