"""Muon for the hidden layers, which learns in far fewer steps than Adam does, and Adam for the rest."""

import torch
from torch import Tensor

from training.detector.network import Detector

MUON_RATE, ADAM_RATE = 0.012, 0.004
MOMENTUM, DECAY = 0.92, 0.03
# Of the polynomial that drives a matrix's singular values towards 1, from Jordan and others (2024).
_COEFFICIENTS, _ROUNDS = (3.4445, -4.7750, 2.0315), 4


class Optimiser:
    """torch's own Muon takes no convolutions, and works in a precision that most processors only emulate."""

    def __init__(self, network: Detector) -> None:
        outer = ("to_fine.0.", "maps.", "answers.")
        named = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        hidden = {name for name, weight in named.items() if weight.ndim > 1 and not name.startswith(outer)}
        self._hidden = [(weight, torch.zeros_like(weight)) for name, weight in named.items() if name in hidden]
        self._adam = torch.optim.Adam(
            [w for name, w in named.items() if name not in hidden], betas=(0.9, 0.98), fused=True
        )

    def step(self, pace: float) -> None:
        """`pace` is the share of the full learning rate."""
        # The last layers hold the new classes, which have the most to learn.
        self._adam.param_groups[0]["lr"] = ADAM_RATE * pace**0.6
        self._adam.step()
        with torch.no_grad():
            for weight, velocity in self._hidden:
                assert weight.grad is not None
                velocity.lerp_(weight.grad, 1 - MOMENTUM)
                update = _orthogonal(weight.grad.lerp(velocity, MOMENTUM).reshape(len(weight), -1))
                weight.mul_(1 - MUON_RATE * pace * DECAY).sub_(update.view(weight.shape), alpha=MUON_RATE * pace)


def _orthogonal(matrix: Tensor) -> Tensor:
    """The rounds are run on the small square of the matrix, which is far cheaper than on the matrix itself."""
    first, second, third = _COEFFICIENTS
    square = matrix @ matrix.T
    scale = square.norm().sqrt() + 1e-12
    square = square / scale**2
    total = identity = torch.eye(len(matrix))
    for _ in range(_ROUNDS):
        factor = first * identity + second * square + third * square @ square
        total, square = factor @ total, factor @ square @ factor
    result: Tensor = total @ matrix / scale
    return result
