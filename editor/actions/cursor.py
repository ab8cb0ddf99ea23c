"""Where the next action lands, in the wire's units: staves and voices from 0, and 480 ticks a quarter."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Cursor:
    """A selection whose top left corner is the cursor. With no `ticks`, it is the note or rest at the cursor."""

    staff: int = 0
    voice: int = 0
    tick: int = 0
    ticks: int = 0
    staves: int = 1

    def to_wire(self) -> dict[str, int]:
        """The fields of `currentSelection`, but for its `elements`."""
        return {
            "startStaff": self.staff,
            "endStaff": self.staff + self.staves,
            "voice": self.voice,
            "startTick": self.tick,
            "totalDuration": self.ticks,
        }

    @staticmethod
    def from_wire(selection: dict[str, Any]) -> "Cursor":
        staff = int(selection.get("startStaff", 0))
        return Cursor(
            staff,
            int(selection.get("voice", 0)),
            int(selection.get("startTick", 0)),
            int(selection.get("totalDuration", 0)),
            max(1, int(selection.get("endStaff", 0)) - staff),
        )
