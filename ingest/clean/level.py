"""Finding the simplest warp that makes a page's staves straight and level, and its barlines upright."""

import math
from dataclasses import dataclass, replace

import numpy as np

from scorewright.ingest.arrays import Box, Floats, Gray
from scorewright.ingest.clean.curvature import fit_curvature, off_level
from scorewright.ingest.clean.perspective import find_strokes, fit_perspective, projected
from scorewright.ingest.clean.staff_samples import StaffSamples, sample_staves
from scorewright.ingest.clean.warp import Warp, grid

# Pages are measured at this staff space, through strips this wide.
VIEW_SPACE_PX = 11
STRIP_PX = 7
MESH_NODES = 65
# Staves that stray less than this from level are left alone: resampling costs a little sharpness.
LEVEL_ENOUGH_SP = 0.1
# The same for how far correcting the perspective would move a corner of the music, beyond what turning does.
SQUARE_ENOUGH_SP = 0.6
# Smaller corrections are made but not reported.
NOTABLE_SKEW_DEGREES = 0.3
NOTABLE_SLANT_SP = 2.0
NOTABLE_CURVATURE_SP = 0.5
# Towards its horizon a slanted picture grows without end; it is cut where it is enlarged this much.
MAX_ENLARGEMENT = 1.7


@dataclass(frozen=True)
class Levelled:
    # Maps a levelled page, whose staff space is about VIEW_SPACE_PX, to the picture.
    warp: Warp
    # Measured on that page.
    space: float
    music: Box
    slanted: bool = False
    curved: bool = False

    def after(self, earlier: "Levelled") -> "Levelled":
        return replace(self, slanted=self.slanted or earlier.slanted, curved=self.curved or earlier.curved)


def level_page(image: Gray, start: Warp) -> Levelled | None:
    """Improve on `start`, which shows the staves roughly level. None if it shows no staves."""
    first = _level_once(image, start)
    if not first or not (first.slanted or first.curved):
        return first
    # The steepest staves are found only once the rest is flat.
    return (_level_once(image, first.warp) or first).after(first)


def _level_once(image: Gray, start: Warp) -> Levelled | None:
    view = start.apply(image, fine=False)
    samples = sample_staves(view, STRIP_PX)
    if not samples:
        return None
    points = np.column_stack([samples.points.x, samples.points.y])
    corners = np.array(samples.box)[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)
    square = fit_perspective(samples, find_strokes(view, samples), max(image.shape) * start.scale)
    squared = projected(np.linalg.inv(square), points)
    curvature, staff = fit_curvature(samples, squared)

    turn = _turning(points, staff, corners.mean(0))
    slant = float(np.abs(projected(square, corners) - projected(turn, corners)).max()) / samples.space
    if slant <= SQUARE_ENOUGH_SP:
        if _level_error(points, staff, samples) <= LEVEL_ENOUGH_SP:
            return Levelled(start, samples.space, samples.box)
        if _level_error(turned := projected(np.linalg.inv(turn), points), staff, samples) <= LEVEL_ENOUGH_SP:
            low, size = _canvas(turn, start, turned)
            warp = Warp(*size, projected(turn, grid(*size, 2, 2) + low))
            return Levelled(start.then(warp), samples.space, _box(turned - low, samples.space))

    flat = squared - curvature.at(squared)[:, None] * (0, 1)
    low, size = _canvas(square, start, flat, float(np.abs(curvature.at(squared)).max()))
    warp = Warp(*size, projected(square, curvature.bent(grid(*size, MESH_NODES, MESH_NODES) + low)))
    curved = _level_error(squared, staff, samples) > NOTABLE_CURVATURE_SP
    return Levelled(start.then(warp), samples.space, _box(flat - low, samples.space), slant > NOTABLE_SLANT_SP, curved)


def _turning(points: Floats, staff: Floats, centre: Floats) -> Floats:
    dx, dy = (off_level(points[:, axis], staff) for axis in (0, 1))
    angle = math.atan2(dx @ dy, dx @ dx)
    rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return np.vstack([np.column_stack([rotation, centre - rotation @ centre]), (0, 0, 1)])


def _level_error(points: Floats, staff: Floats, samples: StaffSamples) -> float:
    return float(np.percentile(np.abs(off_level(points[:, 1], staff)), 98)) / samples.space


def _canvas(to_view: Floats, view: Warp, music: Floats, curvature: float = 0) -> tuple[Floats, tuple[int, int]]:
    """The corner and size of the part of the corrected plane that the view covers."""
    everywhere = grid(view.width, view.height, 33, 33).reshape(-1, 2)
    inverse = np.linalg.inv(to_view)
    nearness = everywhere @ inverse[2, :2] + inverse[2, 2]
    covered = np.vstack([projected(inverse, everywhere[nearness > 1 / MAX_ENLARGEMENT]), music])
    slack = np.array([0, curvature])
    low, high = covered.min(0) - slack, covered.max(0) + slack
    return low, (math.ceil(high[0] - low[0]), math.ceil(high[1] - low[1]))


def _box(points: Floats, space: float) -> Box:
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top - 2 * space, right, bottom + 2 * space
