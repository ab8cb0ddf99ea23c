"""Whether a page is upside down."""

import numpy as np

from scorewright.ingest.layout.arrays import Gray, odd, opened
from scorewright.ingest.layout.model import PageLayout, Staff

CLEF_SP = (0.9, 3.6)


def upside_down_score(page: Gray, layout: PageLayout) -> float:
    """From -1 to 1: positive where the page is upside down, 0 where there is nothing to tell by."""
    votes = [_clef_vote(page, staff) for system in layout.systems for staff in system.staves]
    return float(np.mean(votes)) if votes else 0.0


def _clef_vote(page: Gray, staff: Staff) -> float:
    near, far = (staff.space * distance for distance in CLEF_SP)
    left, right = (
        _ink(page, staff, staff.left + near, staff.left + far),
        _ink(page, staff, staff.right - far, staff.right - near),
    )
    return (right - left) / (right + left + 1)


def _ink(page: Gray, staff: Staff, left: float, right: float) -> float:
    patch = page[
        max(0, round(staff.top - 1.5 * staff.space)) : round(staff.bottom + 1.5 * staff.space),
        round(left) : round(right),
    ]
    return float(opened(patch < 160, np.ones((odd(0.35 * staff.space), 1), np.uint8)).sum())
