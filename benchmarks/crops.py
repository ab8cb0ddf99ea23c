"""How many marks the view of one bar of one staff shows whole and at full strength."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pymupdf
import verovio
from lxml import etree

from scorewright.ingest.layout.model import Staff
from scorewright.ingest.numbered.piece import PieceBar, PiecePage, PieceSystem
from scorewright.ingest.views.passage import Passage, StaffLabel
from scorewright.ingest.views.strips import Span, Strip
from scorewright.ingest.views.surroundings import Surroundings

KINDS = ("note", "rest", "syl", "dynam", "hairpin", "artic", "fermata", "dir", "tempo", "pedal")
# These run on through other bars, so only their height is checked.
LONG_KINDS = ("hairpin", "dir", "tempo", "pedal")
# Pixels a unit of Verovio's, which gives a staff space of 18 pixels.
SCALE = 0.1
SVG = "{http://www.w3.org/2000/svg}"


@dataclass(frozen=True)
class Mark:
    kind: str
    system: PieceSystem
    bar: PieceBar
    staff: int


def engrave(path: Path) -> etree._Element:
    toolkit = verovio.toolkit()
    attributes = ["staff@n", *(f"{kind}@staff" for kind in (*KINDS, "chord"))]
    toolkit.setOptions({"svgAdditionalAttribute": attributes, "header": "none", "footer": "none", "breaks": "auto"})
    toolkit.loadFile(str(path))
    return etree.fromstring(toolkit.renderToSVG(1).encode())


def groups(parent: etree._Element, kind: str) -> list[etree._Element]:
    return [group for group in parent.iter(f"{SVG}g") if group.get("class", "").split()[:1] == [kind]]


def staff_of(group: etree._Element, shift: float) -> Staff:
    paths = [re.findall(r"[\d.]+", path.get("d", "")) for path in group.findall(f"{SVG}path")]
    lines = (np.array(paths, float) + shift) * SCALE
    space = (lines[-1, 1] - lines[0, 1]) / (len(lines) - 1) if len(lines) > 1 else 18
    return Staff(lines[0, 0], lines[0, 2], lines[0, 1], lines[-1, 1], len(lines), space)


def colour_marks(root: etree._Element, page: PiecePage) -> list[Mark]:
    """Fill in the page's layout, and give the nth mark the colour n, counting from 1."""
    shift = float(re.findall(r"\d+", groups(root, "page-margin")[0].get("transform", ""))[0])
    marks = []
    for line in groups(root, "system"):
        measures = [measure for measure in groups(line, "measure") if groups(measure, "staff")]
        staves = [staff_of(group, shift) for group in groups(measures[0], "staff")]
        system = PieceSystem(staves, [], [None] * len(staves))
        page.systems.append(system)
        for measure in measures:
            numbers = [group.get("data-n") for group in groups(measure, "staff")]
            top = staff_of(groups(measure, "staff")[0], shift)
            system.bars.append(PieceBar(top.left, top.right, number=1))
            for staff in staves:
                staff.right = top.right
            for kind, group in ((name, found) for name in KINDS for found in groups(measure, name)):
                owners = (up.get("data-staff") or up.get("data-n") for up in (group, *group.iterancestors()))
                if (owner := next(filter(None, owners), None)) in numbers:
                    marks.append(Mark(kind, system, system.bars[-1], numbers.index(owner)))
                    group.set("fill", f"#{len(marks):06x}")
    return marks


def draw(root: etree._Element) -> np.ndarray:
    """The colour of each pixel as one number. MuPDF reads neither nested drawings nor style sheets."""
    inner = root.find(f"{SVG}svg")
    assert inner is not None
    for side, length in zip(("width", "height"), inner.get("viewBox", "").split()[2:], strict=True):
        root.set(side, str(float(length) * SCALE))
    inner.tag = f"{SVG}g"
    inner.set("transform", f"scale({SCALE})")
    for element in list(inner.iter()):
        colour = next(filter(None, (up.get("fill") for up in element.iterancestors())), "#000000")
        if element.get("stroke-width"):
            element.set("stroke", colour)
        if element.tag == f"{SVG}text":
            sizes = [span.get("font-size", "") for span in element.iter() if span.get("font-size", "0px") != "0px"]
            element.text = "".join(piece.strip() for piece in element.itertext())
            element[:] = []
            element.attrib.update({"font-size": sizes[0] if sizes else "0", "fill": colour, "font-family": "serif"})
    pymupdf.TOOLS.set_aa_level(0)
    pixmap = pymupdf.open("svg", etree.tostring(root))[0].get_pixmap()
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3) @ [65536, 256, 1]


def outcomes(path: Path) -> Iterator[tuple[str, str]]:
    root, page = engrave(path), PiecePage("1", "1", "music")
    marks = colour_marks(root, page)
    colours = draw(root)
    image = np.where(colours == 0xFFFFFF, 255, 0).astype(np.uint8)
    ys, xs = np.nonzero((colours > 0) & (colours <= len(marks)))
    owners = colours[ys, xs]
    arounds = {system: Surroundings(image, page, system) for system in page.systems}
    for number, mark in enumerate(marks, 1):
        system, bar, around = mark.system, mark.bar, arounds[mark.system]
        passage = Passage(page, system, (bar,), (mark.staff,), (StaffLabel((1,)),) * len(system.staves), assigned=True)
        strip = Strip(passage, around, (Span(bar, bar.left, bar.right),), passage.staves)
        left, top, right, bottom = (
            round(edge) for pair in zip(strip.columns, strip.rows[0], strict=True) for edge in pair
        )
        own = (owners == number) & ((xs > bar.left) & (xs < bar.right) if mark.kind in LONG_KINDS else True)
        x, y = xs[own], ys[own]
        if not x.size:
            continue
        if x.min() < left or x.max() >= right or y.min() < top or y.max() >= bottom:
            yield mark.kind, "cut"
        else:
            shown = around.crop(strip.runs[0], (left, top, right, bottom))[y - top, x - left]
            yield mark.kind, "pale" if shown.any() else "whole"


def crops(paths: list[Path], /) -> None:
    """Count the marks that the view of one bar of one staff shows whole, pale or cut.

    Verovio engraves the first page of each score and knows whose mark each is, so no labels are needed.

    Args:
        paths: MusicXML or MXL scores.
    """
    verovio.enableLog(verovio.LOG_OFF)
    counts = Counter(outcome for path in paths for outcome in outcomes(path))
    print(f"{len(paths)} pages\n{'':8}  whole   pale    cut")
    for kind in KINDS:
        print(f"{kind:8}" + "".join(f"{counts[kind, outcome]:7}" for outcome in ("whole", "pale", "cut")))
