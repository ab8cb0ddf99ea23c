"""The default beaming, which a plan need only override where the page differs."""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, groupby

from scorewright.core.notation.signs import Metre, parse_metre
from scorewright.core.notation.time import QUARTER, WHOLE, Ticks, beam_count
from scorewright.core.score.model import Bar, Beam, Event

_BEATS_JOINED = {parse_metre(text).terms: beats for text, beats in (("2/4", 2), ("3/4", 3), ("4/4", 2))}


def default_beams(events: list[Event], given: list[Beam], bar: Bar, manual: bool) -> list[Beam]:
    """The `given` beams with each blank filled in. With `manual`, only grace notes get a default beam."""
    beams = list(given)
    blank = [n for n, event in enumerate(events) if not given[n]]
    if not blank:
        return beams
    graces = [n for n in blank if events[n].grace]
    runs = _grace_runs(events, graces) if graces else []
    if not manual and sum(beam_count(event.value) > 0 for event in events) > 1:
        runs += _runs(events, given, bar)
    for n in blank:
        beams[n] = "none"
    for run in runs:
        if len(run) > 1:
            for n in run:
                beams[n] = "continue"
            beams[run[0]], beams[run[-1]] = "begin", "end"
    return beams


def beam_groups(events: list[Event], bar: Bar, manual: bool) -> list[list[Event]]:
    """A voice's events without its grace notes, grouped by beam. An unbeamed event is a group of its own."""
    groups: list[list[Event]] = []
    for event, beam in zip(events, default_beams(events, [e.beam for e in events], bar, manual), strict=True):
        if event.grace:
            continue
        if beam in ("continue", "end") and groups:
            groups[-1].append(event)
        else:
            groups.append([event])
    return groups


def _grace_runs(events: list[Event], graces: list[int]) -> list[list[int]]:
    beamable = enumerate(n for n in graces if beam_count(events[n].value))
    runs = groupby(beamable, lambda pair: (pair[1] - pair[0], events[pair[1]].grace == "after"))
    return [[n for _, n in run] for _, run in runs]


def _runs(events: list[Event], given: list[Beam], bar: Bar) -> list[list[int]]:
    offset = bar.lead_in
    ends = beat_ends(bar.metre)
    runs: list[list[int]] = []
    previous = None
    reached = 0
    for n, event in enumerate(events):
        if event.grace:
            continue
        if given[n] or not event.notes or not beam_count(event.value):
            previous = None
            continue
        cycle, within = divmod(event.onset + offset, ends[-1])
        # A tuplet is beamed as a whole, however it lies across the beats.
        group = event.tuplets[0] if event.tuplets else (cycle, bisect_right(ends, within))
        if group != previous or event.onset != reached:
            runs.append([])
        runs[-1].append(n)
        previous, reached = group, event.onset + event.length
    return _join_plain_eighths(runs, events, bar.metre, offset)


def _join_plain_eighths(runs: list[list[int]], events: list[Event], metre: Metre, offset: Ticks) -> list[list[int]]:
    """Four eighths that fill half of 4/4 share a beam, as do those that fill a bar of 2/4 or 3/4."""
    beats = _BEATS_JOINED.get(metre.terms, 0)
    joined: list[list[int]] = []
    at = 0
    while at < len(runs):
        notes = [n for run in runs[at : at + beats] for n in run]
        start = events[runs[at][0]].onset + offset
        fills = beats and len(notes) == 2 * beats and start % (beats * QUARTER) == 0
        if fills and all(_is_eighth_at(events[n], start - offset + k * QUARTER // 2) for k, n in enumerate(notes)):
            joined.append(notes)
            at += beats
        else:
            joined.append(runs[at])
            at += 1
    return joined


def _is_eighth_at(event: Event, onset: Ticks) -> bool:
    return event.onset == onset and event.length == QUARTER // 2 and not event.tuplets


@lru_cache(maxsize=64)
def beat_ends(metre: Metre) -> list[Ticks]:
    lengths: list[Ticks] = []
    for counts, unit in metre.terms:
        if len(counts) > 1:
            groups = list(counts)
        elif counts[0] % 3 == 0 and unit >= 8:
            groups = [3] * (counts[0] // 3)
        elif unit >= 8 and counts[0] > 1:
            groups = [3] * (counts[0] % 2) + [2] * (counts[0] // 2 - counts[0] % 2)
        else:
            groups = [1] * counts[0]
        lengths += [group * WHOLE // unit for group in groups]
    return list(accumulate(lengths or [QUARTER]))
