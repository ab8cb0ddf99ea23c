"""Finds staves: horizontal lines that start and end together and are evenly spaced."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.grouping import split_runs

# These are in points on a page of ordinary size: the staff space is not known yet.
ORDINARY_PAGE = 842
SAME_HEIGHT = 0.15
SAME_END = 2.0
# Tablature lines stop for a number no longer than this.
WIDEST_BREAK = 24.0
LEAST_SPACE, MOST_SPACE = 1.2, 22.0
UNEVENNESS = 0.12
LEAST_LENGTH_SP = 5.0
THICKEST_LINE_SP = 0.3
# A gap through all its lines parts a staff in two; in tablature, where a full chord makes one, it must be wide.
LEAST_GAP_SP, LEAST_TABLATURE_GAP_SP = 0.8, 2.5
MOST_HOOK_SP = 8.0
TABLATURE_SPACING = 1.5


class Rule(NamedTuple):
    y: float
    left: float
    right: float
    width: float


@dataclass(slots=True, eq=False)
class Row:
    """Horizontal rules joined end to end at one height."""

    y: float
    left: float
    right: float
    width: float
    gaps: list[tuple[float, float]]


def rows_of(rules: Iterable[Rule], page_size: float) -> list[Row]:
    scale = max(1.0, page_size / ORDINARY_PAGE)
    levels = split_runs(sorted(rules), lambda level, rule: rule.y - level[0].y <= SAME_HEIGHT)
    rows: list[Row] = []
    for level in levels:
        row, longest = None, 0.0
        for rule in sorted(level, key=lambda rule: rule.left):
            if row is None or rule.left - row.right > WIDEST_BREAK * scale:
                row, longest = Row(*rule, []), 0.0
                rows.append(row)
            elif rule.left > row.right:
                row.gaps.append((row.right, rule.left))
            row.right = max(row.right, rule.right)
            if rule.right - rule.left > longest:
                row.y, row.width, longest = rule.y, rule.width, rule.right - rule.left
    return [row for row in rows if row.right - row.left >= LEAST_LENGTH_SP * LEAST_SPACE]


def ruled_staves(rows: Sequence[Row], page_size: float) -> list[tuple[Staff, list[Row]]]:
    """The staves of four to six lines, each with its lines."""
    scale = max(1.0, page_size / ORDINARY_PAGE)
    found = [
        (staff, lines)
        for starting in _alike(rows, "left", SAME_END * scale)
        for column in _alike(starting, "right", SAME_END * scale)
        for run in _evenly_spaced(sorted(column, key=lambda row: row.y), MOST_SPACE * scale)
        if 4 <= len(lines := _completed(run, rows, SAME_END * scale)) <= 6
        for staff in _split_at_gaps(lines)
    ]
    return [(staff, lines) for staff, lines in found if not any(_are_ledgers(staff, other) for other, _ in found)]


def _alike(rows: Sequence[Row], end: str, tolerance: float) -> list[list[Row]]:
    """Group the rows whose `end`, "left" or "right", lies at about the same x."""
    x = attrgetter(end)
    return split_runs(sorted(rows, key=x), lambda group, row: x(row) - x(group[-1]) <= tolerance)


def _evenly_spaced(rows: list[Row], most_space: float) -> Iterator[list[Row]]:
    first = 0
    while first + 2 < len(rows):
        space, last = rows[first + 1].y - rows[first].y, first + 1
        while last + 1 < len(rows) and abs(rows[last + 1].y - rows[last].y - space) <= UNEVENNESS * space:
            last += 1
        lines = rows[first : last + 1]
        thin = median(line.width for line in lines) <= THICKEST_LINE_SP * space
        if 3 <= len(lines) <= 6 and LEAST_SPACE <= space <= most_space and thin:
            yield lines
            first = last + 1
        else:
            first = last


def _completed(run: list[Row], rows: Sequence[Row], tolerance: float) -> list[Row]:
    """The run with any outer line that was left out because a bracket's hook made it seem longer."""
    space, left, right = run[1].y - run[0].y, run[0].left, run[0].right
    longer = [
        row for row in rows if left - MOST_HOOK_SP * space < row.left < left and abs(row.right - right) < tolerance
    ]
    above = [row for row in longer if abs(run[0].y - space - row.y) <= UNEVENNESS * space]
    below = [row for row in longer if abs(run[-1].y + space - row.y) <= UNEVENNESS * space]
    return [*above[:1], *run, *below[:1]]


def _split_at_gaps(lines: list[Row]) -> Iterator[Staff]:
    space = (lines[-1].y - lines[0].y) / (len(lines) - 1)
    broken = len({len(line.gaps) for line in lines}) > 1 or len(lines) != 5
    least = (LEAST_TABLATURE_GAP_SP if broken else LEAST_GAP_SP) * space
    edges = [median(line.left for line in lines)]
    for left, right in lines[0].gaps:
        if right - left >= least and all(any(a < (left + right) / 2 < b for a, b in line.gaps) for line in lines):
            edges += [left, right]
    edges.append(median(line.right for line in lines))
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        if right - left >= LEAST_LENGTH_SP * space:
            yield Staff(left, right, lines[0].y, lines[-1].y, len(lines), space)


def _are_ledgers(staff: Staff, other: Staff) -> bool:
    apart = max(staff.top - other.bottom, other.top - staff.bottom)
    return apart < 1.5 * other.space and other.left < staff.left and staff.right <= other.right


class Scale:
    """The size of the music at each height of the page."""

    def __init__(self, staves: Sequence[Staff]) -> None:
        self.staves = sorted(staves, key=lambda staff: (staff.top, staff.left))
        self._borders = [(upper.bottom + lower.top) / 2 for upper, lower in pairwise(self.staves)]
        self.usual = usual_space(staves)

    def staff_at(self, y: float) -> Staff:
        return self.staves[bisect_left(self._borders, y)]

    def space_at(self, y: float) -> float:
        staff = self.staff_at(y)
        return staff.space if staff.lines == 5 else self.usual


def usual_space(staves: Sequence[Staff]) -> float:
    spaces = [staff.space for staff in staves if staff.lines not in (4, 6)]
    return median(spaces or [staff.space / TABLATURE_SPACING for staff in staves])
