"""A score's notes and marks, in a form that can be compared with what an engraver typeset."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from benchmarks.engravers.job import GarbledError
from benchmarks.musicxml import UNPLACED, Element, is_printed, rounded_time, staff_count, timed_elements, written_pitch

MIDDLE_LINE = "B4"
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


def printed_notes(score: Element) -> set[Note]:
    notes, staves_above = set(), 0
    for part in score.findall("part"):
        for bar, onset, length, element in timed_elements(part):
            if is_printed(element) and (pitch := written_pitch(element)):
                staff = staves_above + int(element.findtext("staff") or 1)
                notes.add(
                    Note(
                        bar,
                        staff,
                        rounded_time(onset),
                        MIDDLE_LINE if pitch == UNPLACED else pitch,
                        rounded_time(length),
                    )
                )
        staves_above += staff_count(part)
    return notes


def notes_under_octave_lines(score: Element) -> set[Note]:
    notes, under, staves_above = printed_notes(score), set(), 0
    for part in score.findall("part"):
        starts: dict[str, tuple[int, tuple[int, Fraction]]] = {}
        for bar, onset, _, element in sorted(timed_elements(part), key=lambda event: event[:2]):
            for line in element.iter("octave-shift"):
                number, now = line.get("number", "1"), (bar, rounded_time(onset))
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
            lengths[bar] = max(lengths.get(bar, Fraction(0)), rounded_time(onset + length))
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
