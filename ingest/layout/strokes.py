"""Upright strokes across one staff, with what tells a barline from a stem."""

from dataclasses import dataclass

import numpy as np

from scorewright.ingest.layout.arrays import grown, leading, runs
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band

# The share of the staff's height that a stroke must cover to be looked at.
MIN_COVER = 0.7
# How far a stroke may wander from the vertical, to each side.
SWAY_SP = 0.06
# Ink that reaches this far beyond a stroke's own edge is something joined to it.
BULGE_SP = 0.25
PATCH_SP = 1.2


@dataclass
class Stroke:
    """Lengths are in staff spaces, except `x`."""

    x: float
    thickness: float
    cover: float
    # How far it runs on beyond the outer lines.
    above: float
    below: float
    # The height of what is joined to one side, as noteheads and beam ends are, and to both, as ties and slurs are.
    one_sided: float
    two_sided: float


def find_strokes(band: Band) -> list[Stroke]:
    sway = max(1, round(SWAY_SP * band.space))
    reach = ROWS_PER_SPACE if band.lines == 1 else 0
    first, last = TOP_ROW - reach * 3 // 4, band.bottom_row + reach * 3 // 4
    inside = np.flatnonzero(~band.on_line[first:last]) + first
    upright = grown(band.ink, columns=sway)
    cover = upright[inside].mean(0, dtype=np.float32)
    margin = round(band.space)
    cover[: max(0, band.left - margin)] = cover[band.right + margin :] = 0
    weight = cover + band.darkness[inside].mean(0, dtype=np.float32) / 255
    centres = []
    for start, stop in runs(cover >= MIN_COVER):
        best = weight[start:stop] >= weight[start:stop].max() - 0.08
        centres += [start + (low + high - 1) // 2 for low, high in runs(best, 1)]
    if not centres:
        return []
    x = np.array(centres)
    half = round(PATCH_SP * band.space)
    patches = band.solid[:, np.clip(x[:, None] + np.arange(-half, half + 1), 0, len(cover) - 1)]
    present = upright[:, x]
    patches[:, :, half - sway : half + sway + 1] = present[..., None]
    left, right = leading(patches[:, :, half::-1]) / band.space, leading(patches[:, :, half:]) / band.space
    left_edge, right_edge = np.sort(left[inside], 0)[len(inside) // 4], np.sort(right[inside], 0)[len(inside) // 4]
    above, below = leading(present[first - 1 :: -1], 0), leading(present[last + 1 :], 0)
    rows = np.arange(len(present))[:, None]
    own = ~band.on_line[:, None] & (rows >= first - np.minimum(above, 12)) & (rows <= last + np.minimum(below, 12))
    to_left, to_right = own & (left > left_edge + BULGE_SP), own & (right > right_edge + BULGE_SP)
    thickness = band.ink[inside][:, np.clip(x[:, None] + np.arange(-half // 2, half // 2 + 1), 0, len(cover) - 1)]
    thick = (thickness.mean(0) > 0.8).sum(1) / band.space
    heights = np.array([above, below, (to_left ^ to_right).sum(0), (to_left & to_right).sum(0)]) / ROWS_PER_SPACE
    return [Stroke(*values) for values in np.vstack([x, thick, cover[x], heights]).T.tolist()]
