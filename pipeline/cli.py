"""The `pipeline` command: each operation's signature and docstring become its arguments and help."""

import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from cyclopts import App, CycloptsError, Parameter

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.pipeline.registry import DOCUMENT_TYPES, OPERATIONS, Operation

_SHORT_NAMES = {"output_dir": ("-o", "--output"), "output_path": ("-o", "--output")}
# Their values, such as -m3, are no options.
_MAY_BE_NEGATIVE = ("interval",)
_OTHER_COMMAND_NAMES = {"compile": "build"}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words:
        words[0] = _OTHER_COMMAND_NAMES.get(words[0], words[0])
    try:
        failure = _app(words[0] if words else "")(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        return _fail(UsageError(f"{' '.join(str(error).split())} See `pipeline --help`."), "--json" in words)
    except ScorewrightError as error:
        return _fail(error, "--json" in words)
    except BrokenPipeError:
        return 0
    except OSError as error:
        return _fail(ScorewrightError.from_os_error(error), "--json" in words)
    except KeyboardInterrupt:
        print("pipeline: interrupted; run the same command to go on", file=sys.stderr)
        return _INTERRUPTED
    # Its result has been printed already, as the one object on stdout.
    return _fail(failure, as_json=False) if failure else 0


def _app(chosen: str) -> App:
    app = App(
        name="pipeline",
        help="Scorewright turns sheet music into a MuseScore file. Every command takes --json and --help.",
        help_formatter="plain",
        help_format="plaintext",
        version=_version,
        result_action="return_value",
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
    )
    for order, operation in enumerate(OPERATIONS):
        if operation.command == chosen:
            app.command(_as_command(operation), name=chosen)
        elif operation.command:
            lazy = f"scorewright.pipeline.operations.{operation.target}"
            app.command(lazy, name=operation.command, help=operation.summary, sort_key=order)
    app.command("scorewright.pipeline.server:serve", name="mcp", help="Serve MCP over stdio.", sort_key=len(OPERATIONS))
    return app


def _version() -> str:
    from importlib.metadata import version

    return version("scorewright")


def _as_command(operation: Operation) -> Callable[..., ScorewrightError | None]:
    from scorewright.pipeline import terminal

    function = operation.load()
    hints = get_type_hints(function, include_extras=True)
    parameters = [_as_parameter(old, hints[old.name]) for old in inspect.signature(function).parameters.values()]
    as_json = Annotated[bool, Parameter(name="--json", negative=(), help="Print one JSON object.")]
    parameters.append(inspect.Parameter("as_json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=as_json))
    signature = inspect.Signature(parameters)

    def command(*args: Any, as_json: bool = False, **kwargs: Any) -> ScorewrightError | None:
        arguments = signature.bind(*args, **kwargs).arguments
        for name, value in arguments.items():
            if hints[name] in DOCUMENT_TYPES and value is not None:
                arguments[name] = terminal.read_document(value)
            elif isinstance(value, Path):
                arguments[name] = value.expanduser()
        with terminal.progress_bar():
            result = function(**arguments)
        terminal.show(result, as_json)
        return result.failure

    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = function.__doc__
    return command


def _as_parameter(parameter: inspect.Parameter, hint: Any) -> inspect.Parameter:
    if hint in DOCUMENT_TYPES:
        hint = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
    elif parameter.name in _MAY_BE_NEGATIVE:
        hint = Annotated[hint, Parameter(allow_leading_hyphen=True)]
    elif parameter.name in _SHORT_NAMES:
        hint = Annotated[hint, Parameter(alias=_SHORT_NAMES[parameter.name])]
    elif parameter.default is False:
        hint = Annotated[hint, Parameter(negative=())]
    return parameter.replace(annotation=hint)


def _fail(error: ScorewrightError, as_json: bool) -> int:
    from scorewright.pipeline import terminal

    terminal.show_failure(error, as_json)
    return error.exit_code


if __name__ == "__main__":
    sys.exit(main())
