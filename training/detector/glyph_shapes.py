"""Pictures of each glyph in every music font that we have."""

import base64
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import cv2
import lz4.block
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from scorewright.omr.scan.network.classes import DYNAMICS, PIXELS_A_SPACE

# Pages are painted this much finer than the network sees them.
FINENESS = 3
SPACE = FINENESS * PIXELS_A_SPACE
WEBMSCORE = Path(__file__).resolve().parents[2] / "tests/support/node_modules/webmscore"

Picture = np.ndarray
GlyphShapes = dict[str, list[Picture]]
# A font's codes, and the font at an em of four staff spaces.
_Face = tuple[set[int], ImageFont.FreeTypeFont]

# The weight of each font: the handwritten ones are the least like old prints.
_DESIGNS = {
    **{"Leland": 2, "Bravura": 3, "mscore": 2, "Gootville": 2, "FinaleMaestro": 2, "Leipzig": 2},
    **{"Petaluma": 1, "MuseJazz": 2, "FinaleBroadway": 1},
}
_SMUFL = {
    **{"head-black": "\ue0a4", "head-half": "\ue0a3", "head-whole": "\ue0a2", "head-x": "\ue0a9"},
    **{"head-breve": "\ue0a0 \ue0a1", "rest-breve": "\ue4e2", "rest-4": "\ue4e5"},
    **{f"rest-{8 << n}": chr(0xE4E6 + n) for n in range(4)},
    **{f"flag-up-{n + 1}": chr(0xE240 + 2 * n) for n in range(4)},
    **{f"flag-down-{n + 1}": chr(0xE241 + 2 * n) for n in range(4)},
    **{"flat": "\ue260", "natural": "\ue261", "sharp": "\ue262", "double-sharp": "\ue263", "double-flat": "\ue264"},
    **{"clef-g": "\ue050", "clef-g8vb": "\ue052", "clef-f": "\ue062", "clef-c": "\ue05c", "clef-percussion": "\ue069"},
    **{f"digit-{n}": chr(0xE080 + n) for n in range(10)},
    **{f"tuplet-{n}": chr(0xE880 + n) for n in range(2, 10)},
    **{"time-common": "\ue08a", "time-cut": "\ue08b", "accent": "\ue4a0", "marcato": "\ue4ac"},
    **{"staccatissimo": "\ue4a6 \ue4a8 \ue4aa", "fermata": "\ue4c0", "up-bow": "\ue612", "down-bow": "\ue610"},
    **{"trill": "\ue566", "turn": "\ue567", "prall": "\ue56c \ue56c \ue56e", "mordent": "\ue56d \ue56d \ue5bd"},
    **{"segno": "\ue047", "coda": "\ue048", "ped": "\ue650", "ped-end": "\ue655", "bar-repeat": "\ue500"},
    **{"8va": "\ue510 \ue511 \ue512 \ue51c", "brace": "\ue000", "bracket": "\ue003"},
    **{f"dyn-{word}": "".join(chr(0xE520 + "pmfrsz".index(letter)) for letter in word) for word in DYNAMICS},
}
_BRAVURA_OLD = {"rest-4": "\ue4f2 \ue4f6", "clef-c": "\ue060 \uf408", "clef-f": "\uf406 \uf407"}
_EMMENTALER = {
    **{"head-black": "noteheads.s2", "head-half": "noteheads.s1", "head-whole": "noteheads.s0"},
    **{"rest-4": "rests.2 rests.2classical rests.2z", "rest-8": "rests.3", "rest-16": "rests.4"},
    **{f"flag-{way}-{n}": f"flags.{way[0]}{n + 2}" for way in ("up", "down") for n in range(1, 5)},
    **{name: f"accidentals.{name}" for name in ("sharp", "flat", "natural")},
    **{"clef-g": "clefs.G", "clef-f": "clefs.F", "clef-c": "clefs.C clefs.varC"},
}
_UPRIGHT = (
    *("C059-Roman", "C059-Bold", "FreeSerif", "FreeSerifBold"),
    *("DejaVuSerif", "DejaVuSerif-Bold", "NimbusSans-Regular", "NimbusSans-Bold"),
)
_ITALIC = ("C059-Italic", "C059-BdIta", "FreeSerifItalic", "FreeSerifBoldItalic")


@cache
def _font_file(name: str) -> Path:
    for folder in os.environ.get("XDG_DATA_DIRS", "/usr/local/share:/usr/share").split(":"):
        for kind in ("fonts", "lilypond"):
            if found := sorted(Path(folder, kind).rglob(f"{name}.[ot]tf")):
                return found[0]
    raise FileNotFoundError(f"the font {name} is not installed; see `python -m training.detector --help`")


def text_fonts(italic: bool) -> list[ImageFont.FreeTypeFont]:
    """The text fonts, each at an em of two staff spaces."""
    paths = (_font_file(name) for name in (_ITALIC if italic else _UPRIGHT))
    return [ImageFont.truetype(path, 2 * SPACE, layout_engine=ImageFont.Layout.BASIC) for path in paths]


