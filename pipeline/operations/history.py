"""Undo, redo, marks and snapshots."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from scorewright.core.errors import UsageError
from scorewright.editor.edits import undo as travel
from scorewright.pipeline.results import Result

_MOST_LISTED = 20


@dataclass(kw_only=True)
class HistoryReport(Result):
    # What this command did, or for "diff" the differences.
    lines: list[str] = field(default_factory=list)
    can_undo: int
    can_redo: int
    marks: list[str]

    def text(self) -> str:
        marks = f"; marks: {', '.join(self.marks)}" if self.marks else ""
        return "\n".join([*self.lines, f"{self.can_undo} to undo, {self.can_redo} to redo{marks}"])


def undo(input_path: Path, *, steps: int = 1, to: str | None = None) -> HistoryReport:
    """Take back our last edit of a score. Refuses, and shows the change, if someone else has changed it since.

    Args:
        input_path: An MSCZ or MSCX file.
        steps: How many edits.
        to: Instead, every edit since this mark.
    """
    if to is not None and steps != 1:
        raise UsageError(f"{input_path}: give either steps or a mark to undo to, not both")
    undone = travel.undo_steps(input_path, steps) if to is None else travel.undo_to_mark(input_path, to)
    return _report(input_path, [f"undone: {step.label}" for step in undone] or ["it is already as it was marked"])


def redo(input_path: Path, *, steps: int = 1) -> HistoryReport:
    """Make again what `undo` took back.

    Args:
        input_path: An MSCZ or MSCX file.
        steps: How many edits.
    """
    return _report(input_path, [f"redone: {step.label}" for step in travel.redo_steps(input_path, steps)])


def history(
    input_path: Path,
    action: Literal["list", "redo", "mark", "diff", "restore", "forget"] = "list",
    name: str | None = None,
    other: str | None = None,
) -> HistoryReport:
    """List or redo our edits of a score. A mark is a named snapshot to undo to, diff or restore.

    Args:
        input_path: An MSCZ or MSCX file.
        action: restore also takes back a person's changes, and can be undone.
        name: A mark. For diff and restore also a step's number: the score before that step.
        other: For diff, the later state; by default the score as it is.
    """
    if (name is None) != (action in ("list", "redo")) or (other is not None and action != "diff"):
        wanted = {"list": "no name", "redo": "no name", "diff": "one or two names"}.get(action, "one name")
        raise UsageError(f"{input_path}: {action} takes {wanted}; see `pipeline history --help`")
    if name is None:
        return redo(input_path) if action == "redo" else _report(input_path, _listing(input_path))
    if action == "diff":
        return _report(input_path, travel.compare(input_path, name, other) or ["no difference"])
    do, done = {
        "mark": (travel.set_mark, "marked"),
        "restore": (travel.restore, "restored"),
        "forget": (travel.forget_mark, "forgotten"),
    }[action]
    do(input_path, name)
    return _report(input_path, [f"{done}: {name}"])


def _listing(path: Path) -> list[str]:
    log = travel.read_log(path)
    lines = [f"{step.number}. {step.label} ({step.time})" for step in log.done[-_MOST_LISTED:]]
    return lines + [f"{step.number}. {step.label} (undone)" for step in log.undone[:_MOST_LISTED]]


def _report(path: Path, lines: list[str]) -> HistoryReport:
    log = travel.read_log(path)
    return HistoryReport(lines=lines, can_undo=len(log.done), can_redo=len(log.undone), marks=list(log.marks))
