"""Telling a blank page from a page of text."""

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray, boxes
from scorewright.ingest.layout.model import PageKind

INK = 90
# Scanner shadows and punched holes lie within this share of the page from its edge.
EDGE = 0.04
# Of the page's long side: a mark smaller than this is dust, and a page number is a few marks.
MIN_MARK = 0.003
MAX_MARKS_ON_BLANK = 4
MAX_INK_ON_BLANK = 0.002
VIEW_PX = 1200


def kind_without_music(darkness: Gray) -> PageKind:
    """Covers and pictures count as text."""
    rows, columns = (slice(round(EDGE * side), side - round(EDGE * side)) for side in darkness.shape)
    inner = darkness[rows, columns]
    step = max(1, min(max(inner.shape) // VIEW_PX, *inner.shape))
    ink = np.asarray(cv2.resize(inner, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)) > INK
    marks = [box for box in boxes(ink) if box.height > MIN_MARK * max(ink.shape)]
    return "blank" if len(marks) <= MAX_MARKS_ON_BLANK and ink.mean() < MAX_INK_ON_BLANK else "text"
