"""Splitting passages at barlines and between staves, and stacking the strips into the fewest pictures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from scorewright.ingest.numbered.piece import PieceBar
from scorewright.ingest.views.canvas import MIN_SPACE_PX, fits
from scorewright.ingest.views.passage import Passage
from scorewright.ingest.views.strips import Span, Strip, stack_size
from scorewright.ingest.views.surroundings import Surroundings

# Notes that sound together are easier to check together: up to a quartet, staves stay in one picture if they can.
SMALL_ENSEMBLE = 4
# How far a cut inside a bar may move to miss the notes.
CUT_LEEWAY_SP = 3.0
NARROWEST_PIECE_SP = 4 * CUT_LEEWAY_SP

# How many of the best packings up to each barline are extended further.
PACKINGS_KEPT = 3

Stack = list[Strip]


@dataclass(frozen=True)
class _Packing:
    """One way to pack a passage into pictures, up to some barline."""

    # The stack that was still open before the passage, and those after it.
    stacks: list[Stack]
    strips: int = 0
    # Cuts between staves that belong together.
    bad_cuts: int = 0

    def then(self, bands: Sequence[Strip]) -> "_Packing":
        stacks = list(self.stacks)
        for band in bands:
            if not stacks[-1] or fits(*stack_size([*stacks[-1], band])):
                stacks[-1] = [*stacks[-1], band]
            else:
                stacks.append([band])
        passage = bands[0].passage
        cuts = [(upper.staves[-1], lower.staves[0]) for upper, lower in pairwise(bands)]
        bad_cuts = sum(_one_part(passage, *cut) + (len(passage.staves) <= SMALL_ENSEMBLE) for cut in cuts)
        return _Packing(stacks, self.strips + len(bands), self.bad_cuts + bad_cuts)

    @property
    def cost(self) -> tuple[int, ...]:
        width, height = stack_size(self.stacks[-1])
        return self.bad_cuts, len(self.stacks), self.strips, width * height


def pack(passages: Iterable[tuple[Passage, Surroundings]]) -> Iterator[Stack]:
    """Stacks in reading order: bars from left to right, and for the same bars, staves from the top."""
    last: Stack = []
    for passage, around in passages:
        *full, last = _best_packing(passage, around, last).stacks
        yield from full
    if last:
        yield last


def _best_packing(passage: Passage, around: Surroundings, open_stack: Stack) -> _Packing:
    spans = [span for bar in passage.bars for span in _spans(passage, around, bar)]
    packings = [[_Packing([open_stack])]]
    for end in range(1, len(spans) + 1):
        reaching = []
        for start in reversed(range(end)):
            if end - start > 1 and not _can_be_shown(passage, around, spans[start:end]):
                break
            bands = _bands(passage, around, spans[start:end])
            reaching += [packing.then(bands) for packing in packings[start]]
        packings.append(sorted(reaching, key=lambda packing: packing.cost)[:PACKINGS_KEPT])
    return packings[-1][0]


def _spans(passage: Passage, around: Surroundings, bar: PieceBar) -> list[Span]:
    """The bar whole, or in as few pieces as are narrow enough."""
    space = passage.system.space
    spans = [Span(bar, bar.left, bar.right)]
    for pieces in range(2, ceil((bar.right - bar.left) / (NARROWEST_PIECE_SP * space)) + 1):
        if all(_can_be_shown(passage, around, [span]) for span in spans):
            break
        even = (bar.left + (bar.right - bar.left) * piece / pieces for piece in range(1, pieces))
        cuts = [around.quietest_column(x - CUT_LEEWAY_SP * space, x + CUT_LEEWAY_SP * space) for x in even]
        edges = pairwise([bar.left, *cuts, bar.right])
        spans = [Span(bar, left, right, piece, pieces) for piece, (left, right) in enumerate(edges, 1)]
    return spans


def _can_be_shown(passage: Passage, around: Surroundings, spans: Sequence[Span]) -> bool:
    """Whether each staff, if need be alone, fits a picture at reading size."""
    return all(fits(*Strip(passage, around, tuple(spans), (staff,)).size(MIN_SPACE_PX)) for staff in passage.staves)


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
