"""The paths and characters that show on a page.

MuPDF's SVG is the one listing that has them all in the order of painting, in a viewer's coordinates, with their clips
and with each glyph's own outline, Type 3 fonts included.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import pymupdf
from lxml import etree

from scorewright.omr.model.symbols import Box, grown, overlaps, union
from scorewright.omr.pdf.content.bitmaps import traced
from scorewright.omr.pdf.content.fonts import NO_TEXT, Code, Font, fonts_in_order
from scorewright.omr.pdf.content.outline import Contour, Matrix, bounds, parse_path

# Ink paler than this, where 1 is white, is a backdrop or a watermark.
PALEST_INK = 0.8
# In points. The same outline, filled and then stroked, lands in one place to within this.
SAME_PLACE = 0.05
_SVG = "{http://www.w3.org/2000/svg}"
_LINK = "{http://www.w3.org/1999/xlink}href"


@dataclass(slots=True, eq=False)
class Path:
    contours: list[Contour]
    # The box of the contours, without the width of the stroke.
    box: Box
    order: int
    clip: Box
    filled: bool
    # The width of its stroke, where it has one.
    pen: float | None = None
    # Whether the pen overshoots the ends of a line.
    capped: bool = False
    dashed: bool = False
    even_odd: bool = False


@dataclass(eq=False)
class Face:
    """One glyph of one font, in ems."""

    font: Font
    code: Code
    contours: list[Contour]

    @cached_property
    def box(self) -> Box:
        return union(contour.box for contour in self.contours)


@dataclass(slots=True, eq=False)
class Character:
    face: Face
    matrix: Matrix
    box: Box
    order: int
    after_space: bool = False


@dataclass
class Ink:
    paths: list[Path] = field(default_factory=list)
    characters: list[Character] = field(default_factory=list)
    # Opaque pictures and pale boxes, each with its place in the order of painting.
    covers: list[tuple[Box, int]] = field(default_factory=list)
    # Pictures, patterns, or pale paint over ink: the page may not look as its paths and characters say.
    has_other_paint: bool = False
    # The white page, where it is laid on a dark backdrop.
    paper: Box | None = None


def read_ink(page: pymupdf.Page) -> Ink:
    root = etree.fromstring(page.get_svg_image().encode(), etree.XMLParser(huge_tree=True, recover=True))
    reader = _Reader(root, page)
    reader.walk(root, Matrix(), Box(0, 0, page.rect.width, page.rect.height), 1.0)
    return reader.ink


class _Reader:
    def __init__(self, root: etree._Element, page: pymupdf.Page) -> None:
        self.ink = Ink()
        self._defined = {element.get("id"): element for element in root.iterfind(".//*[@id]")}
        self._order = 0
        self._faces: dict[str, Face] = {}
        self._fonts: dict[str, Font] = {}
        self._unmatched = fonts_in_order(page)
        self._after_space = False

    def walk(self, parent: etree._Element, outer: Matrix, clip: Box, opacity: float) -> None:
        for element in parent:
            tag = str(element.tag).removeprefix(_SVG)
            self._order += tag in ("path", "use", "image")
            matrix = _matrix(element, outer)
            if tag == "path":
                self._path(element, matrix, clip, opacity)
            elif tag == "use" and element.get(_LINK, "").startswith("#font_"):
                self._character(element, matrix, clip, opacity)
            elif tag in ("image", "use", "rect"):
                self.ink.has_other_paint = True
                if tag != "rect" and opacity == 1 and parent.get("mask") is None:
                    size = Box(0, 0, float(element.get("width", 0)), float(element.get("height", 0)))
                    self._cover(_mapped_box(size, matrix), clip)
            elif tag == "g":
                shown = opacity * float(element.get("opacity", 1))
                # What is blended with the page does not hide it.
                if "blend" in element.get("style", "") or element.get("mask"):
                    shown *= 0.99
                self.walk(element, matrix, self._clipped(element, matrix, clip), shown)

    def _clipped(self, group: etree._Element, matrix: Matrix, clip: Box) -> Box:
        outline = self._defined.get(group.get("clip-path", "")[len("url(#") : -1])
        boxes = [] if outline is None else [contour.box for contour in _contours(outline, matrix)]
        return _common(clip, union(boxes)) if boxes else clip

    def _cover(self, box: Box, clip: Box) -> None:
        if overlaps(box, clip):
            self.ink.covers.append((_common(box, clip), self._order))

    def _path(self, element: etree._Element, matrix: Matrix, clip: Box, opacity: float) -> None:
        contours, box = _outline(element.get("d", ""), matrix)
        if not contours:
            return
        filled = element.get("stroke") is None
        lightness, opacity = _paint(element, opacity)
        if lightness > PALEST_INK:
            is_pattern = element.get("fill", "").startswith("url")
            self.ink.has_other_paint |= is_pattern or bool(self.ink.paths or self.ink.characters)
            if filled and opacity == 1:
                for contour in contours:
                    if _is_upright_box(contour) and len(contours) == 1:
                        self._cover(contour.box, clip)
            return
        if not overlaps(box, clip):
            return
        path = Path(contours, box, self._order, clip, filled, even_odd=element.get("fill-rule") == "evenodd")
        last = self.ink.paths[-1] if self.ink.paths else None
        if last and not (last.order == self._order - 1 and _same_place(last.box, box)):
            last = None
        # LilyPond fills a stem or a beam after it has drawn its outline.
        if filled and last and not last.filled and not any(contour.curved for contour in contours):
            path.pen = self.ink.paths.pop().pen
        if not filled:
            if last and last.pen is None:
                path = self.ink.paths.pop()
            path.pen = float(element.get("stroke-width", 1)) * matrix.scale
            path.capped = element.get("stroke-linecap", "butt") != "butt"
            dashes = element.get("stroke-dasharray", "").replace(",", " ").split()
            path.dashed = any(map(float, dashes[1::2] or dashes))
        self.ink.paths.append(path)

    def _character(self, element: etree._Element, matrix: Matrix, clip: Box, opacity: float) -> None:
        origin = complex(matrix.e, matrix.f)
        face = self._face(element, origin)
        if face.contours and _paint(element, opacity)[0] <= PALEST_INK and matrix.scale > 0:
            if matrix.b or matrix.c:
                box = union(contour.mapped(matrix).box for contour in face.contours)
            else:
                box = _mapped_box(face.box, matrix)
            if overlaps(grown(box, -min(box.width, box.height) / 2), clip):
                self.ink.characters.append(Character(face, matrix, box, self._order, self._after_space))
        elif face.contours:
            self.ink.has_other_paint = True
        self._after_space = not face.contours

    def _face(self, element: etree._Element, origin: complex) -> Face:
        key = element.get(_LINK, "")[1:]
        if key not in self._faces:
            _, font_key, number = key.split("_")
            if font_key not in self._fonts:
                self._fonts[font_key] = self._font_starting(int(number), origin)
            font = self._fonts[font_key]
            code = font.codes.get(int(number)) or Code(element.get("data-text") or NO_TEXT, "", 0.0)
            definition = self._defined.get(key)
            contours = [] if definition is None else [*_contours(definition, Matrix()), *self._traced(definition)]
            self._faces[key] = Face(font, code, contours)
        return self._faces[key]

    def _traced(self, glyph: etree._Element) -> Iterator[Contour]:
        for stencil in glyph.iterfind(f".//{_SVG}rect[@mask]"):
            mask = self._defined.get(stencil.get("mask", "")[len("url(#") : -1])
            for picture in () if mask is None else mask:
                # A picture that was shown before is only referred to.
                address = self._defined.get(picture.get(_LINK, "")[1:], picture).get(_LINK, "")
                contours = traced(address, float(stencil.get("width", 0)), float(stencil.get("height", 0)))
                yield from (contour.mapped(_matrix(stencil, Matrix())) for contour in contours)

    def _font_starting(self, number: int, origin: complex) -> Font:
        """The font whose first glyph is this one. The SVG only numbers its fonts, so that is how they are matched."""
        for index, (font, first, place) in enumerate(self._unmatched):
            if first == number and abs(place - origin) < SAME_PLACE:
                del self._unmatched[index]
                return font
        return Font()


@lru_cache(maxsize=1)
def _outline(data: str, matrix: Matrix) -> tuple[list[Contour], Box]:
    """A path's contours and box. Cached, because a path is often filled and then stroked."""
    contours = [contour.mapped(matrix) for contour in parse_path(data)]
    return contours, bounds([point for contour in contours for point in contour.points] or [0])


