"""The gap between two staves, and the lines that cross it."""

from dataclasses import dataclass

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray, Mask, grown
from scorewright.ingest.layout.band import Band

SWAY_SP = 0.12
# Rows left out beside each staff, for its outer line's own ink.
CLEARANCE_SP = 0.3
SAMPLES = 40


@dataclass
class Gap:
    darkness: Gray
    upper: Band
    lower: Band

    @property
    def space(self) -> float:
        return min(self.upper.space, self.lower.space)

    def height(self, x: float) -> float:
        """The gap's height at `x`, in staff spaces."""
        return (self.lower.top(x) - self.upper.bottom(x)) / self.space

    def ink(self, upper_x: float, lower_x: float, before: int, after: int) -> Mask:
        """The ink beside the straight line between two points of the staves, as `SAMPLES` rows."""
        clearance = CLEARANCE_SP * self.space
        top, bottom = self.upper.bottom(upper_x) + clearance, self.lower.top(lower_x) - clearance
        steps = SAMPLES - 1
        to_page = np.array([[1, (lower_x - upper_x) / steps, upper_x - before], [0, (bottom - top) / steps, top]])
        size, flags = (before + after + 1, SAMPLES), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        patch = np.asarray(cv2.warpAffine(self.darkness, to_page, size, flags=flags))
        return patch > min(self.upper.threshold, self.lower.threshold)

    def crossings(self, upper_x: float, lower_x: float, before_sp: float, after_sp: float) -> Floats:
        """The inked share of the line between two points, and of each parallel line beside it."""
        ink = self.ink(upper_x, lower_x, round(before_sp * self.space), round(after_sp * self.space))
        return np.asarray(grown(ink, columns=max(1, round(SWAY_SP * self.space))).mean(0))

    def crossing(self, upper_x: float, lower_x: float) -> float:
        return float(self.crossings(upper_x, lower_x, SWAY_SP, SWAY_SP).max())

    def broken_crossing(self, upper_x: float, lower_x: float, reach_sp: float) -> float:
        """The inked share of a line in the gap's emptier half. A bar number or a clef's tail fills only one half."""
        reach = round(reach_sp * self.space)
        ink = grown(self.ink(upper_x, lower_x, reach, reach), columns=max(1, round(SWAY_SP * self.space)))
        return float(ink.reshape(2, SAMPLES // 2, -1).mean(1).min(0).max())

    def winding_crossing(self, x: float, before_sp: float, after_sp: float) -> float:
        """The share of the gap that the best unbroken curve covers, such as a brace or a line drawn by hand."""
        ink = self.ink(x, x, round(before_sp * self.space), round(after_sp * self.space))
        step = np.ones((1, 2 * max(1, round(0.8 * self.height(x) * self.space / SAMPLES)) + 1), np.uint8)
        covered = np.zeros((1, ink.shape[1]), np.uint8)
        for row in ink:
            covered = cv2.dilate(covered, step) + row
        return float(covered.max()) / SAMPLES
