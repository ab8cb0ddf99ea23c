"""Running an edit plan, or what is left of it, on a file, in our editor, or through another project's plugin."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.files import HIDDEN_FOLDER
from scorewright.core.progress import report_progress
from scorewright.editor.actions.cursor import Cursor
from scorewright.editor.actions.errors import StepError
from scorewright.editor.actions.identity import identity_of
from scorewright.editor.actions.journal import Batch, Done, Journal, journal_for
from scorewright.editor.actions.plan import EditPlan, PlanStep
from scorewright.editor.actions.run import Outcome, reading_score, run_on_file
from scorewright.editor.actions.table import ACTIONS, Call
from scorewright.editor.editing import record_step
from scorewright.editor.history.store import digest, locked_history
from scorewright.editor.live.client import Client
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.session import session_for
from scorewright.plugin.places import state_folder

# After these, the editor may have carried out the request all the same.
_NO_ANSWER = ("timeout", "closed", "oversized", "malformed", "partial")
_IN_DOUBT = (
    "may or may not have been carried out, and is not sent again; look at the score, "
    "then remove the step if it is there, or give it a new id if it is not"
)

# Carries out one step at a cursor, and returns its result and the new cursor.
_Send = Callable[[PlanStep, Cursor], tuple[Any, Cursor]]


@dataclass
class Progress:
    completed: list[Done] = field(default_factory=list)
    # How many of them ran before this call.
    already_done: int = 0
    failed_step: str | None = None
    error: ScorewrightError | None = None
    mismatches: dict[str, dict[str, Any]] = field(default_factory=dict)


class _StoppedError(Exception):
    def __init__(self, step_id: str, error: ScorewrightError) -> None:
        self.step_id, self.error = step_id, error


def execute_on_score(plan: EditPlan, path: Path, *, restart: bool = False) -> Progress:
    """In its editor if the score is open in a bound one, and otherwise on the file."""
    calls, path = plan.calls(), path.resolve()
    undoes = any(call.name == "undo" for call in calls.values())
    with locked_history(path), session_for(path) as session:
        with reading_score(path) as root:
            identity, state = identity_of(path, root), _state_of(root)

        def send(step: PlanStep, cursor: Cursor) -> tuple[Any, Cursor]:
            outcome = run_on_file(path, [calls[step.id]], cursor, brief=True)
            return outcome.results[0], outcome.cursor

        def run(journal: Journal, steps: list[PlanStep], cursor: Cursor) -> None:
            if not session and not undoes:
                return _all_at_once(path, calls, state, journal, steps, cursor)
            with ExitStack() as stack:
                if not undoes:
                    stack.enter_context(record_step(path, f"a plan of {len(steps)} steps"))
                return _one_by_one(send, lambda step: _changes(calls[step.id]), state, journal, steps, cursor)

        folder = path.parent / HIDDEN_FOLDER / "plans" / path.name if any(map(_changes, calls.values())) else None
        return _execute(plan, folder, identity, state, run, restart=restart)


def execute_elsewhere(plan: EditPlan, client: Client, *, restart: bool = False) -> Progress:
    """The steps go to another project's plugin as they are."""
    commands = _ask(client, "getCapabilities").get("commands")
    if isinstance(commands, list):
        lacking = {n: step for n, step in enumerate(plan.steps) if step.action not in commands}
        plan.refuse({n: f"{step.id!r}: {client.url} has no action {step.action!r}" for n, step in lacking.items()})
    identity = _ask(client, "getScoreIdentity")
    if plan.target and "targetId" not in identity:
        raise UsageError(
            f"{client.url}: the plugin cannot say which score is open, so the target cannot be checked; "
            "remove it from the plan to edit whichever that is"
        )

    def changes(step: PlanStep) -> bool:
        # Its cursor is not ours to put back, so a move counts.
        return step.action not in ACTIONS or ACTIONS[step.action].kind in ("edit", "move") or step.action == "undo"

    def send(step: PlanStep, cursor: Cursor) -> tuple[Any, Cursor]:
        try:
            return client.request(step.action, step.params), cursor
        except EditorError as error:
            # ScoreBridge keeps the first steps of a sequence that fails.
            if step.action == "processSequence" and client.wire == "action" and not error.code:
                error.code = "partial"
            raise

    def run(journal: Journal, steps: list[PlanStep], cursor: Cursor) -> None:
        _one_by_one(send, changes, "", journal, steps, cursor)

    key = digest(str(identity.get("targetId") or client.url).encode(errors="replace"))
    folder = state_folder() / "plans" / key if any(map(changes, plan.steps)) else None
    identity = {name: identity.get(name) for name in ("targetId", "scoreName", "title", "numMeasures", "numStaves")}
    return _execute(plan, folder, identity, "", run, restart=restart)


