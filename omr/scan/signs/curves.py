"""Traces slurs and ties in the network's curve mask."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from scorewright.omr.model.symbols import Curve, Point
from scorewright.omr.scan.measuring.straighten import TracedStaff, straightened
from scorewright.omr.scan.measuring.tracing import trace
from scorewright.omr.scan.network.candidates import LEAST_PRESENCE, presence
from scorewright.omr.scan.network.detections import CELLS_A_SPACE, Detections

LEAST_LENGTH_SP = 0.9
LEAST_STRENGTH, LEAST_END = 0.42, 0.2
# What a seen end adds to a curve's strength. One that is flatter than the second loses as much as two give.
SEEN_END, LEAST_BOW = 0.12, 0.05
END_REACH_SP = 0.7
LONGEST_GAP_SP, MOST_MISFIT_SP = 16.0, 0.22
# A line of this length that sags by less is straight.
LEAST_RULED_SP, MOST_SAG_SP, MOST_SAG_A_SPACE = 3.5, 0.07, 0.006
LEVEL_SLOPE = 0.02


def find_curves(detections: Detections, staves: Sequence[TracedStaff]) -> list[Curve]:
    """Trace the curves. Straight lines that the network took for curves are moved to their own masks."""
    starts, ends = (
        np.array([(p.x, p.y) for p in detections.peaks[kind] if p.strength > LEAST_END]).reshape(-1, 2)
        for kind in ("curve-start", "curve-end")
    )
    traced = [
        path[first:last]
        for path in trace(detections.masks["curve"])
        for first, last in pairwise([0, *_joints(path, starts, ends), len(path)])
        if last - first >= LEAST_LENGTH_SP * CELLS_A_SPACE
    ]
    fermatas = [
        peak for peak in detections.peaks["glyph"] if peak.name == "fermata" and presence(peak) > LEAST_PRESENCE
    ]
    pieces = []
    for piece in _mended(traced, starts, ends):
        if _is_straight(piece):
            _move_to_line_masks(piece, detections)
        elif not any(np.abs(piece[:, :2] - (sign.x, sign.y)).max() < sign.width for sign in fermatas):
            seen_ends = int(_is_near(piece[0], starts)) + int(_is_near(piece[-1], ends))
            strength = float(piece[:, 2].mean())
            evidence = strength + SEEN_END * (seen_ends - 1 - 2 * (_bow(piece) < LEAST_BOW and seen_ends < 2))
            if evidence > LEAST_STRENGTH and (seen_ends or len(piece) > 4 * CELLS_A_SPACE):
                pieces.append((piece, min(strength + 0.2, 1)))
    return [
        Curve(*_points(piece, staves), confidence=confidence)
        for piece, confidence in pieces
        if not any(_runs_along(piece, other) for other, _ in pieces if len(other) > len(piece))
    ]


def _mended(paths: list[np.ndarray], starts: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
    """Join the pieces of each curve that fades, or passes through notes or words, where no end of one is seen."""
    whole: list[np.ndarray] = []
    for path in sorted(paths, key=lambda path: path[0, 0]):
        for index, before in enumerate([] if _is_near(path[0], starts) else whole):
            gap = path[0, 0] - before[-1, 0]
            if (
                -END_REACH_SP < gap < min(LONGEST_GAP_SP, (len(before) + len(path)) / CELLS_A_SPACE)
                and not _is_near(before[-1], ends)
                and _goes_on(before, path)
            ):
                whole[index] = np.vstack([before, path[path[:, 0] > before[-1, 0]]])
                break
        else:
            whole.append(path)
    return whole


def _goes_on(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether one parabola runs through the end of one path and the start of the other."""
    count = round(LEAST_RULED_SP * CELLS_A_SPACE)
    x, y, _ = (np.vstack([before[-count:], after[:count]]) - before[-1]).T
    return bool(np.abs(np.polyval(np.polyfit(x, y, 2), x) - y).max() < MOST_MISFIT_SP)


def _points(path: np.ndarray, staves: Sequence[TracedStaff]) -> tuple[Point, Point, Point]:
    xs = np.linspace(path[0, 0], path[-1, 0], 3)
    heights = np.interp(xs, path[:, 0], path[:, 1]).tolist()
    start, middle, end = (Point(x, straightened(staves, x, y)) for x, y in zip(xs.tolist(), heights, strict=True))
    return start, middle, end


def _bow(path: np.ndarray) -> float:
    """How far the path strays from the straight line between its ends, as a share of that line's length."""
    along, points = complex(*(path[-1, :2] - path[0, :2])), (path[:, :2] - path[0, :2]) @ (1, 1j)
    return float(np.abs((points / along).imag).max())


def _runs_along(path: np.ndarray, longer: np.ndarray) -> bool:
    """Whether most of the path is a second tracing of the longer one."""
    if path[-1, 0] < longer[0, 0] or longer[-1, 0] < path[0, 0]:
        return False
    heights = np.interp(path[:, 0], longer[:, 0], longer[:, 1], left=np.inf, right=np.inf)
    return bool(np.median(np.abs(heights - path[:, 1])) < END_REACH_SP / 2)


def _is_straight(path: np.ndarray) -> bool:
    length = path[-1, 0] - path[0, 0]
    if length < LEAST_RULED_SP:
        return False
    sag = abs(np.polyfit(path[:, 0] - path[0, 0], path[:, 1], 2)[0]) * length**2 / 4
    return bool(sag < MOST_SAG_SP + MOST_SAG_A_SPACE * length)


def _move_to_line_masks(path: np.ndarray, detections: Detections) -> None:
    """Draw a straight line into the line mask if it is level, and else into the hairpin mask."""
    is_level = abs(path[-1, 1] - path[0, 1]) < LEVEL_SLOPE * (path[-1, 0] - path[0, 0])
    cells = (path[:, :2] * CELLS_A_SPACE).astype(np.int32)
    cv2.polylines(detections.masks["line" if is_level else "hairpin"], [cells], False, 255)


def _is_near(place: np.ndarray, peaks: np.ndarray) -> bool:
    return bool((np.abs(peaks - place[:2]).max(axis=1) < END_REACH_SP * 1.5).any())


def _joints(path: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> list[int]:
    """The indexes at which one curve ends and the next begins, so close that they were traced as one."""

    def passed(peaks: np.ndarray) -> list[float]:
        inside = peaks[(peaks[:, 0] > path[0, 0] + LEAST_LENGTH_SP) & (peaks[:, 0] < path[-1, 0] - LEAST_LENGTH_SP)]
        is_on = np.abs(np.interp(inside[:, 0], path[:, 0], path[:, 1]) - inside[:, 1]) < END_REACH_SP
        return list(inside[is_on, 0].tolist())

    places = [(start + end) / 2 for end in passed(ends) for start in passed(starts) if -0.6 < start - end < 1.8]
    return sorted({int(np.searchsorted(path[:, 0], x)) for x in places})
