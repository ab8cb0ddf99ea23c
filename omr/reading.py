"""What a reader gives back, and how it is told of pages that it cannot read."""

from dataclasses import dataclass, field
from typing import Any

from scorewright.ingest.layout.model import System
from scorewright.omr.symbols import Box


@dataclass(frozen=True)
class UnreadPage:
    """Its bars keep their numbers and stay unwritten in the plan."""

    id: str
    bars: int


@dataclass(frozen=True)
class Finding:
    """Something that was not understood. One about notes is also a `doubt` in the plan."""

    page: str
    box: Box
    message: str
    # From 1, through the piece and from the top of the full score.
    bar: int | None = None
    staff: int | None = None


@dataclass
class Reading:
    plan: dict[str, Any]
    findings: list[Finding] = field(default_factory=list)
    # By page id, in the coordinates of its symbols.
    systems: dict[str, list[System]] = field(default_factory=dict)
