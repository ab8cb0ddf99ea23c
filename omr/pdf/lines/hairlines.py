"""Joins the hairlines that old printer drivers lay side by side in place of one thick line or a beam."""

from collections.abc import Iterator
from dataclasses import replace

from scorewright.omr.model.grouping import split_runs
from scorewright.omr.pdf.content.ink import Path
from scorewright.omr.pdf.content.outline import Contour, bounds

# In points: a printer's dot, and the widest gap between two hairlines that still print as one.
THICKEST_HAIRLINE, WIDEST_GAP = 0.13, 0.25
LEAST_HAIRLINES = 3


def join_hairlines(paths: list[Path]) -> list[Path]:
    """The paths, with each bundle of hairlines as a filled shape of its own."""
    runs = split_runs(paths, lambda run, path: _continues(run[-1], path))
    return [joined for run in runs for path in _as_one(run) for joined in _joined(path)]


def _continues(earlier: Path, path: Path) -> bool:
    """Some drivers stroke each hairline as a path of its own."""
    return _is_hairline(earlier) and _is_hairline(path) and _lies_beside(earlier.contours[-1], path.contours[0])


def _is_hairline(path: Path) -> bool:
    return not path.filled and (path.pen or 0) <= THICKEST_HAIRLINE and bool(path.contours)


def _as_one(run: list[Path]) -> list[Path]:
    if len(run) < LEAST_HAIRLINES:
        return run
    contours = [contour for path in run for contour in path.contours]
    return [replace(run[0], contours=contours, box=bounds([point for each in contours for point in each.points]))]


def _joined(path: Path) -> Iterator[Path]:
    if not _is_hairline(path) or len(path.contours) < LEAST_HAIRLINES:
        yield path
        return
    runs = split_runs(path.contours, lambda run, contour: _lies_beside(run[-1], contour))
    if all(len(run) < LEAST_HAIRLINES for run in runs):
        yield path
        return
    for run in runs:
        if len(run) < LEAST_HAIRLINES:
            yield from (replace(path, contours=[contour], box=contour.box) for contour in run)
        else:
            corners = [*run[0].points, *reversed(run[-1].points)]
            yield replace(path, contours=[Contour(corners, False, True)], box=bounds(corners), filled=True)


def _lies_beside(line: Contour, other: Contour) -> bool:
    if len(line.points) != 2 or len(other.points) != 2:
        return False
    return all(abs(a - b) < WIDEST_GAP for a, b in zip(line.points, other.points, strict=True))
