"""Counts and shortened lists, as messages give them."""

from collections.abc import Sequence


def plural(count: int, noun: str, many: str = "") -> str:
    """The noun as it stands after `count`. `many` is for a plural that does not just add an s."""
    return noun if count == 1 else many or f"{noun}s"


def counted(count: int, noun: str, many: str = "") -> str:
    """As in "1 bar" and "1,200 bars"."""
    return f"{count:,} {plural(count, noun, many)}"


def shortened(lines: Sequence[str], limit: int) -> list[str]:
    """The first `limit` lines, then "and 3 more" if any are left out."""
    if len(lines) <= limit:
        return list(lines)
    return [*lines[:limit], f"and {len(lines) - limit:,} more"]
