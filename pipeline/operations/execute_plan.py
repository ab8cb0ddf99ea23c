"""Running an action list."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.storage.documents import parse_document, read_document_file
from scorewright.editor.actions.action_list import ActionList
from scorewright.editor.actions.execute import Progress, execute_elsewhere, execute_on_score
from scorewright.editor.actions.identity import identity_of
from scorewright.editor.actions.table import StepError
from scorewright.editor.live.client import connected
from scorewright.editor.live.finding import is_ours, open_bindings
from scorewright.editor.mscx.file import load_file
from scorewright.pipeline.results import Result


@dataclass(kw_only=True)
class Executed(Result):
    status: Literal["executed", "incomplete", "wrong_target", "error"]
    # The score's file, or the address of another project's plugin.
    score: str | None = None
    completed: list[dict[str, Any]] = field(default_factory=list)
    # How many of `completed` an earlier call carried out.
    already_done: int = 0
    failed_step: str | None = None
    failed_index: int | None = None
    error: str | None = None
    details: list[str] = field(default_factory=list)
    mismatches: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def failure(self) -> ScorewrightError | None:
        return None if self.error is None else UsageError(self.error, self.details)

    def text(self) -> str:
        earlier = f", {self.already_done} of them by an earlier run" if self.already_done else ""
        stop = f"; stopped at {self.failed_step!r}" if self.failed_step else ""
        return f"{self.status}: {len(self.completed)} steps done{earlier}{stop}"


def execute_plan(
    input_path: str, *, score_path: Path | None = None, url: str | None = None, restart: bool = False
) -> Executed:
    """Run editor actions on a score, open or not. After a failure, mend the step and call again: none runs twice.

    Args:
        input_path: A JSON file, or the JSON: {target?, steps: [{id, action, params}]}. The target is create-score's.
            Staves count from 0, with 480 ticks a quarter. getCapabilities lists the actions.
        score_path: By default the open score with the target's id, or else <scoreName>.mscz beside the plan.
        url: An editor's address, in place of a score_path.
        restart: Run every step, even those that have run.
    """
    if score_path and url:
        raise UsageError("give score_path or url, not both")
    file = None if input_path.lstrip().startswith("{") else Path(input_path).expanduser()
    document = read_document_file(file) if file else parse_document(input_path, "the action list")
    try:
        actions = ActionList(document, str(file or "the action list"))
        if url:
            return _at_address(actions, url, restart=restart)
        path = score_path or _find_score(actions, file.parent if file else Path())
        return _outcome(str(path), execute_on_score(actions, path, restart=restart))
    except StepError as error:
        return Executed(status="error", failed_index=error.index, error=str(error), details=list(error.details))


def _at_address(actions: "ActionList", url: str, *, restart: bool) -> Executed:
    if not is_ours(url):
        with connected(url) as client:
            return _outcome(url, execute_elsewhere(actions, client, restart=restart))
    paths = [binding.path for binding in open_bindings(url)]
    path = _with_target(actions, paths) or (paths[0] if len(paths) == 1 else None)
    if path is None:
        raise UsageError(f"{url}: {len(paths)} scores are bound there; name one in score_path, or run bind-score")
    return _outcome(str(path), execute_on_score(actions, path, restart=restart))


def _find_score(actions: "ActionList", folder: Path) -> Path:
    if actions.target is None:
        raise UsageError(f"{actions.name}: has no target; add the one from create-score, or give score_path")
    paths, beside = (
        [binding.path for binding in open_bindings()],
        folder / f"{Path(actions.target['scoreName']).name}.mscz",
    )
    # Failing the right one, an open score is taken so that the answer says how it differs.
    found = _with_target(actions, paths) or (beside if beside.is_file() else next(iter(paths), None))
    if found is None:
        raise UsageError(f"{actions.name}: no score is open, and there is no {beside}; give score_path")
    return found


def _with_target(actions: "ActionList", paths: list[Path]) -> Path | None:
    named = [path for path in paths if actions.target and path.stem == actions.target["scoreName"] and path.is_file()]
    return next((p for p in named if not actions.mismatches(identity_of(load_file(p)), resumed=True)), None)


def _outcome(score: str, progress: "Progress") -> Executed:
    if progress.mismatches:
        return Executed(
            status="wrong_target",
            score=score,
            mismatches=progress.mismatches,
            error=f"{score}: is not the target, so nothing was done; name the right score, or update the target",
            details=[
                f"{name}: expected {m['expected']!r}, found {m['actual']!r}" for name, m in progress.mismatches.items()
            ],
        )
    return Executed(
        status="incomplete" if progress.error else "executed",
        score=score,
        completed=[
            {"id": step.id, "response": {"status": "success", "result": step.result}} for step in progress.completed
        ],
        already_done=progress.already_done,
        failed_step=progress.failed_step,
        error=f"step {progress.failed_step!r}: {progress.error}" if progress.error else None,
        details=list(progress.error.details) if progress.error else [],
    )
