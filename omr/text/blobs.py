"""Finding the connected components that may be letters, once staves, stems and rules are removed."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.arrays import INK_BELOW, Gray, Mask, boxes
from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import Box

STAFF_MARGIN_SP = 0.25
# Straight runs so long are stems, barlines and rules, even where a letter touches them.
LEAST_STEM_SP, LEAST_RULE_SP = 2.6, 3.0
THICKEST_RULE_SP, LEAST_BRACKET_SP = 0.3, 6.0
LEAST_SPECK_SP = 0.14
TALLEST_LETTER_SP = 9.0
# The dashes of a barline between the staves: their width, the gaps between them, and how far out of line they are.
WIDEST_DASH_SP, WIDEST_DASH_GAP_SP, DASH_OFFSET_SP = 0.35, 0.65, 0.15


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
    # The ink that is not a speck, with the staves, stems and rules.
    ink: Mask
    space: float


def find_blobs(image: Gray, staves: Sequence[Staff]) -> Blobs:
    """Works on lists of inked pixels where it can, since they are a tenth of the page."""
    space = median(staff.space for staff in staves)
    ink = image < INK_BELOW
    inked = np.flatnonzero(ink)
    count, components = cv2.connectedComponents(ink.view(np.uint8))
    component = components.ravel()[inked].astype(np.intp)
    is_banded = _staff_bands(image, staves, STAFF_MARGIN_SP * space).ravel()[inked]
    on_staff, has_rule = np.zeros(count, bool), np.zeros(count, bool)
    on_staff[component[is_banded]] = True
    music = _mask(inked[on_staff[component]], image)
    stems, rules = _runs(music, LEAST_STEM_SP * space, 1).ravel(), _runs(ink, 1, LEAST_RULE_SP * space)
    # The strokes of a large title are as long as rules, and thicker.
    is_rule = rules.ravel()[inked] & (on_staff[component] | ~_runs(rules, THICKEST_RULE_SP * space, 1).ravel()[inked])
    has_rule[component[is_rule]] = True
    is_kept = ~(is_banded | is_rule | stems[inked] | stems[inked - 1] | stems.take(inked + 1, mode="wrap"))
    kept = inked[is_kept]
    count, labels = cv2.connectedComponents(_mask(kept, image).view(np.uint8), labels=components)
    label = labels.ravel()[kept].astype(np.intp)
    component_of, areas = np.zeros(count, np.intp), np.bincount(label, minlength=count)
    component_of[label] = component[is_kept]
    is_speck = areas < (LEAST_SPECK_SP * space) ** 2
    ink.ravel()[kept[is_speck[label]]] = False
    found = [
        Blob(n, Box(*sides), int(areas[n]), bool(on_staff[component_of[n]]), bool(has_rule[component_of[n]]))
        for n, sides in enumerate(_sides(kept, label, count, image.shape[1]))
        if not is_speck[n] and sides[3] - sides[1] <= TALLEST_LETTER_SP * space
    ]
    free_rules = [Box(*box) for box in boxes(_mask(inked[is_rule & ~on_staff[component]], image))]
    found = [blob for blob in found if not (blob.ruled and _is_hook(blob.box, free_rules, space))]
    return Blobs(labels.astype(np.int32, copy=False), _without_dashed_barlines(found, space), free_rules, ink, space)


def _mask(pixels: NDArray[np.intp], image: Gray) -> Mask:
    mask = np.zeros(image.shape, bool)
    mask.ravel()[pixels] = True
    return mask


def _sides(pixels: NDArray[np.intp], label: NDArray[np.intp], count: int, width: int) -> list[list[int]]:
    """The left, top, right and bottom of each label's pixels."""
    y, x = np.divmod(pixels, width)
    sides = np.zeros((4, count), np.intp)
    sides[:2] = np.iinfo(np.int32).max
    for side, pick, places in zip(sides, [np.minimum] * 2 + [np.maximum] * 2, (x, y, x + 1, y + 1), strict=True):
        pick.at(side, label, places)
    return list(sides.T.tolist())


def _is_hook(box: Box, rules: Sequence[Box], space: float) -> bool:
    """Whether it is the upright at the end of a long bracket, such as an ending's."""
    reach = WIDEST_DASH_SP * space
    lids = (rule for rule in rules if rule.width > LEAST_BRACKET_SP * space and abs(rule.y - box.top) < reach)
    return box.width < 2 * reach and any(min(abs(rule.left - box.x), abs(rule.right - box.x)) < reach for rule in lids)


def _without_dashed_barlines(blobs: list[Blob], space: float) -> list[Blob]:
    """Leave out thin uprights that stand three or more in a column, more closely than lines of text do."""
    thin = (blob for blob in blobs if blob.box.width < min(WIDEST_DASH_SP * space, blob.box.height / 2))
    uprights = ByPlace(thin, lambda blob: blob.box.x)
    dashes: set[Blob] = set()
    for blob in uprights.items:
        box = blob.box
        column = uprights.between(box.x - DASH_OFFSET_SP * space, box.x + DASH_OFFSET_SP * space)
        over = [other for other in column if 0 <= box.top - other.box.bottom < WIDEST_DASH_GAP_SP * space]
        under = [other for other in column if 0 <= other.box.top - box.bottom < WIDEST_DASH_GAP_SP * space]
        if over and under:
            dashes.update([blob, *over, *under])
    return [blob for blob in blobs if blob not in dashes]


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