def _contours(element: etree._Element, outer: Matrix) -> Iterator[Contour]:
    matrix = _matrix(element, outer)
    if element.tag == f"{_SVG}path":
        yield from (contour.mapped(matrix) for contour in parse_path(element.get("d", "")))
    for child in element:
        if child.tag != f"{_SVG}clipPath":
            yield from _contours(child, matrix)


def _matrix(element: etree._Element, outer: Matrix) -> Matrix:
    text = element.get("transform", "")
    if not text.startswith("matrix("):
        return outer
    own = Matrix(*map(float, text[len("matrix(") : -1].split(",")))
    return own if outer == (1, 0, 0, 1, 0, 0) else outer.after(own)


def _paint(element: etree._Element, opacity: float) -> tuple[float, float]:
    """The element's lightness on white paper, and its opacity."""
    colour = element.get("stroke") or element.get("fill", "#000000")
    opacity *= float(element.get("stroke-opacity") or element.get("fill-opacity") or 1)
    red, green, blue = bytes.fromhex(colour[1:]) if colour.startswith("#") else (255, 255, 255)
    return 1 - opacity * (1 - (0.3 * red + 0.59 * green + 0.11 * blue) / 255), opacity


def _mapped_box(box: Box, matrix: Matrix) -> Box:
    origin = complex(matrix.e, matrix.f)
    return bounds([matrix.turn(complex(*box[:2])) + origin, matrix.turn(complex(*box[2:])) + origin])


def _common(one: Box, other: Box) -> Box:
    return Box(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))


def _same_place(one: Box, other: Box) -> bool:
    return all(abs(a - b) < SAME_PLACE for a, b in zip(one, other, strict=True))


def _is_upright_box(contour: Contour) -> bool:
    box = contour.box
    return all(
        min(p.real - box.left, box.right - p.real) + min(p.imag - box.top, box.bottom - p.imag) < SAME_PLACE
        for p in contour.points
    )
