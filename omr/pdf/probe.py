"""A quick look at whether a page draws staves, without reading its glyphs."""

from collections.abc import Iterator
from typing import Any

import pymupdf

from scorewright.omr.pdf.lines.staves import SAME_HEIGHT, Rule, rows_of, ruled_staves

# In points. Staff lines are thinner, even those of a poster.
THICKEST_RULE = 3.0


def has_drawn_music(page: pymupdf.Page) -> bool:
    size, turn = max(page.rect.width, page.rect.height), page.rotation_matrix
    shown = (turn.a, turn.b, turn.c, turn.d, turn.e, turn.f)
    rules = [rule for path in page.get_cdrawings() for rule in _rules(path, shown)]
    return bool(ruled_staves(rows_of(rules, size), size))


def _rules(path: dict[str, Any], shown: tuple[float, ...]) -> Iterator[Rule]:
    a, b, c, d, e, f = shown
    pen = path.get("width") or 0.0
    for x0, y0, x1, y1 in _spans(path):
        left, right = sorted((a * x0 + c * y0 + e, a * x1 + c * y1 + e))
        top, bottom = sorted((b * x0 + d * y0 + f, b * x1 + d * y1 + f))
        if bottom - top < min(THICKEST_RULE if "f" in path["type"] else SAME_HEIGHT, (right - left) / 4):
            yield Rule((top + bottom) / 2, left, right, bottom - top + pen)


def _spans(path: dict[str, Any]) -> Iterator[tuple[float, float, float, float]]:
    """Opposite corners of each thing that may be a line."""
    if "f" not in path["type"]:
        yield from ((*item[1], *item[2]) for item in path["items"] if item[0] == "l")
    elif boxes := [item[1] for item in path["items"] if item[0] == "re"]:
        yield from boxes
    else:
        yield path["rect"]
