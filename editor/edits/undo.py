"""Undo, redo and marks. Only our own steps are taken back, and not past a change by anyone else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from scorewright.core.errors import InputError, UsageError
from scorewright.core.storage.files import digest
from scorewright.editor.edits.editing import refuse_if_saved_since
from scorewright.editor.edits.history.changes import changes_between
from scorewright.editor.edits.history.store import Bookmark, History, Log, Step, locked_history, now
from scorewright.editor.live.sync import in_step_with_editor
from scorewright.editor.mscx.file import load_file

MAX_MARKS = 50
MAX_NAME_LENGTH = 60


def undo_steps(path: Path, count: int = 1) -> list[Step]:
    """Returns the steps that were taken back, newest first."""
    with _outside_a_step(path) as history:
        _check_count(path, count, len(history.log.done), "undo")
        return _go_back(history, history.log.done[-count:])


def undo_to_mark(path: Path, name: str) -> list[Step]:
    with _outside_a_step(path) as history:
        mark = _mark(history, name)
        steps = [step for step in history.log.done if step.number >= mark.next_step]
        reached = history.content(steps[0].before) if steps else path.read_bytes()
        if changes := changes_between(history.content(mark.state), reached, history.score):
            raise InputError(
                f"{path}: undoing our steps would not lead to the mark {name!r}, because of the changes below, so "
                f"nothing was undone; to go there all the same, use `history` with restore {name!r}",
                changes,
            )
        return _go_back(history, steps) if steps else []


def redo_steps(path: Path, count: int = 1) -> list[Step]:
    with _outside_a_step(path) as history:
        log = history.log
        _check_count(path, count, len(log.undone), "redo")
        steps, content = log.undone[:count], path.read_bytes()
        started = digest(content)
        for step in steps:
            if changes := changes_between(history.content(step.before), content, history.score):
                raise InputError(
                    f"{path}: someone changed it after {step.label!r} was undone, so nothing was redone; "
                    "make that edit again",
                    changes,
                )
            content = history.content(step.after)
        refuse_if_saved_since(path, started)
        history.change_score(content, replace(log, done=log.done + steps, undone=log.undone[count:]))
        return list(steps)


def set_mark(path: Path, name: str) -> None:
    """Keep a snapshot of the score under `name`, in place of any older one of that name."""
    if not name.strip() or name.strip().isdecimal() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise UsageError(f"{path}: a mark needs a name of at most {MAX_NAME_LENGTH} characters that is not a number")
    with locked_history(path) as history, in_step_with_editor(path, writing=False):
        log = history.log
        if len(log.marks.keys() | {name}) > MAX_MARKS:
            raise UsageError(f"{path}: has {MAX_MARKS} marks, which is the limit; forget one first")
        load_file(path)  # Refuses what is no score.
        history.save(replace(log, marks=log.marks | {name: Bookmark(history.keep_current(), now(), log.next_step)}))


def forget_mark(path: Path, name: str) -> None:
    with locked_history(path) as history:
        _mark(history, name)
        history.save(replace(history.log, marks={key: mark for key, mark in history.log.marks.items() if key != name}))


def restore(path: Path, name: str) -> None:
    """Bring back a state, whoever changed the score since. This is a step, so `undo` returns to what was there."""
    with _outside_a_step(path) as history:
        state = _state(history, name)
        content, current = history.content(state), history.keep_current()
        label = f"restore the state before step {name}" if name.isdecimal() else f"restore {name}"
        history.change_score(content, history.log if state == current else history.log.with_step(label, current, state))


def compare(path: Path, name: str, other: str | None = None) -> list[str]:
    """The changes from the state `name` to `other`, or to the score as it is."""
    with locked_history(path) as history, in_step_with_editor(path, writing=False):
        new = history.content(_state(history, other)) if other else path.read_bytes()
        return changes_between(history.content(_state(history, name)), new, history.score)


def read_log(path: Path) -> Log:
    with locked_history(path) as history:
        return history.log


@contextmanager
def _outside_a_step(path: Path) -> Iterator[History]:
    with locked_history(path) as history:
        if history.open_step:
            raise UsageError(f"{path}: undo and redo cannot be part of a sequence; send them on their own")
        with in_step_with_editor(path):
            yield history


def _go_back(history: History, steps: Sequence[Step]) -> list[Step]:
    log, content = history.log, history.score.read_bytes()
    started = digest(content)
    for possible, step in enumerate(reversed(steps)):
        if changes := changes_between(history.content(step.after), content, history.score):
            fewer = f"undo only {possible} step(s), or " if possible else ""
            raise InputError(
                f"{history.score}: someone changed it after our step {step.number} ({step.label}), so nothing was "
                f"undone; {fewer}edit it back, or give up their change with `history` restore {step.number}",
                changes,
            )
        content = history.content(step.before)
    refuse_if_saved_since(history.score, started)
    history.change_score(content, replace(log, done=log.done[: -len(steps)], undone=(*steps, *log.undone)))
    return list(reversed(steps))


def _check_count(path: Path, count: int, available: int, verb: str) -> None:
    if not available:
        raise UsageError(f"{path}: there is no step of ours to {verb}; `history` lists what was done")
    if not 1 <= count <= available:
        raise UsageError(f"{path}: cannot {verb} {count} steps; give a number within 1-{available}")


def _mark(history: History, name: str) -> Bookmark:
    if name not in history.log.marks:
        known = ", ".join(map(repr, history.log.marks))
        remedy = f"give one of {known}" if known else "set one first, with `history` mark"
        raise UsageError(f"{history.score}: has no mark {name!r}; {remedy}")
    return history.log.marks[name]


def _state(history: History, name: str) -> str:
    """A mark, or by a step's number the score as it was before that step."""
    if not name.isdecimal():
        return _mark(history, name).state
    for step in (*history.log.done, *history.log.undone):
        if str(step.number) == name:
            return step.before
    raise UsageError(f"{history.score}: its history has no step {name}; `history` lists the steps")
