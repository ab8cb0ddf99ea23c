"""The beams that MuseScore draws where a file says nothing, which are not quite a plan's default."""

from scorewright.core.notation.time import QUARTER, Ticks, beam_count
from scorewright.core.rules.beams import beat_ends, default_beams
from scorewright.core.score.model import Bar, Beam, Event

# Metre -> how many quarters of plain eighths share a beam.
_EIGHTH_GROUPS: dict[object, int] = {((4,), 4): 2, ((6,), 4): 3, ((9,), 4): 3, ((12,), 4): 3}
_STATES: dict[tuple[bool, bool], Beam] = {(False, False): "none", (False, True): "begin", (True, True): "continue"}


def saved_beams(events: list[Event], modes: list[str], bar: Bar) -> list[Beam]:
    """`events` has no grace notes. A `<BeamMode>` says only whether its note joins the one before."""
    can_join = [
        beam_count(e.value) > 0 and mode != "no" and bool(e.notes or mode != "auto")
        for e, mode in zip(events, modes, strict=True)
    ]
    joins = []
    for n, (event, mode) in enumerate(zip(events, modes, strict=True)):
        wishes = n > 0 and _joins(events[n - 1], event, bar) if mode == "auto" else mode != "begin"
        joins.append(can_join[n] and (n == 0 or can_join[n - 1]) and wishes)
    return [_STATES.get(pair, "end") for pair in zip(joins, [*joins[1:], False], strict=True)]


def is_automatic(events: list[Event], bar: Bar) -> bool:
    """Whether MuseScore would by itself beam these as a plan does by default."""
    return saved_beams(events, ["auto"] * len(events), bar) == default_beams(events, [""] * len(events), bar, False)


def _joins(before: Event, event: Event, bar: Bar) -> bool:
    terms = bar.metre.terms
    time = event.onset + bar.lead_in
    are_eighths = before.value == event.value == "8" and not event.tuplets and not before.tuplets
    group: Ticks = 0
    if len(terms) == 1 and terms[0][1] <= 4:
        group = QUARTER * (_EIGHTH_GROUPS.get(terms[0], 4 // terms[0][1]) if are_eighths else 1)
    ends = beat_ends(bar.metre)
    return before.end == event.onset and (time % group != 0 if group else time % ends[-1] not in (0, *ends))