def _ask(client: Client, action: str) -> dict[str, Any]:
    """Empty if the plugin does not know the action."""
    try:
        answer = client.request(action)
    except EditorError as error:
        if error.code in _NO_ANSWER:
            raise
        return {}
    return answer if isinstance(answer, dict) else {}


def _changes(call: Call) -> bool:
    return call.edits or call.name == "undo"


def _state_of(root: etree._Element) -> str:
    """The same before a file is saved and after it is read again."""
    return digest(etree.tostring(root, method="c14n"))


def _execute(
    plan: EditPlan,
    folder: Path | None,
    identity: dict[str, Any],
    state: str,
    run: Callable[[Journal, list[PlanStep], Cursor], None],
    *,
    restart: bool,
) -> Progress:
    with journal_for(plan, folder, identity, restart=restart) as journal:
        journal.settle(state, plan)
        done = journal.done
        if mismatches := plan.mismatches(identity, resumed=bool(done or journal.begun)):
            return Progress(mismatches=mismatches)
        plan.refuse(
            {
                n: f"{step.id!r} has run already with other contents; put it back and add a new step, or use restart"
                for n, step in enumerate(plan.steps)
                if step.id in done and done[step.id].fingerprint != step.fingerprint
            }
        )
        steps = [step for step in plan.steps if step.id not in done]
        progress = Progress(already_done=len(plan.steps) - len(steps))
        try:
            _refuse_doubtful(journal, steps)
            if steps:
                run(journal, steps, Cursor.from_wire([*done.values()][-1].cursor) if done else Cursor())
            if not journal.is_finished:
                journal.finish()
        except _StoppedError as stop:
            progress.failed_step, progress.error = stop.step_id, stop.error
        done = journal.done
        progress.completed = [done[step.id] for step in plan.steps if step.id in done]
        return progress


def _refuse_doubtful(journal: Journal, steps: list[PlanStep]) -> None:
    begun = {step.id for step in journal.begun.steps} if journal.begun else set()
    if doubtful := [step.id for step in steps if step.id in begun]:
        others = [f"the same holds for {', '.join(doubtful[1:])}"] * (len(doubtful) > 1)
        raise _StoppedError(doubtful[0], UsageError(f"it {_IN_DOUBT}", others))


def _all_at_once(
    path: Path, calls: dict[str, Call], state: str, journal: Journal, steps: list[PlanStep], cursor: Cursor
) -> None:
    def announce(outcome: Outcome, root: etree._Element) -> None:
        rows = zip(steps, outcome.results, outcome.cursors, strict=True)
        done = [Done(step.id, step.fingerprint, result, after.to_wire()) for step, result, after in rows]
        journal.begin(Batch(done, state, _state_of(root)))

    stop = None
    while steps:
        try:
            run_on_file(path, [calls[step.id] for step in steps], cursor, brief=True, before_saving=announce)
        except StepError as error:
            # Nothing was written. Those before it are run again without it, since it may have been half done.
            stop, steps = _StoppedError(steps[error.index].id, error), steps[: error.index]
        except (ScorewrightError, OSError):
            with reading_score(path) as root:
                if journal.begun and _state_of(root) != journal.begun.after:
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
    changes: Callable[[PlanStep], bool],
    state: str,
    journal: Journal,
    steps: list[PlanStep],
    cursor: Cursor,
) -> None:
    for count, step in enumerate(steps):
        report_progress(count, len(steps), step.id)
        batch = Batch([done := Done(step.id, step.fingerprint)], "" if count else state)
        if changes(step):
            journal.begin(batch)
        try:
            done.result, cursor = send(step, cursor)
        except ScorewrightError as error:
            if journal.begun is not None and isinstance(error, EditorError) and error.code in _NO_ANSWER:
                raise _StoppedError(step.id, EditorError(str(error), error.code, [f"the step {_IN_DOUBT}"])) from None
            journal.fail(step.id)
            raise _StoppedError(step.id, error) from None
        done.cursor = cursor.to_wire()
        journal.complete(batch)
