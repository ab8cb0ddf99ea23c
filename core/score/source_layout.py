"""The layout of the source's pages, from which a plan takes its bar count, breaks and page size."""

from dataclasses import dataclass, field

MM_PER_INCH = 25.4
# Nothing is printed this near both sides of real paper.
_CROPPED_MARGIN_MM = 4.0
_BORDER_MM = 10.0


@dataclass(frozen=True)
class PageGeometry:
    """Sizes in millimetres."""

    width: float
    height: float
    left: float
    right: float
    top: float
    bottom: float
    staff_space: float

    def uncropped(self) -> "PageGeometry":
        """A page that was cut down to its music gets a border, so that margins take no room from the music."""
        if max(self.left, self.right) >= _CROPPED_MARGIN_MM:
            return self
        left, right, top, bottom = (side + _BORDER_MM for side in (self.left, self.right, self.top, self.bottom))
        width, height = self.width + 2 * _BORDER_MM, self.height + 2 * _BORDER_MM
        return PageGeometry(width, height, left, right, top, bottom, self.staff_space)


@dataclass(frozen=True)
class SourceLayout:
    """Bars count from 1 through the whole source, a multi-bar rest in full."""

    bar_count: int
    # False while pages wait to be prepared or a music page has no bars, so that `bar_count` is only a minimum.
    complete: bool
    # The first bar of each system, of each page, and of each movement after the first.
    system_starts: tuple[int, ...] = ()
    page_starts: tuple[int, ...] = ()
    movement_starts: tuple[int, ...] = ()
    # First bar -> number of bars.
    multi_bar_rests: dict[int, int] = field(default_factory=dict)
    most_staves: int = 0
    hides_staves: bool = False
    geometry: PageGeometry | None = None
