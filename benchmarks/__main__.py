"""Measures Scorewright's accuracy and speed. benchmarks/README.md explains the cases and the figures."""

import sys

from cyclopts import App, Parameter

from scorewright.core.errors import ScorewrightError

# Each is imported only when it is used.
COMMANDS = {
    "accuracy": "benchmarks.accuracy.commands:accuracy",
    "compare": "benchmarks.accuracy.commands:compare",
    "changes": "benchmarks.accuracy.commands:changes",
}


def main(arguments: list[str]) -> int:
    app = App(
        name="python -m benchmarks",
        help=__doc__,
        version_flags=[],
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for name, function in COMMANDS.items():
        app.command(function, name=name)
    try:
        return app(arguments) or 0
    except ScorewrightError as error:
        print(error, *error.details, sep="\n  ", file=sys.stderr)
        return error.exit_code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
