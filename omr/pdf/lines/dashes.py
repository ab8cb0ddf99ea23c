"""Dashed slurs and ties whose every dash is a filled path, as Sibelius draws them."""

from itertools import pairwise

from scorewright.omr.model.grouping import split_runs
from scorewright.omr.model.symbols import Curve, Point, contains, grown, height_at
from scorewright.omr.pdf.content.ink import Path
from scorewright.omr.pdf.content.outline import signed_area
from scorewright.omr.pdf.lines.curves import LEAST_BOW_SP

LEAST_DASHES = 3
LONGEST_DASH_SP, THICKEST_DASH_SP, WIDEST_GAP_SP = 1.0, 0.3, 0.7


def find_dashed_curves(paths: list[Path], space: float) -> tuple[list[Curve], set[int]]:
    """The curves, and the `id` of each of their paths."""
    curves, taken = [], set[int]()
    dashes = [path for path in paths if _is_dash(path, space)]
    for run in split_runs(dashes, lambda run, dash: _follows(run[-1], dash, space)):
        if len(run) >= LEAST_DASHES and (curve := _curve_of(run, space)):
            curves.append(curve)
            taken.update(map(id, run))
    # Each dash may be filled and then stroked.
    for dash, outline in pairwise(paths if taken else ()):
        if id(dash) in taken and not outline.filled and contains(grown(dash.box, 0.1 * space), outline.box):
            taken.add(id(outline))
    return curves, taken


def _is_dash(path: Path, space: float) -> bool:
    length = max(path.box.width, path.box.height)
    if not path.filled or len(path.contours) != 1 or length > LONGEST_DASH_SP * space:
        return False
    # A dot is as thick as it is long.
    return abs(signed_area(path.contours[0].points)) < length * min(THICKEST_DASH_SP * space, 0.65 * length)


def _follows(last: Path, dash: Path, space: float) -> bool:
    gap, rise = dash.box.left - last.box.right, abs(dash.box.y - last.box.y)
    return dash.order - last.order <= 2 and 0 < gap < WIDEST_GAP_SP * space and rise < LONGEST_DASH_SP * space


def _curve_of(run: list[Path], space: float) -> Curve | None:
    """The dashes as a curve, if they form one arch."""
    middles = [Point(dash.box.x, dash.box.y) for dash in run]
    bows = [point.y - height_at(middles[0], middles[-1], point.x) for point in middles]
    bow = max(bows, key=abs)
    rises = [abs(b) > abs(a) for a, b in pairwise(bows) if abs(b - a) > abs(bow) / 10]
    if abs(bow) < LEAST_BOW_SP * space or rises != sorted(rises, reverse=True):
        return None
    first, last = run[0].box, run[-1].box
    start, end = (first.top, last.top) if bow > 0 else (first.bottom, last.bottom)
    return Curve(Point(first.left, start), middles[len(run) // 2], Point(last.right, end), dashed=True)
