"""The notes and marks of a score, by staff and bar.

Voice numbers, stems, beams, rests and hidden notes are left out.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from benchmarks.musicxml import Element, is_printed, rounded_time, staff_count, timed_elements, written_pitch

# The children that make up each sign's value.
_SIGN_FIELDS = {"clef": ("sign", "line"), "key": ("fifths",), "time": ("beats", "beat-type")}
# A score that opens with no sharps or flats has no key signature to read.
_NO_SIGN = "0"


class Note(NamedTuple):
    """The onset and the length are in quarter notes."""

    onset: Fraction
    pitch: str
    length: Fraction

    def __str__(self) -> str:
        return f"{self.pitch}@{self.onset}+{self.length}"


@dataclass
class StaffBar:
    """What one staff prints in one bar."""

    part: str | None = None
    notes: set[Note] = field(default_factory=set)
    marks: Counter[str] = field(default_factory=Counter)

    def pitches(self) -> Counter[str]:
        return Counter(note.pitch for note in self.notes)


Staff = list[StaffBar]


def read_staves(score: Element) -> list[Staff]:
    """The staves that hold a note."""
    staves = [staff for part in score.findall("part") for staff in _read_part(part)]
    return [staff for staff in staves if any(bar.notes for bar in staff)]


def _read_part(part: Element) -> list[Staff]:
    count = staff_count(part)
    staves = [[StaffBar(part.get("id")) for _ in part.findall("measure")] for _ in range(count)]
    in_force: dict[tuple[int, str], str] = {}
    for number, onset, length, element in timed_elements(part):
        bars = [staff[number - 1] for staff in staves]
        if element.tag == "attributes":
            for index, kind, value in _signs(element, count):
                if in_force.get((index, kind), _NO_SIGN) != value:
                    bars[index].marks[f"{kind} {value}"] += 1
                in_force[index, kind] = value
        elif element.tag != "note":
            # Which staff of a grand staff owns a dynamic is the encoder's taste.
            bars[0].marks.update(_part_marks(element))
        elif is_printed(element):
            bar = bars[min(int(element.findtext("staff") or 1), count) - 1]
            bar.marks.update(_note_marks(element))
            if pitch := written_pitch(element):
                bar.notes.add(Note(rounded_time(onset), pitch, rounded_time(length)))
    return staves


def _signs(attributes: Element, staves: int) -> Iterator[tuple[int, str, str]]:
    """Each clef, key and metre as its staff's index, its kind and its value."""
    for sign in attributes.iterchildren(*_SIGN_FIELDS):
        kind = str(sign.tag)
        value = " ".join(sign.findtext(name) or "" for name in _SIGN_FIELDS[kind])
        if sign.get("number") or kind == "clef":
            yield min(int(sign.get("number") or 1), staves) - 1, kind, value
        else:
            yield from ((index, kind, value) for index in range(staves))


def _note_marks(note: Element) -> Iterator[str]:
    for curve in note.iter("tied", "slur"):
        if curve.get("type") == "start":
            yield str(curve.tag)
    for group in note.iter("articulations", "ornaments", "dynamics"):
        yield from (str(mark.tag) for mark in group)
    yield from ("fermata" for _ in note.iter("fermata"))
    for syllable in note.findall("lyric/text"):
        if letters := "".join(filter(str.isalpha, syllable.text or "")).lower():
            yield f"lyric {letters}"


def _part_marks(element: Element) -> Iterator[str]:
    if element.tag == "direction" and is_printed(element):
        yield from (str(dynamic.tag) for dynamic in element.iterfind(".//dynamics/*"))
        kinds = (wedge.attrib["type"] for wedge in element.iter("wedge"))
        yield from (kind for kind in kinds if kind not in ("stop", "continue"))
    elif element.tag == "harmony":
        alter = int(float(element.findtext("root/root-alter") or 0))
        yield f"chord {element.findtext('root/root-step')}{alter}"
    elif element.tag == "barline":
        yield from (f"repeat {repeat.get('direction')}" for repeat in element.iter("repeat"))
        yield from ("volta" for ending in element.iter("ending") if ending.get("type") == "start")
