"""Which parts and bars of one score are which of another, when some were inserted, deleted or changed."""

from collections.abc import Hashable, Sequence
from itertools import product, zip_longest
from math import inf

from scorewright.core.comparing.canonical import CanonicalScore
from scorewright.core.score.model import Part

Features = frozenset[Hashable]
# Indexes from 0; None on the side that lacks the bar.
Pair = tuple[int | None, int | None]

# A rewritten bar costs less than deleting it and inserting another, and two of them cost more.
_GAP, _FURTHER_GAP = 1.0, 0.99
_ANY_CHANGE, _WHOLE_CHANGE = 0.2, 1.1
_FIRST_MARGIN = 2
# Limits on pairs of bars compared. Past the first the search stops widening; past the second, bars pair by position.
_ENOUGH_CELLS, _MOST_CELLS = 150_000, 3_000_000
# Two parts are one where their likeness in music, name and instrument adds up to `_SAME_PART`.
_MUSIC_WEIGHT, _NAME_WEIGHT, _INSTRUMENT_WEIGHT, _SAME_PART = 2.0, 1.0, 0.5, 0.5


def pair_parts(old: CanonicalScore, new: CanonicalScore) -> list[tuple[Part, Part]]:
    """The parts that both scores have, in the order of the new one."""
    olds, news = old.score.parts, new.score.parts
    old_music, new_music = [_part_music(old, part) for part in olds], [_part_music(new, part) for part in news]
    weights = {
        (i, j): _MUSIC_WEIGHT * _likeness(old_music[i], new_music[j])
        + (_NAME_WEIGHT if a.name and a.name == b.name else 0)
        + (_INSTRUMENT_WEIGHT if a.instrument.name == b.instrument.name else 0)
        for (i, a), (j, b) in product(enumerate(olds), enumerate(news))
    }
    source: dict[int, int] = {}
    for i, j in sorted(weights, key=lambda pair: (-weights[pair], abs(pair[0] - pair[1]))):
        # A part that has only its place in common was given another instrument, if it has kept some of its rhythm.
        is_same = weights[i, j] >= _SAME_PART or (i == j and _rhythms(old_music[i]) & _rhythms(new_music[j]))
        if is_same and j not in source and i not in source.values():
            source[j] = i
    return [(olds[i], news[j]) for j, i in sorted(source.items())]


def _part_music(music: CanonicalScore, part: Part) -> Features:
    places = product(range(len(music.score.bars)), part.staves)
    return frozenset(filter(None, (music.staff(index, staff).sounds() for index, staff in places)))


def _rhythms(music: Features) -> set[Hashable]:
    return {tuple(note[:2] for note in notes) for notes in music if isinstance(notes, tuple)}


def _likeness(first: Features, second: Features) -> float:
    """The share of their features that both have, from 0 to 1."""
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0


def _bar_features(music: CanonicalScore, staves: list[int]) -> list[Features]:
    """Rhythm and pitch count apart, so that a transposed bar is still like itself."""
    found: list[Features] = []
    for index in range(len(music.score.bars)):
        features: list[Hashable] = [music.bar(index).length, *music.bar(index).fields.items()]
        for n, staff in enumerate(staves):
            own = music.staff(index, staff)
            features += [(n, music.text(index, staff)), (n, "key", own.key), (n, "clef", own.clef)]
            features += [(n, onset, fact) for onset, length, pitch, _ in own.sounds() for fact in (length, pitch)]
        found.append(frozenset(map(hash, features)))
    return found


def pair_bars(before: CanonicalScore, after: CanonicalScore, staves: list[tuple[int, int]]) -> list[Pair]:
    """The cheapest way to turn the old bars into the new ones, in order, judged by the paired `staves`."""
    old, new = _bar_features(before, [a for a, _ in staves]), _bar_features(after, [b for _, b in staves])
    head = _equal_run(old, new)
    tail = _equal_run(old[head:][::-1], new[head:][::-1])
    middle = _align_middle(old[head : len(old) - tail], new[head : len(new) - tail])
    return [
        *((n, n) for n in range(head)),
        *((None if i is None else head + i, None if j is None else head + j) for i, j in middle),
        *((len(old) - n, len(new) - n) for n in range(tail, 0, -1)),
    ]


def _equal_run(old: Sequence[Features], new: Sequence[Features]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _align_middle(old: Sequence[Features], new: Sequence[Features]) -> list[Pair]:
    """Searches near the diagonal, and more widely for as long as a path outside could be cheaper."""
    surplus, shorter, margin = abs(len(new) - len(old)), min(len(old), len(new)), _FIRST_MARGIN
    if shorter * surplus > _MOST_CELLS:
        return list(zip_longest(range(len(old)), range(len(new))))
    while True:
        cost, pairs = _align_within(old, new, margin)
        is_best = cost <= (surplus + 2 * margin + 2) * _FURTHER_GAP or margin >= shorter
        if is_best or shorter * (surplus + 2 * margin) > _ENOUGH_CELLS:
            return pairs
        margin *= 2


def _align_within(old: Sequence[Features], new: Sequence[Features], margin: int) -> tuple[float, list[Pair]]:
    lowest, highest = min(0, len(new) - len(old)) - margin, max(0, len(new) - len(old)) + margin
    # The cost of aligning old[:i] with new[:j], and the last step taken.
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0, (1, 1))}
    for i in range(len(old) + 1):
        for j in range(max(0 if i else 1, i + lowest), min(len(new), i + highest) + 1):
            choice = (inf, (1, 1))
            if diagonal := best.get((i - 1, j - 1)):
                a, b = old[i - 1], new[j - 1]
                choice = (diagonal[0] + (0 if a == b else _ANY_CHANGE + _WHOLE_CHANGE * (1 - _likeness(a, b))), (1, 1))
            for step in ((1, 0), (0, 1)):
                if earlier := best.get((i - step[0], j - step[1])):
                    choice = min(choice, (earlier[0] + (_FURTHER_GAP if earlier[1] == step else _GAP), step))
            best[i, j] = choice
    pairs: list[Pair] = []
    i, j = len(old), len(new)
    while i or j:
        down, across = best[i, j][1]
        i, j = i - down, j - across
        pairs.append((i if down else None, j if across else None))
    return best[len(old), len(new)][0], pairs[::-1]
