"""From barlines to bars. A stretch that holds only a clef, key or metre, or only bare lines, is no bar."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scorewright.ingest.layout.band import TOP_ROW
from scorewright.ingest.layout.barlines import Barline
from scorewright.ingest.layout.model import Bar
from scorewright.ingest.layout.signatures import Signature, opening, signature
from scorewright.ingest.layout.systems import Stack

# An empty stretch after the signature is a bar, as on a worksheet, only if it is this wide.
MIN_EMPTY_BAR_SP = 4.0
# Before a repeat sign, a stretch without a note must be wider still.
MIN_BAR_OF_RESTS_SP = 8.0
# A barline that scores this much under the others of its system may be part of a metre.
FLAWED = 0.4
MAX_OPENING_SP = 16
MIN_TAIL_SP = 2.5
# A cancelled key, a new key and a metre together are no wider.
MAX_COURTESY_SP = 17
# Repeat dots and wings stand this close to their barline.
DOTS_SP = 0.25
HEADER_MARGIN_SP = 0.3
# Shares of the columns that have ink.
SOLID, SOLID_AFTER_DOUBLE_BAR = 0.65, 0.5


@dataclass
class Division:
    bars: list[Bar]
    header_right: float
    # Whether the last bar has notes but no closing barline.
    open_ended: bool


def divide(stack: Stack, barlines: list[Barline]) -> Division:
    staves, space = stack.full_staves, stack.space
    openings = [opening(staff, min(stack.right, staff.left + MAX_OPENING_SP * space)) for staff in staves]
    key_end = _key_end(openings, space)
    inner = _past_opening(stack, barlines, max(found.end for found in openings))
    inner = inner[:1] + [
        line for before, line in pairwise(inner) if not (line.heavy and _only_signature(stack, before, line.left))
    ]
    edges = [stack.left, *(line.x for line in inner)]
    open_ended = _has_tail(stack, inner[-1].right, inner[-1].heavy) if inner else _has_tail(stack, key_end)
    if open_ended:
        edges.append(stack.right)
    bars = [Bar(round(left, 1), round(right, 1)) for left, right in pairwise(edges)]
    header_right = min(key_end + HEADER_MARGIN_SP * space, edges[1] if bars else stack.right)
    return Division(bars, round(header_right, 1), open_ended)


def _key_end(openings: list[Signature], space: float) -> float:
    """The longest key decides, for transposing parts, unless it runs into the other staves' first notes."""
    notes = [found.rest[0].left for found in openings if found.rest and found.rest[0].kind == "note"]
    limit = float(np.median(notes)) if notes else np.inf
    ends = [found.key_end for found in openings]
    return max([end for end in ends if end < limit + 0.2 * space] or [min(ends)])


def _past_opening(stack: Stack, barlines: list[Barline], opening_end: float) -> list[Barline]:
    """Drop what stands before the first note: strokes of a clef or a metre, and an opening repeat sign."""
    usual = float(np.median([line.score for line in barlines] or [0]))
    for index, line in enumerate(barlines):
        if line.left > opening_end + MIN_BAR_OF_RESTS_SP * stack.space:
            return barlines[index:]
        found = [opening(staff, line.left - DOTS_SP * stack.space) for staff in stack.full_staves]
        room = (line.left - float(np.median([each.end for each in found]))) / stack.space
        if line.heavy or line.score < usual - FLAWED:
            is_bar = (
                room > MIN_BAR_OF_RESTS_SP or _holds_notes(found) or all(each.has_metre and each.rest for each in found)
            )
        else:
            is_bar = (
                room > MIN_EMPTY_BAR_SP or any(each.rest for each in found) or line.left > stack.left + 12 * stack.space
            )
        if is_bar:
            return barlines[index:]
    return []


def _holds_notes(found: list[Signature]) -> bool:
    """Where one staff has a note the others have at least a rest, which a misjudged clef or metre does not give."""
    noted = [each for each in found if each.has_note and each.rest[-1].kind != "metre"]
    return bool(noted) and sum(bool(each.rest) for each in found) >= len(found) / 2


def _only_signature(stack: Stack, before: Barline, stop: float) -> bool:
    """Between a barline and a repeat sign there may be nothing but a new key or metre."""
    if stop - before.right > MAX_COURTESY_SP * stack.space:
        return False
    margin = DOTS_SP * stack.space
    found = [signature(staff, before.right + margin, stop - margin) for staff in stack.full_staves]
    end = float(np.median([each.end for each in found]))
    if stop - end > MIN_TAIL_SP * stack.space:
        return False
    if before.heavy:
        return not _holds_notes(found)
    return any(each.has_metre for each in found) and not any(each.rest for each in found)


def _has_tail(stack: Stack, start: float, after_double_bar: bool = False) -> bool:
    """Whether notes follow the last barline."""
    length = (stack.right - start) / stack.space
    if length < MIN_TAIL_SP:
        return False
    found = [signature(staff, start + DOTS_SP * stack.space, stack.right) for staff in stack.full_staves]
    noted = any(each.has_note for each in found)
    if length > MAX_COURTESY_SP:
        return noted or all(each.rest for each in found)
    # Heavy ink makes a key look like notes, but a key is set solid and notes are spaced.
    inked = [
        staff.symbols[TOP_ROW : staff.bottom_row + 1, round(start) : stack.right].any(0).mean()
        for staff in stack.full_staves
    ]
    if (np.median(inked) > SOLID_AFTER_DOUBLE_BAR and after_double_bar) or (
        min(inked) > SOLID and length < 0.7 * MAX_COURTESY_SP
    ):
        return False
    # A courtesy signature stands on most staves at once; the stub of a bar may have one note on one staff.
    signed = sum(each.end > start + stack.space for each in found)
    return _holds_notes(found) or (noted and signed < len(found) / 2)
