"""One score's history on disk: a log, and a copy of each state that the log names.

A change of the score and of the log cannot be one rename. So the log first says what it will be once the score has
certain content, and whoever reads it next sees from the score whether that came about.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from scorewright.core.errors import InputError
from scorewright.core.progress import uninterrupted
from scorewright.core.storage.documents import reading_record
from scorewright.core.storage.files import HIDDEN_FOLDER, digest, move_over, restrict_like, write_atomically
from scorewright.editor.mscx.lock import locked_score

FORMAT = "scorewright-history"
VERSION = 1
MAX_STEPS = 100
# The oldest steps go first; the newest is kept whatever its size.
MAX_STEP_BYTES = 200_000_000
_LOG_NAME, _DRAFT_NAME = "log.json", "draft"


@dataclass(frozen=True)
class Step:
    number: int
    label: str
    time: str
    # States, by the digest of their content.
    before: str
    after: str


@dataclass(frozen=True)
class Bookmark:
    state: str
    time: str
    # Steps from this number on came after the mark.
    next_step: int


@dataclass(frozen=True)
class Log:
    done: tuple[Step, ...] = ()
    # The next to redo is first.
    undone: tuple[Step, ...] = ()
    marks: dict[str, Bookmark] = field(default_factory=dict)
    next_step: int = 1

    def with_step(self, label: str, before: str, after: str) -> "Log":
        step = Step(self.next_step, " ".join(label.split())[:200], now(), before, after)
        return replace(self, done=(*self.done, step), undone=(), next_step=self.next_step + 1)


class History:
    """Use it through `locked_history`."""

    def __init__(self, score: Path) -> None:
        self.score = score
        self.folder = score.parent / HIDDEN_FOLDER / "history" / score.name
        self.log = self._read()
        self.open_step: OpenStep | None = None

    def keep_current(self) -> str:
        return self.keep(self.score.read_bytes())

    def keep(self, content: bytes) -> str:
        state = digest(content)
        if not self.copy_of(state).exists():
            write_atomically(self.copy_of(state), content, like=self.score)
        return state

    def content(self, state: str) -> bytes:
        file = self.copy_of(state)
        if file.exists() and digest(content := file.read_bytes()) == state:
            return content
        raise InputError(
            f"{self.score}: its history has lost the copy {file.name}, so that state cannot be had; "
            f"to start a new history, delete {self.folder}"
        )

    def save(self, log: Log) -> None:
        self.log = self._bounded(log)
        self._write_log(asdict(self.log))
        kept = {self.copy_of(state).name for state in _states(self.log)} | {_LOG_NAME}
        for file in self.folder.iterdir():
            if file.name not in kept:
                file.unlink()
            else:
                # The score may have been made private since the copy was taken.
                restrict_like(file, self.score)

    def change_score(self, content: bytes, log: Log) -> None:
        """Replace the score and the log together."""
        if not os.access(self.score, os.W_OK):
            raise InputError(f"{self.score}: is read-only; allow writing to it, or edit a copy")
        with uninterrupted():
            self._write_log(asdict(self.log) | {"coming": asdict(log) | {"score": digest(content)}})
            # Drafted among the copies, where what a kill leaves behind is cleared away.
            draft = self.folder / _DRAFT_NAME
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            move_over(draft, self.score)
            self.save(log)

    def copy_of(self, state: str) -> Path:
        return self.folder / f"{state}{self.score.suffix}"

    def _bounded(self, log: Log) -> Log:
        kept: list[Step] = []
        sizes: dict[str, int] = {}
        for step in reversed(log.done[-MAX_STEPS:]):
            files = {state: self.copy_of(state) for state in (step.before, step.after)}
            sizes |= {state: file.stat().st_size for state, file in files.items() if file.exists()}
            if kept and sum(sizes.values()) > MAX_STEP_BYTES:
                break
            kept.append(step)
        return replace(log, done=tuple(reversed(kept)))

    def _write_log(self, fields: dict[str, Any]) -> None:
        content = json.dumps({"format": FORMAT, "version": VERSION} | fields)
        write_atomically(self.folder / _LOG_NAME, content, like=self.score)

    def _read(self) -> Log:
        if not (file := self.folder / _LOG_NAME).exists():
            return Log()
        with reading_record(file, VERSION, f"to start a new history of {self.score}, delete {self.folder}") as fields:
            if "coming" in fields and fields["coming"]["score"] == digest(self.score.read_bytes()):
                fields = fields["coming"]
            done, undone = (tuple(Step(**step) for step in fields[name]) for name in ("done", "undone"))
            marks = {name: Bookmark(**mark) for name, mark in fields["marks"].items()}
            return Log(done, undone, marks, int(fields["next_step"]))


@dataclass(frozen=True)
class OpenStep:
    """An undo step that is still being made."""

    label: str
    before: bytes
    number: int

    def ending_in(self, history: History, content: bytes) -> Log:
        """The log with this step ending in `content`. It replaces the entry of any earlier edit within the step."""
        earlier = tuple(step for step in history.log.done if step.number < self.number)
        log = replace(history.log, done=earlier, next_step=self.number)
        if content == self.before:
            return log
        return log.with_step(self.label, history.keep(self.before), history.keep(content))


@contextmanager
def locked_history(score: Path) -> Iterator[History]:
    """Hold the score's lock. Nested calls get the same history."""
    with locked_score(score) as shared:
        if "history" not in shared:
            shared["history"] = History(score.resolve())
        yield shared["history"]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _states(log: Log) -> set[str]:
    steps = (*log.done, *log.undone)
    return {state for step in steps for state in (step.before, step.after)} | {m.state for m in log.marks.values()}
