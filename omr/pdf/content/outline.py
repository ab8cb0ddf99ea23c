"""Outlines as a PDF draws them. A point is a complex number, x + yj, with y running down the page."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scorewright.omr.model.symbols import Box, Point, contains

_COMMAND = re.compile(r"([MLHVCZ])([^MLHVCZ]*)")
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
# Chords of an eighth of a Bézier stray from it by a two-hundredth of its radius.
CURVE_STEPS = 8
_BERNSTEIN = [
    ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
    for t in (step / CURVE_STEPS for step in range(1, CURVE_STEPS + 1))
]


class Matrix(NamedTuple):
    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    def after(self, inner: "Matrix") -> "Matrix":
        across, down = self.turn(complex(inner.a, inner.b)), self.turn(complex(inner.c, inner.d))
        origin = self.turn(complex(inner.e, inner.f))
        return Matrix(across.real, across.imag, down.real, down.imag, origin.real + self.e, origin.imag + self.f)

    def turn(self, vector: complex) -> complex:
        return complex(self.a, self.b) * vector.real + complex(self.c, self.d) * vector.imag

    @property
    def scale(self) -> float:
        return float(abs(self.a * self.d - self.b * self.c) ** 0.5)


class Contour(NamedTuple):
    """One unbroken subpath, with its curves cut into short straight pieces."""

    points: list[complex]
    curved: bool
    closed: bool

    @property
    def box(self) -> Box:
        return bounds(self.points)

    def mapped(self, matrix: Matrix) -> "Contour":
        across, down, origin = complex(matrix.a, matrix.b), complex(matrix.c, matrix.d), complex(matrix.e, matrix.f)
        return Contour([across * p.real + down * p.imag + origin for p in self.points], self.curved, self.closed)


def parse_path(data: str) -> list[Contour]:
    """The contours of an SVG path in absolute commands, as MuPDF writes them."""
    contours: list[Contour] = []
    points: list[complex] = []
    curved = False
    for command, operands in _COMMAND.findall(data):
        values = list(map(float, _NUMBER.findall(operands)))
        if command in "MZ":
            if len(points) > 1:
                contours.append(Contour(points, curved, command == "Z"))
            points, curved = points[:1] if command == "Z" else [], False
        if command == "H":
            points += [complex(x, points[-1].imag) for x in values]
        elif command == "V":
            points += [complex(points[-1].real, y) for y in values]
        elif command == "C":
            curved = True
            controls = list(map(complex, values[::2], values[1::2]))
            for first, second, end in zip(controls[::3], controls[1::3], controls[2::3], strict=False):
                start = points[-1]
                points += [a * start + b * first + c * second + d * end for a, b, c, d in _BERNSTEIN]
        else:
            points += map(complex, values[::2], values[1::2])
    if len(points) > 1:
        contours.append(Contour(points, curved, False))
    return contours


def bounds(points: Sequence[complex]) -> Box:
    xs, ys = [p.real for p in points], [p.imag for p in points]
    return Box(min(xs), min(ys), max(xs), max(ys))


def signed_area(points: Sequence[complex]) -> float:
    return sum(p.real * q.imag - q.real * p.imag for p, q in pairwise([*points, points[0]])) / 2


def as_point(point: complex) -> Point:
    return Point(point.real, point.imag)


def pieces(contours: Sequence[Contour]) -> list[list[Contour]]:
    """Each outer contour with the holes in it, largest first."""
    found: list[tuple[Box, list[Contour]]] = []
    for box, contour in sorted(((c.box, c) for c in contours), key=lambda pair: -pair[0].width * pair[0].height):
        owner = next((group for outer, group in found if contains(outer, box) and _is_hole(contour, group[0])), None)
        if owner is None:
            found.append((box, [contour]))
        else:
            owner.append(contour)
    return [group for _, group in found]


def _is_hole(contour: Contour, outer: Contour) -> bool:
    probe = contour.points[0]
    crossings = sum(
        (p.imag > probe.imag) != (q.imag > probe.imag)
        and probe.real < p.real + (probe.imag - p.imag) * (q.real - p.real) / (q.imag - p.imag)
        for p, q in pairwise([*outer.points, outer.points[0]])
    )
    return crossings % 2 == 1
