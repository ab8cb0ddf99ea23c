"""The grids of chord diagrams, whose lines would otherwise pass for staves, stems and barlines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import Box, Grid, contains, grown
from scorewright.omr.pdf.lines.segments import Segment

LEAST_STRINGS, LEAST_FRET_LINES = 4, 4
# In gaps between strings: a grid's height, how far its lines may be out of place, and their greatest width.
HEIGHTS, SLACK, THICKEST = (2.5, 14.0), 0.3, 0.25


def find_grids(segments: Sequence[Segment]) -> tuple[list[Grid], list[Segment]]:
    """The grids, and the segments that they are made of."""
    # The strings of one grid start and end alike, to within a point.
    by_height: dict[tuple[int, int], list[Segment]] = defaultdict(list)
    for segment in segments:
        if segment.upright:
            by_height[round(segment.start.imag), round(segment.end.imag)].append(segment)
    grids, used = [], []
    from_left = ByPlace(segments, lambda segment: segment.start.real)
    for strings in (run for uprights in by_height.values() for run in _evenly_spaced(uprights)):
        box = Box(strings[0].start.real, strings[0].start.imag, strings[-1].start.real, strings[0].end.imag)
        gap = box.width / (len(strings) - 1)
        room = grown(box, 2 * SLACK * gap)
        near = (each for each in from_left.between(room.left, room.right) if room.top < each.start.imag < room.bottom)
        inside = [each for each in near if contains(room, each.box)]
        across = [each for each in inside if each.level and abs(each.length - box.width) < 2 * SLACK * gap]
        lines = sorted({round(each.start.imag, 1) for each in across if each.width < THICKEST * gap})
        # The nut may be thick, or drawn as several lines.
        frets = [y for y in lines if y > box.top + 2 * SLACK * gap]
        if len(frets) + 1 >= LEAST_FRET_LINES and frets[-1] - frets[0] > box.height / 2:
            fret_gap = (frets[-1] - frets[0]) / (len(frets) - 1)
            top = frets[0] - fret_gap
            grids.append(Grid(box._replace(top=top), len(strings), fret_gap))
            used += [each for each in across if each.width < THICKEST * gap or each.start.imag < top + fret_gap / 4]
            used += [each for each in inside if each.upright and each.width < THICKEST * gap]
    return grids, used


def _evenly_spaced(uprights: list[Segment]) -> Iterator[list[Segment]]:
    if len(uprights) < LEAST_STRINGS:
        return
    height, run = uprights[0].length, list[Segment]()
    for upright in sorted(uprights, key=lambda each: each.start.real):
        gap = upright.start.real - run[-1].start.real if run else 0
        if len(run) > 1 and abs(gap - (run[1].start.real - run[0].start.real)) > SLACK * gap / 2:
            if len(run) >= LEAST_STRINGS:
                yield run
            run = run[-1:] if len(run) < LEAST_STRINGS else []
        run = [*run, upright] if HEIGHTS[0] * gap < height < HEIGHTS[1] * gap else [upright]
    if len(run) >= LEAST_STRINGS:
        yield run
