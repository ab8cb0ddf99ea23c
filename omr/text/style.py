"""Estimating the size, slant and weight of scanned words."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray
from scorewright.omr.model.symbols import Word

# In ems.
TALL_LETTER, SHORT_LETTER, CAPITAL_WIDTH = 0.68, 0.45, 0.7
# Clean bold type may be lighter, but the plain type of an old print is nearly as heavy.
LEAST_BOLD_STROKE = 0.078
# Run over rise.
LEAST_ITALIC_SLANT = 0.12
# Sizes that differ by less than this factor are one.
SAME_SIZE = 1.16
_SLANTS = np.linspace(0, 0.4, 9)


def size_of(words: Sequence[Word]) -> float:
    """The font size, as an em in pixels, of words in one type."""
    tall = [w for w in words if re.search(r"[A-Z\dbdfhkl]", w.text) and not re.search("[À-Ý]", w.text)]
    if tall:
        # The capitals of a heading may be far wider than they are high.
        wide = [word.box.width / len(word.text) if word.text.isupper() and len(word.text) > 2 else 0 for word in tall]
        return max(median(word.baseline - word.box.top for word in tall) / TALL_LETTER, median(wide) / CAPITAL_WIDTH)
    heights = [
        (w.baseline - w.box.top) / (SHORT_LETTER if re.fullmatch(r"[acegm-su-z.,]+", w.text) else 0.62) for w in words
    ]
    return max(1.0, median(heights))


def is_italic(pictures: Sequence[Gray]) -> bool:
    """Whether the letters slant. The shear that sets their edges upright gives the sharpest column profile."""
    rows, columns = np.nonzero(np.diff((np.hstack(pictures) < 128).astype(np.int8), axis=1) > 0)
    if not len(rows):
        return False
    sharpness = [
        (np.bincount(np.round(columns + slant * rows + len(pictures[0])).astype(int)) ** 2).sum() for slant in _SLANTS
    ]
    return bool(_SLANTS[np.argmax(sharpness)] >= LEAST_ITALIC_SLANT and max(sharpness) > 1.03 * sharpness[0])


def is_bold(pictures: Sequence[Gray], em: float) -> bool:
    """Whether the strokes are thick for the font size. `em` is in pixels of the pictures."""
    ink = (np.hstack(pictures) < 128).astype(np.uint8)
    outline = sum(cv2.arcLength(ring, True) for ring in cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])
    return bool(outline and 2 * ink.sum() / outline - 1 >= LEAST_BOLD_STROKE * em)


def unify_styles(words: Sequence[Word]) -> None:
    """Give each word the commonest style that is nearly its own, since lyrics are later known by their style."""
    weights: Counter[tuple[float, bool, bool]] = Counter()
    for word in words:
        weights[word.size, word.italic, word.bold] += len(word.text)
    kept: list[tuple[float, bool, bool]] = []
    alike = {}
    for style, _ in weights.most_common():
        near = (other for other in kept if other[1] == style[1] and 1 / SAME_SIZE < other[0] / style[0] < SAME_SIZE)
        alike[style] = next(near, style)
        kept.append(alike[style])
    for word in words:
        word.size, word.italic, word.bold = alike[word.size, word.italic, word.bold]
