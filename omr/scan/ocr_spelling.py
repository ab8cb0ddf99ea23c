"""The recogniser's usual slips in the words of music."""

import re

from scorewright.omr.assemble.vocabulary import is_direction

# What it may have read -> what is printed.
_LOOKALIKES = {"e": "co", "c": "e", "r": "cg", "o": "ce", "l": "it", "i": "l", "1": "li", "I": "l", "u": "n", "n": "u"}
_MENDED = [(re.compile(r"^N[?°']\.?$"), "No."), (re.compile(r"^(C|F|V|Vc|Vio)[1I](?=[.(])"), r"\1l")]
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
    trials = (
        text[:n] + other + text[n + 1 :] for n, letter in enumerate(text) for other in _LOOKALIKES.get(letter, "")
    )
    return next(filter(is_direction, trials), text)
