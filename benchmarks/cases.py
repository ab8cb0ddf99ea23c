"""A case is a folder with some pages and what they hold. README.md in this folder gives the format."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from pydantic import BaseModel, ValidationError

from benchmarks.scoring.expectations import Expectations
from scorewright.core.errors import InputError, UsageError

# The option that chooses among cases.
Only = Annotated[tuple[str, ...], Parameter(consume_multiple=True)]


class Facts(BaseModel):
    """The keys of case.json that measuring uses. Any others are for people."""

    book: str = ""
    source_repo: str = ""
    marks_reliable: bool = True
    # Kinds of detail in which the truth differs from its pages.
    ignore: list[str] = []
    expect: Expectations | None = None


@dataclass(frozen=True)
class Case:
    folder: Path
    facts: Facts

    @classmethod
    def open(cls, folder: Path) -> "Case":
        record = folder / "case.json"
        try:
            facts = Facts.model_validate_json(record.read_text("utf-8-sig")) if record.exists() else Facts()
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
            raise InputError(f"{record}: does not describe a case", problems) from None
        return cls(folder.resolve(), facts)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def book(self) -> str:
        return self.facts.book or self.facts.source_repo or self.folder.parent.name

    @property
    def inputs(self) -> list[Path]:
        return sorted(self.folder.glob("input*"))

    @property
    def truth(self) -> Path | None:
        path = self.folder / "truth.musicxml"
        return path if path.exists() else None


def find_cases(folders: Sequence[Path], only: Sequence[str] = ()) -> list[Case]:
    """The cases in these folders, or the folders themselves. `only` keeps those whose name or book has such a text."""
    cases: dict[str, Case] = {}
    for folder in folders:
        if not (found := sorted({page.parent for page in [*folder.glob("input*")] or folder.glob("*/input*")})):
            raise InputError(f"{folder}: holds no case; a case is a folder with files named input*")
        for case in map(Case.open, found):
            if cases.setdefault(case.name, case).folder != case.folder:
                raise UsageError(f"{case.folder} and {cases[case.name].folder} have one name; measure them apart")
    chosen = [case for case in cases.values() if not only or any(t in case.name or t in case.book for t in only)]
    if not chosen:
        raise UsageError(f"no case has {' or '.join(only)} in its name or its book")
    return chosen
