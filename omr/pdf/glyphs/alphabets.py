"""Names a text font's glyphs by their shapes, in Latin, Cyrillic, Greek or Hebrew."""

import unicodedata
from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scorewright.omr.pdf.content.ink import Character
from scorewright.omr.pdf.content.outline import Matrix
from scorewright.omr.pdf.glyphs.codes import TEXT
from scorewright.omr.pdf.glyphs.descriptor import Floats, describe
from scorewright.omr.pdf.glyphs.shapes import FARTHEST, Table, shipped_table

TABLE = "alphabets.npz"
LATIN, OTHER_SCRIPTS = "LATIN", ("CYRILLIC", "GREEK", "HEBREW")
# What each em by which a letter's top or bottom is off adds to its distance. It tells o from O, and , from ’.
PLACE_WEIGHT = 2.5
# What it costs to take a glyph of a font in another script for a Latin letter, and a rare letter for a common one.
LATIN_COST, RARE_COST = 0.35, 0.15
# How much nearer than Latin another script must be, for the average glyph.
CLEARLY = 0.05
_RARE = "іїєґўјљњћђџϊăāēīūėșțğşůőűđ"


class LetterShape:
    """How far one glyph is from each letter."""

    def __init__(self, character: Character) -> None:
        face, matrix, table = character.face, character.matrix, _table()
        upright = Matrix(
            1 / face.font.em, 0, 0, (1 if matrix.a * matrix.d > matrix.b * matrix.c else -1) / face.font.em
        )
        self.contours = [contour.mapped(upright) for contour in face.contours]
        place = describe(self.contours) @ table.projection
        self._by_shape = np.sqrt(np.maximum(table.squares - 2 * (table.places @ place) + place @ place, 0))
        top, bottom = min(c.box.top for c in self.contours), max(c.box.bottom for c in self.contours)
        self.height = bottom - top
        off = np.abs(table.boxes[:, 1] - top) + np.abs(table.boxes[:, 3] - bottom)
        self._distances = self._by_shape + PLACE_WEIGHT * off
        self.least_distance = float(self._by_shape.min())

    def excess(self, text: str) -> float | None:
        """How much further it is from `text`, in either case, than from the nearest letter. None if that is unknown."""
        rows = [rows for each in (text, text.swapcase()) if (rows := _table().rows.get(TEXT + each))]
        return min(float(self._by_shape[each].min()) for each in rows) - self.least_distance if rows else None

    def nearest(self, script: str) -> tuple[str, float]:
        """The likeliest letter in a font for this script, and its distance."""
        distances = self._distances + _costs(script)
        row = int(distances.argmin())
        return str(_table().labels[row]).removeprefix(TEXT), float(distances[row])


def script_of(counts: Mapping[LetterShape, int]) -> str:
    """The script that a font's glyphs are in, given how often each is used. Latin stands for any that is not known."""

    def distance(script: str) -> float:
        return sum(count * shape.nearest(script)[1] for shape, count in counts.items()) / sum(counts.values())

    script = min(OTHER_SCRIPTS, key=distance)
    return script if distance(script) < min(distance(LATIN) - CLEARLY, FARTHEST - 0.6) else LATIN


def _table() -> Table:
    return shipped_table(TABLE)


@cache
def _costs(script: str) -> Floats:
    def cost(letter: str) -> float:
        own = unicodedata.name(letter).split()[0] if letter.isalpha() else script
        if own == script:
            return RARE_COST if letter.lower() in _RARE else 0
        return LATIN_COST if own == LATIN and letter.isascii() else np.inf

    costs: NDArray[np.float32] = np.zeros(len(_table().labels), np.float32)
    for label, rows in _table().rows.items():
        costs[rows] = cost(label.removeprefix(TEXT))
    return costs
