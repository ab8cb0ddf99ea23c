"""Chord symbols: a root, a quality and perhaps a bass, in any of the ways that people write them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

from scorewright.core.notation.chord_names import SYLLABIC, Naming, NoteName, format_note, split_note
from scorewright.core.notation.chord_qualities import Quality, parse_quality, semitones_of

NO_CHORD = "N.C."
_NO_CHORD = re.compile(r"(?i:n\.? ?c\.?|no chord|n/c)")
_ALIKE = {"#": "♯", "b": "♭", "##": "𝄪", "bb": "𝄫", "-": "−–—‐⁻", "+": "⁺", "Δ": "△∆^▵", "°": "º˚ο○◦", "ø": "Ø⌀∅"}
_SIGNS = str.maketrans(
    {other: sign for sign, others in _ALIKE.items() for other in others}
    | dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", strict=True))
)


@dataclass(frozen=True)
class ChordSymbol:
    # None for N.C.
    root: NoteName | None
    # All that is printed between the root and the bass.
    text: str
    quality: Quality
    bass: NoteName | None = None
    # In brackets: a capo chord or an optional one, which is printed and not played.
    is_enclosed: bool = False

    @property
    def is_understood(self) -> bool:
        return self.quality.kind != "other"

    @property
    def sound(self) -> Hashable:
        """A value that is equal for two spellings of one chord."""
        return self.root, semitones_of(self.quality) if self.root and self.is_understood else self.text, self.bass

    def spelt(self, naming: Naming = "english") -> str:
        text = self.text
        if self.root:
            root = format_note(self.root, naming)
            # The flat of C(b5) must not become the root's.
            if split_note(root + text, naming) != (self.root, text):
                text = f"({text})"
            text = root + text + (f"/{format_note(self.bass, naming)}" if self.bass else "")
        return f"({text})" if self.is_enclosed else text


def plain_signs(text: str) -> str:
    """The text with one character for each sign that fonts have several of."""
    return text.translate(_SIGNS)


@lru_cache(maxsize=4096)
def parse_chord(text: str, naming: Naming = "english") -> ChordSymbol:
    """A quality that is not understood is kept as text. Raises ValueError if there is no root."""
    plain = plain_signs(text).strip()
    is_enclosed = plain[:1] + plain[-1:] in ("()", "[]")
    if is_enclosed:
        plain = plain[1:-1].strip()
    if _NO_CHORD.fullmatch(plain):
        return ChordSymbol(None, NO_CHORD, Quality("none"), None, is_enclosed)
    if not (start := split_note(plain, naming)):
        raise ValueError(f"{text!r} is no chord symbol; start with a root, as in F#m7/A, or use !tech for text")
    root, quality = start
    before, slash, after = quality.rpartition("/")
    after = after.strip()
    bass = split_note(after[:1].upper() + after[1:], naming) if slash else None
    if bass and not bass[1]:
        quality = before
    quality = quality.strip()
    if naming in SYLLABIC:
        # Where chords are named do-re-mi, 7+ is the major seventh.
        quality = re.sub(r"^(m|-|)7\+(?!\d)", r"\1maj7", quality)
    return ChordSymbol(root, quality, parse_quality(quality), bass[0] if bass and not bass[1] else None, is_enclosed)
