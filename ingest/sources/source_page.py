"""One decoded page or frame of an input file, which may be a spread of two pages."""

from collections.abc import Callable
from dataclasses import dataclass, field

from scorewright.ingest.arrays import Gray

# Sizes outside this come from a default such as 72 dpi, not from paper.
_BELIEVABLE_LONG_SIDE_INCHES = (4.0, 20.0)


@dataclass
class SourcePage:
    """The page as a viewer shows it: grey, on white, with square pixels."""

    image: Gray
    # PDF points, or pixels of the original picture, for each pixel of `image` across and down.
    unit: tuple[float, float]
    stated_dpi: float | None = None
    # Drawn from outlines, so already straight and evenly lit.
    drawn: bool = False
    # How much the coarser direction was enlarged to make the pixels square.
    stretch: float = 1.0
    # Decodes again at up to so many times this size; None if there is no more detail to be had.
    redraw: "Callable[[float], SourcePage] | None" = None
    steps: list[str] = field(default_factory=list)
    # The decoder's complaint, if it could draw only part of the page.
    damage: str | None = None
    # Its own type shows that it is the right way up.
    is_upright: bool = False

    @property
    def dpi(self) -> float | None:
        least, most = _BELIEVABLE_LONG_SIDE_INCHES
        if self.stated_dpi and (self.drawn or least <= max(self.image.shape) / self.stated_dpi <= most):
            return self.stated_dpi
        return None
