"""Follows the thin lines of a mask from left to right, through crossings and small gaps."""

from collections.abc import Iterator

import numpy as np

from scorewright.omr.scan.network.detections import CELLS_A_SPACE

SEED, FAINTEST = 110, 45
LONGEST_GAP_SP = 1.3
# How quickly a traced line's slope follows the mask, from 0 to 1.
TURN_RATE = 0.3
_ASIDE = 2


def trace(mask: np.ndarray) -> Iterator[np.ndarray]:
    """Yield each line as rows of x, y and strength from 0 to 1, one row for each cell of its width."""
    is_ridge = (mask[1:-1] >= SEED) & (mask[1:-1] >= mask[:-2]) & (mask[1:-1] > mask[2:])
    rows, columns = np.nonzero(is_ridge)
    taken = np.zeros(mask.shape, bool)
    for index in np.argsort(-mask[rows + 1, columns].astype(int), kind="stable").tolist():
        row, column = int(rows[index]) + 1, int(columns[index])
        if taken[row, column]:
            continue
        right = _follow(mask, taken, column, row + 0.5, 1, 0.0)
        slope = (right[:6][-1][1] - right[0][1]) / max(len(right[:6]) - 1, 1) if right else 0.0
        path = _follow(mask, taken, column - 1, row + 0.5 - slope, -1, -slope)[::-1] + right
        for x, y, _ in path:
            taken[max(int(y - 1.2), 0) : int(y + 1.2) + 1, int(x)] = True
        if path:
            yield np.array(path) / (CELLS_A_SPACE, CELLS_A_SPACE, 255)


def _follow(
    mask: np.ndarray, taken: np.ndarray, column: int, y: float, way: int, slope: float
) -> list[tuple[float, float, float]]:
    path: list[tuple[float, float, float]] = []
    unsure = shared = 0
    while 0 <= column < mask.shape[1] and _ASIDE <= y < mask.shape[0] - _ASIDE:
        first = int(y) - _ASIDE
        values = mask[first : first + 2 * _ASIDE + 1, column].tolist()
        weights = [value**2 * max(1 - abs(first + n + 0.5 - y) / 2.6, 0) ** 2 for n, value in enumerate(values)]
        strength = max(values[1:-1])
        if strength >= FAINTEST:
            found = first + 0.5 + sum(n * weight for n, weight in enumerate(weights)) / sum(weights)
            slope, y, unsure = slope + (0.7 if len(path) < 4 else TURN_RATE) * (found - y), found, 0
            shared = shared + 1 if taken[int(y), column] else 0
        else:
            unsure += 1
        path.append((column + 0.5, y, strength))
        # Running along a line that is already traced, it has merged with that one.
        if unsure > LONGEST_GAP_SP * CELLS_A_SPACE or shared > 3 * CELLS_A_SPACE:
            break
        column, y = column + way, y + slope
    return path[: len(path) - max(unsure, shared - 3, 0)]
