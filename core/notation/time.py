"""Musical time, as whole numbers of ticks: exact like fractions, and many times quicker."""

from fractions import Fraction
from functools import cache, lru_cache
from math import lcm

Ticks = int

# Divides by any tuplet up to 64 notes, by the nestings that music uses, and down to dotted 1024ths within them.
WHOLE: Ticks = lcm(*range(1, 65)) * 2**14 * 3**2 * 5 * 7
QUARTER: Ticks = WHOLE // 4
MAX_DOTS = 4

# Note values by their names in the plan, longest first.
VALUES: dict[str, Ticks] = {"maxima": 8 * WHOLE, "long": 4 * WHOLE, "breve": 2 * WHOLE} | {
    str(2**power): WHOLE // 2**power for power in range(11)
}


@cache
def value_length(value: str, dots: int = 0) -> Ticks:
    return 2 * VALUES[value] - (VALUES[value] >> dots)


_BY_LENGTH = {value_length(value, dots): (value, dots) for value in VALUES for dots in range(MAX_DOTS + 1)}


def value_of(length: Ticks) -> tuple[str, int] | None:
    """The one note value, with its dots, that lasts `length`."""
    return _BY_LENGTH.get(length)


@cache
def beam_count(value: str) -> int:
    return max(0, int(value).bit_length() - 3) if value.isdecimal() else 0


def to_ticks(wholes: Fraction) -> Ticks:
    return round(wholes * WHOLE)


def format_count(length: Ticks, unit: Ticks) -> str:
    """`length` as a number of `unit`s, such as 3, 2.5 or 2+1/3."""
    whole, part = divmod(Fraction(length, unit), 1)
    if not part:
        return str(whole)
    if part.denominator in (2, 4, 8):
        return str(float(whole + part))
    return f"{whole}+{part}" if whole else str(part)


@lru_cache(maxsize=4096)
def format_wholes(length: Ticks) -> str:
    wholes = Fraction(length, WHOLE)
    return f"{wholes.numerator}/{wholes.denominator}"


def format_beat(onset: Ticks, beat: Ticks) -> str:
    return format_count(onset + beat, beat)
