"""Correcting perspective, from the vanishing points of the staves and the barlines. No paper edge need show."""

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray
from scorewright.ingest.clean.lines import Segments, cut_strips, find_lines, fit_segments, link, weighted_median
from scorewright.ingest.clean.staff_samples import StaffSamples

STROKE_STRIP_SP = 0.45
MAX_STROKE_STEP_SP = 0.2
MIN_STROKE_SP = 3.0
STROKE_END_SP = 0.9
MAX_STROKE_SCATTER_SP = 0.05
# Longer strokes count no more, so that one frame or crease cannot outvote the barlines.
FULL_VOTE_SP = 16.0
MIN_STROKES = 4
# Strokes that disagree by more than this slope are handwriting, which says nothing of the camera.
MAX_DISAGREEMENT = 0.025
# Of the picture's longer side: a phone's main camera. It decides only how far foreshortening is stretched back.
FOCAL_LENGTH = 0.85
# The most that one side of the music may be nearer than its middle.
MAX_CONVERGENCE = 0.4


def find_strokes(view: Gray, samples: StaffSamples) -> Segments:
    """Barlines and stems among the staves, with x and y exchanged so that they too have small slopes."""
    space = samples.space
    left, top, right, bottom = samples.box
    strip_width = max(2, round(STROKE_STRIP_SP * space))
    points = find_lines(cut_strips(cv2.transpose(view), strip_width), strip_width)
    points = points.where(
        (top < points.x) & (points.x < bottom) & (abs(points.y - (left + right) / 2) < (right - left) / 2 + 6 * space)
    )
    if not len(points):
        return Segments(*np.empty((6, 0)))
    chain = link(points, points.y, MAX_STROKE_STEP_SP * space, 1)
    whole = fit_segments(points.x, points.y, chain)
    # A notehead pulls the end of its stem aside, and always so that the stem seems to lean to the right.
    shaft = np.abs(points.x - whole.x[chain]) < whole.length[chain] / 2 - STROKE_END_SP * space
    shaft &= whole.length[chain] >= MIN_STROKE_SP * space
    strokes = fit_segments(points.x[shaft], points.y[shaft], chain[shaft])
    return strokes.where((strokes.points >= 4) & (strokes.scatter <= MAX_STROKE_SCATTER_SP * space))


def fit_perspective(samples: StaffSamples, strokes: Segments, picture_side: float) -> Floats:
    """The homography from the square-on page to the view. It leaves the middle of the music where it is."""
    left, top, right, bottom = samples.box
    x, y = (left + right) / 2, (top + bottom) / 2
    slope, narrowing, _ = _fit_converging(samples.stretches, x, y, samples.space, right - left)
    lean, tapering = -slope, 0.0
    if len(strokes.x) >= MIN_STROKES:
        *fitted, disagreement = _fit_converging(strokes, y, x, samples.space, bottom - top)
        if disagreement <= MAX_DISAGREEMENT:
            lean, tapering = fitted
    focal = FOCAL_LENGTH * picture_side
    across = np.array([1, slope, -narrowing]) / np.linalg.norm([1, slope, narrowing * focal])
    down = np.array([lean, 1, -tapering]) / np.linalg.norm([lean, 1, tapering * focal])
    # The staff space stays as it was measured.
    centred = np.column_stack([across / down[1], down / down[1], (0, 0, 1)])
    return np.asarray(_shift(x, y) @ centred @ _shift(-x, -y))


def projected(homography: Floats, points: Floats) -> Floats:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:])


def _fit_converging(lines: Segments, x: float, y: float, space: float, extent: float) -> tuple[float, float, float]:
    """Fit lines with one vanishing point: their slope at (x, y), its change for each pixel down, and the scatter."""
    design = np.column_stack([np.ones(len(lines.x)), lines.y - y - lines.slope * (lines.x - x)])
    votes = np.minimum(lines.length / (FULL_VOTE_SP * space), 1) ** 2 * lines.points
    fit = np.array([weighted_median(lines.slope, votes), 0])
    # Lines that lie within a few spaces of each other cannot show where they meet.
    caution = np.diag([0, space**2])
    # Lenient at first, or the long lines that open the systems would make all others look like outliers.
    for leniency in np.geomspace(0.1, 0.001, 16):
        misses = np.abs(lines.slope - design @ fit)
        scatter = weighted_median(misses, votes)
        weights = votes / (1 + (misses / (3 * scatter + leniency)) ** 2)
        weighted = design.T * weights / weights.sum()
        fit = np.linalg.solve(weighted @ design + caution, weighted @ lines.slope)
    most = 2 * MAX_CONVERGENCE / extent
    return float(fit[0]), float(np.clip(fit[1], -most, most)), scatter


def _shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])
