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
# Other errors, such as a missing list of recent files, are logged in good runs too.
_FAILED = re.compile(r"failed (?:to )?(?:load|convert|save|write)", re.IGNORECASE)
_NUMBER = re.compile(r"\[(-?\d+)\] ")
_FILE_NAMES = re.compile(r", (?:path|in): .*")
_MARKUP = re.compile(r"</?(?:a|b|i|br|p)\b[^<>]*>")
_IMPORT_ERROR = re.compile(r'"?(Error(?: at [^:]*)?: .*?)"? *')
_DIALOG = re.compile(r"muse://interactive/\S*contentTitle=([^&]+)")


@dataclass(frozen=True)
class Log:
    """What the log says of one run. It is empty for MuseScore 3."""

    causes: tuple[str, ...] = ()
    # The errors' numbers. A job's exit code does not tell them.
    codes: tuple[int, ...] = ()
    # What it guessed in MusicXML. These are logged only with the option -d.
    complaints: tuple[str, ...] = ()
    # Some builds catch a crash, log it and exit with 1.
    crashed: bool = False
    # The title of a dialog that it tried to show. With no window, it then waits for ever.
    question: str = ""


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
    failures = [_FILE_NAMES.sub("", error) for error in errors if _FAILED.match(error)]
    guesses = (_IMPORT_ERROR.fullmatch(message) for level, message in entries if level == "DEBUG")
    return Log(
        causes=tuple(dict.fromkeys(cause for failure in failures for cause in _causes(failure))),
        codes=tuple(int(number) for failure in failures for number in _NUMBER.findall(failure)),
        complaints=tuple(dict.fromkeys(found[1] for found in guesses if found)),
        crashed=any(_CRASHED in error for error in errors),
        question=next((found[1] for error in errors if (found := _DIALOG.search(error))), ""),
    )


def _causes(failure: str) -> Iterator[str]:
    """A cause follows an error's number, and each further line is another."""
    lines = failure.splitlines() if _NUMBER.search(failure) else []
    for line in lines:
        if plain := html.unescape(_MARKUP.sub("", _NUMBER.split(line)[-1])).strip():
            yield plain


def _logs_since(started: float) -> Iterator[str]:
    home = Path.home()
    folders = (user_data_path(), home / ".var/app" / FLATPAK_ID / "data", home / "snap/musescore/current/.local/share")
    for path in (path for folder in folders for path in folder.glob(_LOGS)):
        # MuseScore removes old logs whenever it starts.
        with suppress(OSError):
            if path.stat().st_mtime >= started - _CLOCK_MARGIN_S:
                yield path.read_text(encoding="utf-8", errors="replace")
