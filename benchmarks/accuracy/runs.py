"""The measurements of a run, how they are pooled, and how they are saved."""

from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel, ValidationError

from benchmarks.scoring.notes import Difference
from scorewright.core.errors import InputError
from scorewright.core.storage.files import write_atomically

SHARES = ("notes", "pitch", "bars", "marks", "details")
# What a score needs to be fit to use, beside the right number of bars and all that its case expects.
FIT_NOTES, FIT_DETAILS = 0.995, 0.95


class Doubts(BaseModel):
    """Counts of bars, which say how well the doubts point to the wrong ones."""

    bars: int
    doubted: int = 0
    undoubted: int = 0
    wrong_undoubted: list[int] = []


class Look(BaseModel):
    """The score's pages and lines, and the source's pages of music and lines."""

    pages: int
    lines: int
    source_pages: int
    source_lines: int
    # Of the score's staves, as a share of the source's.
    size: float

    @property
    def has_source_breaks(self) -> bool:
        return (self.pages, self.lines) == (self.source_pages, self.source_lines)


class Measurement(BaseModel):
    """How one case came out."""

    book: str = ""
    # The case's weight in pooled figures.
    truth_notes: int = 0
    # By the names in SHARES. A share that the case's truth cannot judge is left out.
    shares: dict[str, float] = {}
    doubts: Doubts | None = None
    look: Look | None = None
    # What makes the score unfit whatever its shares: a failure, a wrong number of bars, an unmet expectation.
    faults: list[str] = []
    differences: list[Difference] = []

    def reaches(self, notes: float, details: float) -> bool:
        return not self.faults and self.shares.get("notes", 1) >= notes and self.shares.get("details", 1) >= details

    @property
    def verdict(self) -> str:
        if self.reaches(notes=1, details=1):
            return "exact"
        return "fit" if self.reaches(FIT_NOTES, FIT_DETAILS) else "unfit"

    @property
    def all_differences(self) -> list[Difference]:
        return [*(Difference(0, fault) for fault in self.faults), *self.differences]


class Run(BaseModel):
    cases: dict[str, Measurement]

    @classmethod
    def load(cls, path: Path) -> "Run":
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            raise InputError(f"{path}: is no saved run; make one with --save") from None

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, self.model_dump_json(indent=1))


def pooled(cases: Collection[Measurement]) -> dict[str, float]:
    """Each share's mean, weighted by the truths' notes, the doubts' figures over all bars, and the look's by case."""
    figures = {}
    for name in SHARES:
        counted = [case for case in cases if name in case.shares]
        if weight := sum(case.truth_notes for case in counted):
            figures[name] = sum(case.truth_notes * case.shares[name] for case in counted) / weight
    doubts = [case.doubts for case in cases if case.doubts]
    if undoubted := sum(each.undoubted for each in doubts):
        figures["undoubted right"] = 1 - sum(len(each.wrong_undoubted) for each in doubts) / undoubted
    if bars := sum(each.bars for each in doubts):
        figures["doubted"] = sum(each.doubted for each in doubts) / bars
    if looks := [case.look for case in cases if case.look]:
        figures["same breaks"] = sum(look.has_source_breaks for look in looks) / len(looks)
        figures["size"] = sum(look.size for look in looks) / len(looks)
    return figures