def lettered(font: ImageFont.FreeTypeFont, text: str) -> Picture:
    """A picture of the text, cropped to its ink, which is 255."""
    left, top, right, bottom = font.getbbox(text)
    paper = Image.new("L", (int(right - left) + 1, int(bottom - top) + 1))
    ImageDraw.Draw(paper).text((-left, -top), text, 255, font)
    return trimmed(np.asarray(paper))


def trimmed(picture: Picture) -> Picture:
    x, y, width, height = cv2.boundingRect((picture > 60).astype(np.uint8)) if picture.size else (0, 0, 0, 0)
    return picture[y : y + height, x : x + width].copy() if width else np.zeros((1, 1), np.uint8)


def smufl_shapes(codes: dict[str, str], of_bravura: dict[str, str] | None = None) -> GlyphShapes:
    """`codes` has each name's characters, with spaces between variants."""
    shapes: GlyphShapes = defaultdict(list)
    for design, font in _smufl_faces():
        for name, picture in _pictures(font, codes):
            shapes[name] += [picture] * _DESIGNS[design]
        for name, picture in _pictures(font, of_bravura if of_bravura and design == "Bravura" else {}):
            shapes[name].append(picture)
    return shapes


def load_glyph_shapes() -> GlyphShapes:
    shapes = smufl_shapes(_SMUFL, _BRAVURA_OLD)
    for size in (11, 26):
        font = TTFont(_font_file(f"emmentaler-{size}"))
        codes = {glyph: chr(code) for code, glyph in font.getBestCmap().items()}
        texts = {name: " ".join(codes[glyph] for glyph in glyphs.split()) for name, glyphs in _EMMENTALER.items()}
        for name, picture in _pictures(_face(font), texts):
            shapes[name].append(picture)
    _add_letters(shapes)
    return dict(shapes)


@cache
def _smufl_faces() -> list[tuple[str, _Face]]:
    return [(design, _face(font)) for design, font in (*_musescore_fonts(), ("Leipzig", _verovio_font("Leipzig")))]


def _face(font: TTFont) -> _Face:
    known, data = set(font.getBestCmap()), io.BytesIO()
    font.flavor, font.recalcBBoxes = None, False
    font.save(data)
    return known, ImageFont.truetype(io.BytesIO(data.getvalue()), 4 * SPACE, layout_engine=ImageFont.Layout.BASIC)


def _pictures(font: _Face, texts: dict[str, str]) -> Iterator[tuple[str, Picture]]:
    known, face = font
    for name, choices in texts.items():
        for text in choices.split():
            if all(ord(letter) in known for letter in text) and (picture := lettered(face, text)).size > 1:
                yield name, picture


def _add_letters(shapes: GlyphShapes) -> None:
    """Old prints take many signs from a text face."""

    def add(name: str, picture: Picture, scale: float) -> None:
        shapes.setdefault(name, []).append(cv2.resize(picture, None, fx=scale, fy=scale))

    for face in text_fonts(italic=True):
        for word in DYNAMICS:
            add(f"dyn-{word}", lettered(face, word), 1.3)
        for digit in range(2, 10):
            for _ in range(2):
                add(f"tuplet-{digit}", lettered(face, str(digit)), 1)
        add("trill", lettered(face, "tr"), 1.2)
        add("ped", lettered(face, "Ped."), 1.1)
        add("8va", lettered(face, "8va"), 1)
        add("8va", lettered(face, "8vb"), 1)
        add("8va", lettered(face, "8ª"), 1.1)
    for face in text_fonts(italic=False):
        add("ped", lettered(face, "Ped."), 1.1)
        add("8va", lettered(face, "8"), 1.1)
        for digit in range(6, 10):
            add(f"tuplet-{digit}", lettered(face, str(digit)), 0.9)
        for digit in range(10):
            picture = lettered(face, str(digit))
            add(f"digit-{digit}", picture, 1.95 * SPACE / len(picture))


def _verovio_font(name: str) -> TTFont:
    style_sheet = (files("verovio") / "data" / f"{name}.css").read_text()
    return TTFont(io.BytesIO(base64.b64decode(re.findall(r"base64,([\w+/=]+)", style_sheet)[0])))


def _musescore_fonts() -> Iterator[tuple[str, TTFont]]:
    """webmscore holds them in an Emscripten package, of which some blocks are compressed."""
    index, packed = (WEBMSCORE / "webmscore.nodejs.cjs").read_text(), (WEBMSCORE / "webmscore.lib.data").read_bytes()
    decoder = json.JSONDecoder(parse_float=lambda text: int(float(text)))
    blocks = decoder.raw_decode(index.partition("compressedData=")[2])[0]
    data = b"".join(
        lz4.block.decompress(packed[start : start + size], 2048) if compressed else packed[start : start + size]
        for start, size, compressed in zip(blocks["offsets"], blocks["sizes"], blocks["successes"], strict=True)
    )
    for name, start, end in re.findall(r'/(\w+)\.woff2","start":([\de]+),"end":([\de]+)', index):
        if name in _DESIGNS:
            yield name, TTFont(io.BytesIO(data[int(float(start)) : int(float(end))]))
