"""Pairs the staves and bars of a result with its truth's, so that a missed barline costs two bars and not the rest."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from benchmarks.scoring.staves import Staff, StaffBar


class Pair(NamedTuple):
    """A staff-bar of the truth and the result's. The numbers count from 1, and the first two are the truth's."""

    staff: int
    bar: int
    result_staff: int
    result_bar: int
    truth: StaffBar
    result: StaffBar


def pair_bars(truth: list[Staff], result: list[Staff]) -> list[Pair]:
    """The aligned staff-bars. One alignment of the bars serves all staves."""
    if not truth or not result:
        return []
    result_pitches = [_all_pitches(staff) for staff in result]
    staves = align([[1 + (wanted & got).total() for got in result_pitches] for wanted in map(_all_pitches, truth)])
    gains = [[1] * max(map(len, result)) for _ in range(max(map(len, truth)))]
    for truth_staff, result_staff in staves:
        _add_gains(gains, truth[truth_staff], result[result_staff])
    bars = align(gains)
    pairs = [
        Pair(staff + 1, bar + 1, its_staff + 1, its_bar + 1, truth[staff][bar], replace(result[its_staff][its_bar]))
        for staff, its_staff in staves
        for bar, its_bar in bars
        if bar < len(truth[staff]) and its_bar < len(result[its_staff])
    ]
    _forgive_crossings(pairs)
    return pairs


def align(gains: list[list[int]]) -> list[tuple[int, int]]:
    """The pairs of row and column, in the order of both, with the greatest total gain."""
    rows, columns = len(gains), len(gains[0])
    best = [[0] * (columns + 1) for _ in range(rows + 1)]
    for row in reversed(range(rows)):
        for column in reversed(range(columns)):
            paired = best[row + 1][column + 1] + gains[row][column]
            best[row][column] = max(paired, best[row + 1][column], best[row][column + 1])
    pairs = []
    row = column = 0
    while row < rows and column < columns:
        if best[row][column] == best[row + 1][column + 1] + gains[row][column]:
            pairs.append((row, column))
            row, column = row + 1, column + 1
        elif best[row][column] == best[row + 1][column]:
            row += 1
        else:
            column += 1
    return pairs


def _all_pitches(staff: Staff) -> Counter[str]:
    return Counter(note.pitch for bar in staff for note in bar.notes)


def _add_gains(gains: list[list[int]], truth: Staff, result: Staff) -> None:
    """Two bars gain by each note that they share, and again by each pitch."""
    holders = defaultdict(list)
    for column, bar in enumerate(result):
        for token in _tokens(bar):
            holders[token].append(column)
    for row, bar in enumerate(truth):
        for token in _tokens(bar):
            for column in holders[token]:
                gains[row][column] += 2


def _tokens(bar: StaffBar) -> list[object]:
    """The bar's notes, and its pitches with their repetitions numbered."""
    return [*bar.notes, *((pitch, nth) for pitch, count in bar.pitches().items() for nth in range(count))]


def _forgive_crossings(pairs: list[Pair]) -> None:
    """Move each note of the result that the truth keeps on another staff of the same part to that staff."""
    by_part_and_bar = defaultdict(list)
    for pair in pairs:
        by_part_and_bar[pair.truth.part, pair.bar].append(pair)
    for group in by_part_and_bar.values():
        for here, there in permutations(group, 2):
            crossed = (here.result.notes - here.truth.notes) & (there.truth.notes - there.result.notes)
            here.result.notes = here.result.notes - crossed
            there.result.notes = there.result.notes | crossed
