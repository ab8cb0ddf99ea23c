"""Where the next action lands, in the wire's units: staves and voices from 0, and 480 ticks a quarter."""

from dataclasses import dataclass
from typing import Any

from scorewright.core.notation.time import QUARTER, Ticks
from scorewright.editor.edits.notes.timeline import Timeline

_WIRE_TICK = QUARTER // 480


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


def to_wire(time: Ticks) -> int:
    return (time + _WIRE_TICK // 2) // _WIRE_TICK


def from_wire(timeline: Timeline, tick: int, staff: int) -> Ticks:
    """A septuplet's notes lie between whole ticks, so either neighbouring tick means such a note."""
    time = tick * _WIRE_TICK
    bar, onset = timeline.locate(time)
    onsets = (event.onset for event in bar.staves[staff].events)
    return time + min((other - onset for other in onsets if abs(other - onset) < _WIRE_TICK), key=abs, default=0)
