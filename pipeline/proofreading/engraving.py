"""One line of the plan as Verovio engraves it, with the place of each bar and note in staff spaces."""

import copy
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from scorewright.core.errors import ProgramError
from scorewright.core.musicxml.write import write_musicxml
from scorewright.core.score.model import Note, Part, Score
from scorewright.ingest.arrays import Gray
from scorewright.ingest.views.lettering import MUPDF_LOCK
from scorewright.omr.model.symbols import Box
from scorewright.pipeline.proofreading.excerpt import excerpt

# A staff space in the units of Verovio's options, and in those of its drawing.
OPTION_UNITS, DRAWING_UNITS = 18, 180
MARGIN_SP = 2.0
HEAD_WIDTH_SP = 1.25
_SVG = "{http://www.w3.org/2000/svg}"
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# Characters of a music font in running text, which only a browser can show.
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
# Verovio would number the bars of the excerpt, not of the score.
_LEFT_OUT = re.compile("placeholder|mNum")
_lock = threading.Lock()


@dataclass
class Engraving:
    root: etree._Element
    width: float
    height: float
    # By number, from the top staff to the bottom one.
    bars: dict[int, Box]
    heads: dict[Note, Box]
    # The height of each staff's middle, from the top.
    staves: list[float]

    def svg(self) -> bytes:
        return etree.tostring(self.root, encoding="utf-8")

    def raster(self, space: float) -> Gray:
        """The engraving as a picture, with `space` pixels in a staff space."""
        import pymupdf

        flat = etree.tostring(_flattened(self.root, self.width * space, self.height * space, space / DRAWING_UNITS))
        with MUPDF_LOCK, pymupdf.open("svg", flat) as document:
            pixmap = document[0].get_pixmap(colorspace=pymupdf.csGRAY)
            return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)


def engrave(score: Score, bars: range, parts: Sequence[Part], width: float) -> Engraving:
    """The staves are `width` staff spaces long, and start MARGIN_SP from the left."""
    xml, notes = _labelled(excerpt(score, bars, parts))
    margin = round(MARGIN_SP * OPTION_UNITS)
    with _lock:
        toolkit = _toolkit()
        toolkit.setOptions({"pageWidth": max(round(width * OPTION_UNITS), 100) + 2 * margin})
        page = 1 + (bars[0] > 1)
        if not toolkit.loadData(xml) or toolkit.getPageCount() < page:
            raise ProgramError(
                f"Verovio could not engrave bars {bars[0]}-{bars[-1]}; see them with `build` and `preview`"
            )
        root = etree.fromstring(toolkit.renderToSVG(page).encode(), etree.XMLParser(remove_blank_text=True))
    for marker in [group for group in root.iter(f"{_SVG}g") if _LEFT_OUT.search(group.get("class", ""))]:
        marker.clear()
    size = [float(side) / DRAWING_UNITS for side in _drawing(root).get("viewBox", "").split()[2:]]
    groups = {group.get("id", ""): group for group in root.iter(f"{_SVG}g")}
    heads = {note: box for n, note in enumerate(notes) if (box := _head_box(groups.get(f"note-{n}")))}
    boxes: dict[int, Box] = {}
    for number in bars:
        # The bars of a multi-bar rest are one.
        if box := _bar_box(groups.get(f"bar-{number}")) or boxes.get(number - 1):
            boxes[number] = box
    return Engraving(root, size[0], size[1], boxes, heads, _staff_middles(groups.get(f"bar-{bars[0]}")))


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # Verovio keeps its default font folder for one thread only.
    toolkit.setResourcePath(str(Path(verovio.__file__).parent / "data"))
    margins = {f"pageMargin{side}": round(MARGIN_SP * OPTION_UNITS) for side in ("Left", "Right", "Top", "Bottom")}
    layout = {"breaks": "encoded", "adjustPageHeight": True, "pageHeight": 60_000, "minLastJustification": 0}
    page = {"header": "none", "footer": "none", "svgViewBox": True, "mnumInterval": 64}
    toolkit.setOptions(margins | layout | page)
    return toolkit


def _labelled(score: Score) -> tuple[str, list[Note]]:
    """The score's MusicXML with an id on each bar and note, which Verovio keeps, and the notes in order of id."""
    root = etree.fromstring(write_musicxml(score).encode())
    notes = [note for part in score.parts for placed in score.events(part) for note in placed.event.notes]
    for n, element in enumerate(note for note in root.iter("note") if note.find("rest") is None):
        element.set("id", f"note-{n}")
    for bar, measure in zip(score.bars, root.findall("part")[0], strict=True):
        measure.set("id", f"bar-{bar.number}")
    return etree.tostring(root, encoding="unicode"), notes


def _drawing(root: etree._Element) -> etree._Element:
    return next(root.iterchildren(f"{_SVG}svg"))


def _lengths(text: str) -> list[float]:
    return [float(number) / DRAWING_UNITS + MARGIN_SP for number in _NUMBER.findall(text)]


def _head_box(note: etree._Element | None) -> Box | None:
    if note is None or (sign := next(note.iter(f"{_SVG}use", f"{_SVG}text"), None)) is None:
        return None
    x, y = _lengths(sign.get("transform") or f"{sign.get('x', 0)} {sign.get('y', 0)}")[:2]
    return Box(x, y - 0.5, x + HEAD_WIDTH_SP, y + 0.5)


def _staff_lines(measure: etree._Element | None) -> list[list[list[float]]]:
    """For each staff, the two ends of each line."""
    staves = [] if measure is None else [group for group in measure if group.get("class") == "staff"]
    return [[_lengths(path.get("d", "")) for path in staff.iterchildren(f"{_SVG}path")] for staff in staves]


def _staff_middles(measure: etree._Element | None) -> list[float]:
    return [(lines[0][1] + lines[-1][1]) / 2 for lines in _staff_lines(measure) if lines]


def _bar_box(measure: etree._Element | None) -> Box | None:
    lines = [line for staff in _staff_lines(measure) for line in staff]
    if not lines:
        return None
    return Box(min(line[0] for line in lines), lines[0][1], max(line[2] for line in lines), lines[-1][1])


def _flattened(root: etree._Element, width: float, height: float, scale: float) -> etree._Element:
    """MuPDF reads neither nested drawings nor style sheets."""
    root = copy.deepcopy(root)
    root.attrib.pop("viewBox", "")
    root.attrib.update({"width": f"{width:.0f}", "height": f"{height:.0f}"})
    drawing = _drawing(root)
    drawing.tag = f"{_SVG}g"
    drawing.set("transform", f"scale({scale})")
    for element in list(drawing.iter()):
        if element.get("stroke-width"):
            element.set("stroke", "black")
        if element.tag == f"{_SVG}text":
            spans = [span for span in element.iter() if span.text and not _PRIVATE_USE.search(span.text)]
            sizes = [size for span in spans if (size := span.get("font-size", "0px")) != "0px"]
            element.text = "".join(span.text or "" for span in spans)
            del element[:]
            element.attrib.update({"font-size": sizes[0] if sizes else "0", "font-family": "serif"})
    return root
