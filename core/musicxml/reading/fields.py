"""Numbers and words out of MusicXML elements. A malformed number raises ValueError."""

import re
from fractions import Fraction

from lxml import etree

Element = etree._Element

_DECIMAL = re.compile(r"[-+]?(\d{1,15}(\.\d{0,20})?|\.\d{1,20})")


def words(element: Element, path: str = ".") -> str:
    return (element.findtext(path) or "").strip()


def fraction(element: Element, path: str, default: int = 0) -> Fraction:
    if not (text := words(element, path)):
        return Fraction(default)
    if not _DECIMAL.fullmatch(text):
        raise ValueError(f"<{path}> on line {element.sourceline} is {text[:20]!r}, not a number")
    return Fraction(int(text)) if text.isdecimal() else Fraction(text)


def integer(element: Element, path: str, default: int = 0) -> int:
    return round(fraction(element, path, default))


def numeric_attribute(element: Element, name: str, default: float = 0) -> float:
    text = element.get(name, "").strip()
    return float(text) if _DECIMAL.fullmatch(text) else default
