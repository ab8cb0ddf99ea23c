"""What every operation returns."""

import json
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal

from scorewright.core.errors import ScorewrightError
from scorewright.core.findings import Finding

# The later ones are ScoreBridge's words for the editor and its edit plans.
Status = Literal[
    "pass", "needs_review", "awaiting_agent", "connected", "bound", "executed", "incomplete", "wrong_target", "error"
]


@dataclass(kw_only=True)
class Result:
    """Printed as one JSON object under `--json` and over MCP; otherwise as `text()`."""

    status: Status = "pass"

    @property
    def failure(self) -> ScorewrightError | None:
        """For work that failed, but whose result still says how far it came."""
        return None

    def text(self) -> str:
        """A few lines for a person at a terminal."""
        return self.status

    def as_json(self) -> str:
        return json.dumps(self, ensure_ascii=False, default=as_data)


def as_data(value: Any) -> Any:
    """What `json` does not know by itself."""
    if isinstance(value, Finding):
        return value.as_record()
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    return str(value)


@dataclass(kw_only=True)
class BarCounts(Result):
    """How the whole plan stands against its pages."""

    confirmed: int
    doubted: int
    unchecked: int

    @property
    def counts(self) -> str:
        return f"{self.confirmed} bars confirmed, {self.doubted} doubted, {self.unchecked} unchecked"


@dataclass(frozen=True)
class Picture:
    path: Path
    caption: str


@dataclass(kw_only=True)
class Pictures(Result):
    """Over MCP this becomes image content with plain text beside it, because hosts drop images that come with JSON."""

    pictures: list[Picture] = field(default_factory=list)
    note: str = ""

    def text(self) -> str:
        return "\n".join([*(f"{picture.path}: {picture.caption}" for picture in self.pictures), self.note]).strip()


@dataclass(kw_only=True)
class Prose(Result):
    """Text to be read as it is; over MCP it is not wrapped in JSON."""

    content: str

    def text(self) -> str:
        return self.content
