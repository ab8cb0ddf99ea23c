"""The recogniser's usual slips in the words of music."""

import re
from collections.abc import Iterator, Sequence

from scorewright.core.instruments.matching import match_name
from scorewright.omr.model.performance_words import is_direction

# What it may have read -> what is printed.
_LOOKALIKES = {
    "e": "co",
    "c": "e",
    "r": "cg",
    "o": "ce",
    "l": "it",
    "i": "l",
    "1": "li",
    "I": "l",
    "u": "n",
    "n": "u",
} | {"U": "O", "0": "O", "G": "C", "F": "E"}
_MENDED = [
    (re.compile(r"^N[?°']\.?$"), "No."),
    (re.compile(r"^(C|F|V|Vc|Vio)[1I](?=[.(])"), r"\1l"),
    (re.compile(r"^[ce]r[ce]s[ce]\.$"), "cresc."),
]
_BEATS = {"J": 4, "♩": 4, "d": 2, "♪": 8}
# A shorter word may well be another that differs by one letter.
LEAST_LETTERS, LEAST_SUNG_LETTERS = 4, 7


def with_beat(text: str, following: str) -> str:
    """The note of a metronome mark reads as a letter. The plan writes its value."""
    found = re.fullmatch(r"(.*\(|)([J♩d♪])(\.?)(=.*|)", text)
    if not found or not (found[4] or following.startswith("=")):
        return text
    return f"{found[1]}{_BEATS[found[2]]}{found[3]}{found[4]}"


def respelled(text: str, *, may_be_sung: bool) -> str:
    for pattern, right in _MENDED:
        text = pattern.sub(right, text)
    if is_direction(text) or sum(map(str.isalpha, text)) < (LEAST_SUNG_LETTERS if may_be_sung else LEAST_LETTERS):
        return text
    return next(filter(is_direction, _slips(text)), text if may_be_sung else _parted(text))


def _parted(text: str) -> str:
    """Italic words lean into the space between them."""
    for cut in range(len(text) - 2, 2, -1):
        if is_direction(text[:cut]) and all(map(is_direction, (rest := _parted(text[cut:])).split())):
            return f"{text[:cut]} {rest}"
    return text


def as_part_name(words: Sequence[str]) -> str:
    """Capitals spaced out over a margin read as several words."""
    spaced, closed = " ".join(words), "".join(words)
    first = (closed, f"{closed}.") if closed.isupper() and len(words) > 2 else ()
    trials = (*first, spaced, closed, *_slips(spaced)) if len(closed) >= LEAST_LETTERS else ()
    return next((trial for trial in trials if match_name(trial)), spaced)


def _slips(text: str) -> Iterator[str]:
    return (text[:n] + other + text[n + 1 :] for n, letter in enumerate(text) for other in _LOOKALIKES.get(letter, ""))
