"""One MusicXML score from Audiveris's files, which it splits at every page that it skips."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from lxml import etree

from scorewright.core.musicxml.reading.fields import Element, words
from scorewright.core.musicxml.reading.parts import entry_for, staff_count

# What Audiveris calls a part whose name it has not read.
_STOCK_NAMES = ("Voice", "Piano")
_STOCK_TITLE = "[Audiveris detected movement]"


@dataclass(eq=False)
class _Part:
    name: str
    short_name: str
    staves: int
    # By the place of the file among the sections: the part's id there, and its measures.
    sources: dict[int, tuple[str, list[Element]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """Where one file's bars, or an unread page's, lie in the whole."""

    bars: range
    # A part's id in the file -> its place in the joined score, from 0.
    parts: dict[str, int]


def join(sections: Sequence[Element | int]) -> tuple[Element, list[Section]]:
    """Join the files into one score, with the first one's titles. A number stands for so many empty bars."""
    files = {place: root for place, root in enumerate(sections) if not isinstance(root, int)}
    parts: list[_Part] = []
    for place in sorted(files, key=lambda place: -len(files[place].findall("part"))):
        parts = _merged(parts, _parts_of(files[place], place))
    joined = _header(next(iter(files.values())))
    listing = etree.SubElement(joined, "part-list")
    bodies = [_start_part(joined, listing, part, f"P{number}") for number, part in enumerate(parts, 1)]
    placed: list[Section] = []
    for place, section in enumerate(sections):
        own = {index: part.sources[place] for index, part in enumerate(parts) if place in part.sources}
        count = section if isinstance(section, int) else max(len(measures) for _, measures in own.values())
        first = len(bodies[0]) + 1
        for index, body in enumerate(bodies):
            measures = own[index][1] if index in own else []
            body.extend([*measures, *(etree.Element("measure") for _ in range(count - len(measures)))])
        placed.append(Section(range(first, first + count), {part_id: index for index, (part_id, _) in own.items()}))
    return joined, placed


def _parts_of(root: Element, place: int) -> list[_Part]:
    parts = []
    for body in root.iterfind("part[measure]"):
        names = (words(entry_for(body), tag) for tag in ("part-name", "part-abbreviation"))
        name, short_name = ("" if text in _STOCK_NAMES else text for text in names)
        parts.append(_Part(name, short_name, staff_count(body), {place: (body.get("id", ""), _measures(body))}))
    return parts


def _measures(body: Element) -> list[Element]:
    measures = deepcopy(body).findall("measure")
    # Every file opens with a tempo of 120 that is printed nowhere.
    for direction in measures[0].xpath("direction[sound/@tempo][not(direction-type[metronome or words/text()])]"):
        measures[0].remove(direction)
    # A file with no key signature must not take over that of the file before.
    if measures[0].find("attributes/key") is None:
        measures[0].insert(0, etree.fromstring("<attributes><key><fifths>0</fifths></key></attributes>"))
    return measures


def _merged(known: list[_Part], new: list[_Part]) -> list[_Part]:
    """Match parts in their order: by their numbers of staves, and by name where that is not enough."""
    sizes = [[part.staves for part in parts] for parts in (known, new)]
    names = {part.name for part in known} & {part.name for part in new} if sizes[0] != sizes[1] else set()
    keys = [[(part.staves, part.name if part.name in names else "") for part in parts] for parts in (known, new)]
    merged: list[_Part] = []
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        free = known[start:stop]
        merged += free
        for part in new[new_start:new_stop]:
            if twin := next((other for other in free if other.staves == part.staves), None):
                twin.sources |= part.sources
                twin.name = twin.name or part.name
                free = free[free.index(twin) + 1 :]
            else:
                merged.append(part)
    return merged


def _header(root: Element) -> Element:
    joined = etree.Element("score-partwise")
    kept = [child for child in root if child.tag not in ("part-list", "part") and child.text != _STOCK_TITLE]
    joined.extend(map(deepcopy, kept))
    return joined


def _start_part(joined: Element, listing: Element, part: _Part, part_id: str) -> Element:
    """Add an empty part, with no sound, since Audiveris knows only piano and voice."""
    entry = etree.SubElement(listing, "score-part", id=part_id)
    etree.SubElement(entry, "part-name").text = part.name
    etree.SubElement(entry, "part-abbreviation").text = part.short_name
    return etree.SubElement(joined, "part", id=part_id)
