"""Telling the facing staff's ink ("theirs") from the shown staff's ("ours"). Rows run outward from ours."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.arrays import Mask, grown

# The left, right, near and far edge of each label.
Edges = NDArray[np.float64]

# A mark above us, in the far half, hangs under the other staff if it has this much more white below it than above.
HANGING_RATIO = 1.6
LEAST_WHITE_SP = 2.0
# Marks whose middles and heights differ by less stand in one line, which takes this many of this height.
IN_LINE_SP, LEAST_IN_LINE, LEAST_LINE_HEIGHT_SP = 0.6, 3, 0.7
# A slur is this wide and this thin, and its middle leaves the line between its ends by this much.
LEAST_SLUR_SP, THICKEST_SLUR_SP, LEAST_BOW_SP = 0.9, 0.6, 0.06
# It comes this near to the notes that it spans, and a dot this near to its head.
SLUR_GAP_SP, DOT_GAP_SP, LARGEST_DOT_SP = 1.5, 0.8, 0.7
# A worn stem has gaps this long.
BREAK_SP = 0.6


def blobs_of(mask: Mask) -> tuple[NDArray[np.int32], Edges]:
    """Labels from 1, and their edges. Label 0 is the paper."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask, np.uint8))
    left, near, width, height = np.asarray(stats, np.float64)[:, :4].T
    return np.asarray(labels, np.int32), np.stack([left, left + width, near, near + height], axis=1)


def marks_of_staff_above(ink: Mask, words: Edges, space: float, *, in_lines: bool) -> Mask:
    """Which of these marks belong to the staff above: singly, or `in_lines` as pedal marks do."""
    middles, heights = words[:, 2:].mean(axis=1), words[:, 3] - words[:, 2]
    is_far = middles > len(ink) / 2
    to_us, to_them = np.array([_gaps_around(ink, word, space) for word in words]).reshape(-1, 2).T
    alone = is_far & (to_us > np.maximum(HANGING_RATIO * to_them, LEAST_WHITE_SP * space))
    found: Mask = alone.copy()
    for index in np.flatnonzero(alone & in_lines & (heights > LEAST_LINE_HEIGHT_SP * space)):
        line = is_far & (np.maximum(abs(middles - middles[index]), abs(heights - heights[index])) < IN_LINE_SP * space)
        # A line is set just clear of its own staff's farthest note.
        if line.sum() >= LEAST_IN_LINE and to_them[line].min() < to_us[line].min():
            found |= line
    return found


def _gaps_around(ink: Mask, word: Edges, space: float) -> tuple[int, int]:
    """The white rows between the word and the next ink, towards our staff and away from it."""
    left, right, near, far = word.round().astype(int).tolist()
    inked = np.flatnonzero(ink[:, max(left - round(space), 0) : right + round(space)].any(axis=1))
    return near - inked[inked < near].max(initial=0), inked[inked >= far].min(initial=len(ink)) - far


def their_slurs_and_dots(
    labels: NDArray[np.int32], blobs: Edges, loose: Mask, ours: Mask, theirs: Mask, space: float
) -> Mask:
    """Which of the `loose` blobs are slurs and dots of the other staff's notes. The masks are by label."""
    found = np.zeros(len(blobs), np.bool_)
    far = np.flatnonzero(loose & (blobs[:, 2:].mean(axis=1) > len(labels) / 2))

    def is_near(index: int, others: Mask, reach_sp: float) -> bool:
        left, right, near, end = (blobs[index] + np.array([-1, 1, -1, 1]) * reach_sp * space).clip(0).astype(int)
        around = labels[near:end, left:right]
        return bool(others[around[around != index]].any())

    is_small = np.maximum(blobs[:, 1] - blobs[:, 0], blobs[:, 3] - blobs[:, 2]) < LARGEST_DOT_SP * space
    for index in far.tolist():
        left, right, near, end = blobs[index].astype(int)
        is_slur = _arches_towards_us(labels[near:end, left:right] == index, space)
        found[index] = is_slur and is_near(index, theirs, SLUR_GAP_SP) and not is_near(index, ours, LEAST_WHITE_SP)
    # A dot beside other loose ink may be a word's.
    company = ours | (loose & ~found & ~is_small)
    for index in far[is_small[far]].tolist():
        found[index] = is_near(index, theirs, DOT_GAP_SP) and not is_near(index, company, LEAST_WHITE_SP)
    return found


def _arches_towards_us(shape: Mask, space: float) -> bool:
    """Whether the shape is a slur whose ends point away from our staff, and so to the other's notes."""
    thickness = len(shape) - shape[::-1].argmax(axis=0) - shape.argmax(axis=0)
    if shape.shape[1] < LEAST_SLUR_SP * space or np.percentile(thickness, 90) > THICKEST_SLUR_SP * space:
        return False
    course = shape.argmax(axis=0) + thickness / 2
    bow = np.polyfit(np.linspace(-1, 1, len(course)), course, 2)[0]
    return bool(bow > LEAST_BOW_SP * space)


def joined_to_ours(labels: NDArray[np.int32], ours: Mask, theirs: Mask, space: float) -> Mask:
    """Which of their blobs go on from one of ours across a break in a stem."""
    below_ours = grown(ours[labels], rows=round(2 * BREAK_SP * space) // 2, columns=1)
    found = np.zeros(len(theirs), np.bool_)
    found[labels[below_ours]] = True
    return found & theirs
