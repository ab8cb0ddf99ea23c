"""Reads the single digits that the detector finds and cannot name: fingerings, and the figures of a bass."""

from collections.abc import Sequence

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray
from scorewright.omr.model.symbols import UNREAD_FINGER, Box, Glyph
from scorewright.omr.text.recogniser import STRIP_HEIGHT, recognise
from scorewright.omr.text.strips import BASELINE, LETTER_HEIGHT

MIN_CONFIDENCE = 0.7
# In heights of the digit, since the detector's box may cut it.
MARGIN = 0.15
# Pixels of a strip for each digit, and the digits in a strip.
PITCH, PER_STRIP = 48, 16
_LIKE_DIGITS = str.maketrans("IlOo", "1100")


def read_numerals(image: Gray, boxes: Sequence[Box]) -> list[Glyph]:
    """A glyph for each box, in pixels of the image."""
    glyphs = []
    for first in range(0, len(boxes), PER_STRIP):
        batch = boxes[first : first + PER_STRIP]
        characters = recognise(np.hstack([_picture(image, box) for box in batch]))
        for n, box in enumerate(batch):
            own = [each for each in characters if each.x // PITCH == n and each.text != " "]
            digit = own[0].text.translate(_LIKE_DIGITS) if len(own) == 1 and own[0].confidence > MIN_CONFIDENCE else ""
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
