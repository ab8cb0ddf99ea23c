"""Snapping a position read off a ruler to the barline or staff that is printed there."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.arrays import INK_BELOW, Gray, cut_out, grown
from scorewright.ingest.layout.model import Staff

# How far from the truth a reading of the rulers may be.
LEEWAY_SP = 2.5
# The sway of a barline that leans or was drawn by hand.
SWAY_SP = 0.3
# A barline covers this much of every staff's height, less whatever hangs on it as heads and beams do on a stem.
LIKELY_BARLINE = 0.72
POSSIBLE_BARLINE = 0.5
NARROWEST_BAR_SP = 3.0
# Nearer the start of a line than this, a stroke is part of a clef, key or metre.
OPENING_SP = 8.0
# A staff's space, as a share of the usual one: from cue staves to tablature.
SPACE_SHARES = np.geomspace(0.33, 2.2, 128)
# How much more of the page's width the lines cover than the spaces between them.
LEAST_STAFF_CONTRAST = 0.08


class BarlineFinder:
    """How like a barline through these staves each column of the page is, from 0 to 1."""

    def __init__(self, image: Gray, staves: Sequence[Staff]) -> None:
        self._space = float(np.median([staff.space for staff in staves]))
        self._likeness = np.mean([_barline_likeness(image, staff) for staff in staves], axis=0)

    def nearest(self, x: float) -> float:
        """The barline near `x`, or `x` itself where the page shows none."""
        distance = np.abs(np.arange(len(self._likeness)) - x) / (LEEWAY_SP * self._space)
        score = np.where((distance < 1) & (self._likeness > POSSIBLE_BARLINE), self._likeness - distance / 5, 0)
        return float(score.argmax()) if score.max() > 0 else x

    def between(self, left: float, right: float, *, opens_line: bool) -> list[float]:
        """The likely barlines within a stretch, the likeliest first."""
        apart = round(NARROWEST_BAR_SP * self._space)
        left += OPENING_SP * self._space if opens_line else apart
        likeness = self._likeness.copy()
        likeness[: round(left)] = likeness[max(round(right) - apart, 0) :] = 0
        found = []
        while likeness[x := int(likeness.argmax())] > LIKELY_BARLINE:
            found.append(float(x))
            likeness[max(x - apart, 0) : x + apart] = 0
        return found


def _barline_likeness(image: Gray, staff: Staff) -> NDArray[np.float64]:
    space = round(staff.space)
    reach = 0 if staff.lines > 1 else 0.8 * space
    ink = cut_out(image, (0, staff.top - reach - space, image.shape[1], staff.bottom + reach + space)) < INK_BELOW
    swayed = grown(ink, columns=round(SWAY_SP * space) // 2)
    # The stroke itself counts a little, so that its middle beats the columns beside it.
    cover = 0.92 * swayed[space:-space].mean(axis=0) + 0.08 * ink[space:-space].mean(axis=0)
    # Staff lines are too thin to count as hanging on a stroke, and the other stroke of a double barline too tall.
    thick, tall = (
        cv2.morphologyEx(ink.astype(np.uint8), cv2.MORPH_OPEN, np.ones((height | 1, 1), np.uint8))
        for height in (space // 3, len(ink) - 3 * space)
    )
    beside = cv2.subtract(thick, cv2.dilate(tall, np.ones((1, space // 4 | 1), np.uint8)))
    hanging = cv2.dilate(beside, np.ones((1, space | 1), np.uint8)).sum(axis=0) / space
    return np.asarray(cover - np.clip(hanging - 0.2, 0, 1) * 0.4, np.float64)


def staff_near(image: Gray, y: float, lines: int, usual_space: float) -> Staff:
    """The staff whose middle is near `y`, or one of the usual size at `y` where the page shows none."""
    reach = round((LEEWAY_SP + SPACE_SHARES[-1] * (lines + 1) / 2) * usual_space)
    top = round(y) - reach
    ink = cut_out(image, (0, top, image.shape[1], top + 2 * reach + 1)) < INK_BELOW
    cover = np.convolve(ink.mean(axis=1), [0.25, 0.5, 0.25], "same")
    middles = reach + np.arange(-LEEWAY_SP * usual_space, LEEWAY_SP * usual_space, 0.5)
    spaces = usual_space * (SPACE_SHARES if lines > 1 else np.ones(1))

    def mean_cover(count: int) -> NDArray[np.float64]:
        rows = middles[:, None, None] + spaces[:, None] * (np.arange(count) - (count - 1) / 2)
        return np.asarray(np.interp(rows, np.arange(len(cover)), cover).mean(axis=2), np.float64)

    contrast = mean_cover(lines) - mean_cover(lines + 1)
    middle, space = float(reach), usual_space
    if contrast.max() > LEAST_STAFF_CONTRAST:
        row, column = np.unravel_index(contrast.argmax(), contrast.shape)
        middle, space = float(middles[row]), float(spaces[column])
    half = space * (lines - 1) / 2
    rows = slice(max(round(middle - half - space / 2), 0), round(middle + half + space / 2))
    band = np.asarray(ink[rows].any(axis=0))
    # Names before the staff have gaps, which its lines have not.
    stretch = round(OPENING_SP * space)
    lined = np.flatnonzero(
        (np.convolve(band, np.ones(stretch), "valid") >= 0.98 * stretch) & band[: 1 - stretch] & band[stretch - 1 :]
    )
    left, right = (float(lined[0]), float(lined[-1] + stretch)) if lined.size else (0.0, float(image.shape[1]))
    return Staff(left, right, top + middle - half, top + middle + half, lines, space)
