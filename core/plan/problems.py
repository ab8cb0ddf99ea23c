"""What is wrong with a plan, and where."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from pydantic import BaseModel, ValidationError

MAX_LISTED = 60


@dataclass(frozen=True)
class Problem:
    """An error stops a build; a warning asks for a look at the page."""

    message: str
    bar: int | None = None
    staff: str | None = None
    voice: int | None = None
    token: str | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = [self.bar and f"bar {self.bar}", self.staff, self.voice and f"voice {self.voice}"]
        where = ", ".join(filter(None, map(_text, [*place, self.token and f"`{self.token}`"]))) or "header"
        return f"{self.severity}: {where}: {self.message}"


def _text(piece: object) -> str:
    return str(piece) if piece else ""


def most_pressing(problems: Iterable[Problem]) -> tuple[list[Problem], int]:
    """Errors first, in the order of the bars, and not more than a reader can use; then how many are left out."""
    ordered = sorted(dict.fromkeys(problems), key=lambda problem: (problem.severity, problem.bar or 0))
    return ordered[:MAX_LISTED], len(ordered[MAX_LISTED:])


def describe(problems: Iterable[Problem]) -> list[str]:
    listed, unlisted = most_pressing(problems)
    return [*map(str, listed), *[f"and {unlisted} more; mend these first"] * bool(unlisted)]


def suggest(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = get_close_matches(word.lower(), choices, n=2)
    return f"did you mean {' or '.join(close)}?" if close else f"use one of {', '.join(choices[:40])}"


def schema_problems(error: ValidationError, fields: Iterable[str], bar: int | None = None) -> Iterator[Problem]:
    """One problem a field, however many branches of its type failed."""
    seen = set()
    fields = list(fields)
    for detail in error.errors(include_url=False):
        path = [str(step + 1 if isinstance(step, int) else step) for step in detail["loc"]]
        # An unknown field is the writer's own word, even if it looks like the name of a type's branch.
        own = [path.pop()] if detail["type"] == "extra_forbidden" else []
        path = [step for step in path if step not in ("str", "int") and not any(sign in step for sign in "[(")] + own
        if (place := " ".join(path)) in seen:
            continue
        seen.add(place)
        if detail["type"] == "extra_forbidden":
            yield Problem(f"{place}: unknown field; {suggest(path[-1], fields)}", bar)
        elif detail["type"] == "missing":
            yield Problem(f"{place}: is missing; add it", bar)
        elif bar and path and path[0] not in fields:
            yield Problem(f"{place}: a staff takes a string, or a list with a string for each voice", bar)
        else:
            message = detail["msg"].removeprefix("Value error, ").replace("Input should", "should")
            yield Problem(f"{place}: {message}, not {str(detail['input'])[:40]!r}", bar)


def field_names(*models: type[BaseModel]) -> list[str]:
    return list(dict.fromkeys(name for model in models for name in model.model_fields))
