"""Chord symbols and figured bass, between their printed text and MusicXML's terms."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from scorewright.core.notation.pitch import ACCIDENTAL_SYNONYMS

# MusicXML kind -> its spellings, the usual one first.
KINDS = {
    "major": ("", "M", "maj", "Maj"),
    "minor": ("m", "min", "mi", "-"),
    "augmented": ("aug", "+"),
    "diminished": ("dim", "o", "°"),
    "dominant": ("7",),
    "major-seventh": ("maj7", "Maj7", "M7", "ma7", "Δ7", "Δ", "^7"),
    "minor-seventh": ("m7", "min7", "mi7", "-7"),
    "diminished-seventh": ("dim7", "o7", "°7"),
    "augmented-seventh": ("aug7", "+7", "7+"),
    "half-diminished": ("m7b5", "ø7", "ø", "-7b5", "min7b5"),
    "major-minor": ("mMaj7", "m(maj7)", "mM7", "mmaj7"),
    "major-sixth": ("6", "maj6", "M6"),
    "minor-sixth": ("m6", "min6", "-6"),
    "dominant-ninth": ("9",),
    "major-ninth": ("maj9", "Maj9", "M9"),
    "minor-ninth": ("m9", "min9", "-9"),
    "dominant-11th": ("11",),
    "major-11th": ("maj11", "Maj11", "M11"),
    "minor-11th": ("m11", "min11", "-11"),
    "dominant-13th": ("13",),
    "major-13th": ("maj13", "Maj13", "M13"),
    "minor-13th": ("m13", "min13", "-13"),
    "suspended-second": ("sus2",),
    "suspended-fourth": ("sus4", "sus"),
    "power": ("5",),
    "Neapolitan": ("N6",),
    "Italian": ("It6",),
    "French": ("Fr6",),
    "German": ("Ger6",),
    "pedal": ("ped",),
    "Tristan": ("Tristan",),
}
NO_CHORD = "N.C."
_KIND_OF = {spelling: kind for kind, spellings in KINDS.items() for spelling in spellings}
_SYMBOL = re.compile(r"([A-G])(##?|bb?|)(.*?)(?:/([A-G])(##?|bb?|))?")
_DEGREE = re.compile(r"[ (,/]*(add|no|omit|sus|)([#b]?)(2|3|4|5|6|7|9|11|13|1)\)?")
_SIGNS = str.maketrans({"♯": "#", "♭": "b"})


@dataclass(frozen=True)
class ChordSymbol:
    root: tuple[str, int]
    kind: str
    # All that is printed between the root and the bass.
    text: str
    # (degree, alteration, add | alter | subtract)
    degrees: tuple[tuple[int, int, str], ...] = ()
    bass: tuple[str, int] | None = None


def parse_chord(text: str) -> ChordSymbol:
    """A quality that we do not know is kept as text, with the kind "other"."""
    if text.replace(".", "").upper() == "NC":
        return ChordSymbol(("C", 0), "none", NO_CHORD)
    if not (found := _SYMBOL.fullmatch(text.strip().translate(_SIGNS))):
        raise ValueError(
            f"{text!r} is no chord symbol; start with a root, as in F#m7/A (H is B), or use !tech for text"
        )
    kind, degrees = _quality(found[3])
    bass = (found[4], _alter(found[5])) if found[4] else None
    return ChordSymbol((found[1], _alter(found[2])), kind, found[3], degrees, bass)


def _alter(sign: str) -> int:
    return sign.count("#") - sign.count("b")


def _quality(text: str) -> tuple[str, tuple[tuple[int, int, str], ...]]:
    spelling = max((spelling for spelling in _KIND_OF if text.startswith(spelling)), key=len)
    rest = re.sub(r"sus(?!\d)", "sus4", text[len(spelling) :])
    if _DEGREE.sub("", rest):
        return "other", ()
    degrees = []
    for word, sign, number in _DEGREE.findall(rest):
        action = "subtract" if word in ("no", "omit") else "alter" if sign and number == "5" and not word else "add"
        degrees += [(int(number), _alter(sign), action), *([(3, 0, "subtract")] if word == "sus" else [])]
    return _KIND_OF[spelling], tuple(degrees)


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

    def __str__(self) -> str:
        parts = (self.before, self.number, self.after, "_" if self.extends else "")
        return "".join(bracket + part for bracket, part in zip(self.brackets, parts, strict=True))


def parse_figures(text: str) -> list[Figure]:
    """The figures from the top down. A bracket may close on a later figure, as in "(6 4)"."""
    found = [_FIGURE.fullmatch(word) for word in re.split(r"[\s,]+", text.strip().translate(ACCIDENTAL_SYNONYMS))]
    brackets = "".join(re.findall(r"[()\[\]]", text))
    if not all(found) or not re.fullmatch(r"(\(\)|\[\])*", brackets):
        raise ValueError(f"{text!r} is no figured bass; write the figures from the top, as in '6 #4 2' or '(6) [#]4'")
    return [Figure(each[2], each[4], each[6], bool(each[8]), each.group(1, 3, 5, 7)) for each in found if each]
