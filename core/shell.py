"""Commands that we print for a person to paste."""

import shlex
from pathlib import Path


def shell_command(*words: str | Path | int) -> str:
    """The words as one line, each quoted where a shell would split or expand it."""
    return shlex.join(map(str, words))
