"""Reads the single digits that the detector finds and cannot name: fingerings, and the figures of a bass."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray
from scorewright.omr.model.symbols import UNREAD_FINGER, Box, Glyph
from scorewright.omr.text.recogniser import STRIP_HEIGHT, recognise
from scorewright.omr.text.strips import BASELINE, LETTER_HEIGHT

MIN_CONFIDENCE, SURE = 0.7, 0.95
LEAST_FINGERINGS, SAME_HEIGHT, FOOT_WIDTH = 8, 0.2, 1.3
# In heights of the digit, since the detector's box may cut it.
MARGIN = 0.15
# Pixels of a strip for each digit, and the digits in a strip.
PITCH, PER_STRIP = 48, 16
_LIKE_DIGITS = str.maketrans("IlOo", "1100")


def read_numerals(image: Gray, digits: Sequence[Box], wedges: Sequence[Box]) -> list[Glyph]:
    """A glyph for each digit's box, and for each staccatissimo's that is plainly a 1 among fingerings. In pixels."""
    glyphs = _read(image, digits, _LIKE_DIGITS)
    heights = [glyph.box.height for glyph in glyphs if glyph.name != UNREAD_FINGER]
    if len(heights) < LEAST_FINGERINGS:
        return glyphs
    alike = [box for box in wedges if abs(box.height / median(heights) - 1) < SAME_HEIGHT and _has_foot(image, box)]
    return glyphs + [one for one in _read(image, alike, {}) if one.name == "finger-1" and one.confidence > SURE]


def _has_foot(image: Gray, box: Box) -> bool:
    """Whether the ink is much wider at the foot than at the waist. A wedge widens evenly."""
    ink = (255.0 - _picture(image, box)[BASELINE - LETTER_HEIGHT : BASELINE + 3]).sum(axis=1)
    quarter = LETTER_HEIGHT // 4
    return bool(ink[-quarter - 2 :].max() > FOOT_WIDTH * ink[2 * quarter : 3 * quarter].mean())


def _read(image: Gray, boxes: Sequence[Box], lookalikes: dict[int, int]) -> list[Glyph]:
    glyphs = []
    for first in range(0, len(boxes), PER_STRIP):
        batch = boxes[first : first + PER_STRIP]
        characters = recognise(np.hstack([_picture(image, box) for box in batch]))
        for n, box in enumerate(batch):
            own = [each for each in characters if each.x // PITCH == n and each.text != " "]
            digit = own[0].text.translate(lookalikes) if len(own) == 1 and own[0].confidence > MIN_CONFIDENCE else ""
            if digit.isdecimal():
                glyphs.append(Glyph(f"finger-{digit}", box, own[0].confidence))
            else:
                glyphs.append(Glyph(UNREAD_FINGER, box))
    return glyphs


def _picture(image: Gray, box: Box) -> Gray:
    """The box alone on white, at the size and height of a strip's letters."""
    margin, scale = MARGIN * box.height, LETTER_HEIGHT / max(box.height, 1)
    left, top = max(round(box.left - margin), 0), max(round(box.top - margin), 0)
    cut = image[top : round(box.bottom + margin) + 1, left : round(box.right + margin) + 1]
    if not cut.size:
        return np.full((STRIP_HEIGHT, PITCH), 255, np.uint8)
    place = [[scale, 0, PITCH / 2 - (box.x - left) * scale], [0, scale, BASELINE - (box.bottom - top) * scale]]
    size = (PITCH, STRIP_HEIGHT)
    return np.asarray(cv2.warpAffine(cut, np.array(place, np.float32), size, borderValue=(255,)), np.uint8)
