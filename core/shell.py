"""Commands that we print for a person to paste."""

import os
import re
import shlex
import sys
from pathlib import Path


def shell_command(*words: str | Path | int) -> str:
    """The words as one line, each quoted where a shell would split or expand it. Give files as `Path`s."""
    quote = _quote_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(_as_argument(word)) for word in words)


def _as_argument(word: str | Path | int) -> str:
    """Even in quotes, a file name that starts with - or ~ would be taken for an option or a home folder."""
    if isinstance(word, Path) and str(word).startswith(("-", "~")):
        return f"{os.curdir}{os.sep}{word}"
    return str(word)


def _quote_for_windows(word: str) -> str:
    """Only double quotes are quotes to both cmd and PowerShell, and no file's name has one."""
    return word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"'
