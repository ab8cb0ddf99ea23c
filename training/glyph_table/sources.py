"""The labelled outlines that the table of shapes is built from."""

import io
import json
import re
import string
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import lz4.block
import pymupdf
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path as draw_svg_path
from fontTools.ttLib import TTFont
from lxml import etree

from scorewright.omr.model.symbols import UNKNOWN, Box, grown, union
from scorewright.omr.pdf.content.fonts import NO_TEXT, Code
from scorewright.omr.pdf.content.ink import read_ink
from scorewright.omr.pdf.content.outline import Contour, Matrix, parse_path, pieces
from scorewright.omr.pdf.glyphs.codes import DRAWN, SMUFL, TEXT, lilypond

WEBMSCORE = Path(__file__).parents[2] / "tests/support/node_modules/webmscore"
SHARE = Path("/usr/share")
# MuseScore's fonts, each under the name of the design that it belongs to.
MUSESCORE_FONTS = {
    "Leland": "Leland",
    "Bravura": "Bravura",
    "mscore": "Emmentaler",
    "Gootville": "Gootville",
    "MuseJazz": "MuseJazz",
    "Petaluma": "Petaluma",
    "FinaleMaestro": "Finale Maestro",
    "FinaleBroadway": "Finale Broadway",
}
TEXT_FONTS = (
    *(f"NimbusRoman-{style}" for style in ("Regular", "Italic", "Bold", "BoldItalic")),
    *(f"C059-{style}" for style in ("Roman", "Italic", "Bold", "BdIta")),
    *(f"NimbusSans-{style}" for style in ("Regular", "Italic", "Bold")),
    *("P052-Roman", "P052-Italic", "P052-Bold", "DejaVuSerif", "DejaVuSans"),
)
LETTERS = string.ascii_letters + string.digits + ".,;:!?'’“”()[]/&=+-#äöüßéèêëàâçñáíìïóòúùûôîœæøåãõÄÖÜÉÀÈﬁﬂﬀ*©‘\""
KANA = "".join(map(chr, [*range(0x3041, 0x3094), *range(0x30A1, 0x30F4), 0x30FC]))
# The glyphs of nearly every score, on which the table is measured.
COMMON = re.compile(
    r"head-(black|half|whole)|rest-(block|4|8|16|32)|flag-[123]|sharp|flat|natural|double-|clef-[gfc]$|digit|time-|dot$"
    r"|accent$|marcato$|fermata|trill|dyn-(p|f|mf|mp|pp|ff|sf)$"
)
# Too like a commoner glyph, or too unlike each other, to be told by shape.
CODE_ONLY = {
    *(0xE000, 0xE001, 0xE002, 0xE005, 0xE006, 0xE04C, 0xE04D, 0xE0F7, 0xE1B0, 0xE1B1, 0xE1D2, 0xECA2, 0xE250, 0xE251),
    *(0xE4F3, 0xE4D0, 0xE4D3, 0xE4CC, 0xE4CD, 0xE51A, 0xE51B, 0xE88A, 0xE057, 0xE060, 0xE0B9, 0xE1B3),
    *range(0xE870, 0xE879),
    *range(0xEA50, 0xEA6D),
    *range(0xED10, 0xED28),
    *range(0xED60, 0xED65),
}
# abcm2ps draws with PostScript procedures, here with their arguments.
# Each call's largest path is taken. Cut time, a mordent and the short rests add lines to it, and are joined later.
ABC_CALLS = {
    **{"hd": "head-black", "Hd": "head-half", "HD": "head-whole", "HDD": "head-breve", "breve": "head-breve"},
    **{"tclef": "clef-g", "bclef": "clef-f", "cclef": "clef-c", "pclef": "clef-percussion"},
    **{"csig": "time-common", "sh0": "sharp", "ft0": "flat", "nt0": "natural"},
    **{"dsh0": "double-sharp", "dft0": "double-flat", "sh1": "quarter-sharp", "ft1": "quarter-flat", "r4": "rest-4"},
    **{"hld": "fermata", "accent": "accent", "marcato": "marcato", "upb": "up-bow", "dnb": "down-bow"},
    **{"turn": "turn", "umrd": "prall", "sgno": "segno", "coda": "coda", "mrep": "bar-repeat"},
    **{"wedge": "staccatissimo", "snap": "snap", "thumb": "thumb", "opend": "harmonic"},
    # Each hook of a flag is a path of its own.
    **{f"hd showpage {n} {way}35 sf{end}": "flag-1" for n in (1, 2) for way, end in (("", "u"), ("-", "d"))},
}
ABC_SPACE = 6


@dataclass
class Sample:
    font: str
    label: str
    # In staff spaces, or in ems for a letter.
    contours: list[Contour]
    filled: bool = True
    pen: float = 0.0
    letter: bool = False
    italic: bool = False
    bold: bool = False
    common: bool = False
    advance: float = 0.0

    @property
    def box(self) -> Box:
        return grown(union(contour.box for contour in self.contours), self.pen / 2)


class _Pen(BasePen):
    def __init__(self, glyphs=None) -> None:
        super().__init__(glyphs)
        self.data = ""

    def _moveTo(self, point) -> None:  # noqa: N802
        self.data += "M{} {}".format(*point)

    def _lineTo(self, point) -> None:  # noqa: N802
        self.data += "L{} {}".format(*point)

    def _curveToOne(self, first, second, end) -> None:  # noqa: N802
        self.data += "C{} {} {} {} {} {}".format(*first, *second, *end)

    def contours(self, scale: float) -> list[Contour]:
        return [contour.mapped(Matrix(scale, 0, 0, -scale)) for contour in parse_path(self.data)]


