"""A first estimate of a picture: the direction and size of its staves, and whether it is a negative."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray, shrink
from scorewright.ingest.clean.lines import cut_strips, find_lines, fit_segments, link
from scorewright.ingest.clean.staff_samples import sample_staves
from scorewright.ingest.clean.warp import Warp

MAX_SEARCH_PIXELS = 10_000_000
THUMBNAIL_LONG_SIDE = 900
STRIP_PX = 10
# Lengths of staff seen. With less than the first there is no music to measure. With the second no other size need
# be tried, and with the third no other direction.
MIN_EVIDENCE_SP = 8
AMPLE_EVIDENCE_SP = 80
CERTAIN_EVIDENCE_SP = 200
# Staves are seen within about this angle of the direction tried.
SEEN_WITHIN_DEGREES = 4
# A picture whose middle is lighter than this is no negative.
LIGHT_PAPER = 150
# Rules are lines that are this share of a page's longer side; a frame has only two each way.
MIN_RULE_SHARE = 0.3
MIN_RULES = 3
RULE_STEP_PX = 0.8


@dataclass(frozen=True)
class Estimate:
    negative: bool
    # Clockwise from level, from -45 to 135. The layout decides later whether the page is upside down.
    degrees: float
    # In pixels; None where no staves were seen.
    space: float | None
    evidence: float = 0.0


def estimate_staves(image: Gray) -> Estimate:
    step = math.ceil(max(image.shape) / THUMBNAIL_LONG_SIDE)
    sample = np.ascontiguousarray(image[::step, ::step])
    rows, columns = (slice(side // 4, side - side // 4) for side in sample.shape)
    polarities = (False,) if np.median(sample[rows, columns]) > LIGHT_PAPER else (False, True)
    usual = math.ceil(math.sqrt(image.size / MAX_SEARCH_PIXELS))
    best = _estimate_at(shrink(image, usual), 0, polarities, usual)
    if best.evidence >= CERTAIN_EVIDENCE_SP:
        return best
    slants = _slants(shrink(image, step))
    directions = [
        turn + slant for slant in (0, *slants) for turn in (0, 90) if not 0 < abs(slant) <= SEEN_WITHIN_DEGREES
    ]
    # The later sizes are for a close-up of a few bars, and for a poster of tiny staves.
    for factor in dict.fromkeys((usual, 3 * usual, math.ceil(usual / 2))):
        small = shrink(image, factor)
        for degrees in dict.fromkeys(directions):
            if best.evidence < CERTAIN_EVIDENCE_SP and (degrees or factor != usual):
                best = max(best, _estimate_at(small, degrees, polarities, factor), key=lambda each: each.evidence)
        if best.evidence >= AMPLE_EVIDENCE_SP:
            break
    if best.evidence >= MIN_EVIDENCE_SP:
        return best
    negative = len(polarities) == 2 and _has_light_marks(sample)
    small = shrink(image, usual)
    return Estimate(negative, _direction_of_rules(~small if negative else small, slants[0]), None)


def _estimate_at(image: Gray, degrees: float, polarities: tuple[bool, ...], factor: int) -> Estimate:
    view = Warp.turning(image, degrees).apply(image, outside=None, fine=False) if degrees else image
    estimates = [Estimate(False, 0, None)]
    for negative in polarities:
        if samples := sample_staves(np.invert(view) if negative else view, STRIP_PX):
            direction = (degrees + math.degrees(math.atan(samples.slope)) + 45) % 180 - 45
            estimates.append(Estimate(negative, direction, samples.space * factor, samples.evidence))
    return max(estimates, key=lambda each: each.evidence)


def _direction_of_rules(image: Gray, slant: float) -> float:
    """The angle of a page's long lines, which may be one-line staves; 0 if it has none. A few cannot turn it over."""
    image = Warp.turning(image, slant).apply(image, outside=None, fine=False)
    most, direction = 0, 0.0
    for degrees, view in ((slant, image), (slant + 90, cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE))):
        points = find_lines(cut_strips(view, STRIP_PX), STRIP_PX)
        if len(points):
            lines = fit_segments(points.x, points.y, link(points, points.y, RULE_STEP_PX, 3))
            rules = lines.where((lines.length > MIN_RULE_SHARE * max(view.shape)) & (lines.scatter < RULE_STEP_PX))
            if len(rules.x) > most and (view is image or len(rules.x) >= MIN_RULES):
                most, direction = 2 * len(rules.x), degrees + math.degrees(math.atan(np.median(rules.slope)))
    return direction


def _slants(image: Gray) -> list[float]:
    """The two commonest directions of edges, from -45 to 45 degrees: the page's, and perhaps the table's."""
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 1)
    across, down = cv2.Scharr(smooth, -1, 1, 0), cv2.Scharr(smooth, -1, 0, 1)
    strength, angle = cv2.cartToPolar(across, down, angleInDegrees=True)
    votes = np.bincount((angle.ravel() + 45.5).astype(np.int32) % 90, strength.ravel(), 90)
    votes = np.convolve(np.pad(votes, 2, mode="wrap"), (1, 2, 3, 2, 1), "valid")
    peaks = np.flatnonzero((votes >= np.roll(votes, 1)) & (votes >= np.roll(votes, -1)))
    return [float(peak - 45) for peak in peaks[np.argsort(-votes[peaks])][:2]]


def _has_light_marks(sample: Gray) -> bool:
    """Whether most marks are lighter than their surroundings, as on a negative."""
    marks = sample.astype(np.int16) - cv2.medianBlur(sample, 15)
    return bool((marks > 60).sum() > 3 * (marks < -60).sum() + sample.size / 1000)
