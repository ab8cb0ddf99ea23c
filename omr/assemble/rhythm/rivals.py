"""The next-best reading of each staff's bar."""

from collections.abc import Iterable
from operator import itemgetter

from scorewright.core.notation.time import Ticks
from scorewright.omr.assemble.common.model import Chord, Rival, Row, Step
from scorewright.omr.assemble.rhythm.timing import Timing


def rivals_of(timing: Timing) -> dict[Row, Rival]:
    """For each row, the cheapest beaten reading that times one of its notes otherwise."""
    taken, rivals = _notes(timing.steps), dict[Row, Rival]()
    for margin, opening, rejoins_at in sorted(timing.beaten, key=itemgetter(0)):
        steps = (*opening, *timing.steps[rejoins_at:])
        for row in {chord.row for chord, _, _ in taken ^ _notes(steps)} - rivals.keys():
            rivals[row] = Rival(margin, [step for step in steps if step.chord.row is row])
    return rivals


def _notes(steps: Iterable[Step]) -> set[tuple[Chord, Ticks, Ticks]]:
    return {(step.chord, step.onset, step.end) for step in steps if step.chord.heads}
