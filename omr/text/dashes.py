"""Telling the hyphens on a scan from the extenders, and both from specks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from scorewright.omr.model.symbols import Box, Word

# In ems. A longer dash is an extender.
LONGEST_HYPHEN, FARTHEST_HYPHEN = 1.0, 3.0
# In ems: how far over the baseline a modern hyphen is at least, and an extender at most; and the shortest extender.
LEAST_RISE, HIGHEST_EXTENDER, SHORTEST_EXTENDER = 0.19, 0.07, 0.3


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
    return found


def settle_dashes(dashes: Sequence[Dash]) -> list[Word]:
    """Old prints set hyphens on the baseline. Where many are higher, a dash there is an extender or a broken serif."""
    rises = [dash.rise for dash in dashes if dash.word.text == "-"]
    are_high = 3 * sum(rise > LEAST_RISE for rise in rises) > len(rises)
    low = [word for word, rise in dashes if are_high and rise < HIGHEST_EXTENDER]
    extenders = [replace(word, text="_") for word in low if word.box.width > SHORTEST_EXTENDER * word.size]
    return [word for word, _ in dashes if word not in low] + extenders
