"""What every operation returns."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal

from scorewright.core.errors import ScorewrightError
from scorewright.core.findings import MAX_LISTED, Finding

# The later ones are ScoreBridge's words for the editor and its edit plans.
Status = Literal[
    "pass", "needs_review", "awaiting_agent", "connected", "bound", "executed", "incomplete", "wrong_target", "error"
]
MOST_REMARKS_PRINTED = 12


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
class Accounted(Result):
    """How a whole score stands against its pages. Every command that says so has these fields, with the same values."""

    # Counts of bars.
    confirmed: int
    doubted: int
    unchecked: int
    # The doubted ones, such as "3,7-8".
    doubtful_bars: str
    # What asks for a look, the most pressing first.
    findings: list[Finding]
    # What is only worth knowing, such as why bars are unchecked.
    remarks: list[Finding]
    # How many more of those two there are.
    unlisted: int

    @property
    def counts(self) -> str:
        return f"{self.confirmed} bars confirmed, {self.doubted} doubted, {self.unchecked} unchecked"

    def lines(self) -> list[str]:
        """For whoever goes on with commands: bars by position, and the ids that `verify` dismisses."""

        def line(finding: Finding) -> str:
            head = f"{finding.id}  {finding.kind:6}  " if finding.id else ""
            tail = f" [in MuseScore: {finding.in_musescore}]" if finding.in_musescore else ""
            return head + finding.message + tail

        return self._listed(line)

    def musicians_lines(self) -> list[str]:
        return self._listed(lambda finding: finding.musicians_message)

    @property
    def numbering_hint(self) -> str:
        """To go with `musicians_lines` in a terminal, where the next thing typed may be a bar's position."""
        differs = any(finding.in_musescore for finding in (*self.findings, *self.remarks))
        return (
            "Bars are numbered as in MuseScore; commands count from the very first, as `verify` does."
            if differs
            else ""
        )

    def _listed(self, line: Callable[[Finding], str]) -> list[str]:
        findings, remarks = self.findings[:MAX_LISTED], self.remarks[:MOST_REMARKS_PRINTED]
        lines = [line(finding) for finding in (*findings, *remarks)]
        if more := len(self.findings) + len(self.remarks) + self.unlisted - len(lines):
            lines.append(f"and {more} more, which `review` shows; `verify --bars` chooses some")
        return lines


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
