"""Slurs and ties: filled crescents, and curves stroked with a pen."""

import cmath
from itertools import pairwise

import numpy as np

from scorewright.omr.model.symbols import Curve
from scorewright.omr.pdf.content.ink import Path
from scorewright.omr.pdf.content.outline import Contour, as_point

LEAST_LENGTH_SP = 0.45
THICKEST_SP = 0.5
LEAST_BOW_SP = 0.06
# A short arc higher than this for its length is a fermata's, or a marcato.
MOST_SHORT_BOW, SHORT_SP = 0.42, 3.0
# Rise over run. Steeper is a parenthesis, a flag or a brace.
STEEPEST, STEEPEST_SHORT, STEEPEST_CRAMPED = 3.0, 1.6, 12.0
# Radians. A polyline that bends more at one point has a corner.
SHARPEST_BEND = 0.6
_STATIONS = np.linspace(0, 1, 13)


def curve_of(contour: Contour, path: Path, space: float, *, is_no_glyph: bool = False) -> Curve | None:
    """The contour as a slur or a tie, if it is one. With `is_no_glyph` it may be as steep as a cramped slur."""
    if len(contour.points) < 5:
        return None
    points = np.array(contour.points)
    open_line = not path.filled and not contour.closed and abs(points[0] - points[-1]) > 0.3 * space
    if open_line:
        first, last = sorted((0, len(points) - 1), key=lambda index: points[index].real)
    elif is_no_glyph and np.ptp(points.imag) < 1.5 * np.ptp(points.real) < SHORT_SP * space:
        first, last = int(points.real.argmin()), int(points.real.argmax())
    else:
        first = int(np.abs(points - points[points.real.argmax()]).argmax())
        last = int(np.abs(points - points[first]).argmax())
    start, end = complex(points[first]), complex(points[last])
    chord, length = end - start, abs(end - start)
    short = length < SHORT_SP * space
    steepest = STEEPEST_CRAMPED if is_no_glyph else STEEPEST_SHORT if short else STEEPEST
    if length < (0.5 if is_no_glyph else 1) * LEAST_LENGTH_SP * space or abs(chord.imag) > steepest * chord.real:
        return None
    # Rotated and scaled so that its ends lie at 0 and 1.
    laid = (points - start) / chord
    if open_line:
        sides = [laid if first == 0 else laid[::-1]] * 2
    else:
        ring, split = np.concatenate([laid[first:], laid[: first + 1]]), (last - first) % len(laid)
        sides = [ring[: split + 1], ring[split:][::-1]]
    if any((np.maximum.accumulate(side.real) - side.real).max() * length > 0.12 * space for side in sides):
        return None
    one, other = (np.interp(_STATIONS, side.real, side.imag) * length for side in sides)
    middle, thickness = (one + other) / 2, np.abs(one - other)
    bow = float(np.abs(middle).max())
    if thickness.max() > min(THICKEST_SP * space, (0.6 if is_no_glyph else 0.3) * length) or bow < max(
        LEAST_BOW_SP * space, 0.45 * thickness.max()
    ):
        return None
    if (short and not is_no_glyph and bow > MOST_SHORT_BOW * length) or not _is_smooth(middle / length, short):
        return None
    if open_line and not contour.curved and not _bends_gently(contour.points):
        return None
    top = start + chord * complex(0.5, middle[len(middle) // 2] / length)
    return Curve(as_point(start), as_point(top), as_point(end), path.dashed)


def _is_smooth(heights: np.ndarray, short: bool) -> bool:
    """Whether the heights form one arch, or for a long slur an S, and not a wave."""
    slopes = np.diff(heights)
    signs = np.sign(slopes[np.abs(slopes) > 0.1 * np.abs(slopes).max()])
    return int(np.count_nonzero(np.diff(signs))) <= (1 if short else 2)


def _bends_gently(points: list[complex]) -> bool:
    steps = [b - a for a, b in pairwise(points) if b != a]
    return all(abs(cmath.phase(after / before)) < SHARPEST_BEND for before, after in pairwise(steps))
