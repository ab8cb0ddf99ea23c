"""Whether a page is upside down: every staff begins with a clef, and few end with anything as bulky."""

import numpy as np

from scorewright.ingest.layout.arrays import Gray, odd, opened
from scorewright.ingest.layout.model import PageLayout, Staff

# From a staff's end, clear of its barline or bracket.
CLEF_SP = (0.7, 3.6)
CLEF_OVERHANG_SP = 1.5
MIN_CLEF_WIDTH_SP = 0.9
# Keeps the score near 0 where neither end has anything.
BULK_FLOOR_SP = 0.5


def upside_down_score(page: Gray, layout: PageLayout) -> float:
    """From -1 to 1: positive where the page is upside down, 0 where there is nothing to tell by."""
    staves = [staff for system in layout.systems for staff in system.staves]
    if not staves:
        return 0.0
    near, far = CLEF_SP
    lefts = [_bulk(page, staff, staff.left + near * staff.space, staff.left + far * staff.space) for staff in staves]
    rights = [_bulk(page, staff, staff.right - far * staff.space, staff.right - near * staff.space) for staff in staves]
    # The emptier staves say most: a chord or a courtesy signature ends only some.
    left, right = (float(np.percentile(bulks, (15, 50)).mean()) for bulks in (lefts, rights))
    return (right - left) / (right + left + BULK_FLOOR_SP)


def _bulk(page: Gray, staff: Staff, left: float, right: float) -> float:
    """The height, in spaces, over which the ink between two columns is wide. Lines and barlines do not count."""
    overhang = CLEF_OVERHANG_SP * staff.space
    patch = page[
        max(0, round(staff.top - overhang)) : round(staff.bottom + overhang), max(0, round(left)) : round(right)
    ]
    if not patch.size:
        return 0.0
    ink = patch < (int(patch.min()) + 2 * 255) / 3 - 20
    ink = opened(ink, np.ones((odd(0.3 * staff.space), 1), np.uint8))
    inside = ink[round(overhang) : len(ink) - round(overhang) + 1]
    if staff.lines > 1 and len(inside):
        ink[:, inside.mean(0) > 0.97] = False
    spread = ink.shape[1] - ink.argmax(1) - ink[:, ::-1].argmax(1)
    return float(np.count_nonzero(ink.any(1) & (spread > MIN_CLEF_WIDTH_SP * staff.space)) / staff.space)
