"""Figured bass, between its printed text and MusicXML's terms."""

import re
from typing import NamedTuple

from scorewright.core.notation.pitch import ACCIDENTAL_SYNONYMS

FIGURE_SIGNS = {"#": "sharp", "b": "flat", "n": "natural", "##": "double-sharp", "bb": "flat-flat"}
FIGURE_SIGNS |= {"+": "cross", "/": "slash", "\\": "backslash"}
_FIGURE = re.compile(r"([(\[]?)(##?|bb?|n|\+|)([()\[\]]?)(\d{0,2})([()\[\]]?)(##?|bb?|n|[+/\\]|)([)\]]?)(_?)")


class Figure(NamedTuple):
    before: str
    number: str
    after: str
    # A continuation line follows.
    extends: bool
    # What stands before, between and after its three parts: a round or square bracket, or "".
    brackets: tuple[str, ...] = ("", "", "", "")

    @classmethod
    def parse(cls, text: str) -> "Figure":
        if not (found := _FIGURE.fullmatch(text)):
            raise ValueError(f"{text!r} is no figure")
        return cls(found[2], found[4], found[6], bool(found[8]), found.group(1, 3, 5, 7))

    def __str__(self) -> str:
        parts = (self.before, self.number, self.after, "_" if self.extends else "")
        return "".join(bracket + part for bracket, part in zip(self.brackets, parts, strict=True))


def parse_figures(text: str) -> list[Figure]:
    """The figures from the top down. A bracket may close on a later figure, as in "(6 4)"."""
    words = re.split(r"[\s,]+", text.strip().translate(ACCIDENTAL_SYNONYMS))
    brackets = "".join(re.findall(r"[()\[\]]", text))
    if not all(map(_FIGURE.fullmatch, words)) or not re.fullmatch(r"(\(\)|\[\])*", brackets):
        raise ValueError(f"{text!r} is no figured bass; write the figures from the top, as in '6 #4 2' or '(6) [#]4'")
    return [Figure.parse(word) for word in words]
