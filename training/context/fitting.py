"""Fits the costs so that each bar's true reading is likely among those that the search finds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import NamedTuple

import numpy as np

from scorewright.core.notation.time import Ticks
from scorewright.omr.assemble.common.costs import EXPORT_COSTS, Costs
from scorewright.omr.assemble.common.model import Chord, Step
from scorewright.omr.assemble.rhythm.search import search
from training.context.examples import Example
from training.context.tally import Tally, tallied

WIDTH, KEPT_WIDTH, RIVALS = 10, 3, 5
# A reading that the truth beats by more than this teaches nothing.
FAR_BEHIND = 4.5
# Natural logarithms of odds for each unit of cost. It keeps a scan's costs on the scale of an export's.
SHARPNESS = 1.5
# The pull of each cost towards where it started, as a number of examples.
PULL = 1.5
# A truth that is much less likely than this cannot be told from its faults, and is not fitted.
HOPELESS = 0.02
STEPS, RATE = 400, 0.05
# The search prunes by partial sums, so no cost may be negative.
LEAST_COST = 0.005

Reading = dict[Chord, tuple[Ticks, Ticks]]


class Contest(NamedTuple):
    """A bar's readings, the true one first: the parts of each one's cost, and what of the cost is not fitted."""

    parts: np.ndarray
    fixed: np.ndarray


def contest_of(example: Example, costs: Costs) -> tuple[bool, Contest | None]:
    """Whether the search reads the example rightly, and its readings if they include the truth and a rival."""
    chords, length, columns, truth = example
    page = chords[0].row.system.page
    page.costs = costs
    with _untallied(chords):
        best = search(chords, length, columns, WIDTH)
    beaten = sorted((each for each in best.beaten if each[0] < FAR_BEHIND), key=lambda each: each[0])
    readings = [truth]
    for steps in (best.steps, *((*opening, *best.steps[rejoins_at:]) for _, opening, rejoins_at in beaten)):
        if len(readings) <= RIVALS and not any(_have_same_notes(_times(steps), each) for each in readings):
            readings.append(_times(steps))
    page.costs, ranks = tallied(costs), []
    for reading in readings if readings[1:] else ():
        rank = search(chords, length, columns, KEPT_WIDTH, times=reading).rank
        if isinstance(rank, Tally) and rank < inf:
            ranks.append(rank)
        elif reading is truth:
            break
    is_right = _have_same_notes(_times(best.steps), truth)
    if len(ranks) < 2:
        return is_right, None
    parts = np.array([rank.parts for rank in ranks])
    return is_right, Contest(parts, np.array(ranks, float) - parts @ np.array(costs))


@contextmanager
def _untallied(chords: list[Chord]) -> Iterator[None]:
    """Plain numbers make the wide search several times quicker."""
    kept = [(chord, chord.other_values, chord.cost_to_drop) for chord in chords]
    guesses = {guess: guess.ratios for chord in chords for guess in chord.guesses}
    for chord, values, to_drop in kept:
        chord.other_values = [(value, dots, float(cost)) for value, dots, cost in values]
        chord.cost_to_drop = None if to_drop is None else float(to_drop)
    for guess, ratios in guesses.items():
        guess.ratios = [(actual, normal, float(cost)) for actual, normal, cost in ratios]
    yield
    for chord, values, to_drop in kept:
        chord.other_values, chord.cost_to_drop = values, to_drop
    for guess, ratios in guesses.items():
        guess.ratios = ratios


def _times(steps: Sequence[Step]) -> Reading:
    return {step.chord: (step.onset, step.end) for step in steps}


def _have_same_notes(one: Reading, other: Reading) -> bool:
    return all(one.get(chord) == other.get(chord) for chord in (*one, *other) if chord.heads)


def fit(contests: Sequence[Contest]) -> Costs:
    """Maximise the likelihood of the true readings, with Adam."""
    parts, fixed = (np.concatenate(each) for each in zip(*contests, strict=True))
    sizes = [len(contest.fixed) for contest in contests]
    firsts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    parts, fixed = parts - parts[firsts][owners], fixed - fixed[firsts][owners]
    start = np.array(EXPORT_COSTS)
    costs, mean, square = start.copy(), np.zeros_like(start), np.zeros_like(start)
    for step in range(STEPS):
        odds = np.exp(np.minimum(-SHARPNESS * (parts @ costs + fixed), 50))
        chances = odds / np.add.reduceat(odds, firsts)[owners]
        hope = chances[firsts] / (chances[firsts] + HOPELESS)
        slope = PULL * (costs - start) - SHARPNESS * (chances * hope[owners]) @ parts
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        costs = np.maximum(costs - RATE * (1 - step / STEPS) * mean / (np.sqrt(square) + 1e-9), LEAST_COST)
    return Costs(*costs.round(3).tolist())
