"""Text for margins. Pillow and MuPDF carry their own fonts, so no system font is needed."""

import html
import threading
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scorewright.ingest.arrays import Gray, cut_out

_LONGEST_NAME = 40
_MOST_LINES = 3
# MuPDF is not safe across threads, and a server answers calls on several.
MUPDF_LOCK = threading.Lock()


@lru_cache(maxsize=2048)
def numerals(text: str, size: int) -> Gray:
    """One line of ASCII in black on white, cut to its ink."""
    image = Image.new("L", (size * (len(text) + 2), 2 * size), 255)
    font = ImageFont.load_default(size)
    ImageDraw.Draw(image).text((size / 2, size / 3), text, 0, font, stroke_width=size / 50)
    return _cut_to_ink(np.asarray(image))


@lru_cache(maxsize=512)
def name_block(text: str, size: int, width: int) -> Gray:
    """A name in any script, broken into lines and shrunk to `width`."""
    import pymupdf

    if len(text) > _LONGEST_NAME:
        text = text[: _LONGEST_NAME - 1] + "…"
    style = f"*{{font-family:sans-serif;font-size:{size}px;line-height:1.1;text-align:right;margin:0}}"
    with MUPDF_LOCK, pymupdf.open() as document:
        page = document.new_page(width=width, height=size * (_MOST_LINES + 1))
        page.insert_htmlbox(page.rect, html.escape(text), css=style)
        pixmap = page.get_pixmap(colorspace=pymupdf.csGRAY)
        return _cut_to_ink(np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width))


def _cut_to_ink(gray: Gray) -> Gray:
    x, y, width, height = cv2.boundingRect((gray < 240).view(np.uint8))
    return cut_out(gray, (x, y, x + width, y + height))
