"""Dividing a system into bars. A stretch with only a clef, key or metre, or only bare lines, is not a bar."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scorewright.ingest.layout.band import TOP_ROW
from scorewright.ingest.layout.barlines import Barline
from scorewright.ingest.layout.model import Bar
from scorewright.ingest.layout.signatures import Signature, opening, signature
from scorewright.ingest.layout.systems import SystemBands

# An empty stretch after the signature is a bar, as on a worksheet, only if it is this wide.
MIN_EMPTY_BAR_SP = 4.0
# Before a repeat sign, a stretch without a note must be wider still.
MIN_BAR_OF_RESTS_SP = 8.0
# A barline that scores this much under the others of its system may be part of a metre.
METRE_SCORE_DROP = 0.4
MAX_OPENING_SP = 16
MIN_TAIL_SP = 2.5
# A cancelled key, a new key and a metre together are no wider.
MAX_COURTESY_SP = 17
# Repeat dots and wings stand this close to their barline.
DOTS_SP = 0.25
HEADER_MARGIN_SP = 0.3
# After the last barline, a stretch with ink in more than this share of its columns is a courtesy signature.
SOLID, SOLID_AFTER_DOUBLE_BAR = 0.65, 0.5


@dataclass
class FoundBars:
    bars: list[Bar]
    header_right: float
    # Whether the last bar has notes but no closing barline.
    open_ended: bool


def find_bars(bands: SystemBands, barlines: list[Barline]) -> FoundBars:
    staves, space = bands.full_staves, bands.space
    openings = [opening(staff, min(bands.right, staff.left + MAX_OPENING_SP * space)) for staff in staves]
    key_end = _key_end(openings, space)
    inner = _past_opening(bands, barlines, max(found.end for found in openings))
    inner = inner[:1] + [
        line for before, line in pairwise(inner) if not (line.heavy and _only_signature(bands, before, line.left))
    ]
    edges = [bands.left, *(line.x for line in inner)]
    open_ended = (
        _has_unclosed_bar(bands, inner[-1].right, inner[-1].heavy) if inner else _has_unclosed_bar(bands, key_end)
    )
    if open_ended:
        edges.append(bands.right)
    bars = [Bar(round(left, 1), round(right, 1)) for left, right in pairwise(edges)]
    header_right = min(key_end + HEADER_MARGIN_SP * space, edges[1] if bars else bands.right)
    return FoundBars(bars, round(header_right, 1), open_ended)


def _key_end(openings: list[Signature], space: float) -> float:
    """Where the longest key signature ends, ignoring any that runs into the other staves' first notes."""
    notes = [found.following[0].left for found in openings if found.following and found.following[0].kind == "note"]
    limit = float(np.median(notes)) if notes else np.inf
    ends = [found.key_end for found in openings]
    return max([end for end in ends if end < limit + 0.2 * space] or [min(ends)])


def _past_opening(bands: SystemBands, barlines: list[Barline], opening_end: float) -> list[Barline]:
    """The barlines after the first note. Earlier ones are strokes of a clef or metre, or an opening repeat sign."""
    usual = float(np.median([line.score for line in barlines] or [0]))
    for index, line in enumerate(barlines):
        if line.left > opening_end + MIN_BAR_OF_RESTS_SP * bands.space:
            return barlines[index:]
        found = [opening(staff, line.left - DOTS_SP * bands.space) for staff in bands.full_staves]
        room = (line.left - float(np.median([each.end for each in found]))) / bands.space
        if line.heavy or line.score < usual - METRE_SCORE_DROP:
            follows_metre = all(each.has_metre and each.following for each in found)
            is_bar = room > MIN_BAR_OF_RESTS_SP or _holds_notes(found) or follows_metre
        else:
            is_far = line.left > bands.left + 12 * bands.space
            is_bar = room > MIN_EMPTY_BAR_SP or any(each.following for each in found) or is_far
        if is_bar:
            return barlines[index:]
    return []


def _holds_notes(found: list[Signature]) -> bool:
    """Whether one staff has a note and at least half have some symbol. A misread clef or metre fails this."""
    noted = [each for each in found if each.has_note and each.following[-1].kind != "metre"]
    return bool(noted) and sum(bool(each.following) for each in found) >= len(found) / 2


def _only_signature(bands: SystemBands, before: Barline, stop: float) -> bool:
    """Whether only a new key or metre stands between a barline and the repeat sign at `stop`."""
    if stop - before.right > MAX_COURTESY_SP * bands.space:
        return False
    margin = DOTS_SP * bands.space
    found = [signature(staff, before.right + margin, stop - margin) for staff in bands.full_staves]
    end = float(np.median([each.end for each in found]))
    if stop - end > MIN_TAIL_SP * bands.space:
        return False
    if before.heavy:
        return not _holds_notes(found)
    return any(each.has_metre for each in found) and not any(each.following for each in found)


def _has_unclosed_bar(bands: SystemBands, start: float, after_double_bar: bool = False) -> bool:
    """Whether notes follow the last barline."""
    length = (bands.right - start) / bands.space
    if length < MIN_TAIL_SP:
        return False
    found = [signature(staff, start + DOTS_SP * bands.space, bands.right) for staff in bands.full_staves]
    noted = any(each.has_note for each in found)
    if length > MAX_COURTESY_SP:
        return noted or all(each.following for each in found)
    # In heavy print a key signature looks like notes, but its signs stand closer together.
    inked = [
        staff.symbols[TOP_ROW : staff.bottom_row + 1, round(start) : bands.right].any(0).mean()
        for staff in bands.full_staves
    ]
    is_solid = min(inked) > SOLID and length < 0.7 * MAX_COURTESY_SP
    if is_solid or (after_double_bar and np.median(inked) > SOLID_AFTER_DOUBLE_BAR):
        return False
    # A courtesy signature appears on most staves; an unclosed bar may have just one note on one staff.
    signed = sum(each.end > start + bands.space for each in found)
    return _holds_notes(found) or (noted and signed < len(found) / 2)