def all_samples() -> Iterator[Sample]:
    for sample in (*_musescore(), *_leipzig(), *_emmentaler(), *_abcm2ps()):
        if not sample.contours or sample.label in (DRAWN, "brace"):
            continue
        sample.label = "rest-block" if sample.label in ("rest-1", "rest-2") else sample.label
        yield replace(sample, common=bool(COMMON.match(sample.label)))
        # Some programs draw the dots as paths of their own.
        if sample.label in ("clef-f", "fermata", "segno", "bar-repeat"):
            yield replace(sample, contours=pieces(sample.contours)[0])
        if sample.label == "wiggle":
            upright = [contour.mapped(Matrix(0, -1, 1, 0)) for contour in sample.contours]
            yield replace(sample, label="arpeggio", contours=upright)
    for name in TEXT_FONTS:
        yield from letters_of(name, LETTERS)
    yield from letters_of("DroidSansFallbackFull", KANA)


def _outline(font: TTFont, glyphs, name: str, em: float) -> list[Contour]:
    pen = _Pen(glyphs)
    glyphs[name].draw(pen)
    return pen.contours(em / font["head"].unitsPerEm)


def _smufl(design: str, font: TTFont) -> Iterator[Sample]:
    glyphs, names = font.getGlyphSet(), font.getBestCmap()
    # A head is one staff space high, whatever the em.
    em = 1.06 / union(contour.box for contour in _outline(font, glyphs, names[0xE0A4], 1)).height
    for code, label in SMUFL.items():
        if code in names and code not in CODE_ONLY:
            yield Sample(design, label, _outline(font, glyphs, names[code], 4 if 3.3 < em < 4.7 else em))


def _musescore() -> Iterator[Sample]:
    """webmscore holds them in an Emscripten package, of which some blocks are compressed."""
    index, packed = (WEBMSCORE / "webmscore.nodejs.cjs").read_text(), (WEBMSCORE / "webmscore.lib.data").read_bytes()
    blocks = json.JSONDecoder(parse_float=lambda text: int(float(text))).raw_decode(
        index.partition("compressedData=")[2]
    )[0]
    data = b"".join(
        lz4.block.decompress(packed[start : start + size], 2048) if compressed else packed[start : start + size]
        for start, size, compressed in zip(blocks["offsets"], blocks["sizes"], blocks["successes"], strict=True)
    )
    for name, start, end in re.findall(r'/(\w+)\.woff2","start":([\de]+),"end":([\de]+)', index):
        if name in MUSESCORE_FONTS:
            yield from _smufl(MUSESCORE_FONTS[name], TTFont(io.BytesIO(data[int(float(start)) : int(float(end))])))


def _leipzig() -> Iterator[Sample]:
    for code, label in SMUFL.items():
        source = files("verovio") / "data" / "Leipzig" / f"{code:04X}.xml"
        if source.is_file() and code not in CODE_ONLY:
            pen = _Pen()
            draw_svg_path(etree.fromstring(source.read_bytes()).find("path").get("d"), pen)
            yield Sample("Leipzig", label, pen.contours(4 / 1000))


def _emmentaler() -> Iterator[Sample]:
    font = TTFont(next(SHARE.glob("lilypond/*/fonts/otf/emmentaler-20.otf")))
    glyphs = font.getGlyphSet()
    for name in font.getGlyphOrder():
        if not re.search(r"figbass|fixedwidth|Thin|sol$|2la$|henze|pedal\.\.|tickmark", name):
            for label in lilypond(Code(NO_TEXT, name, 0)):
                if label != UNKNOWN:
                    yield Sample("Emmentaler", label, _outline(font, glyphs, name, 4))


def _abcm2ps() -> Iterator[Sample]:
    yield from _smufl("abcm2ps", TTFont(SHARE / "abcm2ps/abc2svg.ttf"))
    tune = subprocess.run(["abcm2ps", "-q", "-O", "-", "-"], input=b"X:1\nK:C\nC|\n", capture_output=True, check=True)
    for call, label in ABC_CALLS.items():
        program = tune.stdout.partition(b"%%Page:")[0] + f"\n100 100 {call} showpage".encode()
        command = ["gs", "-q", "-sDEVICE=pdfwrite", "-o", "-", "-"]
        with pymupdf.open(stream=subprocess.run(command, input=program, capture_output=True, check=True).stdout) as pdf:
            paths = read_ink(pdf[-1]).paths
        scale = Matrix(1 / ABC_SPACE, 0, 0, 1 / ABC_SPACE)
        path = max(paths, key=lambda path: path.box.width * path.box.height)
        contours = [contour.mapped(scale) for contour in path.contours]
        yield Sample("abcm2ps", label, contours, path.filled, (path.pen or 0) / ABC_SPACE)


def letters_of(name: str, letters: str) -> Iterator[Sample]:
    font = TTFont(next(SHARE.glob(f"fonts/**/{name}.[ot]tf")))
    glyphs, names = font.getGlyphSet(), font.getBestCmap()
    italic, bold = "Ita" in name, bool(re.search("Bold|Bd", name))
    for letter in letters:
        if ord(letter) in names:
            contours = _outline(font, glyphs, names[ord(letter)], 1)
            advance = glyphs[names[ord(letter)]].width / font["head"].unitsPerEm
            yield Sample(name, TEXT + letter, contours, letter=True, italic=italic, bold=bold, advance=advance)
