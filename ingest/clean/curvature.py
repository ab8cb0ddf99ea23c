"""The curvature of a book's page, as one smooth surface fitted to all its staves at once."""

from dataclasses import dataclass

import numpy as np

from scorewright.ingest.arrays import Floats
from scorewright.ingest.clean.lines import link
from scorewright.ingest.clean.staff_samples import MAX_STEP_SP, StaffSamples

KNOT_SPACING_SP = (5.0, 12.0)
MAX_KNOT_SPANS = (26, 14)
# Penalties for bending along a staff, and for differing from the staff above, relative to the error at a sample.
STIFFNESS = 0.05
COHESION = 0.03
# Each fit shows which stretches belong to one staff, over wider gaps than the fit before.
JOIN_ACROSS_SP = (8, 30)
OUTLIER_SP = 0.1


@dataclass(frozen=True)
class Curvature:
    """How far each point lies below where it would on a flat page: a cubic spline, constant past its ends."""

    origin: Floats
    spacing: Floats
    heights: Floats

    def at(self, points: Floats) -> Floats:
        nodes, shares = self.shares(points.reshape(-1, 2))
        return np.asarray((self.heights.ravel()[nodes] * shares).sum(1).reshape(points.shape[:-1]))

    def bent(self, flat: Floats) -> Floats:
        """Where points of the flat page lie on the curved one."""
        points = flat.copy()
        for _ in range(6):
            points[..., 1] = flat[..., 1] + self.at(points)
        return points

    def shares(self, points: Floats) -> tuple[Floats, Floats]:
        """The sixteen spline nodes that affect each point, and their weights."""
        columns, rows = self.heights.shape
        position = np.clip((points - self.origin) / self.spacing, 0, np.array([columns, rows]) - 3 - 1e-9)
        first, t = position.astype(int), position % 1
        basis = np.stack([(1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, 3 * (t + t**2 - t**3) + 1, t**3], axis=-1) / 6
        index = first[..., None] + np.arange(4)
        nodes = index[:, 0, :, None] * rows + index[:, 1, None, :]
        return nodes.reshape(-1, 16), (basis[:, 0, :, None] * basis[:, 1, None, :]).reshape(-1, 16)


def fit_curvature(samples: StaffSamples, points: Floats) -> tuple[Curvature, Floats]:
    """Fit the samples, which now lie at `points`. Also returns the number of the staff that each is on."""
    space = samples.space
    # Clefs and final barlines hide the ends of staves, where a page bends most.
    margin = np.array([6, 4]) * space
    low, high = points.min(0) - margin, points.max(0) + margin
    spans = np.minimum(np.ceil((high - low) / (np.array(KNOT_SPACING_SP) * space)), MAX_KNOT_SPANS).astype(int)
    curvature = Curvature(low, (high - low) / spans, np.zeros(spans + 3))
    nodes, shares = curvature.shares(points)
    smoothness = _smoothness(*curvature.heights.shape)
    chain, weights = samples.chain, np.ones(len(points))
    for gap in (0, *JOIN_ACROSS_SP, 0):
        if gap:
            level = points[:, 1] - curvature.at(points)
            chain = link(samples.points, level, MAX_STEP_SP * space, round(gap * space / samples.strip_width))
        heights = _solve(nodes, shares, points[:, 1], chain, weights, smoothness)
        curvature = Curvature(curvature.origin, curvature.spacing, heights.reshape(curvature.heights.shape))
        misses = off_level(points[:, 1] - curvature.at(points), chain)
        weights = 1 / (1 + (misses / (OUTLIER_SP * space)) ** 2)
    return curvature, chain


def off_level(heights: Floats, chain: Floats) -> Floats:
    return np.asarray(heights - (np.bincount(chain, heights) / np.bincount(chain))[chain])


def _solve(nodes: Floats, shares: Floats, y: Floats, chain: Floats, weights: Floats, smoothness: Floats) -> Floats:
    """Least squares in which each chain may lie at any height, so long as it is level."""
    size, chains = len(smoothness), chain.max() + 1
    weighted = shares * weights[:, None]
    pairs = (nodes[:, :, None] * size + nodes[:, None, :]).ravel()
    normal = np.bincount(pairs, (weighted[:, :, None] * shares[:, None, :]).ravel(), size * size).reshape(size, size)
    sums = np.bincount((chain[:, None] * size + nodes).ravel(), weighted.ravel(), chains * size).reshape(chains, size)
    totals = np.bincount(chain, weights)
    centred = y - (np.bincount(chain, weights * y) / totals)[chain]
    target = np.bincount(nodes.ravel(), (weighted * centred[:, None]).ravel(), size)
    return np.linalg.solve(normal - (sums.T / totals) @ sums + smoothness, target)


def _smoothness(columns: int, rows: int) -> Floats:
    def roughness(nodes: int, order: int) -> Floats:
        differences = np.diff(np.eye(nodes), order, axis=0)
        return differences.T @ differences

    bending = np.kron(roughness(columns, 2), np.eye(rows))
    twisting = np.kron(roughness(columns, 1), roughness(rows, 1) + 10 * roughness(rows, 2))
    # Staves say nothing of how far apart they should be, so on average each stays where it is.
    drifting = np.kron(np.ones((columns, columns)), np.eye(rows))
    return np.asarray(STIFFNESS * bending + COHESION * twisting + drifting + 1e-6 * np.eye(columns * rows))
