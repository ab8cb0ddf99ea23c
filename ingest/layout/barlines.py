"""Barlines of a system."""

from scorewright.ingest.layout.band import Band
from scorewright.ingest.layout.strokes import find_strokes


def find_barlines(staves: list[Band]) -> list[float]:
    space = staves[0].space
    strokes = [[s.x for s in find_strokes(staff) if s.cover > 0.9 and s.one_sided < 0.4] for staff in staves]
    found: list[float] = []
    for x in sorted(x for row in strokes for x in row):
        votes = sum(any(abs(x - other) < 0.6 * space for other in row) for row in strokes)
        if votes > 0.7 * len(staves) and x > staves[0].left + 5 * space and (not found or x - found[-1] > 2.5 * space):
            found.append(x)
    return found
