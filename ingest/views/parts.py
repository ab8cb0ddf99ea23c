"""The full score's staves, and finding them by the numbers and names that people type."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scorewright.core.errors import UsageError
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.notation.marks import OCTAVE_SHIFTS
from scorewright.core.notation.signs import parse_key
from scorewright.core.ranges import parse_ranges
from scorewright.core.rules.boundaries import mark_in_force, opening_sign
from scorewright.core.score.model import Score

_ORDINALS = {
    word: str(number)
    for number, words in enumerate(
        ("i 1st first", "ii 2nd second", "iii 3rd third", "iv 4th fourth", "v 5th fifth", "vi 6th sixth"), 1
    )
    for word in words.split()
}


@dataclass(frozen=True)
class ScoreStaff:
    """One staff of the plan, such as `piano.2`."""

    id: str
    part_id: str
    part_name: str
    instrument: str


@dataclass(frozen=True)
class PlanSoFar:
    """What views use of the score plan; by default there is none."""

    staves: Sequence[ScoreStaff] = ()
    # Bar and staff numbers.
    written: Collection[tuple[int, int]] = frozenset()
    score: Score | None = None
    # Why the plan cannot be read.
    problem: str | None = None

    def in_force(self, bar: int) -> str:
        """The metre, keys, clefs and 8va lines that the plan brings into `bar`."""
        if not (score := self.score) or not score.bars or (bar == 1 and not score.bars[0].shows_metre):
            return ""
        keys = [parse_key(opening_sign(score, staff, "key", bar)) for staff in range(score.staff_count)]
        is_shared = len(set(map(str, keys))) == 1
        staves = []
        for staff, staff_id in enumerate(score.staff_ids):
            line = mark_in_force(score, staff, ("8-end", *OCTAVE_SHIFTS), bar)
            under = f" under {line.name}" if line and line.name in OCTAVE_SHIFTS else ""
            key = "" if is_shared else f" key {keys[staff]}"
            staves.append(f"{staff_id} {opening_sign(score, staff, 'clef', bar)}{key}{under}")
        return f"{score.bars[:bar][-1].metre}{f', key {keys[0]}' if is_shared else ''}; {', '.join(staves)}"


def score_staves(score: Score) -> list[ScoreStaff]:
    return [ScoreStaff(each, p.id, p.name, p.instrument.name) for p in score.parts for each in p.staff_ids]


def staves_named(text: str, staves: Sequence[ScoreStaff], count: int) -> list[int]:
    """The staff numbers of a list such as `1-3, violas, piano.2`, in its order. `staves` is empty without a plan."""
    if whole := _exactly(text, staves):
        return whole
    numbers = []
    for item in re.split(r"[,;]", text.strip().rstrip(",;")):
        if re.fullmatch(r"[\d\s.\-–—]*", item):
            numbers += parse_ranges(item, count, "staff")
        elif not staves:
            raise UsageError(f"there is no plan yet to name the part {item.strip()!r}; give staff numbers, 1-{count}")
        elif found := _exactly(item, staves) or _by_words(item, staves) or _by_instrument(item, staves):
            numbers += found
        else:
            known = ", ".join(f"{number} {staff.id}" for number, staff in enumerate(staves, 1))
            raise UsageError(f"the plan has no part {item.strip()!r}; its staves are {known}")
    return list(dict.fromkeys(numbers))


def _exactly(text: str, staves: Sequence[ScoreStaff]) -> list[int]:
    typed = text.strip().casefold()
    if typed.isdigit():
        return []
    by_id = [n for n, staff in enumerate(staves, 1) if typed in (staff.id.casefold(), staff.part_id.casefold())]
    return by_id or [n for n, staff in enumerate(staves, 1) if typed and typed == staff.part_name.casefold()]


def _by_words(text: str, staves: Sequence[ScoreStaff]) -> list[int]:
    """Match by words: `violins` finds Violin I and Violin II, and `2nd violin` the latter."""
    typed = _words(text)
    names = [[_words(name) for name in (staff.id, staff.part_name, staff.instrument)] for staff in staves]
    same = [n for n, own in enumerate(names, 1) if any(typed in (name, _unnumbered(name)) for name in own)]
    within = [n for n, own in enumerate(names, 1) if any(typed <= name for name in own)]
    return (same or within) if typed else []


def _by_instrument(text: str, staves: Sequence[ScoreStaff]) -> list[int]:
    """Match a name in another language, such as `Bratschen` or `Vcl.`, or a family, such as `strings`."""
    from scorewright.core.instruments.matching import match_name

    def meanings(name: str) -> list[Instrument]:
        return [entry.usual for entry in match.entries] if (match := match_name(name)) else []

    meant, typed = set(meanings(text)), _words(text)
    found = [
        number
        for number, staff in enumerate(staves, 1)
        if any(own in meant or typed == _words(own.family) for own in meanings(staff.instrument))
    ]
    if ordinal := typed - _unnumbered(typed):
        return [n for n in found if ordinal <= _words(f"{staves[n - 1].part_id} {staves[n - 1].part_name}")]
    return found


def _words(name: str) -> frozenset[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    words = re.findall(r"\d+(?:st|nd|rd|th)\b|\d+|[^\W\d_]+", plain)
    return frozenset(_ORDINALS.get(word) or re.sub(r"(?<=ss)es$|(?<=..[^s])s$", "", word) for word in words)


def _unnumbered(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if not word.isdigit())
