"""The paper between two staves, and the lines that cross it."""

from dataclasses import dataclass

import cv2
import numpy as np

from scorewright.ingest.layout.arrays import Gray, Mask, grown
from scorewright.ingest.layout.band import Band

SWAY_SP = 0.1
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
        """In staff spaces."""
        return (self.lower.top(x) - self.upper.bottom(x)) / self.space

    def ink(self, upper_x: float, lower_x: float, before: int, after: int) -> Mask:
        """The ink beside the straight line between two points of the staves, as `SAMPLES` rows."""
        top, bottom = self.upper.bottom(upper_x) + 0.3 * self.space, self.lower.top(lower_x) - 0.3 * self.space
        steps = SAMPLES - 1
        to_page = np.array([[1, (lower_x - upper_x) / steps, upper_x - before], [0, (bottom - top) / steps, top]])
        size, flags = (before + after + 1, SAMPLES), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        patch = np.asarray(cv2.warpAffine(self.darkness, to_page, size, flags=flags))
        return patch > min(self.upper.threshold, self.lower.threshold)

    def crossing(self, upper_x: float, lower_x: float) -> float:
        """The share of the gap that a line between two points covers."""
        sway = max(1, round(SWAY_SP * self.space))
        return float(self.ink(upper_x, lower_x, sway, sway).any(1).mean())

    def best_crossing(self, upper_x: float, lower_x: float, before: int, after: int) -> float:
        ink = grown(self.ink(upper_x, lower_x, before, after), columns=max(1, round(SWAY_SP * self.space)))
        return float(ink.mean(0).max())
