"""Splitting passages at barlines and between staves, and stacking the strips into the fewest pictures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from scorewright.ingest.piece import PieceBar
from scorewright.ingest.views.canvas import MAX_SIDE_PX, MIN_SPACE_PX, fits
from scorewright.ingest.views.passage import Passage
from scorewright.ingest.views.strips import Span, Strip, stack_size
from scorewright.ingest.views.surroundings import Surroundings

# A wider picture must be lower, so each of these widths is tried.
WIDTHS_PX = range(MAX_SIDE_PX, 690, -58)
# Notes that sound together are easier to check together: up to a quartet, staves stay in one picture if they can.
SMALL_ENSEMBLE = 4
# How far a cut inside a bar may move to miss the notes.
CUT_LEEWAY_SP = 3.0
NARROWEST_PIECE_SP = 4 * CUT_LEEWAY_SP

Stack = list[Strip]


@dataclass(frozen=True)
class _Splitting:
    # The stack that was still open, and those after it.
    stacks: list[Stack]
    cost: tuple[float, ...]


def pack(passages: Iterable[tuple[Passage, Surroundings]]) -> Iterator[Stack]:
    """Stacks in reading order: bars from left to right, and for the same bars, staves from the top."""
    last: Stack = []
    for passage, around in passages:
        splittings = (_split(passage, around, width, last) for width in WIDTHS_PX)
        *full, last = min(splittings, key=lambda splitting: splitting.cost).stacks
        yield from full
    if last:
        yield last


def _split(passage: Passage, around: Surroundings, width: int, open_stack: Stack) -> _Splitting:
    spans = [span for bar in passage.bars for span in _spans(passage, around, bar, width)]
    columns = _columns(passage, around, spans, width)
    bands = [_bands(passage, around, column) for column in columns]
    strips = [strip for column in bands for strip in column]
    stacks = [list(open_stack)]
    for strip in strips:
        if stacks[-1] and not fits(*stack_size([*stacks[-1], strip])):
            stacks.append([])
        stacks[-1].append(strip)
    cuts = [(upper.staves[-1], lower.staves[0]) for column in bands for upper, lower in pairwise(column)]
    cost = (
        sum(not fits(*strip.size(MIN_SPACE_PX)) for strip in strips),
        len(spans) - len(passage.bars),
        any(len(passage.staves) <= SMALL_ENSEMBLE or _one_part(passage, *cut) for cut in cuts),
        len(stacks),
        len(strips),
        len(cuts),
        max(strip.size(MIN_SPACE_PX)[0] for strip in strips),
    )
    return _Splitting(stacks, cost)


def _spans(passage: Passage, around: Surroundings, bar: PieceBar, width: int) -> list[Span]:
    """The bar whole, or in as few pieces as are narrow enough."""
    space = passage.system.space
    spans = [Span(bar, bar.left, bar.right)]
    for pieces in range(2, ceil((bar.right - bar.left) / (NARROWEST_PIECE_SP * space)) + 1):
        if all(_width(passage, around, [span]) <= width for span in spans):
            break
        even = (bar.left + (bar.right - bar.left) * piece / pieces for piece in range(1, pieces))
        cuts = [around.quietest_column(x - CUT_LEEWAY_SP * space, x + CUT_LEEWAY_SP * space) for x in even]
        edges = pairwise([bar.left, *cuts, bar.right])
        spans = [Span(bar, left, right, piece, pieces) for piece, (left, right) in enumerate(edges, 1)]
    return spans


def _width(passage: Passage, around: Surroundings, spans: Sequence[Span]) -> int:
    return Strip(passage, around, tuple(spans), passage.staves).size(MIN_SPACE_PX)[0]


def _columns(passage: Passage, around: Surroundings, spans: Sequence[Span], width: int) -> list[list[Span]]:
    columns = [[spans[0]]]
    for span in spans[1:]:
        if _width(passage, around, [*columns[-1], span]) > width:
            columns.append([])
        columns[-1].append(span)
    return columns


def _bands(passage: Passage, around: Surroundings, spans: Sequence[Span]) -> list[Strip]:
    """The column's staves from the top, as many at a time as fit, with no part divided if that can be helped."""
    bands, rest = [], passage.staves
    while rest:
        count = 1
        while count < len(rest) and fits(*Strip(passage, around, tuple(spans), rest[: count + 1]).size(MIN_SPACE_PX)):
            count += 1
        if count < len(rest):
            count = next((n for n in range(count, 0, -1) if not _one_part(passage, rest[n - 1], rest[n])), count)
        bands.append(Strip(passage, around, tuple(spans), rest[:count]))
        rest = rest[count:]
    return bands


def _one_part(passage: Passage, upper: int, lower: int) -> bool:
    if part := passage.labels[upper].part:
        return part == passage.labels[lower].part
    braces = (group for group in passage.system.groups if group.symbol == "brace")
    return any(group.first <= upper + 1 and lower + 1 <= group.last for group in braces)
