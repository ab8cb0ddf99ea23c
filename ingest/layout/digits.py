"""Reading one printed digit by matching it against the fonts that Verovio and PyMuPDF ship."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Mask

MUSIC_FONTS = ("Bravura", "Gootville", "Leipzig", "Leland", "Petaluma")
# Times and Helvetica, bold.
TEXT_FONTS = ("tibo", "hebo")
SMUFL_ZERO = 0xE080
SIZE = (16, 24)
# The penalty for a difference in aspect ratio. Identical shapes have a likeness of 1.
ASPECT_COST = 0.3
_SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96" viewBox="-100 -600 1200 1200">{}</svg>'


def read_digit(ink: Mask) -> tuple[int, float]:
    """The likeliest digit, and its likeness up to 1."""
    digits, shapes, aspects = _templates()
    shape, aspect = _normalised(ink)
    likeness = shapes @ shape - ASPECT_COST * np.abs(aspects - aspect)
    return digits[int(likeness.argmax())], float(likeness.max())


def _normalised(ink: Mask) -> tuple[Floats, float]:
    x, y, width, height = cv2.boundingRect(ink.astype(np.uint8))
    small = cv2.resize(ink[y : y + height, x : x + width].astype(np.float32), SIZE, interpolation=cv2.INTER_AREA)
    shape = np.asarray(cv2.GaussianBlur(small, (0, 0), 0.9, borderType=cv2.BORDER_CONSTANT)).ravel()
    shape -= shape.mean()
    return shape / (np.linalg.norm(shape) + 1e-6), width / height


@cache
def _templates() -> tuple[list[int], Floats, Floats]:
    # Imported here because few pages have a multi-bar rest.
    import pymupdf

    documents = []
    for digit in range(10):
        for font in MUSIC_FONTS:
            glyph = (files("verovio") / "data" / font / f"{SMUFL_ZERO + digit:X}.xml").read_text(encoding="utf-8")
            documents.append((digit, pymupdf.open("svg", _SVG.format(glyph).encode())))
        for font in TEXT_FONTS:
            document = pymupdf.open()
            document.new_page(width=96, height=96).insert_text((10, 80), str(digit), fontname=font, fontsize=64)
            documents.append((digit, document))
    templates = []
    for _, document in documents:
        with document:
            picture = document[0].get_pixmap(colorspace=pymupdf.csGRAY)
        gray = np.frombuffer(picture.samples, np.uint8).reshape(picture.height, picture.width)
        templates.append(_normalised(gray < 128))
    shapes, aspects = zip(*templates, strict=True)
    return [digit for digit, _ in documents], np.array(shapes), np.array(aspects)
