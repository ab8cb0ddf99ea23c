"""Leaves out what was painted over, cut off, or drawn twice."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

from scorewright.omr.model.symbols import Box, PageSymbols, contains, grown
from scorewright.omr.pdf.content.ink import Character, Ink, Path
from scorewright.omr.pdf.lines.segments import Segment

# In points. A smaller white box only makes room for a number on a line, which goes on behind it.
LEAST_REDACTION = 25.0
SAME_PLACE_SP = 0.1
# The shorter side of a backdrop in points, and the share of it that the page hides.
LEAST_BACKDROP, BACKDROP_COVERED = 200.0, 0.8
T = TypeVar("T")
Painted = TypeVar("Painted", Path, Character)


def drop_covered(ink: Ink) -> list[Box]:
    """Remove the paths and characters that were painted over, and return their boxes."""
    _drop_backdrop(ink)
    painted: list[Path | Character] = [*ink.paths, *ink.characters]
    orders = [path.order for path in ink.paths[:1]] + [character.order for character in ink.characters[:1]]
    covers = [(box, order) for box, order in ink.covers if order > min(orders, default=0)]
    if covers:
        ink.paths, ink.characters = _uncovered(ink.paths, covers), _uncovered(ink.characters, covers)
    ink.covers = [(box, order) for box, order in covers if box.width > LEAST_REDACTION]
    shown = {*ink.paths, *ink.characters}
    return [item.box for item in painted if item not in shown]


def _drop_backdrop(ink: Ink) -> None:
    """Remove the dark ground on which an app lays its white page, and which shows only as a border."""
    if not ink.paths or min((ground := ink.paths[0]).box.width, ground.box.height) < LEAST_BACKDROP:
        return
    for box, order in ink.covers:
        if order == ground.order + 1 and box.area > BACKDROP_COVERED * ground.box.area:
            ink.paths, ink.paper = ink.paths[1:], box


def _uncovered(items: list[Painted], covers: Sequence[tuple[Box, int]]) -> list[Painted]:
    boxes = np.array([item.box for item in items]).reshape(-1, 4)
    painted, hidden = np.array([item.order for item in items]), np.zeros(len(items), bool)
    for box, order in covers:
        cover = grown(box, 0.2)
        hidden |= (painted < order) & (boxes[:, :2] >= cover[:2]).all(1) & (boxes[:, 2:] <= cover[2:]).all(1)
    return [item for item, gone in zip(items, hidden, strict=True) if not gone]


def trimmed(segment: Segment, covers: Sequence[tuple[Box, int]]) -> Segment:
    """A level or upright line without the ends that are clipped or covered; of no length if nothing is left."""
    clip = segment.path.clip
    if (not covers and contains(clip, segment.path.box)) or not (segment.level or segment.upright):
        return segment
    along, across = (0, 1) if segment.level else (1, 0)
    start, end = (segment.start.real, segment.start.imag), (segment.end.real, segment.end.imag)
    low, high = max(start[along], clip[along]), min(end[along], clip[along + 2])
    if not clip[across] - segment.width <= start[across] <= clip[across + 2] + segment.width:
        high = low
    for box, order in covers:
        if order > segment.path.order and box[across] < start[across] < box[across + 2]:
            low = box[along + 2] if box[along] <= low < box[along + 2] else low
            high = box[along] if box[along] < high <= box[along + 2] else high
    unit = 1 if segment.level else 1j
    first = segment.start + (low - start[along]) * unit
    return Segment(
        first, segment.end + (high - end[along]) * unit if high > low else first, segment.width, segment.path
    )


def drop_duplicates(symbols: PageSymbols, space: float) -> None:
    near = SAME_PLACE_SP * space
    symbols.glyphs = distinct(symbols.glyphs, lambda glyph: (glyph.name, glyph.box), near)
    symbols.words = distinct(symbols.words, lambda word: (word.text, word.box), near)
    symbols.strokes = distinct(symbols.strokes, lambda line: (None, (*line.start, *line.end)), near / 3)
    symbols.beams = distinct(symbols.beams, lambda beam: (None, (*beam.start, *beam.end)), near)
    symbols.curves = distinct(symbols.curves, lambda arc: (None, (*arc.start, *arc.middle, *arc.end)), 2.5 * near)


def distinct(items: Sequence[T], key: Callable[[T], tuple[Hashable, Sequence[float]]], near: float) -> list[T]:
    """The first item of each kind at each place. `key` gives the kind, and coordinates that start with a point."""
    kept = []
    cells: dict[tuple[Hashable, int], list[Sequence[float]]] = {}
    for item in items:
        kind, place = key(item)
        # Skewed, so that neither a row nor a column of things falls into one cell.
        cell = int((place[0] + 0.618 * place[1]) / (2 * near))
        others = (other for step in (-1, 0, 1) for other in cells.get((kind, cell + step), ()))
        if not any(all(abs(a - b) <= near for a, b in zip(place, other, strict=True)) for other in others):
            cells.setdefault((kind, cell), []).append(place)
            kept.append(item)
    return kept
