"""Braces and brackets, in the margin left of a system."""

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray, Mask, boxes, grown, runs
from scorewright.ingest.layout.model import StaffGroup
from scorewright.ingest.layout.systems import SystemBands

MARGIN_SP = 5.0
INSIDE_SP = 0.8
OVERSHOOT_SP = 2.5
MIN_BRACKET_THICKNESS_SP = 0.3
# Heavy print makes the opening line alone nearly this thick.
MIN_LONE_BRACKET_THICKNESS_SP = 0.48
# How near its staves' outer lines a brace ends.
BRACE_END_SP = 1.8
MIN_BRACE_WIDTH_SP = 0.45
MAX_BREAK_SP = 0.7


def find_groups(darkness: Gray, bands: SystemBands) -> list[StaffGroup]:
    """The groups of two staves or more, from the top down."""
    full = bands.full_staves
    if len(full) < 2:
        return []
    space = bands.space
    spans = np.array([(staff.top(staff.left), staff.bottom(staff.left)) for staff in full])
    top = round(spans[0, 0] - OVERSHOOT_SP * space)
    ink = _margin(darkness, bands, np.arange(top, spans[-1, 1] + OVERSHOOT_SP * space, dtype=np.float32))
    spans = (spans - top).round().astype(int)
    bracketed = []
    curved = ink.copy()
    for start, stop in zip(spans[:-1, 0], spans[1:, 1], strict=True):
        bracketed.append(_has_bracket(ink[start:stop], space))
        straight = grown(ink[start:stop], columns=1).mean(0) > 0.93
        curved[max(0, start - 2) : stop + 3, grown(straight[None], columns=1)[0]] = False
    numbers = [bands.staves.index(staff) + 1 for staff in full]
    braces = _braces(curved[:, : round((MARGIN_SP - 0.15) * space)], spans, space)
    groups = [StaffGroup("bracket", numbers[first], numbers[last]) for first, last in runs(np.array(bracketed))]
    groups += [StaffGroup("brace", numbers[first], numbers[last]) for first, last in braces]
    return sorted(groups, key=lambda group: (group.first, -group.last))


def _margin(darkness: Gray, bands: SystemBands, heights: Floats) -> Mask:
    """The left margin's ink, sheared upright. The staves begin `MARGIN_SP` from its left edge."""
    full = bands.full_staves
    middles, lefts = np.array([(staff.middle, staff.left) for staff in full]).T
    half = len(full) // 2
    # Medians, because a bracket that touches the staves moves their left ends.
    lean = float(np.clip(np.median((lefts[-half:] - lefts[:half]) / (middles[-half:] - middles[:half])), -0.05, 0.05))
    left = np.median(lefts - lean * middles) + lean * heights
    offsets = np.arange(-round(MARGIN_SP * bands.space), round(INSIDE_SP * bands.space))
    x = np.add.outer(left, offsets).astype(np.float32)
    patch = cv2.remap(darkness, x, np.repeat(heights[:, None], x.shape[1], 1), cv2.INTER_NEAREST)
    return np.asarray(patch) > min(staff.threshold for staff in full)


def _has_bracket(ink: Mask, space: float) -> bool:
    """Whether a thick straight line runs beside two staves and their gap, besides the system's opening line."""
    lines = runs(grown(ink, columns=1).mean(0) > 0.93)
    lines = [(start, stop) for start, stop in lines if start > (MARGIN_SP - 2.5) * space]
    thickness = max((np.median(ink[:, start:stop].sum(1)) for start, stop in lines), default=0) / space
    return bool(thickness > (MIN_BRACKET_THICKNESS_SP if len(lines) > 1 else MIN_LONE_BRACKET_THICKNESS_SP))


def _braces(ink: Mask, spans: Floats, space: float) -> list[tuple[int, int]]:
    reach = round(MAX_BREAK_SP * space / 2)
    found = set()
    for box in boxes(grown(ink, rows=reach, columns=2)):
        starts, ends = np.abs(spans[:, 0] - box.top - reach), np.abs(spans[:, 1] - box.bottom + reach)
        first, last = int(starts.argmin()), int(ends.argmin())
        fits = first < last and max(starts[first], ends[last]) < BRACE_END_SP * space
        is_wide = box.width - 4 > MIN_BRACE_WIDTH_SP * space
        if fits and is_wide and _has_point(ink[box.top : box.bottom, box.left : box.right], space):
            found.add((first, last))
    return sorted(found)


def _has_point(ink: Mask, space: float) -> bool:
    """Whether the shape's middle lies left of its ends, as a brace's does."""
    rows = np.flatnonzero(ink.any(1))
    inner = ink.shape[1] - ink[rows, ::-1].argmax(1)
    tenth = max(1, len(rows) // 10)
    middle = inner[4 * tenth : -4 * tenth]
    return bool(len(middle) and min(inner[:tenth].max(), inner[-tenth:].max()) - middle.min() > 0.2 * space)
