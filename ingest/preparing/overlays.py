"""The numbered pictures of what each stage saw, which `--verbose` keeps for each page.

This module has the canvas and the first two. The reader's are in `omr/pages/overlays.py`.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from scorewright.core.storage.files import replacing
from scorewright.core.verbose import verbose_folder
from scorewright.ingest.records.manifest import Page
from scorewright.ingest.records.workdir import Workdir

RED, BLUE, GREEN, TEAL = "#e00000", "#0040ff", "#00a000", "#00b0b0"
ORANGE, MAGENTA, PURPLE = "#ff8000", "#ff00ff", "#9000d0"


class Overlay:
    """A pale copy of a page to draw on, in the page's own pixels."""

    def __init__(self, page_id: str, image: Image.Image, paleness: float = 0.6) -> None:
        self._page_id = page_id
        self.picture = Image.blend(image.convert("RGB"), Image.new("RGB", image.size, "white"), paleness)
        self.pen = ImageDraw.Draw(self.picture)
        # A clean page has 16 to 28 pixels in a staff space.
        self.font = ImageFont.load_default(22)

    def text(self, colour: str, x: float, y: float, text: str) -> None:
        self.pen.multiline_text((x, y), text, colour, self.font, spacing=0, stroke_width=2, stroke_fill="white")

    def box(self, colour: str, box: Sequence[float], label: str = "") -> None:
        left, top, right, bottom = box
        self.pen.rectangle((left, top, max(left, right), max(top, bottom)), outline=colour, width=2)
        if label:
            self.text(colour, left, top - 26, label)

    def save(self, name: str, legend: str) -> None:
        picture = ImageOps.expand(self.picture, (0, 40, 0, 0), "white")
        ImageDraw.Draw(picture).text((10, 6), f"Page {self._page_id}, {name[2:]}. {legend}", "black", self.font)
        path = _path(self._page_id, name)
        with replacing(path) as temporary:
            picture.save(temporary, compress_level=1)
        logging.getLogger(__name__).debug("drew %s", path)


def is_wanted(page_id: str, name: str) -> bool:
    """Whether `--verbose` is on, and this overlay has not been drawn yet."""
    return bool(verbose_folder()) and not _path(page_id, name).exists()


def _path(page_id: str, name: str) -> Path:
    folder = verbose_folder()
    assert folder
    return folder / f"page-{page_id}" / f"{name}.png"


def draw_prepared(workdir: Workdir) -> None:
    for page in workdir.pages:
        if page.rendered and is_wanted(page.id, "2-layout"):
            clean = Image.fromarray(workdir.image(page))
            with Image.open(workdir.path / page.rendered) as source:
                _draw_cleaning(page, source, clean)
            _draw_layout(page, clean)


def _draw_cleaning(page: Page, source: Image.Image, clean: Image.Image) -> None:
    both = Image.new("L", (2 * clean.width, clean.height))
    both.paste(ImageOps.pad(source, clean.size, color="grey"))
    both.paste(clean, (clean.width, 0))
    done = "; ".join([*page.steps, *page.warnings]) or "nothing was needed"
    Overlay(page.id, both, paleness=0).save("1-cleaning", f"Left, {page.origin}; right, the clean page: {done}.")


def _draw_layout(page: Page, clean: Image.Image) -> None:
    """The layout as it was found in the picture, before any correction or draft."""
    overlay, layout = Overlay(page.id, clean), page.detected or page.layout
    for number, system in enumerate(layout.systems, 1):
        top, bottom, margin = system.staves[0].top, system.staves[-1].bottom, system.staves[0].space
        for staff in system.staves:
            overlay.box(TEAL, (staff.left, staff.top, staff.right, staff.bottom))
        for place, bar in enumerate(system.bars, 1):
            label = f"system {number}, bar 1" if place == 1 else str(place)
            rest = f" (rest of {bar.count})" if bar.count > 1 else ""
            overlay.box(RED, (bar.left + 2, top - margin, bar.right - 2, bottom + margin), label + rest)
    overlay.save("2-layout", " ".join([f"Taken for {layout.kind}. Teal: staves; red: bars.", *layout.doubts]))
