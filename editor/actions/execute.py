"""Running an action list, or what is left of it, on a file, in our editor, or through another project's plugin."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.progress import raise_if_cancelled, report_progress
from scorewright.core.storage.files import HIDDEN_FOLDER, digest
from scorewright.editor.actions.action_list import ActionList, ListedStep
from scorewright.editor.actions.cursor import Cursor
from scorewright.editor.actions.identity import identity_of
from scorewright.editor.actions.in_editor import run_call
from scorewright.editor.actions.journal import Batch, Done, Journal, journal_for
from scorewright.editor.actions.run import Outcome, run_on_file
from scorewright.editor.actions.table import ACTIONS, Call, StepError
from scorewright.editor.edits.editing import read_current
from scorewright.editor.edits.history.store import locked_history
from scorewright.editor.live.client import Client
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.session import session_for
from scorewright.editor.mscx.file import ScoreFile, load_file
from scorewright.plugin.places import state_folder

_IN_DOUBT = (
    "may or may not have been carried out, and is not sent again; look at the score, "
    "then remove the step if it is there, or give it a new id if it is not"
)

# Carries out one step at a cursor, and returns its result and the new cursor.
_Send = Callable[[ListedStep, Cursor], tuple[Any, Cursor]]


@dataclass
class Progress:
    completed: list[Done] = field(default_factory=list)
    # How many of them ran before this call.
    already_done: int = 0
    failed_step: str | None = None
    error: ScorewrightError | None = None
    mismatches: dict[str, dict[str, Any]] = field(default_factory=dict)


class _UnansweredError(EditorError):
    """The step may have been carried out all the same."""


class _StoppedError(Exception):
    def __init__(self, step_id: str, error: ScorewrightError) -> None:
        self.step_id, self.error = step_id, error


def execute_on_score(actions: ActionList, path: Path, *, restart: bool = False) -> Progress:
    """Run the actions in the score's bound editor if it has one, and otherwise on the file."""
    calls, path = actions.calls(), path.resolve()
    undoes = any(call.name == "undo" for call in calls.values())
    with locked_history(path), session_for(path) as session:
        file = read_current(path)
        identity, state = identity_of(file), _state_of(file)

        def send(step: ListedStep, cursor: Cursor) -> tuple[Any, Cursor]:
            if session is None:
                outcome = run_on_file(path, [calls[step.id]], cursor, brief=True)
                return outcome.results[0], outcome.cursor
            try:
                answer = run_call(session, calls[step.id], cursor, brief=True)
            except UsageError:
                raise
            except ScorewrightError as error:
                # The edit may have been made, and only the saving or reloading have failed.
                raise _UnansweredError(str(error), details=error.details) from None
            return answer.result, answer.cursor

        def run(journal: Journal, steps: list[ListedStep], cursor: Cursor) -> None:
            if not session and not undoes:
                _all_at_once(path, calls, state, journal, steps, cursor)
            else:
                changing = {name for name, call in calls.items() if _changes(call)}
                _one_by_one(send, changing, lambda: _state_of(load_file(path)), journal, steps, cursor)

        folder = path.parent / HIDDEN_FOLDER / "plans" / path.name if any(map(_changes, calls.values())) else None
        return _execute(actions, folder, identity, state, run, restart=restart, score=path)


def execute_elsewhere(actions: ActionList, client: Client, *, restart: bool = False) -> Progress:
    """The steps go to another project's plugin as they are."""
    commands = client.ask("getCapabilities").get("commands")
    if isinstance(commands, list):
        lacking = {n: step for n, step in enumerate(actions.steps) if step.action not in commands}
        actions.refuse({n: f"{step.id!r}: {client.url} has no action {step.action!r}" for n, step in lacking.items()})
    identity = client.ask("getScoreIdentity")
    if actions.target and "targetId" not in identity:
        raise UsageError(
            f"{client.url}: the plugin cannot say which score is open, so the target cannot be checked; "
            "remove it from the action list to edit whichever that is"
        )

    # We cannot put another plugin's cursor back, so a move counts as a change.
    harmless = {name for name, action in ACTIONS.items() if action.kind in ("read", "session") and name != "undo"}
    changing = {step.id for step in actions.steps if step.action not in harmless}

    def send(step: ListedStep, cursor: Cursor) -> tuple[Any, Cursor]:
        try:
            return client.request(step.action, step.params), cursor
        except EditorError as error:
            # An error with a code means that no answer came. In the `action` format, a sequence that fails keeps
            # its first steps.
            if error.code or (step.action, client.wire) == ("processSequence", "action"):
                raise _UnansweredError(str(error), details=error.details) from None
            raise

    def run(journal: Journal, steps: list[ListedStep], cursor: Cursor) -> None:
        _one_by_one(send, changing, lambda: "", journal, steps, cursor)

    key = digest(str(identity.get("targetId") or client.url).encode(errors="replace"))
    folder = state_folder() / "plans" / key if changing else None
    identity = {name: identity.get(name) for name in ("targetId", "scoreName", "title", "numMeasures", "numStaves")}
    return _execute(actions, folder, identity, "", run, restart=restart)


