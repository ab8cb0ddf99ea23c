"""Hairpins, from how far apart their two lines are along their length."""

from collections.abc import Iterator

import cv2
import numpy as np

from scorewright.omr.model.symbols import Box, Hairpin
from scorewright.omr.scan.network.detections import CELLS_A_SPACE, Detections

LEAST_MASK = 80
WIDEST_OPENING_SP, LONGEST_GAP_SP = 2.0, 0.9
LONGEST_BREAK_SP = 2.0
LEAST_LENGTH_SP, LEAST_SPREAD_SP = 1.8, 0.3
# Within a space of its mouth a hairpin narrows by less than this.
STEEPEST_SP = 0.6
# The width of the mask where the lines meet.
CLOSED_SP = 0.55
# Along this much of its widest third, it must show two lines.
LEAST_PARTED_SHARE = 0.35


def find_hairpins(detections: Detections) -> list[Hairpin]:
    mask = (detections.masks["hairpin"] > LEAST_MASK).astype(np.uint8)
    bridge = np.ones([int(side * CELLS_A_SPACE) | 1 for side in (WIDEST_OPENING_SP, LONGEST_GAP_SP)], np.uint8)
    _, labels, blobs, _ = cv2.connectedComponentsWithStats(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, bridge))
    hairpins = []
    for label, (left, top, width, height, _) in enumerate(blobs.tolist()):
        if not label or width < LEAST_LENGTH_SP * CELLS_A_SPACE:
            continue
        blob = labels[top : top + height, left : left + width] == label
        openings = _bridged(blob.sum(axis=0)) / CELLS_A_SPACE
        for first, last in _wedges(openings):
            slope, start = np.polyfit(np.arange(last - first), openings[first:last], 1).tolist()
            narrow, wide = sorted((start, start + slope * (last - first)))
            mouth = mask[top : top + height, left + first : left + last][:, :: -1 if slope > 0 else 1]
            if wide - narrow > LEAST_SPREAD_SP and _has_two_arms(mouth[:, : (last - first) // 3]):
                rows = np.flatnonzero(blob[:, first:last].any(axis=1)) + top
                box = Box(*(float(side) / CELLS_A_SPACE for side in (left + first, rows[0], left + last, rows[-1] + 1)))
                hairpins.append(Hairpin(box, slope > 0, narrow / wide if narrow > CLOSED_SP + 0.2 else 0.0, 0.9))
    return hairpins


def _has_two_arms(mouth: np.ndarray) -> bool:
    arms = (np.diff(mouth.astype(np.int8), axis=0, prepend=0) > 0).sum(axis=0)
    return bool((arms > 1).mean() > LEAST_PARTED_SHARE)


def _bridged(openings: np.ndarray) -> np.ndarray:
    """Fill short dips in the opening, where one line is broken or ends first and the other would look like a point."""
    side = int(LONGEST_BREAK_SP * CELLS_A_SPACE) | 1
    row = np.pad(openings.astype(np.float32), side, "reflect")[None]
    return cv2.morphologyEx(row, cv2.MORPH_CLOSE, np.ones((1, side), np.uint8))[0, side:-side]


def _wedges(openings: np.ndarray, first: int = 0) -> Iterator[tuple[int, int]]:
    """Split a blob into the column ranges of single hairpins. Two may touch, mouth to mouth or point to point."""
    margin = int(LEAST_LENGTH_SP * CELLS_A_SPACE)
    if len(openings) > 2 * margin + 2:
        smooth = np.convolve(np.pad(openings, 2, "edge"), np.ones(5) / 5, "valid")
        for sign in (1, -1):
            turn = margin + int((sign * smooth[margin:-margin]).argmax())
            sides = (np.median(smooth[: max(turn // 3, 3)]), np.median(smooth[-max((len(smooth) - turn) // 3, 3) :]))
            is_gradual = all(abs(smooth[turn + way * margin // 2] - smooth[turn]) < STEEPEST_SP for way in (-1, 1))
            if is_gradual and min(sign * (smooth[turn] - side) for side in sides) > 1.3 * LEAST_SPREAD_SP:
                yield from _wedges(openings[:turn], first)
                yield from _wedges(openings[turn:], first + turn)
                return
    yield first, first + len(openings)
