"""The staves of a saved score. Numbers count from 1."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.time import Ticks
from scorewright.editor.mscx.elements.measures import OPENING_ORDER, length_of, open_with
from scorewright.editor.mscx.elements.walk import Element, insert_at, measures_of, plain_text, ticks_of, timed
from scorewright.editor.mscx.file import ScoreFile, is_at_concert_pitch


class Sign(NamedTuple):
    bar: int
    onset: Ticks
    element: Element


class Signs(list[Sign]):
    """Signs of one kind, in order of time."""

    def in_force(self, bar: int, onset: Ticks = 0) -> Element | None:
        return next((sign.element for sign in reversed(self) if sign[:2] <= (bar, onset)), None)

    def at(self, bar: int, onset: Ticks = 0) -> list[Element]:
        return [sign.element for sign in self if sign[:2] == (bar, onset)]


def signs_of(staves: list["Staff"], tag: str) -> Signs:
    """Every child of these staves' voices that has this tag."""
    found = (sign for staff in staves for bar in staff.bars for sign in staff.children(bar, tag))
    return Signs(sorted(found, key=lambda sign: sign[:2]))


@dataclass(eq=False)
class Staff:
    # In the full score. A linked staff has the number of the first that it is linked with.
    origin: int
    part: Element
    # `Part/Staff`, and the `Score/Staff` with its bars.
    setup: Element
    body: Element
    is_top: bool
    at_concert_pitch: bool
    version: tuple[int, int]

    @cached_property
    def measures(self) -> list[Element]:
        return measures_of(self.body)

    @property
    def bars(self) -> range:
        return range(1, len(self.measures) + 1)

    @property
    def score(self) -> Element:
        """The `<Score>` that it is in: the full score, or a linked part."""
        score = self.body.getparent()
        assert score is not None
        return score

    @property
    def opening_frames(self) -> list[Element]:
        return [frame for frame in takewhile(lambda child: child.tag != "Measure", self.body) if frame.tag == "VBox"]

    @property
    def group(self) -> str:
        """The kind of staff: "pitched", "percussion" or "tablature"."""
        kind = self.setup.find("StaffType")
        return "pitched" if kind is None else kind.get("group", "pitched")

    @property
    def is_pitched(self) -> bool:
        return self.group != "percussion" and self.part.findtext("Instrument/useDrumset") != "1"

    @property
    def is_visible(self) -> bool:
        return self.part.findtext("show") != "0" and self.setup.findtext("isStaffVisible") != "0"

    def children(self, bar: int, *tags: str) -> Iterator[Sign]:
        """The children of the bar's voices that have one of these tags."""
        for voice in self.measures[bar - 1].iterchildren("voice"):
            if next(voice.iterchildren(*tags), None) is not None:
                yield from (Sign(bar, item.onset, item.element) for item in timed(voice) if item.element.tag in tags)

    def signs(self, tag: str) -> Signs:
        return signs_of([self], tag)

    def changes(self, tag: str) -> Signs:
        """As `signs`, but a clef that ends a bar counts as opening the next, and courtesy signatures are left out."""
        if not (signs := self.signs(tag)):
            return signs
        lengths = self.bar_lengths()
        return Signs(
            sign if sign.onset < lengths[sign.bar - 1] else Sign(sign.bar + 1, 0, sign.element)
            for sign in signs
            if sign.element.findtext("isCourtesy") != "1" and (tag == "Clef" or sign.onset < lengths[sign.bar - 1])
        )

    def time_signatures(self) -> list[Element]:
        """The one in force in each bar."""
        current = etree.fromstring("<TimeSig><sigN>4</sigN><sigD>4</sigD></TimeSig>")
        own = {sign.bar: sign.element for sign in self.signs("TimeSig") if not sign.onset}
        return [current := own.get(bar, current) for bar in self.bars]

    def bar_lengths(self) -> list[Ticks]:
        pairs = zip(self.measures, self.time_signatures(), strict=True)
        return [ticks_of(measure.get("len")) or length_of(signature) for measure, signature in pairs]

    def place(self, sign: Element, bar: int, onset: Ticks = 0) -> Element:
        """Insert the sign and return it. A clef that opens a bar goes before its barline."""
        if sign.tag == "Clef" and bar > 1 and not onset:
            insert_at(self.measures[bar - 2], self.bar_lengths()[bar - 2], sign)
        elif sign.tag in OPENING_ORDER and not onset:
            open_with(self.measures[bar - 1], sign)
        else:
            insert_at(self.measures[bar - 1], onset, sign)
        return sign

    def instrument_at(self, bar: int, onset: Ticks = 0) -> Element:
        change = self._instrument_changes.in_force(bar, onset)
        return (self.part if change is None else change).findall("Instrument")[0]

    def shown_above_concert(self, bar: int, onset: Ticks = 0) -> int:
        """How many fifths above concert pitch it is shown: 2 for a clarinet in B flat, and 0 at concert pitch."""
        return 0 if self.at_concert_pitch else self.written_above_concert(bar, onset)

    def written_above_concert(self, bar: int, onset: Ticks = 0) -> int:
        return -transposition_of(self.instrument_at(bar, onset)).fifths

    @cached_property
    def _instrument_changes(self) -> Signs:
        own = [staff for staff in staves_in(self.score, self.version, False) if staff.part is self.part]
        return signs_of(own, "InstrumentChange")


