"""A quick look at whether a page draws staves, without reading its glyphs."""

from collections.abc import Iterator
from typing import Any

import pymupdf

from scorewright.omr.model.symbols import Box
from scorewright.omr.pdf.lines.percussion_staves import tick_reaches
from scorewright.omr.pdf.lines.staves import SAME_HEIGHT, Rule, rows_of, ruled_staves

# In points. Staff lines are thinner, even those of a poster.
THICKEST_RULE = 3.0


def has_drawn_music(page: pymupdf.Page) -> bool:
    size, turn = max(page.rect.width, page.rect.height), page.rotation_matrix
    shown = (turn.a, turn.b, turn.c, turn.d, turn.e, turn.f)
    lines = [line for path in page.get_cdrawings() for line in _lines(path, shown)]
    rows = rows_of(
        (Rule(box.y, box.left, box.right, box.height + pen) for box, pen in lines if box.width > box.height), size
    )
    uprights = [box for box, _ in lines if box.height > box.width]
    return bool(ruled_staves(rows, size) or tick_reaches(rows, uprights))


def _lines(path: dict[str, Any], shown: tuple[float, ...]) -> Iterator[tuple[Box, float]]:
    """The level and the upright lines of a path, each with the width of its pen."""
    a, b, c, d, e, f = shown
    for x0, y0, x1, y1 in _spans(path):
        left, right = sorted((a * x0 + c * y0 + e, a * x1 + c * y1 + e))
        top, bottom = sorted((b * x0 + d * y0 + f, b * x1 + d * y1 + f))
        thickness, length = sorted((right - left, bottom - top))
        if thickness < min(THICKEST_RULE if "f" in path["type"] else SAME_HEIGHT, length / 4):
            yield Box(left, top, right, bottom), path.get("width") or 0.0


def _spans(path: dict[str, Any]) -> Iterator[tuple[float, float, float, float]]:
    """Opposite corners of each thing that may be a line."""
    if "f" not in path["type"]:
        yield from ((*item[1], *item[2]) for item in path["items"] if item[0] == "l")
    elif boxes := [item[1] for item in path["items"] if item[0] == "re"]:
        yield from boxes
    else:
        yield path["rect"]
