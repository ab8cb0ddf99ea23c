"""Finds the blobs of ink that lie on a page's staves. Both readers use it for the ink that they cannot explain."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.layout.model import Staff
from scorewright.omr.symbols import Box

Mask = NDArray[np.uint8]


def blobs(mask: Mask, zoom: float, least_area: float) -> list[Box]:
    """The connected parts of `mask`, which has `zoom` pixels for each unit of `least_area` and of the result."""
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    large = stats[1:][stats[1:, cv2.CC_STAT_AREA] >= least_area * zoom**2]
    return [Box(x, y, x + width, y + height) for x, y, width, height in (large[:, :4] / zoom).tolist()]


def on_staves(boxes: Iterable[Box], staves: Sequence[Staff], reach: float) -> list[Box]:
    """Those that come within `reach` of a staff, from above or below."""
    return [
        box
        for box in boxes
        if any(
            staff.left < box.right
            and box.left < staff.right
            and staff.top - reach < box.bottom
            and box.top < staff.bottom + reach
            for staff in staves
        )
    ]
