"""The training targets of a batch of tiles, and the losses against them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scorewright.omr.scan.network.classes import CHOICES, COLUMNS, MEASURE_COLUMNS, MEASURES, PEAK_STRIDE, PEAKS
from training.detector.network import Detector
from training.detector.replay import Replay
from training.detector.samples import Sample
from training.detector.tile import HEIGHT, WIDTH, Label

# In cells. A peak is wider under a large glyph, whose middle is less plain.
NARROWEST_PEAK, WIDEST_PEAK = 0.65, 1.2
# The cells this near a symbol are trained to classify it.
ASKED_WITHIN = 0.95
FALSE_PEAKS_A_TILE = 4
PEAK_WEIGHT, MASK_WEIGHT, MEASURE_WEIGHT, REPLAY_WEIGHT = 1.5, 40.0, 0.6, 2.0
CHOICE_WEIGHTS = {"name": 2.0, "hooks": 1.5, "ledgers": 0.5, "small": 0.5, "slash": 0.3}
_UNASKED = -100
_ROWS, _COLUMNS = HEIGHT // PEAK_STRIDE, WIDTH // PEAK_STRIDE
_CHOICES = {name: number for number, name in enumerate(CHOICES)}


class Batch(NamedTuple):
    ink: Tensor
    peaks: Tensor
    # The cells of `peaks` that are not known, and count for nothing.
    unsure: Tensor
    masks: Tensor
    # For each asked cell: its tile, row and column; its choices; its measures, or NaN.
    cells: Tensor
    choices: Tensor
    measures: Tensor


def batch_of(samples: Sequence[Sample]) -> Batch:
    peaks = np.zeros((len(samples), len(PEAKS), _ROWS, _COLUMNS), np.float32)
    rows, columns = np.arange(_ROWS)[:, None] + 0.5, np.arange(_COLUMNS) + 0.5
    cells, choices, measures = [], [], []
    for tile, sample in enumerate(samples):
        for label in sample.labels:
            x, y = label.x / PEAK_STRIDE, label.y / PEAK_STRIDE
            across, down = (min(max(side / 3.5, NARROWEST_PEAK), WIDEST_PEAK) for side in (label.width, label.height))
            bell = np.exp(-(((rows - y) / down) ** 2) / 2) * np.exp(-(((columns - x) / across) ** 2) / 2)
            plane = peaks[tile, PEAKS.index(label.peak)]
            np.maximum(plane, bell / bell[int(y), int(x)], out=plane)
            if label.choices:
                near = np.hypot((rows - y) / down, (columns - x) / across) < ASKED_WITHIN / NARROWEST_PEAK
                for row, column in np.argwhere(near).tolist():
                    cells.append((tile, row, column))
                    choices.append([label.choices.get(name, _UNASKED) for name in CHOICES])
                    measures.append(_measures(label, x - column - 0.5, y - row - 0.5))
    unsure = np.stack([np.zeros(peaks.shape[1:], bool) if each.unsure is None else each.unsure for each in samples])
    ink = torch.from_numpy(np.stack([sample.ink for sample in samples]))[:, None] / 255
    return Batch(
        ink.contiguous(memory_format=torch.channels_last),
        torch.from_numpy(np.where(peaks < 1e-3, np.float32(0), peaks)),
        torch.from_numpy(unsure & (peaks < 0.03)),
        torch.from_numpy(np.stack([sample.masks for sample in samples])) / 255,
        torch.tensor(cells, dtype=torch.long).reshape(-1, 3),
        torch.tensor(choices, dtype=torch.long).reshape(-1, len(CHOICES)),
        torch.tensor(measures).reshape(-1, len(MEASURES)),
    )


def _measures(label: Label, across: float, down: float) -> list[float]:
    if label.peak == "tip":
        return [*[math.nan] * 4, across, down]
    return [across, down, math.log(label.width), math.log(label.height), math.nan, math.nan]


def losses(network: Detector, batch: Batch, replay: Replay) -> dict[str, Tensor]:
    """The weighted losses, to be summed."""
    peaks, masks, features = network(batch.ink)
    asked = max(len(batch.cells), 100)
    missed = functional.binary_cross_entropy_with_logits(peaks, batch.peaks, reduction="none")
    missed = missed.masked_fill(batch.unsure, 0)
    parts = {
        # Cells that are nearly right count for little, or the empty paper would drown the rest.
        "peaks": PEAK_WEIGHT * (missed * (peaks.sigmoid() - batch.peaks).abs()).sum() / asked,
        "masks": MASK_WEIGHT * functional.binary_cross_entropy_with_logits(masks, batch.masks),
    }
    false_cells, false_choices = _false_peaks(peaks.detach().masked_fill(batch.unsure, -math.inf), batch.peaks)
    cells, choices = torch.cat([batch.cells, false_cells]), torch.cat([batch.choices, false_choices])
    gathered = network.gather(features, *cells.T)
    answers = network.classify(gathered)
    parts["replay"] = REPLAY_WEIGHT * replay.loss(network, gathered, choices[:, _CHOICES["name"]])
    for name, number in _CHOICES.items():
        wrong = functional.cross_entropy(answers[:, COLUMNS[name]], choices[:, number], reduction="sum")
        parts[name] = CHOICE_WEIGHTS.get(name, 1.0) * wrong / asked
    known = ~batch.measures.isnan()
    measured = answers[: len(known), MEASURE_COLUMNS][known]
    off = functional.smooth_l1_loss(measured, batch.measures[known], reduction="sum", beta=0.1)
    return parts | {"measures": MEASURE_WEIGHT * off / asked}


def _false_peaks(peaks: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """The cells that most look like a glyph or a tip and are none, so that the head learns to refuse them."""
    cells, choices = [], []
    for peak, choice in (("glyph", "name"), ("tip", "lean")):
        plane = PEAKS.index(peak)
        looks = peaks[:, plane].masked_fill(wanted[:, plane] > 0.03, -math.inf)
        picked = looks.flatten().topk(FALSE_PEAKS_A_TILE * len(peaks)).indices
        cells.append(torch.stack(torch.unravel_index(picked, looks.shape), 1))
        choices.append(torch.full((len(picked), len(CHOICES)), _UNASKED))
        choices[-1][:, _CHOICES[choice]] = 0
    return torch.cat(cells), torch.cat(choices)
