"""Chord diagrams. The detector finds the grid, and its fine strings, dots and markers are measured in the ink."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean, median

import numpy as np

from scorewright.omr.model.symbols import Beam, Box, Glyph, Grid, PageSymbols, Point, contains, grown
from scorewright.omr.scan.measuring.ink import PALE, Ink
from scorewright.omr.scan.network.candidates import confidence
from scorewright.omr.scan.network.detections import Peak

# How far the grid may lie outside the detector's box.
MARGIN_SP = 1.5
STRINGS, LEAST_FRETS = range(4, 9), 3
# A worn string or fret is inked along this share of its length, and the nut or a dot over the second.
LINE_COVER, SOLID_COVER = 0.72, 0.85
# In gaps between strings.
UNEVENNESS, DOT_CORE, MARKER_ROOM = 0.25, 0.15, 1.5
# Of the detector's box. A narrower grid has lost strings.
LEAST_WIDTH_SHARE = 0.7
# A grid that cannot be measured is still reported from this confidence.
SURE = 0.8


def add_diagrams(peaks: Sequence[Peak], ink: Ink, symbols: PageSymbols) -> list[Peak]:
    """Add each grid with its dots, barres and markers. Returns the peaks that are no part of one."""
    pale = Ink(ink.image, ink.space, PALE)
    areas: list[Box] = []
    for peak in (peak for peak in peaks if peak.name == "grid" and not any(_is_in(area, peak) for area in areas)):
        if grid := _measured(peak, ink, pale):
            _add_fingers(grid, ink, pale, symbols)
        elif confidence(peak) > SURE:
            # No instrument has only the two outer strings, so the assembler says that it could not be read.
            grid = Grid(_box(peak), 2, peak.height)
        else:
            continue
        symbols.grids.append(grid)
        gap = min(grid.string_gap, 1)
        areas.append(grown(grid.box, gap / 2)._replace(top=grid.box.top - MARKER_ROOM * gap))
    return [peak for peak in peaks if not any(_is_in(area, peak) for area in areas)]


def _box(peak: Peak) -> Box:
    return Box(peak.x - peak.width / 2, peak.y - peak.height / 2, peak.x + peak.width / 2, peak.y + peak.height / 2)


def _is_in(area: Box, peak: Peak) -> bool:
    return contains(area, Box(peak.x, peak.y, peak.x, peak.y))


def _measured(peak: Peak, ink: Ink, pale: Ink) -> Grid | None:
    room = Box(*(max(side, 0) for side in grown(_box(peak), MARGIN_SP)))
    inked = pale.within(room)
    # The lines may lean by a pixel.
    wide, tall = (inked | np.roll(inked, 1, axis=axis) for axis in (1, 0))
    middle = wide[len(wide) * 3 // 8 : len(wide) * 11 // 16]
    strings = _evenly_spaced([(start + end) / 2 for start, end in ink.runs(middle.mean(axis=0) > LINE_COVER)])
    if len(strings) not in STRINGS or strings[-1] - strings[0] < LEAST_WIDTH_SHARE * peak.width:
        return None
    columns = (np.array(strings) * ink.space).astype(int)
    across = slice(columns[0], columns[-1])
    lines = ink.runs(tall[:, across].mean(axis=1) > LINE_COVER)

    def has_strings(above: float, below: float) -> bool:
        return bool(wide[round(above * ink.space) : round(below * ink.space), columns].mean() > SOLID_COVER)

    # By the lines' lower edges, since the nut is thick.
    runs = groupby(pairwise(end for _, end in lines), lambda cell: has_strings(*cell))
    cells = max((list(run) for is_strung, run in runs if is_strung), key=len, default=[])
    if len(cells) < LEAST_FRETS:
        return None
    # A barre halves or fills a cell and the markers may pass for one, so the last cells give the gap.
    last, gap = cells[-1][1], median(below - above for above, below in cells[-LEAST_FRETS:])
    gap = fmean(below - above for above, below in cells if abs(below - above - gap) < UNEVENNESS * gap)
    solid = ink.runs(ink.within(room)[:, across].mean(axis=1) > SOLID_COVER)
    nut = next((start for start, end in solid if end > cells[0][0] - gap / 2), cells[0][0])
    frets = int((last - min(nut, cells[0][0] + gap)) / gap + UNEVENNESS / 2)
    thickness = median(end - start for start, end in lines[-LEAST_FRETS:])
    left, bottom = room.left - 1 / ink.space, room.top + last - 1 / ink.space - thickness / 2
    return Grid(Box(left + strings[0], bottom - frets * gap, left + strings[-1], bottom), len(strings), gap)


def _evenly_spaced(places: list[float]) -> list[float]:
    """The longest run of places that keeps their usual gap."""
    if len(places) < 2:
        return places
    usual = median(after - before for before, after in pairwise(places))
    runs = groupby(pairwise(places), lambda pair: abs(pair[1] - pair[0] - usual) < UNEVENNESS * usual)
    pairs = max((list(run) for is_even, run in runs if is_even), key=len, default=[])
    return sorted({place for pair in pairs for place in pair})


def _add_fingers(grid: Grid, ink: Ink, pale: Ink, symbols: PageSymbols) -> None:
    box, gap = grid.box, grid.string_gap
    strings = [box.left + n * gap for n in range(grid.strings)]
    stopped = set()

    def is_solid(x: float, y: float) -> bool:
        return bool(ink.within(grown(Box(x, y, x, y), DOT_CORE * gap)).mean() > SOLID_COVER)

    for y in np.arange(box.top + grid.fret_gap / 2, box.bottom, grid.fret_gap).tolist():
        for x in (x for x in strings if is_solid(x, y)):
            symbols.glyphs.append(Glyph("dot", grown(Box(x, y, x, y), gap / 3)))
            stopped.add(x)
        for is_barred, run in groupby(pairwise(strings), lambda pair: is_solid(sum(pair) / 2, y)):  # noqa: B023
            if is_barred:
                pairs = list(run)
                symbols.beams.append(Beam(Point(pairs[0][0], y), Point(pairs[-1][1], y), gap / 2))
    symbols.glyphs += _markers(grid, [x for x in strings if x not in stopped], ink, pale)


def _markers(grid: Grid, strings: list[float], ink: Ink, pale: Ink) -> Iterator[Glyph]:
    """An O has paper in its middle, and an X has ink."""
    box, gap = grid.box, grid.string_gap
    top = box.top - (MARKER_ROOM + 0.5) * gap
    above_nut = np.flatnonzero(ink.within(box._replace(top=top, bottom=box.top)).mean(axis=1) < SOLID_COVER)
    nut = top + above_nut[above_nut < (box.top - top) * ink.space - 2].max(initial=0) / ink.space
    for x in strings:
        runs = [run for run in pale.runs(pale.down(top, nut - 0.1 * gap, x, 0.3 * gap)) if run[1] - run[0] > 0.4 * gap]
        if runs:
            middle = Box(x, y := top + sum(runs[-1]) / 2, x, y)
            name = "head-x" if pale.within(grown(middle, 0.08 * gap)).mean() > 0.5 else "harmonic"
            yield Glyph(name, grown(middle, gap / 3))
