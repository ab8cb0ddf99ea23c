"""The types of actions' parameters, and the groups that actions share or that are checked together.

On the wire their names are in camel case.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from scorewright.core.language.text import clean_text
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.signs import MODES, parse_clef, parse_key
from scorewright.core.score.model import MAX_BARS, MAX_VOICES
from scorewright.editor.actions import vocabulary
from scorewright.editor.edits.notes.values import SHORTEST_NOTE

MAX_STEPS = 20_000
MAX_TEXT = 2_000
LONGEST_NOTE = 64


@dataclass(frozen=True)
class Choices:
    """The words that a parameter may be. The manual's reference lists them from here."""

    words: tuple[str, ...]

    def __call__(self, word: str) -> str:
        if word not in self.words:
            raise ValueError(f"should be one of {', '.join(self.words)}")
        return word


def one_of(choices: Iterable[str]) -> AfterValidator:
    return AfterValidator(Choices(tuple(choices)))


def _words(text: str) -> str:
    if not text.strip():
        raise ValueError("should hold some text")
    return clean_text(text).strip()


def _chord_symbol(text: str) -> str:
    return parse_chord(text).spelt()


def _clef(text: str) -> str:
    if not (clef := parse_clef(text)).is_pitched:
        raise ValueError("should be a G, F or C clef, such as treble, bass, alto, tenor or treble8vb")
    return str(clef)


def _distinct(pitches: list[int]) -> list[int]:
    if len(set(pitches)) < len(pitches):
        raise ValueError("should hold each pitch once")
    return pitches


Index = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
BarCount = Annotated[int, Field(ge=1, le=MAX_BARS)]
Voice = Annotated[int, Field(ge=0, lt=MAX_VOICES)]
Pitch = Annotated[int, Field(ge=0, le=127)]
Pitches = Annotated[list[Pitch], Field(min_length=1, max_length=32), AfterValidator(_distinct)]
Tpc = Annotated[int, Field(ge=-1, le=33)]
Fifths = Annotated[int, Field(ge=-7, le=7)]
Words = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_words)]
Syllable = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(clean_text)]
ChordSymbol = Annotated[Words, AfterValidator(_chord_symbol)]
ClefName = Annotated[str, AfterValidator(_clef)]
StepCount = Annotated[int, Field(ge=1, le=MAX_STEPS)]
GraceType = Annotated[str, one_of(vocabulary.GRACES)]
NotationKind = Annotated[str, one_of(vocabulary.NOTATION_KINDS)]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, alias_generator=to_camel, frozen=True)


class Duration(Parameters):
    numerator: Count
    denominator: Count

    @property
    def wholes(self) -> Fraction:
        return Fraction(self.numerator, self.denominator)

    @model_validator(mode="after")
    def _is_writable(self) -> Self:
        if SHORTEST_NOTE % self.wholes.denominator or self.wholes > LONGEST_NOTE:
            raise ValueError(
                f"should be a written value from 1/{SHORTEST_NOTE} to {LONGEST_NOTE}/1, such as 1/4 or 3/8; "
                "for a triplet eighth, call addTuplet and then give 1/8"
            )
        return self


class Ratio(Parameters):
    numerator: Annotated[int, Field(ge=2, le=64)]
    denominator: Annotated[int, Field(ge=1, le=64)]


class AtBar(Parameters):
    measure: Count | None = None


class Position(AtBar):
    """What is left out is taken from the cursor."""

    staff: Index | None = None
    voice: Voice | None = None
    start_tick: Index | None = None

    @model_validator(mode="after")
    def _has_one_time(self) -> Self:
        if self.measure is not None and self.start_tick is not None:
            raise ValueError("give startTick or measure, not both")
        return self


class Step(Parameters):
    action: str
    params: dict[str, Any] | None = None


class ProcessSequence(Parameters):
    sequence: Annotated[list[Step], Field(min_length=1, max_length=MAX_STEPS)]


class Bars(Parameters):
    start_measure: Count | None = None
    end_measure: Count | None = None

    @model_validator(mode="after")
    def _is_forward(self) -> Self:
        if self.end_measure is not None and self.end_measure < (self.start_measure or 1):
            raise ValueError("endMeasure lies before startMeasure; swap them")
        return self


class Range(Parameters):
    start_tick: Index
    end_tick: Index
    start_staff: Index
    end_staff: Index

    @model_validator(mode="after")
    def _is_forward(self) -> Self:
        if self.end_tick <= self.start_tick or self.end_staff < self.start_staff:
            raise ValueError("the range is empty; endTick and endStaff are the first that lie outside it")
        return self


class Entry(Position):
    duration: Duration
    advance_cursor_after_action: bool = True


class AddChord(Entry):
    pitches: Pitches
    tpcs: list[Tpc] | None = None

    @model_validator(mode="after")
    def _spells_each(self) -> Self:
        if self.tpcs is not None and len(self.tpcs) != len(self.pitches):
            raise ValueError("tpcs should be as many as pitches; give one for each, or none")
        return self


class AddTuplet(Entry):
    ratio: Ratio
    advance_cursor_after_action: bool = False

    @model_validator(mode="after")
    def _counts_a_value(self) -> Self:
        unit = self.duration.wholes / self.ratio.denominator
        if unit.numerator not in (1, 2, 3) or SHORTEST_NOTE % unit.denominator:
            raise ValueError(
                f"the duration over the ratio's denominator is {unit}, which is no note value; "
                "duration spans the whole group, as 1/4 does for three eighths at 3:2"
            )
        return self


class AddTupletRun(AddTuplet):
    # None is a rest.
    pitches: Annotated[list[Pitch | None], Field(min_length=2, max_length=MAX_STEPS)]
    advance_cursor_after_action: bool = True

    @model_validator(mode="after")
    def _fills_groups(self) -> Self:
        if len(self.pitches) % self.ratio.numerator:
            raise ValueError(f"pitches should fill whole groups of {self.ratio.numerator}; use null for a rest")
        return self


class Spelled(Parameters):
    pitch: Pitch
    tpc: Tpc | None = None


class Span(Position):
    # From the first note's onset to the last note's.
    ticks: Index | None = None


class AddGraceNote(Position, Spelled):
    type: GraceType
    anchor_pitch: Pitch | None = None


class AddText(Position):
    text: Words


class NamedKey(Parameters):
    key: Annotated[str, Field(pattern="^[A-G][#b]?$")]
    mode: Annotated[str, one_of(MODES)] = "major"

    @property
    def fifths(self) -> int:
        return parse_key(f"{self.key} {self.mode}").fifths

    @model_validator(mode="after")
    def _has_a_signature(self) -> Self:
        if abs(self.fifths) > 7:
            raise ValueError(f"{self.key} {self.mode} needs over seven sharps or flats; name its enharmonic key")
        return self


class AddKey(AtBar, NamedKey):
    staff: Index | None = None


class SetPage(Parameters):
    width_mm: Annotated[float, Field(ge=50, le=2000)]
    height_mm: Annotated[float, Field(ge=50, le=2000)]
    left_mm: Annotated[float, Field(ge=0)]
    right_mm: Annotated[float, Field(ge=0)]
    top_mm: Annotated[float, Field(ge=0)]
    bottom_mm: Annotated[float, Field(ge=0)]

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.left_mm + self.right_mm >= self.width_mm or self.top_mm + self.bottom_mm >= self.height_mm:
            raise ValueError("the margins leave no room for music; sizes are in millimetres")
        return self


class Transposed(Bars):
    staff: Index | None = None


class TransposeToKey(Transposed, NamedKey):
    direction: Literal["closest", "up", "down"] = "closest"
