"""An endless supply of tiles cut from labelled scans, and worn further than they were when they were labelled."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from scorewright.omr.model.symbols import Box
from scorewright.omr.scan.network.classes import MASK_STRIDE, PEAK_STRIDE, PEAKS, PIXELS_A_SPACE
from scorewright.omr.scan.network.detections import CELLS_A_SPACE
from training.detector.ageing import Ager
from training.detector.glyph_shapes import FINENESS, Picture
from training.detector.print_labels import STORED_PIXELS_A_SPACE, LabelledPage
from training.detector.samples import EVENNESS, WANDER_SP, Sample
from training.detector.tile import HEIGHT, WIDTH, Label, Tile

# In cells of the peak maps, around a peak that may be a symbol or not.
UNSURE_REACH = 2
# Averaging over views dulls a mask.
MASK_GAIN = 1.15


class PrintSamples:
    def __init__(self, pages: Sequence[LabelledPage], seed: int) -> None:
        self._dice, self._ager = Random(seed), Ager(seed)
        self._places = [(page, label) for page in pages for label in page.labels if label.choices]
        kinds = [(label.choices.get("name"), label.choices.get("hooks")) for _, label in self._places]
        counts = Counter(kinds)
        # A crowded page would otherwise drown a sparse book.
        weights = (
            max(counts[kind], 200) ** (EVENNESS - 1) / len(page.labels) ** 0.35
            for kind, (page, _) in zip(kinds, self._places, strict=True)
        )
        self._weights = list(accumulate(weights))

    def draw(self) -> Sample:
        dice = self._dice
        page, chosen = dice.choices(self._places, cum_weights=self._weights)[0]
        x, y = chosen.x + dice.uniform(-WANDER_SP, WANDER_SP), chosen.y + dice.uniform(-WANDER_SP, WANDER_SP) * 0.7
        # A small staff is seen at its own scale.
        space = min(page.staves, key=lambda staff: abs(staff[0] - y))[1]
        tile = Tile((x / space, y / space), dice, is_bent=False)
        tile.signs[:] = _cut(page.ink, STORED_PIXELS_A_SPACE * space, tile, FINENESS)
        for mask, whole in zip(tile.masks, page.masks, strict=True):
            mask[:] = cv2.convertScaleAbs(_cut(whole, CELLS_A_SPACE * space, tile, 1 / MASK_STRIDE), alpha=MASK_GAIN)
        for label in _near(page.labels, x, y):
            size = (label.width * tile.across / space, label.height * tile.down / space)
            tile.label(label.peak, (label.x / space, label.y / space), label.choices, size)
        unsure = np.zeros((len(PEAKS), HEIGHT // PEAK_STRIDE, WIDTH // PEAK_STRIDE), bool)
        for box in page.unsound:
            unsure[:, *_cells(tile, Box(*(side / space for side in box)), 0)] = True
        for label in _near(page.unsure, x, y):
            place = (label.x / space, label.y / space)
            unsure[PEAKS.index(label.peak)][_cells(tile, Box(*place, *place), UNSURE_REACH)] = True
        return Sample(self._ager.aged_further(tile.signs, dice), tile.masks, tile.labels, unsure)


def _near(labels: list[Label], x: float, y: float) -> list[Label]:
    reach = WIDTH / PIXELS_A_SPACE
    return [label for label in labels if abs(label.y - y) < reach and abs(label.x - x) < reach]


def _cut(picture: Picture, pixels_a_space: float, tile: Tile, fineness: float) -> Picture:
    places = np.array([(0, 0), (10, 0), (0, 10)]) + tile.centre
    shown = np.array([tile.pixel(x, y) for x, y in places.tolist()])
    # OpenCV counts from the middle of a pixel.
    source, target = ((each - 0.5).astype(np.float32) for each in (places * pixels_a_space, shown * fineness))
    size = (round(WIDTH * fineness), round(HEIGHT * fineness))
    return cv2.warpAffine(picture, cv2.getAffineTransform(source, target), size)


def _cells(tile: Tile, box: Box, reach: int) -> tuple[slice, ...]:
    """The rows and the columns of the peak maps that the box covers."""
    middle = Box(*tile.centre, *tile.centre)
    left, right = (tile.pixel(x, min(max(middle.y, box.top), box.bottom))[0] for x in (box.left, box.right))
    top, bottom = (tile.pixel(min(max(middle.x, box.left), box.right), y)[1] for y in (box.top, box.bottom))
    return tuple(
        slice(max(int(low // PEAK_STRIDE) - reach, 0), max(int(high // PEAK_STRIDE) + reach + 1, 0))
        for low, high in ((top, bottom), (left, right))
    )
