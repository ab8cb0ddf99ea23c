"""Which staves sound together."""

from scorewright.ingest.layout.arrays import Gray
from scorewright.ingest.layout.band import Band
from scorewright.ingest.layout.gaps import Gap


def group_staves(darkness: Gray, staves: list[Band]) -> list[list[Band]]:
    systems: list[list[Band]] = []
    for staff in staves:
        above = [s for s in systems if min(s[-1].right, staff.right) > max(s[-1].left, staff.left)]
        nearest = max(above, key=lambda system: system[-1].middle, default=None)
        if nearest and _joined(Gap(darkness, nearest[-1], staff)):
            nearest.append(staff)
        else:
            systems.append([staff])
    return systems


def _joined(gap: Gap) -> bool:
    x, space = min(gap.upper.left, gap.lower.left), round(gap.space)
    if gap.best_crossing(x, x, space, 2 * space) > 0.8:
        return True
    return bool(gap.ink(x, x, 3 * space, space).any(1).mean() > 0.95)
