"""From a clean page to its layout."""

from itertools import pairwise

import numpy as np

from scorewright.ingest.layout.arrays import Gray
from scorewright.ingest.layout.barlines import find_barlines
from scorewright.ingest.layout.model import Bar, PageLayout, System
from scorewright.ingest.layout.staves import find_staves
from scorewright.ingest.layout.systems import group_staves
from scorewright.ingest.layout.tracing import STRIP_PX, cut_strips


def find_layout(page: Gray) -> PageLayout:
    """Find the systems, staves and bars of an upright grey page whose staff space is about 14 to 30 pixels."""
    darkness = np.invert(page)
    staves = find_staves(darkness, cut_strips(darkness)) if min(page.shape) >= STRIP_PX else []
    if not staves:
        return PageLayout("text" if (darkness > 100).mean() > 0.001 else "blank")
    systems = []
    for group in group_staves(darkness, staves):
        edges = [group[0].left, *(find_barlines(group) or [group[0].right])]
        bars = [Bar(left, right) for left, right in pairwise(edges)]
        systems.append(System([staff.staff() for staff in group], bars, header_right=edges[0] + 7 * group[0].space))
    return PageLayout("music", systems)
