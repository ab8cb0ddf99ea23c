"""What a tuplet counts."""

from math import prod

from scorewright.core.score.model import Event, Tuplet
from scorewright.core.score.time import Ticks


def counted_length(tuplet: Tuplet, events: list[Event]) -> Ticks:
    """The printed length of one of its `actual` notes: an eighth's, for a triplet of a quarter and an eighth."""
    around = events[0].tuplets[: events[0].tuplets.index(tuplet) + 1]
    total = sum(event.length for event in events) * prod(outer.actual for outer in around)
    return total // (prod(outer.normal for outer in around) * tuplet.actual)
