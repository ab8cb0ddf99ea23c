"""The glyphs that fonts keep for figured bass, fingerings and string numbers, which can mean nothing else."""

import re
from collections.abc import Sequence

from scorewright.omr.model.symbols import FIGURES, FINGERS, STRINGS, Glyph, PageSymbols
from scorewright.omr.pdf.content.ink import Character, Face
from scorewright.omr.pdf.glyphs.chord_fonts import character_of
from scorewright.omr.pdf.glyphs.codes import TEXT
from scorewright.omr.pdf.glyphs.descriptor import describe
from scorewright.omr.pdf.glyphs.shapes import Likeness

# A figure this near to a shape is that shape. Any other is the best guess, and is doubted.
SURE, GUESSED_CONFIDENCE = 1.3, 0.4
_NAMES = {text: name for name, text in FIGURES.items()}
_FINGER_NAMES = {text: name for name, text in FINGERS.items()}


def _run(first: int, names: Sequence[str | None]) -> dict[str, tuple[str, ...]]:
    return {chr(first + n): (name,) for n, name in enumerate(names) if name}


def _figures(first: int, texts: str) -> dict[str, tuple[str, ...]]:
    return _run(first, [_NAMES[text] for text in texts.split()])


# SMuFL's accidentals for figures are left out, since Verovio sets them in chord symbols too.
_SMUFL = _figures(0xEA50, r"0 1 2 2+ 3 4 4+ 5 5+ 5\ 5/ 6 6\ 7 7+ 7\ 8 9 9\ ") | _figures(0xEA6F, "6+")
_SMUFL |= _figures(0xECC0, "7\\") | _run(0xE833, list(STRINGS))
for _first, _texts in ((0xED10, "012345 p imac"), (0xED80, "012345")):
    _SMUFL |= _run(_first, [_FINGER_NAMES.get(text) for text in _texts])
_LILYPOND = {"twoplus": "2+", "fourplus": "4+", "fiveplus": "5+"}
_LILYPOND |= {"sixstroked": "6\\", "sevenstroked": "7\\", "ninestroked": "9\\"}
_PLAIN: dict[str, tuple[str, ...]] = {text: (_NAMES[text],) for text in "0123456789()[]+"}
# MuseScore has the stroked digits in a historic style and a modern one.
_MUSESCORE = _PLAIN | {text: (_NAMES[text],) for text in "/\\"}
for _first in (0xE200, 0xE20B):
    _MUSESCORE |= _figures(_first, r"0+ 1+ 2+ 3+ 4+ 5/ 5\ 6\ 7\ 8\ 9\ ")
for _first, _texts in ((0xE10E, "#"), (0xE113, "n b"), (0xE11A, "bb"), (0xE11C, "##")):
    _MUSESCORE |= _figures(_first, _texts)
# In Sibelius, the keys under a digit's key add a sign after it, and with Shift before it.
_SIBELIUS = dict(_PLAIN)
for _sign, _keys in (("n", "wertyuio"), ("#", "sdfghjk"), ("b", "xcvbnm")):
    for _digit, _key in enumerate(_keys, 2):
        _SIBELIUS[_key] = (_NAMES[str(_digit)], _NAMES[_sign])
        _SIBELIUS[_key.upper()] = _SIBELIUS[_key][::-1]
_FIGURE_FONTS = (
    (re.compile(r"mscore-?bc", re.IGNORECASE), _MUSESCORE),
    (re.compile(r"opus ?figured ?bass(?! ?extras)", re.IGNORECASE), _SIBELIUS),
    (re.compile(r"figured ?bass|figurato|bassfigur", re.IGNORECASE), _PLAIN),
)
_SHAPES = {f"{TEXT}{digit}": f"figure-{digit}" for digit in range(10)}
_SHAPES |= {sign: f"figure-{sign}" for sign in ("sharp", "flat", "natural", "double-sharp")}
# Dashes are left to be read as words, like those of any other font.
_DASHES = "-_–—"


def take_figures(characters: Sequence[Character], symbols: PageSymbols) -> list[Character]:
    """Add these glyphs to `symbols`, and return the other characters."""
    known: dict[Face, tuple[tuple[str, ...], float]] = {}
    others = []
    for character in characters:
        if character.face not in known:
            known[character.face] = _names(character)
        names, confidence = known[character.face]
        if not names:
            others.append(character)
        for n, name in enumerate(names):
            box, width = character.box, character.box.width / len(names)
            own = box._replace(left=box.left + n * width, right=box.left + (n + 1) * width)
            symbols.glyphs.append(Glyph(name, own, confidence))
    return others


def _names(character: Character) -> tuple[tuple[str, ...], float]:
    code = character.face.code
    if code.name.startswith("figbass.") and (text := _LILYPOND.get(code.name.removeprefix("figbass."))):
        return (_NAMES[text],), 1
    table = next((table for name, table in _FIGURE_FONTS if name.search(character.face.font.name)), None)
    if table is None or code.text in _SMUFL:
        return _SMUFL.get(code.text, ()), 1
    if (own := character_of(code)) in table or own in _DASHES:
        return table.get(own, ()), 1
    likeness = Likeness(describe([contour.mapped(character.matrix) for contour in character.face.contours]), 1)
    distance, name = min((likeness.distance(label) or 0, name) for label, name in _SHAPES.items())
    # A digit that has no digit's code probably has a stroke.
    return (name,), 1 if distance < SURE and not name[-1].isdecimal() else GUESSED_CONFIDENCE
