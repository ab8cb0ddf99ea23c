"""The plan as it is stored. These models are also its published JSON Schema."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from scorewright.core.language.text import clean_text
from scorewright.core.notation.chord_names import Naming
from scorewright.core.score.model import BARLINES, MAX_BARS, MAX_COLUMN_CHARACTERS, MAX_PART_STAVES, MAX_PARTS

FORMAT = "scorewright-plan"
VERSION = 2
MAX_STAFF_BARS = 1_500_000


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _number_as_text(value: Any) -> Any:
    return str(int(value)) if type(value) is int or (type(value) is float and value.is_integer()) else value


def _single_spaced(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


Text = Annotated[str, Field(max_length=2000), AfterValidator(clean_text)]
Column = Annotated[str, Field(max_length=MAX_COLUMN_CHARACTERS), AfterValidator(clean_text)]
Columns = Annotated[list[Column], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Label = Annotated[Text, BeforeValidator(_number_as_text, json_schema_input_type=str | int)]
BarNumber = Annotated[int, Field(ge=1, le=MAX_BARS)]
Names = Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
# A counted repeat of \w takes longer to compile than a whole plan does.
ForeignId = Annotated[str, Field(pattern=r"^[\w.-]+$", max_length=80)]
Millimetres = Annotated[float, Field(ge=0, le=2000)]


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True)


class PlanPart(StrictModel):
    id: Annotated[str, Field(pattern=r"^[^\W\d][\w-]*$", max_length=40)]
    """Names the staff in each bar; with several staves they are id.1, id.2..."""
    name: Text | None = None
    """As printed; "" prints none. By default the instrument's name."""
    short_name: Text = ""
    instrument: Text | None = None
    """By default found from the name, then the id."""
    clefs: Annotated[Names, Field(min_length=1, max_length=MAX_PART_STAVES)] | None = None
    """The opening clef of each staff, which also sets their number."""
    transpose: tuple[Annotated[int, Field(ge=-28, le=28)], Annotated[int, Field(ge=-48, le=48)]] | None = None
    """Steps and semitones from written to sounding pitch, in place of the instrument's."""
    sound: ForeignId | None = None
    """A MusicXML sound id. With `program`, it makes an instrument that we do not know."""
    program: Annotated[int, Field(ge=1, le=128)] | None = None
    musescore_id: ForeignId | None = None
    """MuseScore's own id for the instrument, in place of ours."""
    lines: Annotated[int, Field(ge=1, le=14)] | None = None
    strings: Annotated[list[Text], Field(min_length=1, max_length=14)] | None = None
    """Open strings of a tablature from its lowest line up, as they sound."""
    kit: dict[Text, Annotated[int, Field(ge=0, le=127)] | Text] | None = None
    """Position and notehead ("C5", "G5 x") -> a drum's name or General MIDI key."""
    small: bool = False
    beaming: Literal["auto", "manual"] = "auto"
    """With manual, only notes within <...> are beamed."""
    pedal: Literal["line", "signs"] = "line"
    """With signs, the pedal is released by a star, and has no line."""


class PlanGroup(StrictModel):
    parts: Annotated[list[str], Field(min_length=1)]
    """The ids of its parts, or of the first and the last."""
    symbol: Literal["bracket", "brace", "line", "square", "none"] = "bracket"
    barlines: bool = True


class PlanPage(StrictModel):
    """Millimetres."""

    width: Annotated[float, Field(ge=50, le=2000)] = 210
    height: Annotated[float, Field(ge=50, le=2000)] = 297
    left: Millimetres = 15
    right: Millimetres = 15
    top: Millimetres = 15
    bottom: Millimetres = 15
    staff_space: Annotated[float, Field(ge=0.3, le=10)] = 1.75


class PlanBar(StrictModel):
    """Any other key is a staff's id, with one string a voice."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str | list[str]] = Field(init=False)

    bar: BarNumber
    time: Text | None = None
    """3/4, C, cut, 3+2/8, (4/4) if not printed, or free. Holds until the next."""
    key: Label | dict[str, Label] | None = None
    """As printed: sharps, or minus flats. By part or staff if they differ, with "*" for the rest."""
    length: Text | None = None
    """pickup (not numbered) or free (numbered): as long as its notes. Or a length such as 3/8."""
    tempo: Text | None = None
    rehearsal: Label | None = None
    repeat: Literal["start", "end", "both"] | None = None
    times: Annotated[int, Field(ge=2, le=99)] | None = None
    volta: Annotated[Label, Field(pattern=r"^ *[1-9]\d?\.?( *[-,–] *[1-9]\d?\.?)* *$")] | None = None
    """On every bar under the bracket."""
    barline: Annotated[str, Field(json_schema_extra={"enum": list(BARLINES)})] | None = None
    sign: Names | None = None
    """segno or coda, at the start of the bar."""
    jump: Names | None = None
    """Fine, To Coda, D.C., D.S., D.C. al Fine..., at the end of the bar."""
    starts: Literal["line", "page"] | None = None
    movement: Text | None = None
    """The title, perhaps "", of a movement that starts here."""
    text_below: Columns | None = None
    """A poem or footnotes under the system that ends here, a string for each column."""
    multirest: Annotated[int, Field(ge=2, le=MAX_BARS)] | None = None
    same_as: BarNumber | None = None
    """Staves left out are those of that bar."""
    partial: bool = False
    """Staves left out are not written yet, rather than resting."""
    doubt: Text | dict[str, Text] | None = None
    misprint: Text | dict[str, Text] | None = None

    @field_validator("time", "key", "length", "repeat", "volta", "barline", "sign", "jump", "starts", mode="before")
    @classmethod
    def _plainly_spaced(cls, value: Any) -> Any:
        """These fields are never printed as written, so their spacing means nothing."""
        if isinstance(value, dict):
            return {key: _single_spaced(item) for key, item in value.items()}
        return list(map(_single_spaced, value)) if isinstance(value, list) else _single_spaced(value)

    @property
    def staves(self) -> dict[str, str | list[str]]:
        return self.__pydantic_extra__


class PlanHeader(StrictModel):
    format: Literal["scorewright-plan"] = "scorewright-plan"
    version: Literal[2] = 2
    title: Text = ""
    subtitle: Text = ""
    composer: Text = ""
    lyricist: Text = ""
    arranger: Text = ""
    opus: Label = ""
    rights: Text = ""
    part_name: Text = ""
    parts: Annotated[list[PlanPart], Field(max_length=MAX_PARTS)] = []
    groups: list[PlanGroup] | None = None
    """By default, neighbours of one family share a bracket."""
    page: PlanPage | None = None
    """By default as the source's pages, or A4."""
    hide_empty_staves: bool | None = None
    chord_names: Naming | None = None
    """By default as the chord symbols show together. In German, B is B flat."""
    bar_count: BarNumber | None = None
    """By default the count on the source's pages, or the last bar written."""


class Plan(PlanHeader):
    """A Scorewright score plan."""

    bars: Annotated[list[PlanBar], Field(max_length=MAX_BARS)] = []
