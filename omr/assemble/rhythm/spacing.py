"""What a bar's spacing says about its onsets."""

from itertools import accumulate, pairwise
from math import log

from scorewright.omr.assemble.common.model import Chord, PrintedBar
from scorewright.omr.assemble.rhythm.entries import SPACING_POWER
from scorewright.omr.model.grouping import clusters

# Chords this near are one column, and an accidental takes this much room.
COLUMN_SP, ACCIDENTAL_SP = 0.8, 0.9


def paces(bar: PrintedBar) -> dict[Chord, float]:
    """For each chord, the share of the bar's time that the room before it would stand for."""
    columns = clusters((c for c in bar.chords if not c.grace and not c.rests_whole_bar), lambda c: c.column, COLUMN_SP)
    rooms = [later[0].column - column[0].column - max(map(lead, later)) for column, later in pairwise(columns)]
    rooms += [bar.right - column[0].column for column in columns[-1:]]
    times = list(accumulate((max(room, 1) ** (1 / SPACING_POWER) for room in rooms), initial=0.0))
    return {chord: time / times[-1] for column, time in zip(columns, times, strict=False) for chord in column}


def lead(chord: Chord) -> float:
    """The room before a chord that stands for no time."""
    return ACCIDENTAL_SP * any(head.accidental for head in chord.heads)


def unevenness(room_ratio: float, time_ratio: float) -> float:
    """How far the ratio of two successive gaps is from what their times would give, from 0 to 1."""
    return min(abs(log(room_ratio) - SPACING_POWER * log(time_ratio)), 1) ** 2
