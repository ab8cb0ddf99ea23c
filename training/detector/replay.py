"""Shows the classifier the rare glyphs of earlier steps again. That costs little, since their features are kept."""

import torch
from torch import Tensor
from torch.nn import functional

from scorewright.omr.scan.network.classes import CLASSES, COLUMNS
from training.detector.network import DESCRIBED_BY, Detector

KEPT_A_CLASS, SHOWN = 600, 768
# A class is shown in proportion to this power of how often it has occurred.
EVENNESS = 0.5


class Replay:
    def __init__(self) -> None:
        self._features = torch.zeros(len(CLASSES), KEPT_A_CLASS, DESCRIBED_BY)
        self._seen = [0] * len(CLASSES)

    def loss(self, network: Detector, features: Tensor, names: Tensor) -> Tensor:
        """Keep these glyphs in place of the oldest of their classes, and classify some of all that are kept."""
        for row, name in zip(features.detach(), names.tolist(), strict=True):
            if name >= 0:
                self._features[name, self._seen[name] % KEPT_A_CLASS] = row
                self._seen[name] += 1
        seen = torch.tensor(self._seen)
        shown = torch.multinomial(seen**EVENNESS, SHOWN, replacement=True)
        rows = (torch.rand(SHOWN) * seen.clamp(max=KEPT_A_CLASS)[shown]).long()
        # Dropping some features keeps the few examples of a class from being learnt by heart.
        answers = network.classify(functional.dropout(self._features[shown, rows], 0.1))
        return functional.cross_entropy(answers[:, COLUMNS["name"]], shown)
