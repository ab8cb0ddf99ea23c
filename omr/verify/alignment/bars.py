"""Pairs the plan's bars with the printed ones, even where the plan skips or doubles one or the layout miscounts."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from scorewright.omr.verify.alignment.outlines import Outline, shared

# Unlike bars cost 1 as a pair, which is less than leaving both out: a misread bar is still that bar.
GAP, FURTHER_GAP = 1.25, 0.55
SILENT_GAP = 0.8
UNKNOWN_PAIR = 0.3
# The cost of pairing two bars on one side with one on the other.
JOIN = GAP
# A pair that costs less needs no other explanation.
GOOD_PAIR = 0.3
POOR_PAIR = 0.5
# How many bars the two sides may drift apart. The search widens while many pairs are poor.
DRIFTS = (3, 12, 48, 200)
MOST_POOR_SHARE = 0.1
MOST_CELLS = 60_000


class BarSummary(NamedTuple):
    # None where nothing is known.
    outline: Outline | None
    # Some staves are not written, or were not read.
    is_partial: bool = False


class Span(NamedTuple):
    """Paired bars, as indexes from 0. One side is empty where only the other has the bar."""

    written: range
    printed: range
    cost: float = 0.0


def align_bars(written: Sequence[BarSummary], printed: Sequence[BarSummary]) -> list[Span]:
    spans = [
        Span(range(n, n + 1), range(n, n + 1), _mismatch(*pair))
        for n, pair in enumerate(zip(written, printed, strict=False))
    ]
    if len(written) == len(printed) and all(span.cost <= GOOD_PAIR for span in spans):
        return spans
    for drift in DRIFTS:
        spans = _align_within(written, printed, drift)
        pairs = [span for span in spans if span.written and span.printed]
        poor = [span.cost > POOR_PAIR for span in pairs if written[span.written[0]].outline]
        is_wide = drift >= max(len(written), len(printed)) or 8 * drift * len(pairs) > MOST_CELLS
        if is_wide or sum(poor) <= MOST_POOR_SHARE * len(poor):
            break
    return spans


def _mismatch(written: BarSummary, printed: BarSummary) -> float:
    if written.outline is None or printed.outline is None:
        return UNKNOWN_PAIR
    sizes = [
        side.outline.total()
        for side, other in ((written, printed), (printed, written))
        if side.outline is not None and not other.is_partial
    ]
    if not sizes:
        return UNKNOWN_PAIR
    return 1 - len(sizes) * shared(written.outline, printed.outline) / sum(sizes) if sum(sizes) else 0


def _joined(sides: Sequence[BarSummary]) -> BarSummary | None:
    first, second = sides[0].outline, sides[1].outline
    return BarSummary(first + second, any(side.is_partial for side in sides)) if first and second else None


def _gap(side: BarSummary, goes_on: bool) -> float:
    return FURTHER_GAP if goes_on else SILENT_GAP if side.outline is not None and not side.outline else GAP


_Step = tuple[int, int]


def _align_within(written: Sequence[BarSummary], printed: Sequence[BarSummary], drift: int) -> list[Span]:
    # By (bars of the plan, bars of the pages) so far: the cost, the last step and that step's cost.
    best: dict[_Step, tuple[float, _Step, float]] = {(0, 0): (0, (1, 1), 0)}
    twos = [[_joined(sides[n : n + 2]) for n in range(len(sides) - 1)] for sides in (written, printed)]

    def steps(i: int, j: int) -> Iterator[tuple[_Step, float]]:
        if i and j:
            yield (1, 1), (cost := _mismatch(written[i - 1], printed[j - 1]))
            if cost > GOOD_PAIR / 3 and i > 1 and (two := twos[0][i - 2]) and printed[j - 1].outline:
                yield (2, 1), JOIN + _mismatch(two, printed[j - 1])
            if cost > GOOD_PAIR / 3 and j > 1 and (two := twos[1][j - 2]) and written[i - 1].outline:
                yield (1, 2), JOIN + _mismatch(written[i - 1], two)
        if before := best.get((i - 1, j)):
            yield (1, 0), _gap(written[i - 1], before[1] == (1, 0))
        if before := best.get((i, j - 1)):
            yield (0, 1), _gap(printed[j - 1], before[1] == (0, 1))

    for i in range(len(written) + 1):
        for j in range(max(i - drift, 0 if i else 1), min(i + drift, len(printed)) + 1):
            choice = (inf, (1, 1), 0.0)
            for step, cost in steps(i, j):
                before = best.get((i - step[0], j - step[1]))
                # Of equal choices the later gap wins, so that bars keep their numbers for as long as they can.
                if before and before[0] + cost < choice[0] + 1e-9:
                    choice = (before[0] + cost, step, cost)
            best[i, j] = choice
    return _traced(best, written, len(printed))


def _traced(
    best: dict[_Step, tuple[float, _Step, float]], written: Sequence[BarSummary], printed_count: int
) -> list[Span]:
    # The bars still to be written at the plan's end cost nothing to leave out.
    last_known = max((n + 1 for n, side in enumerate(written) if side.outline is not None), default=0)

    def total(end: _Step) -> tuple[float, int]:
        rest = max(last_known - end[0], 0) + printed_count - end[1]
        return best[end][0] + FURTHER_GAP * rest, abs(end[0] - end[1])

    i, j = min((end for end in best if end[0] == len(written) or end[1] == printed_count), key=total)
    spans = [Span(range(n, n + 1), range(j, j)) for n in reversed(range(i, len(written)))]
    spans += [Span(range(i, i), range(n, n + 1)) for n in reversed(range(j, printed_count))]
    while i or j:
        _, (down, across), cost = best[i, j]
        spans.append(Span(range(i - down, i), range(j - across, j), cost))
        i, j = i - down, j - across
    return spans[::-1]
