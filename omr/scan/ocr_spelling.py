"""The recogniser's usual slips in the words of music."""

import re

from scorewright.omr.assemble.vocabulary import is_direction

# What it may have read -> what is printed.
_LOOKALIKES = {"e": "co", "c": "e", "r": "cg", "o": "ce", "l": "it", "i": "l", "1": "li", "I": "l", "u": "n", "n": "u"}
_MENDED = [(re.compile(r"^N[?°']\.?$"), "No."), (re.compile(r"^(C|F|V|Vc|Vio)[1I](?=\.)"), r"\1l")]
LEAST_LETTERS = 4


def respelled(text: str, *, may_be_sung: bool) -> str:
    for pattern, right in _MENDED:
        text = pattern.sub(right, text)
    if may_be_sung or is_direction(text) or sum(map(str.isalpha, text)) < LEAST_LETTERS:
        return text
    trials = (
        text[:n] + other + text[n + 1 :] for n, letter in enumerate(text) for other in _LOOKALIKES.get(letter, "")
    )
    return next(filter(is_direction, trials), text)
