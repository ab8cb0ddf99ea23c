"""Some bars and staves of a printed system, with the clefs and keys in force joined on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scorewright.ingest.arrays import resized
from scorewright.ingest.views.canvas import Canvas, Pen
from scorewright.ingest.views.opening import Opening, Sign
from scorewright.ingest.views.surroundings import Surroundings
from scorewright.omr.model.symbols import Box
from scorewright.omr.verify.evidence.printed import Spot
from scorewright.pipeline.proofreading.engraving import MARGIN_SP


@dataclass
class SourceLine:
    """A cut-out of a printed system. Places in it are in staff spaces from its top left, as in an engraving."""

    around: Surroundings
    # Indexes into the system's staves.
    staves: range
    # In pixels of the page.
    left: float
    right: float
    signs: Sequence[Sign] = ()

    @cached_property
    def opening(self) -> Opening | None:
        """The clefs and keys to join on, or None if the bars start the line."""
        around = self.around
        if self.left <= around.opening_right:
            return None
        return Opening(around, self.signs, self.staves, around.system.left - MARGIN_SP * around.system.space, self.left)

    @cached_property
    def _bars(self) -> Box:
        """What is cut from the page after the opening."""
        system = self.around.system
        top, bottom = self.around.rows(self.staves, self.left, self.right)
        start = self.left - system.space / 2 if self.opening else system.left - MARGIN_SP * system.space
        return Box(start, top, self.right + MARGIN_SP * system.space, bottom)

    @property
    def _joined_width(self) -> float:
        return self.opening.width if self.opening else 0

    @property
    def width(self) -> float:
        return (self._joined_width + self._bars.width) / self.around.system.space

    @property
    def height(self) -> float:
        return self._bars.height / self.around.system.space

    def place(self, spot: Spot) -> Box | None:
        """Where a spot of the page lies in this picture, or None if it is outside."""
        box, bars = spot.box, self._bars
        if spot.page != self.around.page.id or box.bottom < bars.top or box.top > bars.bottom:
            return None
        if bars.left <= box.x <= bars.right:
            x: float | None = self._joined_width + box.x - bars.left
        else:
            x = self.opening.place(box.x) if self.opening else None
        if x is None:
            return None
        shifts = (x - box.x, -bars.top) * 2
        return Box(*((side + shift) / self.around.system.space for side, shift in zip(box, shifts, strict=True)))

    def draw(self, canvas: Canvas, top: float, space: float) -> None:
        """At `space` pixels a staff space. What is joined on is tinted, as in the other views."""
        scale, bars = space / self.around.system.space, self._bars
        left, height = round(self._joined_width * scale), round(bars.height * scale)
        if self.opening:
            joined = self.opening.crop(self.staves, (bars.top, bars.bottom))
            canvas.paste(resized(joined, left, height), 0, top, Pen.PAGE_ON_YELLOW)
        canvas.paste(resized(self.around.crop(self.staves, bars), round(bars.width * scale), height), left, top)
