"""The words that put a capo on a fret, such as "Capo 2", "capo III" and "Capo on 3rd fret"."""

import re

_CAPO = re.compile(
    r"(?<![Dd]a )\b(?i:capo(?:dastr[eo]|tasto)?|kapo|cejilla)\W{1,3}(?i:(?:on|at|fret|fr)\.? )*(\d{1,2}|[IVX]{1,4}\b)"
)
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


def capo_in(text: str) -> int:
    """The capo's fret, or 0 if the words name none."""
    fret = found[1] if (found := _CAPO.search(text)) else "0"
    number = int(fret) if fret.isdecimal() else _ROMAN.index(fret) + 1 if fret in _ROMAN else 0
    return number if number <= len(_ROMAN) else 0
