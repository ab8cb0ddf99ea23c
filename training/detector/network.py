"""A U-Net that locates symbols, and a small head that classifies each."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scorewright.omr.scan.network.classes import MASK_STRIDE, MASKS, MEASURE_COLUMNS, PEAK_STRIDE, PEAKS

FIRST, FINE, MIDDLE, COARSE, HIDDEN = 16, 48, 80, 128, 256
DESCRIBED_BY = 2 * FINE + MIDDLE + COARSE
# Most cells hold nothing, and the maps start out saying so.
EMPTY_LOGIT = -4.0
_MASK_SIDE = PEAK_STRIDE // MASK_STRIDE


def _layer(inputs: int, outputs: int, side: int = 3, stride: int = 1, active: bool = True) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.03), *[nn.ReLU(inplace=True)] * active)


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(_layer(channels, channels), _layer(channels, channels, active=False))

    def forward(self, features: Tensor) -> Tensor:
        return (features + self.layers(features)).relu_()


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_fine = nn.Sequential(_layer(1, FIRST, 4, 2), _layer(FIRST, FINE, 4, 2), _Residual(FINE))
        self.to_middle = nn.Sequential(_layer(FINE, MIDDLE, 3, 2), _Residual(MIDDLE))
        self.to_coarse = nn.Sequential(_layer(MIDDLE, COARSE, 3, 2), _Residual(COARSE), _Residual(COARSE))
        self.from_coarse, self.middle = _layer(COARSE, MIDDLE, 1), _layer(MIDDLE, MIDDLE)
        self.from_middle, self.fine = _layer(MIDDLE, FINE, 1), nn.Sequential(_layer(FINE, FINE), _layer(FINE, FINE))
        self.maps = nn.Conv2d(FINE, len(PEAKS) + len(MASKS) * _MASK_SIDE**2, 1)
        self.hidden = nn.Sequential(nn.Linear(DESCRIBED_BY, HIDDEN), nn.LayerNorm(HIDDEN), nn.ReLU())
        self.answers = nn.Linear(HIDDEN, MEASURE_COLUMNS.stop)
        assert self.maps.bias is not None
        nn.init.constant_(self.maps.bias, EMPTY_LOGIT)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """From ink between 0 and 1: the logits of the peak maps and of the masks, and what `describe` needs."""
        early = self.to_fine(ink)
        middle = self.to_middle(early)
        coarse = self.to_coarse(middle)
        middle = self.middle(middle + functional.interpolate(self.from_coarse(coarse), scale_factor=2.0))
        fine = self.fine(early + functional.interpolate(self.from_middle(middle), scale_factor=2.0))
        maps = self.maps(fine)
        masks = functional.pixel_shuffle(maps[:, len(PEAKS) :], _MASK_SIDE)
        return maps[:, : len(PEAKS)], masks, [early, fine, middle, coarse]

    def describe(self, features: list[Tensor], tiles: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        """For each of these cells of the peak maps, a row of every choice's logits and the measures."""
        return self.classify(self.gather(features, tiles, rows, columns))

    def gather(self, features: list[Tensor], tiles: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        picked = [
            each.permute(0, 2, 3, 1)[tiles, rows // step, columns // step]
            for each, step in zip(features, (1, 1, 2, 4), strict=True)
        ]
        return torch.cat(picked, 1)

    def classify(self, gathered: Tensor) -> Tensor:
        answers: Tensor = self.answers(self.hidden(gathered))
        return answers
