"""Finds dashed and dotted lines in the page image, whatever their slope. Dashes vary too much for the network."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from scorewright.omr.model.symbols import Box
from scorewright.omr.scan.measuring.ink import DARK, Ink
from scorewright.omr.scan.measuring.straighten import TracedStaff

THICKEST_SP, LEAST_SIZE_SP = 0.6, 0.1
LEAST_DASHES = 3
# The longest gap of bare paper, and the longest that a slur or a note may hide.
LONGEST_GAP_SP, LONGEST_HIDDEN_SP = 2.0, 10.0
# How far a dash may lie off its line's course, and how far the course may turn.
ASIDE_SP, TURN, STEEPEST = 0.2, 0.06, 0.45
# The course is that of the last few dashes.
MEMORY = 6


def dashed_lines(ink: Ink, staves: Sequence[TracedStaff]) -> Iterator[list[Box]]:
    """Each row of small, thin marks outside the staves, from the left."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink.image < DARK).view(np.uint8))
    left, top, width, height, area = stats[1:].T / ink.space
    is_dash = (height < THICKEST_SP) & (area / ink.space > LEAST_SIZE_SP**2)
    for staff in staves:
        is_dash &= (top < staff.top - THICKEST_SP) | (top > staff.bottom + THICKEST_SP)
    boxes = np.column_stack([left, top, left + width, top + height])[is_dash]
    boxes = boxes[boxes[:, 0].argsort(kind="stable")]
    is_free = np.ones(len(boxes), bool)
    for first in range(len(boxes)):
        if not is_free[first]:
            continue
        row, taken = [Box(*boxes[first].tolist())], [first]
        while (following := _next_dash(row, boxes, is_free, ink)) is not None:
            row.append(Box(*boxes[following].tolist()))
            taken.append(following)
        if len(row) >= LEAST_DASHES:
            is_free[taken] = False
            yield row


def usual_gap(row: list[Box]) -> float:
    return median(after.left - before.right for before, after in pairwise(row))


def is_regular(row: list[Box]) -> bool:
    """Whether the marks are evenly spaced and closer than staccatos. The bits of a worn line or of letters are not."""
    steps = [after.x - before.x for before, after in pairwise(row)]
    scatter = median(abs(step - median(steps)) for step in steps)
    return len(row) >= MEMORY and scatter < LEAST_SIZE_SP and usual_gap(row) < LONGEST_GAP_SP / 2


def _next_dash(row: list[Box], boxes: np.ndarray, is_free: np.ndarray, ink: Ink) -> int | None:
    last, earlier = row[-1], row[-MEMORY:][0]
    is_under_way = len(row) >= LEAST_DASHES
    slope = (last.y - earlier.y) / (last.x - earlier.x) if is_under_way else 0
    start, stop = np.searchsorted(boxes[:, 0], (last.right, last.right + LONGEST_HIDDEN_SP))
    near = boxes[start:stop]
    across, down = (near[:, 0] + near[:, 2]) / 2 - last.x, (near[:, 1] + near[:, 3]) / 2 - last.y
    slack = ASIDE_SP + np.minimum(across * (TURN if is_under_way else STEEPEST), THICKEST_SP)
    for index in np.flatnonzero(is_free[start:stop] & (np.abs(down - slope * across) < slack))[:1].tolist():
        dash = Box(*near[index].tolist())
        longest = min(LONGEST_GAP_SP, 3 * usual_gap(row) + ASIDE_SP) if is_under_way else LONGEST_GAP_SP
        if dash.left - last.right < longest:
            return int(start + index)
        covered = ink.across(last.right, dash.left, (last.y + dash.y) / 2, ASIDE_SP + abs(dash.y - last.y) / 2)
        if is_under_way and all(end - begin < longest for begin, end in ink.runs(~covered)):
            return int(start + index)
    return None