def _changes(call: Call) -> bool:
    return call.edits or call.name == "undo"


def _state_of(file: ScoreFile) -> str:
    """The same before a file is saved and after it is read again."""
    return digest(etree.tostring(file.root, method="c14n"))


def _execute(
    actions: ActionList,
    folder: Path | None,
    identity: dict[str, Any],
    state: str,
    run: Callable[[Journal, list[ListedStep], Cursor], None],
    *,
    restart: bool,
    score: Path | None = None,
) -> Progress:
    with journal_for(actions, folder, identity, restart=restart) as journal:
        journal.score = score
        journal.settle(state, actions)
        done = journal.done
        if mismatches := actions.mismatches(identity, resumed=bool(done or journal.begun)):
            return Progress(mismatches=mismatches)
        actions.refuse(
            {
                n: f"{step.id!r} has run already with other contents; put it back and add a new step, or use restart"
                for n, step in enumerate(actions.steps)
                if step.id in done and done[step.id].fingerprint != step.fingerprint
            }
        )
        steps = [step for step in actions.steps if step.id not in done]
        progress = Progress(already_done=len(actions.steps) - len(steps))
        try:
            _refuse_doubtful(journal, steps)
            if steps:
                run(journal, steps, Cursor.from_wire([*done.values()][-1].cursor) if done else Cursor())
            if not journal.is_finished:
                journal.finish()
        except _StoppedError as stop:
            progress.failed_step, progress.error = stop.step_id, stop.error
        done = journal.done
        progress.completed = [done[step.id] for step in actions.steps if step.id in done]
        return progress


def _refuse_doubtful(journal: Journal, steps: list[ListedStep]) -> None:
    begun = {step.id for step in journal.begun.steps} if journal.begun else set()
    if doubtful := [step.id for step in steps if step.id in begun]:
        others = [f"the same holds for {', '.join(doubtful[1:])}"] if doubtful[1:] else []
        raise _StoppedError(doubtful[0], UsageError(f"it {_IN_DOUBT}", others))


def _all_at_once(
    path: Path, calls: dict[str, Call], state: str, journal: Journal, steps: list[ListedStep], cursor: Cursor
) -> None:
    def announce(outcome: Outcome, file: ScoreFile) -> None:
        rows = zip(steps, outcome.results, outcome.cursors, strict=True)
        done = [Done(step.id, step.fingerprint, result, after.to_wire()) for step, result, after in rows]
        journal.begin(Batch(done, state, _state_of(file)))

    stop = None
    while steps:
        try:
            run_on_file(path, [calls[step.id] for step in steps], cursor, brief=True, before_saving=announce)
        except StepError as error:
            # Nothing was written. Those before it are run again without it, since it may have been half done.
            stop, steps = _StoppedError(steps[error.index].id, error), steps[: error.index]
        except (ScorewrightError, OSError):
            if journal.begun and _state_of(read_current(path)) != journal.begun.after:
                journal.fail(steps[0].id)
            raise
        else:
            assert journal.begun
            journal.complete(journal.begun)
            break
    if stop:
        journal.fail(stop.step_id)
        raise stop


def _one_by_one(
    send: _Send,
    changing: set[str],
    observe: Callable[[], str],
    journal: Journal,
    steps: list[ListedStep],
    cursor: Cursor,
) -> None:
    """`changing` are the ids of the steps that must not run twice, and `observe` gives the score's state."""
    state = observe()
    for count, step in enumerate(steps):
        raise_if_cancelled()
        report_progress(count, len(steps), step.id)
        done, before = Done(step.id, step.fingerprint), state
        if step.id in changing:
            journal.begin(Batch([done], before))
        try:
            done.result, cursor = send(step, cursor)
        except ScorewrightError as error:
            if isinstance(error, _UnansweredError) and step.id in changing:
                error.details += (f"the step {_IN_DOUBT}",)
            else:
                journal.fail(step.id)
            raise _StoppedError(step.id, error) from None
        done.cursor, state = cursor.to_wire(), observe() if step.id in changing else state
        journal.complete(Batch([done], before if state != before else ""))
