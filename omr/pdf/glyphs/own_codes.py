"""Signs that one maker's fonts have at codes of their own, in shapes that no open font has."""

import re

from scorewright.omr.pdf.content.fonts import Code, Font
from scorewright.omr.pdf.glyphs.chord_fonts import character_of
from scorewright.omr.pdf.glyphs.codes import TEXT

# Each by its character in Windows-1252 and, where that is no other glyph's, in Mac Roman.
_BROADWAY = (
    dict.fromkeys("Ç«", "bar-repeat-2") | dict.fromkeys("Ô‘", "bar-repeat") | dict.fromkeys("Õ’Ëó", "head-slash")
)
_FONTS = (
    # Sibelius sets the signs of "D.S. al Coda", and the tie between two syllables, as text.
    (re.compile(r"(opus|helsinki|inkpen ?2|reprise) ?text", re.I), {"$": "segno", "Ø": "coda", "_": f"{TEXT}‿"}),
    (re.compile(r"broadway ?copyist$", re.I), _BROADWAY),
)


def own_label(font: Font, code: Code) -> str | None:
    return next((table.get(character_of(code)) for name, table in _FONTS if name.search(font.name)), None)
