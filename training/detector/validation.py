"""How well the network reads tiles that it is not trained on."""

import math
from collections import Counter
from collections.abc import Sequence

import torch
from torch.nn import functional

from scorewright.omr.scan.network.classes import COLUMNS, PEAK_STRIDE, PEAKS
from training.detector.loss import batch_of
from training.detector.network import Detector
from training.detector.samples import Sample

LEAST_STRENGTH = 0.25
# In cells, from a peak's to its label.
NEAR = 1.5
TILES_AT_ONCE = 16
# For each kind of peak: the choice that says whether it is one, and the choice that must be right.
_JUDGED = {"glyph": ("name", "name"), "tip": ("lean", "hooks")}


def validate(network: Detector, samples: Sequence[Sample]) -> dict[str, float]:
    """The F1 score of glyphs with their names, and of the tips of stems with their numbers of beams or flags."""
    right, counted = Counter[str](), Counter[str]()
    for first in range(0, len(samples), TILES_AT_ONCE):
        tiles = samples[first : first + TILES_AT_ONCE]
        with torch.no_grad():
            peaks, _, features = network(batch_of(tiles).ink)
            peaks = peaks.sigmoid()
            cells = ((peaks >= functional.max_pool2d(peaks, 3, 1, 1)) & (peaks > LEAST_STRENGTH)).nonzero()
            answers = network.describe(features, cells[:, 0], cells[:, 2], cells[:, 3])
        unmet = [[label for label in tile.labels if label.peak in _JUDGED] for tile in tiles]
        counted.update(label.peak for labels in unmet for label in labels if label.choices)
        for (tile, plane, row, column), answer in zip(cells.tolist(), answers, strict=True):
            kind, place = PEAKS[plane], ((column + 0.5) * PEAK_STRIDE, (row + 0.5) * PEAK_STRIDE)
            if kind not in _JUDGED or not answer[COLUMNS[_JUDGED[kind][0]]].argmax():
                continue
            choice = _JUDGED[kind][1]
            near = [e for e in unmet[tile] if e.peak == kind and math.dist(place, (e.x, e.y)) < NEAR * PEAK_STRIDE]
            met = next((each for each in near if each.choices.get(choice) == answer[COLUMNS[choice]].argmax()), None)
            counted[kind] += 1
            if met:
                right[kind] += 1
                unmet[tile].remove(met)
    return {kind: 2 * right[kind] / max(counted[kind], 1) for kind in _JUDGED}
