"""Draw the symbols that the built-in reader saw over a page of a working directory."""

import argparse
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.model.symbols import UNKNOWN, Box, PageSymbols, Point
from scorewright.omr.pages.page_symbols import symbols_of_pages

STAFF, STROKE, DASHED, BEAM, CURVE, HAIRPIN = "#00b0b0", "#0040ff", "#ff00ff", "#ff8000", "#00a000", "#9000d0"
GLYPH, DOUBTED, WORD = "#e00000", "#ff00ff", "#806000"
SURE = 0.6
# So common that their names would hide the page. Their boxes are drawn.
_UNLABELLED = ("head-black", "dot")


def draw_symbols(symbols: PageSymbols, image: Image.Image) -> Image.Image:
    """`image` shows the whole page, at any size. It is left as it is."""
    picture = Image.blend(image.convert("RGB"), Image.new("RGB", image.size, "white"), 0.6)
    draw, zoom = ImageDraw.Draw(picture), image.width / symbols.width
    space = min((staff.space for staff in symbols.staves), default=symbols.width / 120)
    font = ImageFont.load_default(max(9, round(1.1 * space * zoom)))

    def line(colour: str, *points: Point, width: int = 2) -> None:
        draw.line([(x * zoom, y * zoom) for x, y in points], colour, width)

    def frame(colour: str, box: Box, label: str = "") -> None:
        draw.rectangle([side * zoom for side in box], outline=colour)
        draw.text((box.left * zoom, box.top * zoom), label, colour, font, anchor="lb")

    for staff in symbols.staves:
        frame(STAFF, Box(staff.left, staff.top, staff.right, staff.bottom))
    for stroke in symbols.strokes:
        line(DASHED if stroke.dashed else STROKE, stroke.start, stroke.end, width=max(1, round(stroke.width * zoom)))
    for beam in symbols.beams:
        line(BEAM, beam.start, beam.end)
    for curve in symbols.curves:
        line(DASHED if curve.dashed else CURVE, curve.start, curve.middle, curve.end)
    for hairpin in symbols.hairpins:
        frame(HAIRPIN, hairpin.box, "<" if hairpin.grows else ">")
    for word in symbols.words:
        frame(WORD, word.box, word.text)
    for glyph in symbols.glyphs:
        doubted = glyph.name == UNKNOWN or glyph.confidence < SURE
        label = "" if glyph.name in _UNLABELLED and not doubted else glyph.name.removeprefix("head-")
        frame(DOUBTED if doubted else GLYPH, glyph.box, label)
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("page", help="its id, such as 3 or 7a")
    parser.add_argument("picture", type=Path, help="the file to write")
    options = parser.parse_args()
    workdir = Workdir.open(options.workdir)
    page = workdir.page(options.page)
    read = symbols_of_pages(workdir, [each for each in read_piece(workdir.path).pages if each.id == page.id])
    if page.id not in read.symbols:
        parser.exit(1, f"page {page.id} was not read: {read.unread.get(page.id, 'it holds no music')}\n")
    draw_symbols(read.symbols[page.id], Image.fromarray(workdir.image(page))).save(options.picture)


if __name__ == "__main__":
    main()
