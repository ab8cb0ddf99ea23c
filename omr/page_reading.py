"""What each engine makes of a working directory's pages."""

from dataclasses import dataclass, field, replace

from scorewright.ingest.layout.model import System
from scorewright.omr.reading import Reading
from scorewright.omr.symbols import Box


@dataclass
class PagesRead:
    # In pixels of the clean pages. None if no page could be read.
    reading: Reading | None
    # The id of each page that may hold music and was not read -> why.
    unread: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Placement:
    """From a reader's coordinates to pixels of the clean page, which lies the same way up."""

    scale_x: float
    scale_y: float
    left: float = 0.0
    top: float = 0.0

    def box(self, box: Box) -> Box:
        return Box(self._x(box.left), self._y(box.top), self._x(box.right), self._y(box.bottom))

    def system(self, system: System) -> System:
        x = self._x
        staves = [
            replace(
                staff,
                left=x(staff.left),
                right=x(staff.right),
                top=self._y(staff.top),
                bottom=self._y(staff.bottom),
                space=round(staff.space * self.scale_y, 2),
            )
            for staff in system.staves
        ]
        bars = [replace(bar, left=x(bar.left), right=x(bar.right)) for bar in system.bars]
        carried_from = None if system.carried_from is None else x(system.carried_from)
        return System(staves, bars, system.groups, x(system.header_right), carried_from)

    def _x(self, x: float) -> float:
        return round(self.left + x * self.scale_x, 1)

    def _y(self, y: float) -> float:
        return round(self.top + y * self.scale_y, 1)
