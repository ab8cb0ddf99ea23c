"""Carrying out actions on a file, with no MuseScore."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.editor.actions.cursor import Cursor
from scorewright.editor.actions.reading import current_selection
from scorewright.editor.actions.table import ACTIONS, RESERVED, Call, StepError
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.editing import edit_score, read_current
from scorewright.editor.edits.notes.editor import SpliceError
from scorewright.editor.edits.undo import undo_steps
from scorewright.editor.mscx.file import ScoreFile

_LABELLED_CALLS = 4


@dataclass
class Outcome:
    # For each call: its `result` on the wire, and where it left the cursor.
    results: list[Any] = field(default_factory=list)
    cursors: list[Cursor] = field(default_factory=list)

    @property
    def cursor(self) -> Cursor:
        return self.cursors[-1]


def run_on_file(
    path: Path,
    calls: Sequence[Call],
    cursor: Cursor | None = None,
    *,
    brief: bool = False,
    before_saving: Callable[[Outcome, ScoreFile], None] | None = None,
) -> Outcome:
    """Run all the calls as one undo step, or none. A StepError says which failed. `undo` must be the only call.

    With `brief`, only the actions that ask for `currentSelection` are given it.
    """
    cursor = cursor or Cursor()
    if [call.name for call in calls] == ["undo"]:
        return Outcome([_undo(path)], [cursor])
    edits = [call.name for call in calls if call.edits]
    label = ", ".join(edits) if len(edits) <= _LABELLED_CALLS else f"{edits[0]} and {len(edits) - 1} more actions"

    def attempt(*, one_by_one: bool) -> Outcome:
        with edit_score(path, label) if edits else nullcontext(read_current(path)) as file:
            work, outcome = Workspace(file, cursor), Outcome()
            for index, call in enumerate(calls):
                with _as_step(index, f"{path}: ", one_by_one=one_by_one):
                    outcome.results.append(_carry_out(work, call, brief=brief, one_by_one=one_by_one))
                outcome.cursors.append(work.cursor)
            work.commit()
            if work.dropped:
                last_edit = max(index for index, call in enumerate(calls) if call.edits)
                outcome.results[last_edit]["dropped"] = work.dropped
            if before_saving:
                before_saving(outcome, file)
        return outcome

    try:
        return attempt(one_by_one=False)
    except SpliceError:
        # Slower, but it shows which call is at fault.
        return attempt(one_by_one=True)


@contextmanager
def _as_step(index: int, prefix: str, *, one_by_one: bool) -> Iterator[None]:
    try:
        yield
    except ScorewrightError as error:
        if isinstance(error, SpliceError) and not one_by_one:
            raise
        raise StepError(f"{prefix}{error}", index, error.details) from None


def _carry_out(work: Workspace, call: Call, *, brief: bool, one_by_one: bool) -> Any:
    if call.name == "ping":
        return "pong"
    reply: Reply = {"success": True}
    if call.steps:
        results = []
        for index, step in enumerate(call.steps):
            with _as_step(
                index, f"processSequence: nothing was changed, for at index {index}: ", one_by_one=one_by_one
            ):
                results.append(_carry_out(work, step, brief=True, one_by_one=one_by_one))
        reply |= {"completedIndices": list(range(len(results))), "results": results}
    elif call.action.handler is None:
        reply |= _answer(call.name)
    else:
        with _as_step(0, f"{call.name}: ", one_by_one=one_by_one):
            reply |= {"changed": True} if call.edits else {}
            reply |= call.action.handler(work, **call.action.arguments(call.params))
            work.has_changes |= call.edits
            if one_by_one:
                work.commit()
    if call.action.kind in ("move", "edit") and not brief:
        reply["currentSelection"] = current_selection(work)
    return reply


def _answer(name: str) -> Reply:
    if name == "undo":
        raise UsageError("undo: cannot be one of several actions; send it by itself")
    # Every edit is saved as it is made, so `save` has nothing left to do.
    return capabilities() if name == "getCapabilities" else {}


def capabilities() -> Reply:
    return {
        "pluginVersion": version("scorewright"),
        "commands": list(ACTIONS),
        "reserved_commands": list(RESERVED),
        "parameters": {name: action.signature for name, action in ACTIONS.items() if action.signature},
    }


def _undo(path: Path) -> Reply:
    (step,) = undo_steps(path)
    return {"success": True, "undone": step.label}
