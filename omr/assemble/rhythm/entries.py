"""Voices that enter in the middle of a bar, with no rest before them and no note in line with their first."""

from collections.abc import Sequence
from math import log

from scorewright.core.notation.time import QUARTER, Ticks, value_length
from scorewright.omr.assemble.common.model import Chord

# The room after a note grows about as this power of its time, in every program's spacing.
SPACING_POWER = 0.7
# Heads that lie further than this many steps from the middle line decide their stem's direction.
CLEAR_STEPS = 1

# The x of a column and its onset.
Column = tuple[float, Ticks]


def has_turned_stem(chord: Chord) -> bool:
    """Whether the stem points away from the middle line, as it does only to keep clear of another voice."""
    steps = [head.step for each in chord.beam or [chord] for head in each.heads]
    if not chord.stem or any(each.row is not chord.row for each in chord.beam):
        return False
    return all(step * chord.lean >= 0 for step in steps) and max(map(abs, steps)) >= CLEAR_STEPS


def entry_onsets(chord: Chord, after: Ticks, before: Ticks) -> range:
    """The onsets between two times on which a note of this value may enter."""
    unit = min(value_length(chord.value, 0), QUARTER // 2)
    return range((after // unit + 1) * unit, before, unit)


def spacing_misfit(entry: Column, columns: Sequence[Column]) -> float:
    """How far the room on either side of an entry is from what its onset would give it; 0 is a perfect fit."""
    x, onset = entry
    earlier = max(((time, at) for at, time in columns if time < onset and at < x), default=None)
    later = min(((time, at) for at, time in columns if time > onset and at > x), default=None)
    if earlier is None or later is None:
        return 0
    room = (x - earlier[1]) / (later[1] - x)
    time = (onset - earlier[0]) / (later[0] - onset)
    excess = log(room) - SPACING_POWER * log(time)
    # LilyPond gives a rest that it does not print less room than a note.
    return max(excess, -excess / 2)
