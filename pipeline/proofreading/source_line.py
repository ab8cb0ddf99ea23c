"""Some bars and staves of a printed system, with the clefs and keys of its start joined on."""

from dataclasses import dataclass
from functools import cached_property

from scorewright.ingest.views.canvas import Canvas, Pen, resized
from scorewright.ingest.views.surroundings import Surroundings
from scorewright.omr.symbols import Box
from scorewright.omr.verify.printed import Spot
from scorewright.pipeline.proofreading.engraving import MARGIN_SP


@dataclass
class SourceLine:
    """Its own places are in staff spaces from its top left, as an engraving's are."""

    around: Surroundings
    # Indexes into the system's staves.
    staves: range
    # In pixels of the page.
    left: float
    right: float

    @cached_property
    def _pieces(self) -> list[Box]:
        """What is cut from the page, from left to right."""
        around, system = self.around, self.around.system
        start, end = system.left - MARGIN_SP * system.space, self.right + MARGIN_SP * system.space
        top, bottom = around.rows(self.staves, self.left, self.right)
        if self.left <= around.opening_right:
            return [Box(start, top, end, bottom)]
        return [Box(start, top, around.opening_right, bottom), Box(self.left - system.space / 2, top, end, bottom)]

    @property
    def width(self) -> float:
        return sum(piece.width for piece in self._pieces) / self.around.system.space

    @property
    def height(self) -> float:
        return self._pieces[0].height / self.around.system.space

    def place(self, spot: Spot) -> Box | None:
        """None if it is not in the picture."""
        box, space, before = spot.box, self.around.system.space, 0.0
        for piece in self._pieces if spot.page == self.around.page.id else ():
            if piece.left <= box.x <= piece.right and box.bottom >= piece.top and box.top <= piece.bottom:
                shifts = (before - piece.left, -piece.top) * 2
                return Box(*((side + shift) / space for side, shift in zip(box, shifts, strict=True)))
            before += piece.width
        return None

    def draw(self, canvas: Canvas, top: float, space: float) -> None:
        """At `space` pixels a staff space. What is joined on is tinted, as in the other views."""
        scale, left = space / self.around.system.space, 0
        for piece in self._pieces:
            gray = resized(
                self.around.crop(self.staves, piece), round(piece.width * scale), round(piece.height * scale)
            )
            canvas.paste(gray, left, top, Pen.PAGE if piece is self._pieces[-1] else Pen.PAGE_ON_YELLOW)
            left += gray.shape[1]
