"""The one way to change a user's score: under a lock, as one undo step, whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.progress import cancelled_by
from scorewright.editor.edits.history.store import History, Log, digest, locked_history
from scorewright.editor.live.sync import in_step_with_editor
from scorewright.editor.mscx.file import ScoreFile, load_file


@dataclass(frozen=True)
class _OpenStep:
    label: str
    before: bytes
    number: int

    def ending_in(self, history: History, content: bytes) -> Log:
        """Any earlier edit within this step has been logged as the step, which this replaces."""
        earlier = tuple(step for step in history.log.done if step.number < self.number)
        log = replace(history.log, done=earlier, next_step=self.number)
        if content == self.before:
            return log
        return log.with_step(self.label, history.keep(self.before), history.keep(content))


# Guarded by each score's lock.
_open_steps: dict[Path, _OpenStep] = {}


@contextmanager
def edit_score(path: Path, label: str) -> Iterator[ScoreFile]:
    """Yield the file, and save it if the block succeeds and changed it.

    Inside `record_step`, the edit joins that step.
    """
    with locked_history(path) as history, in_step_with_editor(path):
        before = path.read_bytes()
        file = load_file(path)
        unchanged = file.contents()
        yield file
        if file.contents() == unchanged:
            return
        step = _open_steps.get(history.score) or _OpenStep(label, before, history.log.next_step)
        content = file.packed()
        log = step.ending_in(history, content)
        refuse_if_saved_since(path, digest(before))
        history.change_score(content, log)


@contextmanager
def record_step(path: Path, label: str) -> Iterator[None]:
    """Make whatever happens to the file within the block one undo step, even if the block then fails.

    If the score is open in an editor, save it first: otherwise a person's unsaved edits would count as ours.
    """
    with locked_history(path) as history:
        if history.score in _open_steps:
            yield
            return
        step = _open_steps[history.score] = _OpenStep(label, path.read_bytes(), history.log.next_step)
        try:
            yield
        finally:
            del _open_steps[history.score]
            # What was changed before a cancellation must stay undoable.
            with cancelled_by(None):
                history.save(step.ending_in(history, path.read_bytes()))


def is_recording(history: History) -> bool:
    return history.score in _open_steps


def refuse_if_saved_since(path: Path, state: str) -> None:
    if digest(path.read_bytes()) != state:
        raise InputError(f"{path}: another program saved it during this edit, so nothing was written; try again")


def read_current(path: Path) -> ScoreFile:
    """The file with any edits that a person has not yet saved in a bound editor."""
    with in_step_with_editor(path, writing=False):
        return load_file(path)
