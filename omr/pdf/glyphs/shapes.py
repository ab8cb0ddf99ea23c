"""Names a shape by the nearest of some thousands of glyphs from open fonts."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from scorewright.omr.model.symbols import UNKNOWN
from scorewright.omr.pdf.glyphs.descriptor import Floats

TABLE = "shapes.npz"
# Distances are scaled so that one glyph in two fonts is typically 1 apart. Past this, a shape is something else.
FARTHEST = 2.6
# The difference in distance that makes one label e times as likely as another.
SOFTNESS = 0.12
# Music is printed from the size of a grace note up to a little over its font's own; text at any size.
LEAST_MUSIC_SCALE, MOST_MUSIC_SCALE = 0.6, 1.15
LEAST_EM_SP, MOST_EM_SP = 1.3, 9.0
# What being e times too large or too small adds to the distance.
SIZE_WEIGHT = 2.5


@dataclass
class Table:
    """The reference glyphs, one in each row, sorted by label."""

    # From a descriptor to the space in which distances are taken.
    projection: Floats
    places: Floats
    labels: NDArray[np.str_]
    # Left, top, right and bottom from the glyph's origin: in staff spaces, or in ems for a letter.
    boxes: Floats
    # From a letter's origin to that of the next, in ems.
    advances: Floats
    # Whether it is from a text font.
    letter: NDArray[np.bool_]
    italic: NDArray[np.bool_]
    bold: NDArray[np.bool_]

    @cached_property
    def rows(self) -> dict[str, slice]:
        labels, starts, counts = np.unique(self.labels, return_index=True, return_counts=True)
        return {str(label): slice(a, a + n) for label, a, n in zip(labels, starts, counts, strict=True)}

    @cached_property
    def squares(self) -> Floats:
        squares: Floats = (self.places**2).sum(axis=1)
        return squares

    @cached_property
    def log_sizes(self) -> tuple[Floats, Floats]:
        """The logarithms of the least and the greatest diagonal that each glyph is printed at, in staff spaces."""
        diagonal = np.hypot(*(self.boxes[:, 2:] - self.boxes[:, :2]).T)
        least = np.where(self.letter, LEAST_EM_SP, LEAST_MUSIC_SCALE)
        most = np.where(self.letter, MOST_EM_SP, MOST_MUSIC_SCALE)
        return np.log(diagonal * least, dtype=np.float32), np.log(diagonal * most, dtype=np.float32)

    @cached_property
    def exclusions(self) -> tuple[Floats, Floats]:
        """Two arrays to add to distances: one rules out all letters, and the other all music glyphs."""
        return np.where(self.letter, np.inf, 0).astype(np.float32), np.where(self.letter, 0, np.inf).astype(np.float32)


@cache
def shipped_table(name: str = TABLE) -> Table:
    with files(__package__).joinpath(name).open("rb") as file, np.load(file) as arrays:
        return Table(**{key: a.astype(np.float32) if a.dtype.kind == "f" else a for key, a in arrays.items()})


@dataclass(frozen=True)
class Guess:
    label: str
    confidence: float = 1.0
    alternatives: tuple[tuple[str, float], ...] = ()


class Likeness:
    """How far one shape is from each glyph of the table."""

    def __init__(self, descriptor: Floats, diagonal_sp: float, table: Table | None = None) -> None:
        self.table = table = table or shipped_table()
        place = descriptor @ table.projection
        self._by_shape = np.sqrt(np.maximum(table.squares - 2 * (table.places @ place) + place @ place, 0))
        size, (least, most) = math.log(max(diagonal_sp, 1e-3)), table.log_sizes
        self._distances = self._by_shape + SIZE_WEIGHT * np.maximum(np.maximum(least - size, size - most), 0)
        self._music, self._letters = (self._distances + exclusion for exclusion in table.exclusions)
        self.music_distance = float(self._music.min())
        self.letter_row = int(self._letters.argmin())
        self.letter_distance = float(self._letters[self.letter_row])

    def distance(self, label: str) -> float | None:
        """The distance to the label's nearest glyph, ignoring size. None for a label that the table lacks."""
        rows = self.table.rows.get(label)
        return float(self._by_shape[rows].min()) if rows else None

    def letter_rows(self, within: float) -> list[tuple[int, float]]:
        """The rows of the letters within `within` of the nearest letter, each with how much further it is."""
        rows = np.flatnonzero(self._letters <= self.letter_distance + within)
        return [(int(row), float(self._letters[row]) - self.letter_distance) for row in rows]

    @cached_property
    def guess(self) -> Guess:
        """The nearest music glyph, with its confidence and its alternatives."""
        rows = np.flatnonzero(self._music <= self.music_distance + 4 * SOFTNESS)
        weights: dict[str, float] = {}
        for row in rows[np.argsort(self._music[rows])]:
            weights.setdefault(
                str(self.table.labels[row]), math.exp((self.music_distance - self._music[row]) / SOFTNESS)
            )
        trust = min(1.0, max(0.1, 1 - 0.5 * (self.music_distance - 1) / (FARTHEST - 1))) / sum(weights.values())
        ranked = tuple((label, round(weight * trust, 3)) for label, weight in weights.items())
        if self.music_distance > FARTHEST:
            return Guess(UNKNOWN, 0.0, ranked[:3])
        return Guess(*ranked[0], ranked[1:4])
