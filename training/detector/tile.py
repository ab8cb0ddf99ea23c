"""A small piece of a page being painted, with its labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from scorewright.omr.model.symbols import Box
from scorewright.omr.scan.network.classes import MASK_STRIDE, MASKS, PIXELS_A_SPACE
from training.detector.glyph_shapes import FINENESS, SPACE, Picture

HEIGHT, WIDTH = 160, 192
_SHIFT = 4
Place = tuple[float, float]


@dataclass(slots=True)
class Label:
    peak: str
    # In the network's pixels.
    x: float
    y: float
    choices: dict[str, int] = field(default_factory=dict)
    # In staff spaces.
    width: float = 1.0
    height: float = 1.0


class Tile:
    """Takes places in a scene's staff spaces, and shows them stretched, tilted and bent."""

    def __init__(self, centre: Place, dice: Random, is_bent: bool = True) -> None:
        self.centre = centre
        self.down = math.exp(dice.gauss(0, 0.045))
        self.across = self.down * dice.uniform(0.86, 1.1)
        self._tilt, self._lean = dice.gauss(0, 0.006), dice.gauss(0, 0.012)
        self._bend = (dice.uniform(0, 0.12) if is_bent else 0, dice.uniform(0.1, 0.4), dice.uniform(0, 7))
        reach_x, reach_y = WIDTH / PIXELS_A_SPACE / self.across / 2, HEIGHT / PIXELS_A_SPACE / self.down / 2
        self.view = Box(centre[0] - reach_x, centre[1] - reach_y, centre[0] + reach_x, centre[1] + reach_y)
        # Ruled lines wear differently from glyphs.
        self.staves, self.rules, self.signs = np.zeros((3, HEIGHT * FINENESS, WIDTH * FINENESS), np.uint8)
        self.masks = np.zeros((len(MASKS), HEIGHT // MASK_STRIDE, WIDTH // MASK_STRIDE), np.uint8)
        self.labels: list[Label] = []

    def shows(self, box: Box, margin: float = 1.5) -> bool:
        view = self.view
        across = box.right > view.left - margin and box.left < view.right + margin
        return across and box.bottom > view.top - margin and box.top < view.bottom + margin

    def pixel(self, x: float, y: float) -> Place:
        x, y = x - self.centre[0], y - self.centre[1]
        depth, rate, phase = self._bend
        across = self.across * x + self._lean * y
        down = self.down * y + self._tilt * x + depth * math.sin(rate * x + phase)
        return WIDTH / 2 + PIXELS_A_SPACE * across, HEIGHT / 2 + PIXELS_A_SPACE * down

    def label(self, peak: str, place: Place, choices: dict[str, int], size: Place = (1, 1)) -> None:
        x, y = self.pixel(*place)
        if 0 <= x < WIDTH and 0 <= y < HEIGHT:
            self.labels.append(Label(peak, x, y, choices, *size))

    def size(self, picture: Picture) -> Place:
        """In the scene's spaces."""
        return picture.shape[1] / SPACE / self.across, picture.shape[0] / SPACE / self.down

    def stamp(self, picture: Picture, middle: Place) -> None:
        window, part = self._overlap(picture.shape, middle)
        np.maximum(self.signs[window], picture[part], out=self.signs[window])

    def clear_staff(self, picture: Picture, middle: Place) -> None:
        """Break the staff's lines behind a picture."""
        self.staves[self._overlap((picture.shape[0], picture.shape[1] + 8), middle)[0]] = 0

    def is_free(self, picture: Picture, middle: Place) -> bool:
        window, _ = self._overlap((picture.shape[0] + 4, picture.shape[1] + 8), middle)
        return bool(self.signs[window].size) and not (self.signs[window].any() or self.rules[window].any())

    def _overlap(self, shape: Sequence[int], middle: Place) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
        window, part = [], []
        for centre, length, limit in zip(self.pixel(*middle)[::-1], shape, self.signs.shape, strict=True):
            start = round(centre * FINENESS - length / 2)
            low = min(max(start, 0), limit)
            high = max(min(start + length, limit), low)
            window.append(slice(low, high))
            part.append(slice(low - start, high - start) if high > low else slice(0, 0))
        return tuple(window), tuple(part)

    def band(
        self, layer: Picture | None, path: Sequence[Place], widths: Sequence[float] | float, mask: str = ""
    ) -> None:
        """A line whose width is measured straight down, or across if it is upright."""
        points = np.array([self.pixel(*place) for place in path])
        run = np.abs(points[-1] - points[0])
        # Filling a polygon also paints its outline, one fine pixel wide.
        half = np.maximum(np.asarray(widths) * PIXELS_A_SPACE - 1 / FINENESS, 0).reshape(-1, 1) / 2
        aside = half * ((1, 0) if run[1] > 2 * run[0] else (0, 1))
        outline = np.concatenate([points - aside, (points + aside)[::-1]])
        if layer is not None:
            cv2.fillPoly(layer, [_fixed(outline * FINENESS)], 255, cv2.LINE_8, _SHIFT)
        if mask == "beam":
            cv2.fillPoly(self.masks[MASKS.index(mask)], [_fixed(outline / MASK_STRIDE)], 255, cv2.LINE_8, _SHIFT)
        elif mask:
            cv2.polylines(
                self.masks[MASKS.index(mask)], [_fixed(points / MASK_STRIDE)], False, 255, 1, cv2.LINE_AA, _SHIFT
            )


def _fixed(points: np.ndarray) -> np.ndarray:
    """OpenCV counts from the middle of a pixel, in sixteenths."""
    return np.asarray(np.rint((points - 0.5) * (1 << _SHIFT)), np.int32)
