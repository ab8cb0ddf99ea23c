"""Measures the page image, for details that the network is too coarse to see. Positions are in staff spaces."""

import numpy as np

from scorewright.omr.model.symbols import Box

# Grey levels. A hairline on a blurred scan is only pale.
DARK, PALE = 150, 215


class Ink:
    def __init__(self, image: np.ndarray, space: float, darker_than: int = DARK) -> None:
        self.image, self.space, self._darker_than = image, space, darker_than

    def within(self, box: Box) -> np.ndarray:
        left, top, right, bottom = (max(round(side * self.space), 0) for side in box)
        return self.image[top : bottom + 1, left : right + 1] < self._darker_than

    def across(self, left: float, right: float, y: float, slack: float) -> np.ndarray:
        return np.asarray(self.within(Box(left, y - slack, right, y + slack)).any(axis=0))

    def down(self, top: float, bottom: float, x: float, slack: float) -> np.ndarray:
        return np.asarray(self.within(Box(x - slack, top, x + slack, bottom)).any(axis=1))

    def runs(self, is_inked: np.ndarray) -> list[list[float]]:
        """The start and end of each inked run in a row or a column of pixels."""
        edges = np.flatnonzero(np.diff(is_inked, prepend=False, append=False))
        runs: list[list[float]] = (edges.reshape(-1, 2) / self.space).tolist()
        return runs
