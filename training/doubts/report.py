"""How well the chances foretell wrong bars."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from scorewright.omr.assemble.doubts.chances import chances_of
from scorewright.omr.assemble.doubts.scanned_bars import DOUBTED
from training.doubts.examples import Example

BANDS = (0, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 1)
THRESHOLDS = sorted({0.05, 0.1, 0.15, 0.35, 0.5, DOUBTED})


def report(examples: Sequence[Example]) -> Iterator[str]:
    """The lines of two tables: the calibration by staff's bar, and the trade-off by whole bar."""
    cells, by_bar, wrong_bars = [], defaultdict[tuple[str, int], float](float), set()
    for example in examples:
        chances = chances_of(example.suspects)
        for cell, faults in example.faults.items():
            bar = example.name, cell[0].number
            cells.append((chances[cell], bool(faults)))
            by_bar[bar] = max(by_bar[bar], chances[cell])
            wrong_bars |= {bar} if faults else set()
    yield "| Chance | Staves' bars | Foretold wrong | Found wrong |"
    for low, high in pairwise(BANDS):
        if band := [cell for cell in cells if low < cell[0] <= high]:
            foretold, found = map(fmean, zip(*band, strict=True))
            yield f"| {low:.0%} to {high:.0%} | {len(band)} | {foretold:.1%} | {found:.1%} |"
    yield f"\nOf {len(by_bar)} bars, {len(wrong_bars)} are wrong."
    yield "| Threshold | Bars doubted | Doubted and wrong | Undoubted right |"
    for threshold in THRESHOLDS:
        counts = Counter((chance >= threshold, bar in wrong_bars) for bar, chance in by_bar.items())
        doubted = counts[True, True] + counts[True, False]
        precision, right = counts[True, True] / max(doubted, 1), counts[False, False] / max(len(by_bar) - doubted, 1)
        yield f"| {threshold:.0%} | {doubted / len(by_bar):.1%} | {precision:.0%} | {right:.1%} |"
