"""An action list: actions with stable ids, and the score that they are meant for."""

import hashlib
import json
from typing import Annotated, Any

from pydantic import Field, ValidationError

from scorewright.core.errors import UsageError
from scorewright.core.wording import shortened
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.table import Call, StepError, check_action, describe_faults, validated

MAX_LISTED = 30


class Target(p.Parameters):
    target_id: str
    score_name: str
    title: str
    num_measures: int
    num_staves: int


class ListedStep(p.Step):
    id: Annotated[str, Field(min_length=1, max_length=200)]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.action, self.params or {}], sort_keys=True).encode()).hexdigest()[:16]


class _Header(p.Parameters):
    target: Target | None = None
    steps: Annotated[list[Any], Field(min_length=1, max_length=p.MAX_STEPS)]


class ActionList:
    """Raises a StepError for the first malformed step, with any others in its details."""

    def __init__(self, document: dict[str, Any], name: str) -> None:
        self.name = name
        header = validated(_Header, document, f"{name}: not an action list")
        self.target = header.target.model_dump(by_alias=True) if header.target else None
        by_id: dict[str, ListedStep] = {}
        faults: dict[int, str] = {}
        for index, given in enumerate(header.steps):
            try:
                step = ListedStep.model_validate(given)
                if by_id.setdefault(step.id, step) is not step:
                    faults[index] = f"the id {step.id!r} stands twice; give each step its own"
            except ValidationError as error:
                faults[index] = describe_faults(error, ListedStep)
        self.refuse(faults)
        self.steps = list(by_id.values())

    def calls(self) -> dict[str, Call]:
        """The steps as calls, by id, checked against our own actions."""
        calls, faults = {}, {}
        for index, step in enumerate(self.steps):
            try:
                calls[step.id] = check_action(step.action, step.params)
            except UsageError as error:
                faults[index] = f"{step.id!r}: {error}"
        self.refuse(faults)
        return calls

    def refuse(self, faults: dict[int, str]) -> None:
        if lines := [f"step at index {index}: {fault}" for index, fault in faults.items()]:
            raise StepError(f"{self.name}: nothing was done: {lines[0]}", min(faults), shortened(lines, MAX_LISTED)[1:])

    def mismatches(self, identity: dict[str, Any], *, resumed: bool) -> dict[str, dict[str, Any]]:
        """Once some steps have run, they may have added bars and staves."""
        return {
            name: {"expected": expected, "actual": identity.get(name)}
            for name, expected in (self.target or {}).items()
            if expected != identity.get(name) and not (resumed and name in ("numMeasures", "numStaves"))
        }
