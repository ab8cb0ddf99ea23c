"""Saying what is wrong with the fields of a plan, an edit or a call, and what may have been meant."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from pydantic import BaseModel, ValidationError

from scorewright.core.findings import Finding


def suggest(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = get_close_matches(word.lower(), choices, n=2)
    return f"did you mean {' or '.join(close)}?" if close else f"use one of {', '.join(choices[:40])}"


def schema_problems(error: ValidationError, fields: Iterable[str], bar: int | None = None) -> Iterator[Finding]:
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
            yield Finding(f"{place}: unknown field; {suggest(path[-1], fields)}", bar)
        elif detail["type"] == "missing":
            yield Finding(f"{place}: is missing; add it", bar)
        elif detail["type"] == "value_error":
            yield Finding(f"{place}: {detail['msg'].removeprefix('Value error, ')}", bar)
        elif bar and path and path[0] not in fields:
            yield Finding(f"{place}: a staff takes a string, or a list with a string for each voice", bar)
        else:
            message = detail["msg"].replace("Input should", "should")
            yield Finding(f"{place}: {message}, not {str(detail['input'])[:40]!r}", bar)


def field_names(*models: type[BaseModel]) -> list[str]:
    return list(dict.fromkeys(name for model in models for name in model.model_fields))
