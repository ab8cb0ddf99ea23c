"""The training loop. Its pace follows the clock, so that it ends when it is told to."""

import time
from collections import Counter
from pathlib import Path

import torch

from scorewright.core.storage.files import replacing
from training.detector.loss import batch_of, losses
from training.detector.network import Detector
from training.detector.optimiser import Optimiser
from training.detector.samples import Samples

TILES_A_STEP = 8
WARM_UP_STEPS = 60
SAVE_EVERY_S = 60
LEAST_PACE = 0.01
# The saved weights are a running mean over about this many steps, which is steadier than the last.
AVERAGED_STEPS = 150


def train(network: Detector, samples: Samples, seconds: float, first_pace: float, checkpoint: Path) -> None:
    """The learning rate falls in a straight line from `first_pace` of the full rate."""
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last).train()
    optimiser, state = Optimiser(network), network.state_dict()
    mean = {name: value.clone() for name, value in state.items()}
    started = saved = time.monotonic()
    step, sums = 0, Counter[str]()
    while (spent := time.monotonic() - started) < seconds:
        step += 1
        parts = losses(network, batch_of([samples.draw() for _ in range(TILES_A_STEP)]))
        network.zero_grad()
        torch.autograd.backward(list(parts.values()))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step(max(first_pace * (1 - spent / seconds), LEAST_PACE) * min(step / WARM_UP_STEPS, 1))
        for name, value in state.items():
            if value.is_floating_point():
                mean[name].lerp_(value, 1 / min(1 + step / 10, AVERAGED_STEPS))
        sums.update({"steps": 1, **{name: round(1000 * part.item()) for name, part in parts.items()}})
        if time.monotonic() - saved > SAVE_EVERY_S:
            _save(mean, checkpoint)
            steps = sums.pop("steps")
            print(
                f"step {step}, {spent:.0f} s:",
                *(f"{name} {total // steps}" for name, total in sums.items()),
                flush=True,
            )
            saved, sums = time.monotonic(), Counter()
    network.load_state_dict(mean)
    _save(mean, checkpoint)


def _save(weights: dict[str, torch.Tensor], path: Path) -> None:
    with replacing(path) as temporary:
        torch.save(weights, temporary)
