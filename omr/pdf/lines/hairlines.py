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
    return [joined for path in paths for joined in _joined(path)]


def _joined(path: Path) -> Iterator[Path]:
    if path.filled or (path.pen or 0) > THICKEST_HAIRLINE or len(path.contours) < LEAST_HAIRLINES:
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
