"""What a case expects of its result, beside a truth or in place of one."""

import re
from collections.abc import Iterator

from pydantic import BaseModel

from benchmarks.musicxml import Element
from benchmarks.scoring.details import letters_and_digits, read_details

# Each family of instruments, by its last General MIDI program.
_FAMILIES = {
    8: "piano",
    16: "mallets",
    24: "organ",
    32: "guitar",
    40: "bass",
    52: "strings",
    55: "voice",
    64: "brass",
    72: "reed",
    128: "other",
}


class Expectations(BaseModel, extra="forbid"):
    bars: int | None = None
    title: str | None = None
    # A regular expression for the parts' families, from the top: "voice voice (piano|organ)".
    sounds: str | None = None
    # Regular expressions, each for the kind and value of some detail: "tempo 120".
    has: list[str] = []
    # Kinds of detail.
    lacks: list[str] = []
    # For a book: the titles of its pieces.
    pieces: list[str] = []

    def unmet(self, score: Element) -> Iterator[str]:
        details = read_details(score)
        lines = [f"{detail.kind} {detail.value}" for detail in details]
        yield from (f"no {wanted}" for wanted in self.has if not any(re.fullmatch(wanted, line) for line in lines))
        yield from (f"a stray {kind}" for kind in self.lacks if any(detail.kind == kind for detail in details))
        if self.bars is not None and f"bars {self.bars}" not in lines:
            yield f"{lines[0]}, not {self.bars}"
        sounds = " ".join(map(_family, score.iter("score-part")))
        if self.sounds is not None and not re.fullmatch(self.sounds, sounds):
            yield f"sounds: {sounds}, not {self.sounds}"
        credits = [letters_and_digits(words.text) for words in score.iterfind("credit/credit-words")]
        if self.title is not None and credits.count(letters_and_digits(self.title)) != 1:
            yield "the title is not there once"

    def unmet_by_pieces(self, titles: list[str]) -> Iterator[str]:
        """A title may have a number or the like before it."""
        found, wanted = list(map(letters_and_digits, titles)), list(map(letters_and_digits, self.pieces))
        if len(found) != len(wanted) or not all(map(str.endswith, found, wanted)):
            yield f"the pieces are {titles}, not {self.pieces}"


def _family(part: Element) -> str:
    if part.find(".//midi-unpitched") is not None:
        return "drums"
    program = int(part.findtext(".//midi-program") or 1)
    return next(name for last, name in _FAMILIES.items() if program <= last)
