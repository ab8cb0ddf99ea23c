"""An .omr file: where Audiveris found each bar, and which symbols it was unsure of."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.musicxml.reading.fields import Element
from scorewright.core.storage.archive import parse_xml, read_archive
from scorewright.ingest.layout.model import Bar, Staff, System
from scorewright.omr.model.symbols import Box

# A clean print gives 0.72 or more in context, and Audiveris itself discards what is under 0.5.
LOW_GRADE = 0.65
# The symbols that decide pitch and rhythm, by their tags.
_DECISIVE = {
    **{tag: tag for tag in ("rest", "flag", "beam", "tuplet", "clef")},
    **{"head": "notehead", "alter": "accidental", "augmentation-dot": "dot", "key": "key signature"},
    **{"time-pair": "metre", "time-whole": "metre"},
}
_LAST_STEP = "PAGE"


@dataclass(frozen=True)
class WeakSymbol:
    name: str
    box: Box
    # The part's id in the MusicXML, and the staff within it from 0.
    part: str
    staff: int


@dataclass
class BookSystem:
    # The page's number in Audiveris's book, from 1.
    sheet: int
    # The size of the image that the coordinates refer to.
    size: tuple[float, float]
    layout: System
    weak: list[WeakSymbol] = field(default_factory=list)


@dataclass
class Book:
    # The numbers of the pages that went through every step.
    finished: set[int]
    # One for each exported file.
    movements: list[list[BookSystem]]


def read_book(path: Path) -> Book:
    members = read_archive(path)
    try:
        root = parse_xml(members["book.xml"], str(path))
        finished = {
            int(sheet.attrib["number"])
            for sheet in root.iterfind("sheet")
            if _LAST_STEP in sheet.findtext("steps", "").split() and sheet.get("invalid") != "true"
        }
        sheets = {n: parse_xml(members[f"sheet#{n}/sheet#{n}.xml"], str(path)) for n in finished}
        return Book(finished, [list(_movement(score, sheets)) for score in root.iterfind("score")])
    except (KeyError, ValueError, IndexError) as error:
        raise InputError(f"{path}: is not a book that Scorewright can read ({error!r})") from None


def _movement(score: Element, sheets: dict[int, Element]) -> Iterator[BookSystem]:
    for page in score.iterfind("page"):
        if (sheet := sheets.get(number := int(page.attrib["sheet-number"]))) is None:
            continue
        picture, space = sheet.findall("picture")[0], float(sheet.findall("scale/interline")[0].attrib["main"])
        size = float(picture.attrib["width"]), float(picture.attrib["height"])
        for system in sheet.findall("page")[int(page.attrib["sheet-page-id"]) - 1].iterfind("system"):
            layout = _layout(system, space)
            yield BookSystem(number, size, layout, list(_weak_symbols(system, layout)))


def _layout(system: Element, space: float) -> System:
    # A cautionary stack is the courtesy key or metre after a line's last barline.
    stacks = [stack for stack in system.iterfind("stack") if stack.get("special") != "CAUTIONARY"]
    staves = [_staff(staff, space) for staff in system.iterfind("part/*[lines]")]
    header_ends = [float(header.get("stop", 0)) for header in system.iterfind("part/*/header")]
    bars = [Bar(float(stack.attrib["left"]), float(stack.attrib["right"])) for stack in stacks]
    return System(staves, bars, header_right=max([staves[0].left, *header_ends]))


def _staff(staff: Element, space: float) -> Staff:
    points = [[float(point.attrib["y"]) for point in line.iterfind("point")] for line in staff.iterfind("lines/line")]
    top, bottom = ((line[0] + line[-1]) / 2 for line in (points[0], points[-1]))
    space = (bottom - top) / (len(points) - 1) if len(points) > 1 else space
    return Staff(float(staff.attrib["left"]), float(staff.attrib["right"]), top, bottom, len(points), space)


def _weak_symbols(system: Element, layout: System) -> Iterator[WeakSymbol]:
    owners = [
        (staff.get("id"), f"P{part.get('id')}", index)
        for part in system.iterfind("part")
        for index, staff in enumerate(part.iterfind("*[lines]"))
    ]
    middles = [(staff.top + staff.bottom) / 2 for staff in layout.staves]
    for symbol in system.iterfind("sig/inters/*[bounds]"):
        grade = float(symbol.get("ctx-grade") or symbol.get("grade") or 1)
        if grade < LOW_GRADE and (name := _DECISIVE.get(str(symbol.tag))):
            x, y, width, height = (float(symbol.findall("bounds")[0].attrib[side]) for side in "xywh")
            box = Box(x, y, x + width, y + height)
            _, nearest = min((abs(middle - box.y), index) for index, middle in enumerate(middles))
            _, part, staff = next((owner for owner in owners if owner[0] == symbol.get("staff")), owners[nearest])
            yield WeakSymbol(name, box, part, staff)
