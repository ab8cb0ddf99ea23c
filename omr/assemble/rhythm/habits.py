"""How surprising a rhythm is, by how often it occurs in the music that `training/context` counted."""

from functools import lru_cache
from math import log

from scorewright.core.notation.signs import Metre
from scorewright.core.notation.time import QUARTER, Ticks
from scorewright.omr.assemble.common.costs import fitted_context
from scorewright.omr.assemble.common.model import is_compound

# Times are counted in these parts of a pulse.
PARTS = 96
# As if every situation had a commoner outcome this often, so that a rare situation is itself a surprise.
SMOOTHING = 30

# A situation, and what happens in it.
Habit = tuple[str, int]
# A metre's pulse, and the pulses in its bar: a negative number if they divide in three.
Pulse = tuple[Ticks, int]


def pulse_of(metre: Metre) -> Pulse:
    pulse = 3 * metre.beat if is_compound(metre) else max(metre.beat, QUARTER)
    return pulse, max(metre.length // pulse, 1) * (-1 if is_compound(metre) else 1)


def onset_habit(pulse: Pulse, onset: Ticks, length: Ticks) -> Habit:
    """Where a note of this length starts: within its pulse, or within its bar if it is longer."""
    unit, count = pulse
    if length > unit:
        return f"{length * PARTS // unit} in {count}", onset * PARTS // unit
    return f"{length * PARTS // unit} in {_kind(pulse)}", onset % unit * PARTS // unit


def edge_habit(pulse: Pulse, time: Ticks, edge: str) -> Habit:
    """Where in its pulse a beam starts or ends."""
    return f"{edge} in {_kind(pulse)}", time % pulse[0] * PARTS // pulse[0]


def succession_habit(before: Ticks, length: Ticks) -> Habit:
    """What follows a note on its beam."""
    return f"after {before * PARTS // QUARTER}", length * PARTS // QUARTER


def _kind(pulse: Pulse) -> str:
    return "compound" if pulse[1] < 0 else "simple"


@lru_cache(maxsize=4096)
def surprise(habit: Habit) -> float:
    """The natural logarithm of how much rarer this is than the situation's commonest outcome."""
    counts = fitted_context()["counts"].get(habit[0], {})
    return log((max(counts.values(), default=0) + SMOOTHING) / (counts.get(str(habit[1]), 0) + 0.5))