def staves_of(file: ScoreFile) -> list[Staff]:
    """The staves of the full score."""
    staves = staves_in(file.score, file.version, is_at_concert_pitch(file.style))
    if not staves or not staves[0].measures:
        raise UsageError("the score has no bars; add an instrument and a bar in MuseScore first")
    find_origins(staves, staves)
    return staves


def chosen(staves: list[Staff], numbers: Collection[int] | None) -> list[Staff]:
    """The staves with these numbers in the full score, and all that are linked with them."""
    if numbers is None:
        return staves
    count = sum(staff.body.getparent() is staves[0].body.getparent() for staff in staves)
    origins = {staves[check_number(number, count, "staff") - 1].origin for number in numbers}
    return [staff for staff in staves if staff.origin in origins]


def check_number(number: int, last: int, what: str) -> int:
    if not 1 <= number <= last:
        raise UsageError(f"there is no {what} {number}; give one within 1-{last}")
    return number


def part_name(part: Element) -> str:
    return " ".join((plain_text(part.find("Instrument/longName")).strip() or part.findtext("trackName", "")).split())


def find_part(file: ScoreFile, wanted: str) -> Element:
    """The part with this number or name, or whose name has a word that begins so."""
    parts, words = file.parts, _plain(wanted)
    if words.isdecimal():
        return parts[check_number(int(words), len(parts), "part") - 1]
    names = [_plain(part_name(part)) for part in parts]
    found = [n for n, name in enumerate(names) if name == words]
    found = found or [n for n, name in enumerate(names) if words and f" {words}" in f" {name}"]
    if len(found) != 1:
        listed = ", ".join(f"{n + 1} {part_name(parts[n])}" for n in found or range(len(parts)))
        raise UsageError(f"{'several parts are' if found else 'no part is'} called {wanted!r}; give one of {listed}")
    return parts[found[0]]


def transposition_of(instrument: Element) -> Transposition:
    return Transposition(*(int(instrument.findtext(tag) or 0) for tag in ("transposeDiatonic", "transposeChromatic")))


def _plain(name: str) -> str:
    return " ".join(name.replace("♭", "b").replace("♯", "#").casefold().split())


def staves_in(score: Element, version: tuple[int, int], is_concert: bool) -> list[Staff]:
    bodies = enumerate(score.iterchildren("Staff"), 1)
    return [
        Staff(number, part, setup, body, number == 1, is_concert, version)
        for part in score.iterchildren("Part")
        for setup in part.iterchildren("Staff")
        for number, body in islice(bodies, 1)
    ]


def find_origins(staves: list[Staff], main: list[Staff]) -> None:
    by_name = {name: staff for n, staff in enumerate(main, 1) for name in (str(n), staff.setup.findtext("eid") or "")}
    for staff in staves:
        links = [by_name[link.text].origin for link in staff.setup.findall("linkedTo") if link.text in by_name]
        staff.origin = min([*links, staff.origin] if staves is main else links, default=0)
