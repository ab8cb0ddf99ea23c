"""Which steps of an action list have run, kept so that none runs twice.

A journal is a file of JSON lines, one for each thing that happened. Work is announced before it is done, so after a
kill the journal ends in a batch that has begun; whether it came about is then told from the score's state, if at all.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from scorewright.core.errors import InputError
from scorewright.core.storage.documents import refuse_newer
from scorewright.core.storage.files import holding, restrict_like, write_atomically
from scorewright.editor.actions.action_list import ActionList

FORMAT = "scorewright-plan-journal"
VERSION = 1
MAX_JOURNALS = 20
LOCK_TIMEOUT_S = 60


@dataclass
class Done:
    id: str
    fingerprint: str
    result: Any = None
    # As `Cursor.to_wire` has it.
    cursor: dict[str, int] = field(default_factory=dict)


@dataclass
class Batch:
    """Steps that take effect together."""

    steps: list[Done]
    # Digests of the score; empty where they are not known.
    before: str = ""
    after: str = ""


class Journal:
    def __init__(self, path: Path | None, identity: dict[str, Any]) -> None:
        """With no path nothing is kept, as suits an action list that only reads."""
        self.path = path
        # The journal tells of the score's music, so it is as private as that.
        self.score: Path | None = None
        # The score's, when the action list first ran.
        self.identity = identity
        self.batches: list[Batch] = []
        self.begun: Batch | None = None
        self.failed_step = ""
        self.is_finished = False

    @property
    def done(self) -> dict[str, Done]:
        return {step.id: step for batch in self.batches for step in batch.steps}

    def begin(self, batch: Batch) -> None:
        self._record({"begin": asdict(batch)})

    def complete(self, batch: Batch) -> None:
        self._record({"complete": asdict(batch)})

    def fail(self, step_id: str) -> None:
        """What had begun did not happen."""
        if self.batches or self.begun:
            self._record({"failed": step_id})

    def finish(self) -> None:
        self._record({"finished": True})

    def settle(self, state: str, actions: ActionList) -> None:
        """Agree with a score that is now in `state`: a kill may have cut a batch short, or undo taken some back."""
        ids = {step.id for step in actions.steps}
        if state and self.begun and self.begun.before == state:
            self.fail(self.begun.steps[0].id)
        elif state and self.begun and self.begun.after == state:
            self.complete(self.begun)
        starts = [
            n for n, batch in enumerate(self.batches) if state and batch.before == state and batch.steps[0].id in ids
        ]
        if starts:
            self._record({"kept": starts[-1]})

    def is_continued_by(self, actions: ActionList) -> bool:
        ran = [*self.done.values(), *(self.begun.steps if self.begun else ())]
        earlier, steps = [(s.id, s.fingerprint) for s in ran], [(s.id, s.fingerprint) for s in actions.steps]
        if self.is_finished:
            return actions.target in (None, self.identity) and steps[: len(earlier)] == earlier
        ids = {step.id for step in actions.steps}
        is_the_rest = self.failed_step in ids and ids.isdisjoint(self.done)
        return is_the_rest or not set(earlier).isdisjoint(steps)

    def _record(self, record: dict[str, Any]) -> None:
        self._apply(record)
        if self.path is None:
            return
        if not self.path.exists():
            header = {"format": FORMAT, "version": VERSION, "identity": self.identity}
            write_atomically(self.path, json.dumps(header) + "\n", like=self.score)
        elif self.score:
            restrict_like(self.path, self.score)
        with self.path.open("a", encoding="ascii") as file:
            file.write(json.dumps(record) + "\n")

    def _apply(self, record: dict[str, Any]) -> None:
        ((event, value),) = record.items()
        self.is_finished = event == "finished"
        if event == "kept":
            del self.batches[value:]
        self.failed_step = value if event == "failed" else ""
        self.begun = _batch(value) if event == "begin" else None
        if event == "complete":
            self.batches.append(_batch(value))

    @classmethod
    def read(cls, path: Path) -> "Journal":
        whole, _, torn = path.read_bytes().rpartition(b"\n")
        try:
            header, *records = map(json.loads, whole.splitlines())
            refuse_newer(path, int(header["version"]), VERSION)
            journal = cls(path, dict(header["identity"]))
            for record in records:
                journal._apply(record)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{path}: this record of an action list's steps is damaged; look at the score, then delete the record"
            ) from None
        if torn:
            os.truncate(path, len(whole) + 1)
        return journal


def _batch(fields: dict[str, Any]) -> Batch:
    return Batch([Done(**step) for step in fields["steps"]], fields["before"], fields["after"])


@contextmanager
def journal_for(
    actions: ActionList, folder: Path | None, identity: dict[str, Any], *, restart: bool
) -> Iterator[Journal]:
    """The journal of the latest run on this score that `actions` continues, or a new one. `folder` is the score's."""
    if folder is None:
        yield Journal(None, identity)
        return
    folder.mkdir(parents=True, exist_ok=True)
    refusal = f"{actions.name}: another action list is running on its score; try again when that ends"
    with holding(folder / "lock", LOCK_TIMEOUT_S, refusal):
        files = sorted(folder.glob("[0-9]" * 8 + ".jsonl"), reverse=True)
        for old in files[MAX_JOURNALS:]:
            old.unlink()
        earlier = (Journal.read(file) for file in ([] if restart else files[:MAX_JOURNALS]))
        own = (journal for journal in earlier if journal.identity.get("targetId") == identity.get("targetId"))
        new = Journal(folder / f"{int(files[0].stem) + 1 if files else 1:08}.jsonl", identity)
        yield next((journal for journal in own if journal.is_continued_by(actions)), new)
