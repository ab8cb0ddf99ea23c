"""Glyphs and letters that were drawn as outlines, and so are known by shape alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scorewright.omr.model.symbols import Box, grown, union
from scorewright.omr.pdf.content.ink import Path
from scorewright.omr.pdf.content.outline import Contour
from scorewright.omr.pdf.glyphs.descriptor import describe
from scorewright.omr.pdf.glyphs.shapes import Likeness
from scorewright.omr.pdf.lines.staves import Scale

# Two outlines with as many points, whose sizes and centroids agree to this, are one shape.
SAME_SHAPE_SP = 0.04


@dataclass(slots=True, eq=False)
class Shape:
    contours: Sequence[Contour]
    box: Box
    order: int
    likeness: Likeness

    @property
    def distance(self) -> float:
        return min(self.likeness.music_distance, self.likeness.letter_distance)


class ShapeCache:
    """Looks each distinct shape of a page up in the table only once."""

    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._seen: dict[tuple[int, ...], Likeness] = {}

    def of(self, contours: Sequence[Contour], path: Path) -> Shape:
        bare = path.box if len(contours) == len(path.contours) else union(contour.box for contour in contours)
        pen = path.pen or 0.0
        box, space = grown(bare, pen / 2), self._scale.space_at(bare.y)
        points = contours[0].points
        balance, first = sum(points) / len(points) - complex(box.x, box.y), points[0] - complex(box.x, box.y)
        measures = (box.width, box.height, balance.real, balance.imag, first.real / 3, first.imag / 3)
        key = (path.filled, *(len(c.points) for c in contours), *(round(m / space / SAME_SHAPE_SP) for m in measures))
        if key not in self._seen:
            descriptor = describe(contours, path.filled, pen, path.even_odd)
            self._seen[key] = Likeness(descriptor, math.hypot(box.width, box.height) / space)
        return Shape(contours, box, path.order, self._seen[key])
