"""Finding the connected components that may be letters, once staves, stems and rules are removed."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.arrays import Gray, Mask, boxes
from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.symbols import Box

DARKEST_PAPER = 150
STAFF_MARGIN_SP = 0.25
# Straight runs so long are stems, barlines and rules, even where a letter touches them.
LEAST_STEM_SP, LEAST_RULE_SP = 2.6, 3.0
THICKEST_RULE_SP = 0.3
LEAST_SPECK_SP = 0.14
TALLEST_LETTER_SP = 9.0


@dataclass(slots=True, eq=False)
class Blob:
    label: int
    box: Box
    area: int
    # Whether it is connected to a staff, as notes are and letters only by accident.
    attached: bool
    # Whether it is what is left of a rule, or touched one.
    ruled: bool = False


@dataclass
class Blobs:
    # For each pixel, the label of its blob.
    labels: NDArray[np.int32]
    found: list[Blob]
    # Horizontal lines that touch no staff, such as lyric extenders.
    rules: list[Box]


def find_blobs(image: Gray, staves: Sequence[Staff], space: float) -> Blobs:
    ink, banded = image < DARKEST_PAPER, _staff_bands(image, staves, STAFF_MARGIN_SP * space)
    count, components = cv2.connectedComponents(ink.view(np.uint8))
    components = components.astype(np.int32, copy=False)
    on_staff, has_rule = np.zeros(count, bool), np.zeros(count, bool)
    on_staff[components[banded & ink]] = True
    music = on_staff[components]
    stems, rules = _runs(music, LEAST_STEM_SP * space, 1), _runs(ink, 1, LEAST_RULE_SP * space)
    # The strokes of a large title are as long as rules, and thicker.
    rules &= music | ~_runs(rules, THICKEST_RULE_SP * space, 1)
    has_rule[components[rules]] = True
    ink &= ~(banded | rules | stems | np.roll(stems, 1, axis=1) | np.roll(stems, -1, axis=1))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    labels, component_of = labels.astype(np.int32, copy=False), np.zeros(len(stats), np.int32)
    component_of[labels[ink]] = components[ink]
    found = [
        Blob(
            label, Box(x, y, x + width, y + height), area, on_staff[component_of[label]], has_rule[component_of[label]]
        )
        for label, (x, y, width, height, area) in enumerate(stats.tolist())
        if label and area >= (LEAST_SPECK_SP * space) ** 2 and height <= TALLEST_LETTER_SP * space
    ]
    return Blobs(labels, found, [Box(*box) for box in boxes(rules & ~music)])


def _staff_bands(image: Gray, staves: Sequence[Staff], margin: float) -> Mask:
    bands = np.zeros(image.shape, bool)
    for staff in staves:
        top, left = max(0, round(staff.top - margin)), max(0, round(staff.left))
        bands[top : round(staff.bottom + margin) + 1, left : round(staff.right) + 1] = True
    return bands


def _runs(mask: Mask, height: float, width: float) -> Mask:
    """The parts of the mask that a box of this size fits into."""
    box = np.ones((round(height) | 1, round(width) | 1), np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, box).view(np.bool_)
