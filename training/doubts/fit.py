"""Fits the weights by maximum likelihood. None but a bias may be negative, so more evidence never lessens a doubt."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from scorewright.omr.assemble.doubts.chances import BIAS, WHOLE_BAR, bar_evidence
from scorewright.omr.assemble.doubts.suspects import Cell, Evidence
from training.doubts.examples import FAULTS, Example

STEPS, RATE = 400, 0.15
# A weight's prior, as its mean and its inverse variance. Rare evidence keeps some weight by it.
USUAL_WEIGHT, SHRINKAGE = 1.0, 0.6
# Each kind of suspect is credited with so many faults more, so that one with none in the examples is still heard.
PRIOR_FAULTS = 3
FIRST_BIAS = -6.0
Weights = dict[str, dict[str, float]]


class Table:
    """The evidence of one kind of suspect, with the number of each one's bar."""

    def __init__(self, rows: Sequence[tuple[int, Evidence]]) -> None:
        self.names = [BIAS, *rows[0][1]]
        self.bars = np.array([bar for bar, _ in rows])
        self.values = np.array([[1, *(row[name] for name in self.names[1:])] for _, row in rows], np.float32)


def fit(examples: Sequence[Example]) -> Weights:
    faults = {cell: own for example in examples for cell, own in example.faults.items()}
    suspects = {cell: own for example in examples for cell, own in example.suspects.items() if cell in faults}
    rows = defaultdict(list)
    for number, cell in enumerate(faults):
        for suspect in suspects[cell]:
            rows[suspect.kind].append((number, suspect.evidence))
    tables = {kind: Table(own) for kind, own in rows.items()}
    weights, hazards = _fit_suspects(tables, list(faults.values()))
    return weights | _fit_bars(dict(zip(faults, hazards.tolist(), strict=True)), faults)


def _fit_suspects(tables: dict[str, Table], faults: list[set[str]]) -> tuple[Weights, np.ndarray]:
    """A bar's hazards must foretell that it is wrong, and those of each fault's suspects that it has that fault."""
    is_wrong = np.array([bool(own) for own in faults])
    has_fault = {fault: np.array([fault in own for own in faults]) for fault in FAULTS}

    def hazards_of(weights: dict[str, np.ndarray]) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        odds = {kind: np.exp(table.values @ weights[kind]) for kind, table in tables.items()}
        return odds, {kind: np.bincount(tables[kind].bars, np.log1p(odds[kind]), len(faults)) for kind in tables}

    def slope(hazard: np.ndarray, label: np.ndarray) -> np.ndarray:
        return np.where(label, -1 / np.expm1(np.clip(hazard, 1e-4, 30)), 1)

    def gradients(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        odds, hazards = hazards_of(weights)
        whole, found = slope(np.sum(list(hazards.values()), axis=0), is_wrong), {}
        for fault, kinds in FAULTS.items():
            present = [kind for kind in kinds if kind in tables]
            slopes = (whole + slope(np.sum([hazards[kind] for kind in present], axis=0), has_fault[fault])) / 2
            for kind in present:
                each = (slopes[tables[kind].bars] - PRIOR_FAULTS / hazards[kind].sum()) * odds[kind] / (1 + odds[kind])
                found[kind] = each.astype(np.float32) @ tables[kind].values
        return found

    weights = _descend(tables, gradients, FIRST_BIAS)
    return _named(tables, weights), np.sum(list(hazards_of(weights)[1].values()), axis=0)


def _fit_bars(hazards: dict[Cell, float], faults: dict[Cell, set[str]]) -> Weights:
    table = Table(list(enumerate(bar_evidence(hazards).values())))
    is_wrong = np.array([bool(faults[cell]) for cell in hazards])

    def gradients(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {WHOLE_BAR: (1 / (1 + np.exp(-table.values @ weights[WHOLE_BAR])) - is_wrong) @ table.values}

    return _named({WHOLE_BAR: table}, _descend({WHOLE_BAR: table}, gradients, 0))


def _descend(
    tables: dict[str, Table], gradients: Callable[[dict[str, np.ndarray]], dict[str, np.ndarray]], bias: float
) -> dict[str, np.ndarray]:
    """Adam on all the examples at once, so nothing is random."""
    weights = {kind: np.array([bias] + [0] * len(table.names[1:]), np.float32) for kind, table in tables.items()}
    means, squares = ({kind: np.zeros_like(own) for kind, own in weights.items()} for _ in range(2))
    for step in range(1, STEPS + 1):
        for kind, gradient in gradients(weights).items():
            own = weights[kind]
            gradient[1:] += SHRINKAGE * (own[1:] - USUAL_WEIGHT)
            means[kind] += 0.1 * (gradient - means[kind])
            squares[kind] += 0.05 * (gradient**2 - squares[kind])
            spread = np.sqrt(squares[kind] / (1 - 0.95**step)) + 1e-6
            own -= RATE * min(2 * (1 - step / STEPS), 1) * means[kind] / (1 - 0.9**step) / spread
            own[1:] = np.maximum(own[1:], 0)
    return weights


def _named(tables: dict[str, Table], weights: dict[str, np.ndarray]) -> Weights:
    return {
        kind: {name: round(weight, 2) for name, weight in zip(tables[kind].names, own.tolist(), strict=True)}
        for kind, own in sorted(weights.items())
    }
