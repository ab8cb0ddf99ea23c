"""A canvas with a small palette, which keeps PNGs small, and the largest sizes that MCP hosts do not shrink."""

import io
from enum import IntEnum

import cv2
import numpy as np
from PIL import Image

from scorewright.ingest.arrays import Box, Gray

MAX_SIDE_PX = 1568
MAX_AREA_PX = 1_100_000
# As base64 and with its captions, under the megabyte at which a host refuses a result.
MAX_RESULT_BYTES = 690_000
# A staff space at reading size.
MIN_SPACE_PX = 22
MAX_SPACE_PX = 32
# A staff space in a close-up or a small region. More would only enlarge the blur.
CLOSE_SPACE_PX = 64

_LEVELS = 16


class Pen(IntEnum):
    """The page's own ink is black, on white or a tint. Whatever we add is coloured."""

    PAGE = 0
    PAGE_ON_YELLOW = 1
    PAGE_ON_BLUE = 2
    BLUE = 3
    RED = 4


_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_RAMPS = (
    (_BLACK, _WHITE),
    (_BLACK, (255, 243, 196)),
    (_BLACK, (208, 230, 255)),
    ((0, 70, 210), _WHITE),
    ((215, 0, 30), _WHITE),
)
_PALETTE = np.concatenate([np.linspace(ink, paper, _LEVELS) for ink, paper in _RAMPS]).round().astype(np.uint8)
_LEVEL_OF_GRAY = np.round(np.arange(256) * (_LEVELS - 1) / 255).astype(np.uint8)


def fits(width: float, height: float) -> bool:
    return max(width, height) <= MAX_SIDE_PX and width * height <= MAX_AREA_PX


def tallest(width: float) -> int:
    return min(MAX_SIDE_PX, int(MAX_AREA_PX / width))


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._pixels = np.full((height, width), _LEVELS - 1, np.uint8)

    def paste(self, gray: Gray, x: float, y: float, pen: Pen = Pen.PAGE) -> None:
        left, top = round(x), round(y)
        target = self._within((left, top, left + gray.shape[1], top + gray.shape[0]))
        visible = gray[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
        target[:] = _LEVEL_OF_GRAY[visible] + pen * _LEVELS

    def fill(self, box: Box, pen: Pen) -> None:
        self._within(box)[:] = pen * _LEVELS

    def tint(self, box: Box, pen: Pen) -> None:
        target = self._within(box)
        target[:] = target % _LEVELS + pen * _LEVELS

    def ring(self, box: Box, pen: Pen) -> None:
        """An ellipse in the box, or for a large box its outline."""
        left, top, right, bottom = (round(edge) for edge in box)
        if max(right - left, bottom - top) > 4 * MAX_SPACE_PX:
            cv2.rectangle(self._pixels, (left, top), (right, bottom), pen * _LEVELS, 2)
        else:
            middle, radii = ((left + right) // 2, (top + bottom) // 2), ((right - left) // 2, (bottom - top) // 2)
            cv2.ellipse(self._pixels, middle, radii, 0, 0, 360, pen * _LEVELS, 2)

    def ink_in(self, box: Box) -> int:
        return int(np.count_nonzero(self._within(box) % _LEVELS < _LEVELS - 4))

    def png(self) -> bytes:
        encoded = self._encode(self._pixels)
        if len(encoded) > MAX_RESULT_BYTES:
            # Only grain or halftone is this large, and four levels of it always fit.
            level = self._pixels % _LEVELS
            encoded = self._encode((self._pixels - level + level // 4 * 5).astype(np.uint8))
        return encoded

    def _within(self, box: Box) -> Gray:
        left, top, right, bottom = (max(round(edge), 0) for edge in box)
        return self._pixels[top:bottom, left:right]

    @staticmethod
    def _encode(pixels: Gray) -> bytes:
        image = Image.fromarray(pixels)
        image.putpalette(_PALETTE.tobytes())
        stream = io.BytesIO()
        image.save(stream, "PNG")
        return stream.getvalue()
