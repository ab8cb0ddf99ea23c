"""The layout of the source's pages, from which a plan takes its bar count, breaks and page size."""

from dataclasses import dataclass, field

MM_PER_INCH = 25.4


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
