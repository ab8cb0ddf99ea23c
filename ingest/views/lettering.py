"""Text for margins. MuPDF carries its own fonts for every script, so no system font is needed."""

import html
import threading
from functools import lru_cache

import numpy as np
import pymupdf
from numpy.typing import NDArray

Grey = NDArray[np.uint8]

_LONGEST_LABEL = 60
_MOST_LINES = 8
# MuPDF is not safe across threads, and a server answers calls on several.
_lock = threading.Lock()


@lru_cache(maxsize=2048)
def lettering(text: str, size: int, bold: bool = False, wrap: int = 0) -> Grey:
    """`text` in black on white, cut to its ink. With `wrap` it is broken into lines and shrunk to that width."""
    if len(text) > _LONGEST_LABEL and wrap:
        text = text[: _LONGEST_LABEL - 1] + "…"
    width = wrap or size * (len(text) + 2)
    style = f"*{{font-family:sans-serif;font-size:{size}px;font-weight:{'bold' if bold else 'normal'};line-height:1.1}}"
    with _lock, pymupdf.open() as document:
        page = document.new_page(width=width + size, height=size * (_MOST_LINES if wrap else 2) + size)
        box = pymupdf.Rect(size / 2, size / 2, width + size / 2, page.rect.height)
        page.insert_htmlbox(box, html.escape(text), css=style)
        pixmap = page.get_pixmap(colorspace=pymupdf.csGRAY)
        grey = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    rows, columns = np.nonzero(grey < 240)
    if not rows.size:
        return np.full((1, 1), 255, np.uint8)
    return grey[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1].copy()
