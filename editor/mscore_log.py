"""What MuseScore 4 said during one run. It prints nothing, and keeps a log file for each start."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

FLATPAK_ID = "org.musescore.MuseScore"
_LOGS = "MuseScore/MuseScore4*/logs/*.log"
# File times can be coarser than the clock.
_CLOCK_MARGIN_S = 5
# Time, level, thread and function. The message may have several lines.
_ENTRY = re.compile(r"^\d{4}-\d\d-\d\dT\S+ \| (\w+) *\|[^|]*\|[^|]*\| ", re.MULTILINE)
_STARTED = "=== Started"
_CRASHED = "Application crashed"
# An error's number and text. The file's name may follow.
_CAUSE = re.compile(r"\[-?\d+\] (.*?)(?:, (?:path|in): [^\n]*|\Z)", re.DOTALL)
_INNER_NUMBER = re.compile(r".*\[-?\d+\] ")
_MARKUP = re.compile(r"</?(?:a|b|i|br|p)\b[^<>]*>")
_IMPORT_ERROR = re.compile(r"Error(?: at [^:]*)?: ")


@dataclass(frozen=True)
class Log:
    """It is empty for MuseScore 3."""

    causes: tuple[str, ...] = ()
    # What it guessed in MusicXML. These are logged only with the option -d.
    complaints: tuple[str, ...] = ()
    # Some builds catch a crash, log it and exit with 1.
    crashed: bool = False


def find_log(scratch: Path, source: Path, started: float) -> Log:
    """The log of the run that wrote into `scratch`, whose name no other run has."""
    for text in _logs_since(started):
        if scratch.name in text:
            return parse_log(text, scratch.name, source.name)
    return Log()


def parse_log(text: str, scratch_name: str, source_name: str) -> Log:
    _, *fields = _ENTRY.split(text)
    entries = [(level, message.rstrip("\r\n")) for level, message in zip(fields[::2], fields[1::2], strict=True)]
    # Before it names our output, it only tells of its own start.
    first = next((n for n, (_, message) in enumerate(entries) if scratch_name in message), len(entries))
    entries = entries[first:]
    if text.count(_STARTED) > 1:
        # Programs that start in the same second share a file.
        entries = [(level, message) for level, message in entries if scratch_name in message or source_name in message]
    errors = [message for level, message in entries if level == "ERROR"]
    return Log(
        causes=tuple(dict.fromkeys(cause for error in errors for cause in _causes(error))),
        complaints=tuple(message for level, message in entries if level == "DEBUG" and _IMPORT_ERROR.match(message)),
        crashed=any(_CRASHED in error for error in errors),
    )


def _causes(error: str) -> Iterator[str]:
    for text in _CAUSE.findall(error):
        for line in text.splitlines():
            if plain := html.unescape(_MARKUP.sub("", _INNER_NUMBER.sub("", line))).strip():
                yield plain


def _logs_since(started: float) -> Iterator[str]:
    home = Path.home()
    folders = (user_data_path(), home / ".var/app" / FLATPAK_ID / "data", home / "snap/musescore/current/.local/share")
    for path in (path for folder in folders for path in folder.glob(_LOGS)):
        # MuseScore removes old logs whenever it starts.
        with suppress(OSError):
            if path.stat().st_mtime >= started - _CLOCK_MARGIN_S:
                yield path.read_text(encoding="utf-8", errors="replace")
