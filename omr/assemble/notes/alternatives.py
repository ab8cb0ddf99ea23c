"""The other values that a scanned chord may have, each with a cost, for the rhythm search to choose among."""

from math import log

from scorewright.core.notation.time import beam_count
from scorewright.omr.assemble.common.model import Chord, Cost, cost_to_deny
from scorewright.omr.assemble.common.working_page import WorkingPage

# The costs of supposing something that the detector did not see.
UNSEEN_DOT = 2.3
UNSEEN_HOOK = 2.4
OTHER_FILL = 2.8
OTHER_REST = 2.6
# The extra cost of dropping a chord with a stem, which is seldom a false positive.
FALSE_STEM = 1.5
MOST_COST = 3.4


def add_alternatives(page: WorkingPage) -> None:
    for chord in page.chords:
        if chord.tremolo or chord.row.is_tablature:
            continue
        costs: dict[tuple[str, int], Cost] = {}
        values = [(value, chord.dots, cost) for value, cost in _values(chord)]
        for value, dots, cost in (*chord.other_values, *values, *_dottings(chord)):
            if (value, dots) != (chord.value, chord.dots) and cost < MOST_COST:
                costs[value, dots] = min(cost, costs.get((value, dots), cost))
        chord.other_values = [(value, dots, cost) for (value, dots), cost in costs.items()]
        if not chord.beam:
            sure = max((head.glyph.confidence for head in chord.heads), default=chord.confidence)
            has_stem = chord.stem.confidence if chord.stem else 0
            chord.cost_to_drop = cost_to_deny(sure) + FALSE_STEM * has_stem + len(chord.heads[1:])


def _dottings(chord: Chord) -> list[tuple[str, int, Cost]]:
    if not chord.dots:
        return [(chord.value, 1, UNSEEN_DOT)]
    sure = max((dot.confidence for dot in chord.dot_glyphs), default=0.5)
    fewer = (chord.value, chord.dots - 1, 0.8 * cost_to_deny(sure))
    return [fewer, (chord.value, 2, UNSEEN_DOT + 0.5)] if chord.dots == 1 else [(chord.value, 1, 0.5)]


def _values(chord: Chord) -> list[tuple[str, Cost]]:
    if not chord.heads:
        others = {"1": ("2",), "2": ("1",), "4": ("8",), "8": ("4", "16"), "16": ("8", "32"), "32": ("16",)}
        return [(value, OTHER_REST) for value in others.get(chord.value, ())]
    if chord.value == "1":
        return [("2", OTHER_FILL)]
    if chord.value == "2":
        return [("4", OTHER_FILL), ("1", 0.1 + (OTHER_FILL * chord.stem.confidence if chord.stem else 0))]
    count = beam_count(chord.value)
    if not chord.stem:
        return [("8", 1.0), ("2", OTHER_FILL)]
    counts = [other for other in (count - 1, count + 1) if bool(chord.beam) <= other <= 4]
    hooked = [
        (str(4 << other), _hook_cost(chord, count, other) * _even_beam_discount(chord, other)) for other in counts
    ]
    if chord.beam:
        return hooked
    # A tremolo's strokes look like flags.
    has_tremolo = any(mark.name == "trem" for mark in chord.marks)
    return [*hooked, ("4", 0.3 if has_tremolo else 3), ("2", OTHER_FILL + count), ("16", 3)]


def _hook_cost(chord: Chord, count: int, other: int) -> Cost:
    chances = chord.stem.hooks if chord.stem else ()
    if max(count, other) < len(chances):
        return min(max(0.6 * log((chances[count] + 0.01) / (chances[other] + 0.01)), 0.05), UNSEEN_HOOK + 0.4)
    return UNSEEN_HOOK if other > count else 0.7 * cost_to_deny(chord.confidence)


def _even_beam_discount(chord: Chord, other: int) -> float:
    """The factor on a change's cost: below 1 if it evens out the beam, since most beams join notes of one value."""
    counts = [beam_count(each.value) for each in chord.beam if each is not chord]
    is_plain = bool(counts) and not any(each.dots for each in chord.beam)
    return 0.4 if is_plain and 2 * counts.count(other) >= len(counts) else 1
