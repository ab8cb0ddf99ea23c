"""Correcting the recogniser's usual misreadings of musical terms and part names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from scorewright.core.instruments.matching import match_name
from scorewright.omr.model.performance_words import is_direction
from scorewright.omr.model.symbols import Word

# What it may have read -> what is printed.
_LOOKALIKES = {"e": "co", "c": "e", "r": "cg", "o": "ce", "l": "it", "i": "l", "1": "li", "I": "l", "u": "n", "n": "u"}
_LOOKALIKES |= {"U": "O", "0": "O", "G": "C", "F": "E"}
_REPLACEMENTS = [
    (re.compile(r"^N[?°']\.?$"), "No."),
    (re.compile(r"^(C|F|V|Vc|Vio)[1I](?=[.(])"), r"\1l"),
    (re.compile(r"^[ce]r[ce]s[ce]\.$"), "cresc."),
    # A chord's small seven, and its small flat.
    (re.compile(r"^([A-H][b#♭♯]?(?:maj|m|dim))\?$"), r"\g<1>7"),
    (re.compile(r"^([A-H][b#♭♯]?(?:m|maj)?[79]\(?)[06o](?=(5|9|13)\b)"), r"\1b"),
]
_WIDTHS = {**dict.fromkeys("iljt.,;:!'’ ()", 0.55), **dict.fromkeys("frsIJ", 0.72), **dict.fromkeys("acez", 0.9)}
_WIDTHS |= {"m": 1.55, "w": 1.45, "M": 1.8, "W": 1.85}
_BEATS = {"J": "♩", "♩": "♩", "d": "\U0001d15e", "♪": "♪"}
# A shorter word may well be another that differs by one letter.
LEAST_LETTERS, LEAST_SUNG_LETTERS = 4, 7


def width_of(text: str) -> int:
    """Its length in Latin letters. A Chinese or Japanese character is a whole syllable, and counts as two."""
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in text)


def letter_width(letter: str) -> float:
    """Roughly, in widths of an n."""
    return _WIDTHS.get(letter, 1.35 if letter.isupper() else width_of(letter))


def count_letters(text: str) -> int:
    return width_of("".join(filter(str.isalpha, text)))


def restore_dots(words: Sequence[Word]) -> None:
    """Read a dotless i as an i that has lost its dot, unless the page has other Turkish letters."""
    if not any(letter in "ğşĞŞİ" for word in words for letter in word.text):
        for word in words:
            word.text = word.text.replace("ı", "i")


def with_beat(text: str, following: str) -> str:
    """Replace a metronome mark's note, which is read as a letter, with the sign for that note."""
    found = re.fullmatch(r"(.*\(|)([J♩d♪])(\.?)(=.*|)", text)
    if not found or not (found[4] or following.startswith("=")):
        return text
    return f"{found[1]}{_BEATS[found[2]]}{found[3]}{found[4]}"


def respelled(text: str, *, may_be_sung: bool) -> str:
    for pattern, right in _REPLACEMENTS:
        text = pattern.sub(right, text)
    if is_direction(text) or count_letters(text) < (LEAST_SUNG_LETTERS if may_be_sung else LEAST_LETTERS):
        return text
    return next(filter(is_direction, _lookalikes(text)), text if may_be_sung else _split(text))


def _split(text: str) -> str:
    """Split directions that were read as one word, as happens when italics lean into the space."""
    for cut in range(len(text) - 2, 2, -1):
        if is_direction(text[:cut]) and all(map(is_direction, (rest := _split(text[cut:])).split())):
            return f"{text[:cut]} {rest}"
    return text


def as_part_name(words: Sequence[str]) -> str:
    """Join the words into a known part name if possible. Widely spaced capitals are read as several words."""
    if len(words) > 1 and re.fullmatch(r"(H|[Il]{2})\.?", words[-1]) and "in" not in words:
        words = [*words[:-1], re.sub(r"\w+", "II", words[-1])]
    spaced, closed = " ".join(words), "".join(words)
    first = (closed, f"{closed}.") if closed.isupper() and len(words) > 2 else ()
    trials = (
        (*first, spaced, closed, *_lookalikes(spaced), *_with_first_letter(closed))
        if len(closed) >= LEAST_LETTERS
        else ()
    )
    return next((trial for trial in trials if match_name(trial)), spaced)


def _with_first_letter(text: str) -> list[str]:
    """The V of a part name is a thick stroke and a hairline, and is often lost."""
    return [f"V{text}"] if text.lower().startswith("iol") else []


def _lookalikes(text: str) -> Iterator[str]:
    return (text[:n] + other + text[n + 1 :] for n, letter in enumerate(text) for other in _LOOKALIKES.get(letter, ""))
