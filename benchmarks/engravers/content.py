"""A score's notes and marks, in a form that can be compared with what an engraver typeset.

This shares no code with Scorewright's own importer, so that a fault there cannot hide in a truth.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from lxml import etree

from benchmarks.engravers.job import GarbledError

Element = etree._Element

MARK_PATHS = {
    "ties": "//tied[@type='start']",
    "slurs": "//slur[@type='start']",
    "hairpins": "//wedge[@type='crescendo' or @type='diminuendo']",
    "dynamics": "//dynamics",
    "signs": "//articulations/* | //fermata | //ornaments/*[not(self::tremolo or self::wavy-line)]",
    "syllables": "//lyric[normalize-space(text)]",
    "chord symbols": "//harmony",
}


class Note(NamedTuple):
    """Staves and bars count from 1; times are in quarter notes, and a grace note has no length."""

    bar: int
    staff: int
    onset: Fraction
    pitch: str
    length: Fraction

    def __str__(self) -> str:
        return f"bar {self.bar} staff {self.staff} {self.pitch}@{self.onset}+{self.length}"


class Timed(NamedTuple):
    bar: int
    onset: Fraction
    length: Fraction
    element: Element


def timed_elements(part: Element) -> Iterator[Timed]:
    """Every child of every bar of a part, in the file's order."""
    divisions = Fraction(1)
    for bar, measure in enumerate(part.findall("measure"), 1):
        now = onset = Fraction(0)
        for element in list(measure):
            divisions = Fraction(element.findtext("divisions") or divisions)
            length = Fraction(element.findtext("duration") or 0) / divisions
            if element.tag == "backup":
                length = -length
            if element.find("chord") is None:
                onset, now = now, now + length
            yield Timed(bar, onset, length, element)


def staff_count(part: Element) -> int:
    return max((int(staves.text or 1) for staves in part.iter("staves")), default=1)


def pitch_name(step: str, alter: int, octave: int) -> str:
    return f"{step.upper()}{'#' * alter}{'b' * -alter}{octave}"


def plain(time: Fraction) -> Fraction:
    """Files round the times of tuplets that their divisions cannot express."""
    return time.limit_denominator(48)


def written_pitch(note: Element) -> str | None:
    if (pitch := note.find("pitch")) is not None:
        alter = round(float(pitch.findtext("alter") or 0))
        return pitch_name(pitch.findtext("step", ""), alter, int(pitch.findtext("octave", "")))
    if (drum := note.find("unpitched")) is not None:
        return pitch_name(drum.findtext("display-step", "B"), 0, int(drum.findtext("display-octave", "4")))
    return None


def printed_notes(score: Element) -> set[Note]:
    notes, staves_above = set(), 0
    for part in score.findall("part"):
        for bar, onset, length, element in timed_elements(part):
            if element.get("print-object") != "no" and (pitch := written_pitch(element)):
                staff = staves_above + int(element.findtext("staff") or 1)
                notes.add(Note(bar, staff, plain(onset), pitch, plain(length)))
        staves_above += staff_count(part)
    return notes


def notes_under_octave_lines(score: Element) -> set[Note]:
    notes, under, staves_above = printed_notes(score), set(), 0
    for part in score.findall("part"):
        starts: dict[str, tuple[int, tuple[int, Fraction]]] = {}
        for bar, onset, _, element in sorted(timed_elements(part), key=lambda event: event[:2]):
            for line in element.iter("octave-shift"):
                number, now = line.get("number", "1"), (bar, plain(onset))
                if line.get("type") in ("up", "down"):
                    starts[number] = (staves_above + int(element.findtext("staff") or 1), now)
                elif line.get("type") == "stop" and number in starts:
                    staff, start = starts.pop(number)
                    under |= {note for note in notes if note.staff == staff and start <= (note.bar, note.onset) < now}
        staves_above += staff_count(part)
    return under


def bar_starts(score: Element) -> list[Fraction]:
    """When each bar starts, and last when the score ends."""
    lengths: dict[int, Fraction] = {}
    for part in score.findall("part"):
        for bar, onset, length, _ in timed_elements(part):
            lengths[bar] = max(lengths.get(bar, Fraction(0)), plain(onset + length))
    return list(accumulate((lengths[bar] for bar in sorted(lengths)), initial=Fraction(0)))


def require_same_notes(wanted: set[Note], typeset: set[Note]) -> None:
    if wanted != typeset:
        lost, added = wanted - typeset, typeset - wanted
        first = "; ".join(f"{word} {min(notes)}" for word, notes in (("lost", lost), ("added", added)) if notes)
        raise GarbledError(f"{len(lost)} of {len(wanted)} notes lost and {len(added)} added, first {first}")


def count_marks(score: Element) -> Counter[str]:
    return Counter({kind: len(score.xpath(path)) for kind, path in MARK_PATHS.items()})


def mark_differences(score: Element, typeset: Mapping[str, int]) -> dict[str, tuple[int, int]]:
    counts = {kind: (count, typeset.get(kind, 0)) for kind, count in count_marks(score).items()}
    return {kind: pair for kind, pair in counts.items() if pair[0] != pair[1]}
