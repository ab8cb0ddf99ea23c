"""Telling the hyphens on a scan from the extenders, and both from specks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from scorewright.omr.model.performance_words import is_direction
from scorewright.omr.model.symbols import Box, Word

# In ems. A longer dash is an extender.
LONGEST_HYPHEN, FARTHEST_HYPHEN = 1.0, 3.0
# In ems: how far over the baseline a modern hyphen is at least, and an extender at most; and the shortest extender.
LEAST_RISE, HIGHEST_EXTENDER, SHORTEST_EXTENDER = 0.19, 0.07, 0.3
# In widths of the page's usual hyphen, which so many hyphens show.
LEAST_HYPHEN_SHARE, MOST_HYPHEN_SHARE, LEAST_HYPHENS = 0.55, 1.35, 5


class Dash(NamedTuple):
    word: Word
    # In ems over the baseline.
    rise: float


def dashes_after(words: Sequence[Word], boxes: dict[Box, float], main: Word) -> list[Dash]:
    """The first dash after each word. Later ones add nothing, and may be specks. `boxes` gives each one's baseline."""
    found = []
    for word, following in zip(words, [*words[1:], None], strict=True):
        end = following.box.left if following else word.box.right + FARTHEST_HYPHEN * main.size
        box = min((box for box in boxes if word.box.x < box.left < end and box.right > word.box.right), default=None)
        if box and word.text[-1] not in ".=":
            baseline = boxes[box]
            if (
                following
                and word.text[-1].isdigit()
                and following.text[0].isdigit()
                and end - word.box.right < 1.2 * main.size
            ):
                # A range of years or bars has no spaces.
                box = box._replace(left=word.box.right, right=min(end, word.box.right + 0.99 * main.size))
            is_hyphen = box.width < LONGEST_HYPHEN * main.size and word.text[-1] not in ",;:!?"
            found.append(Dash(replace(main, text="-" if is_hyphen else "_", box=box), (baseline - box.y) / main.size))
    return found + (list(_stops_as_hyphens(words, main)) if len(found) > 1 else [])


def _stops_as_hyphens(words: Sequence[Word], main: Word) -> Iterator[Dash]:
    """Take the full stop off each syllable before a small letter. An old print's hyphen is as short and as low."""
    for word, following in pairwise(words):
        are_syllables = re.fullmatch(r"[^\W\d]{2,}\. [^\W\dA-Z]{2}.*", f"{word.text} {following.text}")
        is_near = following.box.left - word.box.right < FARTHEST_HYPHEN * main.size
        if are_syllables and is_near and not (word.italic or is_direction(word.text)):
            edge = word.box.right - SHORTEST_EXTENDER / 2 * main.size
            box = word.box._replace(left=edge, top=word.baseline - 1)
            word.text, word.box = word.text[:-1], word.box._replace(right=edge)
            yield Dash(replace(main, text="-", box=box), 0)


def settle_dashes(dashes: Sequence[Dash]) -> list[Word]:
    """Old prints set hyphens on the baseline. Where many are higher, a dash there is an extender or a broken serif."""
    hyphens = [dash for dash in dashes if dash.word.text == "-"]
    high = [word.box.width / word.size for word, rise in hyphens if rise > LEAST_RISE]
    if 3 * len(high) <= len(hyphens):
        widths = [word.box.width / word.size for word, _ in hyphens]
        longest = MOST_HYPHEN_SHARE * median(widths) if len(widths) >= LEAST_HYPHENS else LONGEST_HYPHEN
        return [word if word.box.width / word.size < longest else replace(word, text="_") for word, _ in dashes]
    # Modern hyphens are all alike, and specks are shorter.
    shortest = LEAST_HYPHEN_SHARE * median(high)
    return [
        word if rise > HIGHEST_EXTENDER else replace(word, text="_")
        for word, rise in dashes
        if word.box.width / word.size > (shortest if rise > HIGHEST_EXTENDER else SHORTEST_EXTENDER)
    ]
