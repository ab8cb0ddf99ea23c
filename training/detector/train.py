"""The training loop."""

from collections import Counter
from collections.abc import Callable
from copy import deepcopy

import torch

from training.detector.loss import batch_of, losses
from training.detector.network import Detector
from training.detector.optimiser import Optimiser
from training.detector.replay import Replay
from training.detector.samples import Sample

WARM_UP_STEPS = 60
REPORT_EVERY = 250
LEAST_PACE = 0.01
# The result is a running mean of the weights over about this many steps, which is steadier than the last.
AVERAGED_STEPS = 150


def train(
    network: Detector,
    draw_batch: Callable[[], list[Sample]],
    steps: int,
    first_pace: float,
    report: Callable[[Detector, str], None],
) -> Detector:
    """The learning rate falls in a straight line from `first_pace` of the full rate.

    `report` is given the result so far and a line about the losses, now and then and after the last step.
    """
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last).train()
    # Layers that are held fixed keep their batch norms too.
    network.to_fine.train(any(weight.requires_grad for weight in network.to_fine.parameters()))
    optimiser = Optimiser(network)
    result: Detector = deepcopy(network).eval()
    state, mean = network.state_dict(), result.state_dict()
    sums, replay = Counter[str](), Replay()
    for step in range(1, steps + 1):
        parts = losses(network, batch_of(draw_batch()), replay)
        network.zero_grad()
        torch.autograd.backward(list(parts.values()))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step(max(first_pace * (1 - step / steps), LEAST_PACE) * min(step / WARM_UP_STEPS, 1))
        for name, value in state.items():
            if value.is_floating_point():
                mean[name].lerp_(value, 1 / min(1 + step / 10, AVERAGED_STEPS))
        sums.update({"steps": 1, **{name: round(1000 * part.item()) for name, part in parts.items()}})
        if step % REPORT_EVERY == 0 or step == steps:
            count = sums.pop("steps")
            report(result, f"step {step}: " + " ".join(f"{name} {total // count}" for name, total in sums.items()))
            sums.clear()
    return result
