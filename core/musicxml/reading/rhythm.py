"""Note values and tuplet groups out of MusicXML, where the printed value and the duration often disagree."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod

from scorewright.core.musicxml.markup import VALUE_OF_TYPE
from scorewright.core.musicxml.reading.fields import Element, integer, words
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import MAX_DOTS, VALUES, Ticks, value_length, value_of
from scorewright.core.score.model import Event, Tuplet

_MAX_TUPLET_NUMBER = 999
_ONE = Fraction(1)


@dataclass
class Rhythm:
    value: str
    dots: int
    # The tuplet's ratio, such as 3/2 for a triplet.
    ratio: Fraction
    # The ratio as the file states it, so that 6:4 does not become 3:2.
    counts: tuple[int, int] = (1, 1)

    @property
    def length(self) -> Ticks:
        return value_length(self.value, self.dots) * self.ratio.denominator // self.ratio.numerator


def read_rhythm(note: Element, duration: Ticks, division: Ticks) -> Rhythm:
    """The printed value if it is within rounding of `duration`; otherwise one that lasts `duration`."""
    counts = integer(note, "time-modification/actual-notes", 1), integer(note, "time-modification/normal-notes", 1)
    counts = counts if min(counts) > 0 and max(counts) <= _MAX_TUPLET_NUMBER else (1, 1)
    ratio = Fraction(*counts) if counts != (1, 1) else _ONE
    value = VALUE_OF_TYPE.get(words(note, "type"))
    printed = Rhythm(value or "8", min(len(note.findall("dot")), MAX_DOTS), ratio, counts)
    if not duration:
        return printed
    error = abs(printed.length - duration)
    if value and (not error or (printed.length % division and error <= max(division, printed.length // 25))):
        return printed
    for scale, stated in ((ratio, counts), (_ONE, (1, 1))):
        if found := value_of(duration * scale.numerator // scale.denominator):
            return Rhythm(*found, scale, stated)
    if not value or not 1 / 2 <= value_length(printed.value, printed.dots) / duration <= 2:
        printed.value = next((name for name, length in reversed(VALUES.items()) if length >= duration), "maxima")
        printed.dots = 0
    ratio = Fraction(value_length(printed.value, printed.dots), duration)
    if max(ratio.numerator, ratio.denominator) > 64:
        ratio = ratio.limit_denominator(32) or Fraction(1, 64)
    return Rhythm(printed.value, printed.dots, ratio, (ratio.numerator, ratio.denominator))


class TupletGrouper:
    """Groups one voice's notes in a bar: by the file's brackets where they fit, and else in hidden tuplets."""

    def __init__(self) -> None:
        self.stated: list[tuple[str, Tuplet]] = []
        self.implied: Tuplet | None = None
        self.implied_length: Ticks = 0

    def fill_gap(self, start: Ticks, end: Ticks) -> Event | None:
        """A hidden rest for a gap within a tuplet; where none fits, the tuplet ends."""
        tuplets = tuple(tuplet for _, tuplet in self.stated)
        self.implied = None
        if tuplets and (found := value_of(int((end - start) * _ratio(tuplets)))):
            return Event(start, end - start, *found, tuplets=tuplets, marks=[Mark("hidden")])
        self.stated = []
        return None

    def place(self, note: Element, rhythm: Rhythm) -> tuple[Tuplet, ...]:
        if rhythm.ratio == 1 and rhythm.counts == (1, 1):
            self.stated, self.implied = [], None
            return ()
        brackets = note.findall("notations/tuplet")
        self._open([bracket for bracket in brackets if bracket.get("type") == "start"], note, rhythm)
        tuplets = tuple(tuplet for _, tuplet in self.stated)
        rest = rhythm.ratio / _ratio(tuplets)
        if rest != 1:
            tuplets += (self._imply(note, rest, rhythm, is_outermost=not tuplets),)
        else:
            self.implied = None
        for bracket in brackets:
            numbers = [number for number, _ in self.stated]
            if bracket.get("type") == "stop" and bracket.get("number", "1") in numbers:
                del self.stated[numbers.index(bracket.get("number", "1")) :]
                self.implied = None
        return tuplets

    def _open(self, starts: list[Element], note: Element, rhythm: Rhythm) -> None:
        for bracket in starts:
            number = bracket.get("number", "1")
            if number in (numbers := [number for number, _ in self.stated]):
                del self.stated[numbers.index(number) :]
            is_innermost = bracket is starts[-1]
            rest = rhythm.ratio / _ratio(tuple(tuplet for _, tuplet in self.stated)) / (2 if _strokes(note) else 1)
            counts = integer(bracket, "tuplet-actual/tuplet-number"), integer(bracket, "tuplet-normal/tuplet-number")
            if min(counts) < 1 or max(counts) > 64 or (is_innermost and Fraction(*counts) != rest):
                counts = rhythm.counts if rest == Fraction(*rhythm.counts) else (rest.numerator, rest.denominator)
            if counts != (1, 1) and len(self.stated) < 3:
                # Left alone, a beamed tuplet has no bracket and any other has one.
                unusual = {"yes": "b"} if note.find("beam") is not None else {"no": "n"}
                style = "h" if bracket.get("show-number") == "none" else unusual.get(bracket.get("bracket", ""), "")
                self.stated.append((number, Tuplet(*counts, style)))
                self.implied = None

    def _imply(self, note: Element, ratio: Fraction, rhythm: Rhythm, is_outermost: bool) -> Tuplet:
        tuplet, strokes = self.implied, _strokes(note) if ratio == 2 else 0
        starts_tremolo = strokes and note.find("notations/ornaments/tremolo[@type='start']") is not None
        if tuplet is None or Fraction(tuplet.actual, tuplet.normal) != ratio or starts_tremolo:
            counts = rhythm.counts if is_outermost and not strokes else (ratio.numerator, ratio.denominator)
            tuplet = self.implied = Tuplet(*counts, "h", strokes if starts_tremolo else 0)
            self.implied_length = 0
        self.implied_length += value_length(rhythm.value, rhythm.dots)
        unit, remainder = divmod(self.implied_length, tuplet.actual)
        is_whole = not remainder and unit in VALUES.values()
        if not starts_tremolo and (tuplet.strokes or is_whole):
            self.implied = None
        return tuplet


def _ratio(tuplets: tuple[Tuplet, ...]) -> Fraction:
    return Fraction(prod(tuplet.actual for tuplet in tuplets), prod(tuplet.normal for tuplet in tuplets))


def _strokes(note: Element) -> int:
    tremolo = note.find("notations/ornaments/tremolo")
    return (
        min(max(integer(tremolo, ".", 3), 1), 8)
        if tremolo is not None and tremolo.get("type") in ("start", "stop")
        else 0
    )
