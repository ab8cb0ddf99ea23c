"""The edits that `score_edit` takes: each class is one, with its checked fields."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from scorewright.core.errors import UsageError
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.language.text import clean_text
from scorewright.core.musicxml.reading.losses import Losses
from scorewright.core.notation.signs import parse_clef, parse_key, parse_metre
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.plan.staff_texts import choose_staves
from scorewright.core.ranges import parse_ranges
from scorewright.core.score.model import Score
from scorewright.editor.mscx.elements import staves
from scorewright.editor.mscx.elements.timeline import onset_of_beat
from scorewright.editor.mscx.file import ScoreFile, parts_with_staves
from scorewright.editor.mscx.linked.scores import drop_linked_parts
from scorewright.editor.mscx.reading.header import read_parts
from scorewright.editor.mscx.structure import bars, doubts, metre, mixer, page, parts, signs, titles, transposing
from scorewright.editor.mscx.structure.intervals import parse_interval

MAX_EDITS = 500
_T = TypeVar("_T")


def _readable_by(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        try:
            parse(text)
        except UsageError as error:
            raise ValueError(str(error)) from None
        return text

    return AfterValidator(check)


Text = Annotated[str, Field(max_length=2000), _readable_by(clean_text)]
Ranges = Annotated[str, BeforeValidator(lambda given: ",".join(map(str, given)) if isinstance(given, list) else given)]
KeyName = Annotated[str, _readable_by(parse_key)]
InstrumentName = Annotated[Text, _readable_by(find_instrument)]


class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    # At least one of these fields must be given.
    needs_one_of: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def apply(self, file: ScoreFile) -> list[str]: ...

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def __str__(self) -> str:
        name = next(name for name, kind in EDITS.items() if kind is type(self))
        return " ".join([name, *(f"{field}={value}" for field, value in self.given().items())])


class InsertBars(Edit):
    before: int
    count: int = 1

    def apply(self, file: ScoreFile) -> list[str]:
        return bars.insert_bars(file, self.before, self.count)


class AppendBars(Edit):
    count: int = 1

    def apply(self, file: ScoreFile) -> list[str]:
        return bars.append_bars(file, self.count)


class DeleteBars(Edit):
    bars: Ranges

    def apply(self, file: ScoreFile) -> list[str]:
        return bars.delete_bars(file, _bars(file, self.bars))


class SetKey(Edit):
    key: KeyName
    bar: int = 1
    staves: Ranges | None = None

    def apply(self, file: ScoreFile) -> list[str]:
        return signs.set_key(file, parse_key(self.key), self.bar, _staves(file, self.staves))


class SetTime(Edit):
    time: Annotated[str, _readable_by(parse_metre)]
    bar: int = 1
    last_bar: int | None = None

    def apply(self, file: ScoreFile) -> list[str]:
        return metre.set_metre(file, parse_metre(self.time), self.bar, self.last_bar)


class _AtBeat(Edit):
    bar: int = 1
    beat: float = 1

    def onset(self, file: ScoreFile) -> int:
        top = staves.staves_of(file)[0]
        return onset_of_beat(top, staves.check_number(self.bar, len(top.measures), "bar"), self.beat)


class SetClef(_AtBeat):
    clef: Annotated[str, _readable_by(parse_clef)]
    staff: str

    def apply(self, file: ScoreFile) -> list[str]:
        return signs.set_clef(file, parse_clef(self.clef), _staff(file, self.staff), self.bar, self.onset(file))


class SetTempo(_AtBeat):
    tempo: Text

    def apply(self, file: ScoreFile) -> list[str]:
        return signs.set_tempo(file, self.tempo, self.bar, self.onset(file))


class Transpose(Edit):
    needs_one_of = ("interval", "semitones", "steps", "to_key")
    interval: Annotated[str, _readable_by(parse_interval)] | None = None
    semitones: int | None = None
    steps: int | None = None
    to_key: KeyName | None = None
    direction: transposing.Direction = "nearest"
    bars: Ranges | None = None
    staves: Ranges | None = None
    keys: bool | None = None

    def apply(self, file: ScoreFile) -> list[str]:
        numbers = _if_given(self.bars, lambda text: sorted(_bars(file, text)))
        if numbers and len(numbers) != numbers[-1] - numbers[0] + 1:
            raise UsageError(f"bars {self.bars} are not one range; transpose each range in an edit of its own")
        if self.direction != "nearest" and self.to_key is None:
            raise UsageError("direction goes with to_key; to go down otherwise, write a minus, as in -M2")
        return transposing.transpose(
            file,
            interval=_if_given(self.interval, parse_interval),
            semitones=self.semitones,
            steps=self.steps,
            to_key=_if_given(self.to_key, parse_key),
            direction=self.direction,
            bars=(numbers[0], numbers[-1]) if numbers else None,
            staves=_staves(file, self.staves),
            keys=self.keys,
        )


class AddPart(Edit):
    instrument: InstrumentName
    position: int | None = None
    name: Text = ""
    short_name: Text = ""

    def apply(self, file: ScoreFile) -> list[str]:
        return parts.add_part(file, find_instrument(self.instrument), self.position, self.name, self.short_name)


class RemovePart(Edit):
    part: str

    def apply(self, file: ScoreFile) -> list[str]:
        return parts.remove_part(file, self.part)


class SetPart(Edit):
    needs_one_of = ("instrument", "name", "short_name", "position", "visible", "volume_db", "pan", "mute")
    part: str
    instrument: InstrumentName | None = None
    name: Text | None = None
    short_name: Text | None = None
    position: int | None = None
    visible: bool | None = None
    volume_db: float | None = None
    pan: float | None = None
    mute: bool | None = None

    def apply(self, file: ScoreFile) -> list[str]:
        number, remarks = file.parts.index(staves.find_part(file, self.part)) + 1, []
        if self.instrument is not None:
            names = self.name or "", self.short_name or ""
            remarks += parts.replace_instrument(file, number, find_instrument(self.instrument), *names)
        if (self.name, self.short_name) != (None, None):
            remarks += parts.rename_part(file, number, self.name, self.short_name)
        if self.visible is not None:
            remarks += parts.set_part_visible(file, number, self.visible)
        if (self.volume_db, self.pan, self.mute) != (None, None, None):
            remarks += mixer.set_mix(file, number, volume_db=self.volume_db, pan=self.pan, mute=self.mute)
        return remarks + ([] if self.position is None else parts.move_part(file, number, self.position))


class SetStaff(Edit):
    staff: str
    visible: bool

    def apply(self, file: ScoreFile) -> list[str]:
        return parts.set_staff_visible(file, _staff(file, self.staff), self.visible)


class SetTitles(Edit):
    needs_one_of = ("title", "subtitle", "composer", "lyricist", "arranger", "rights")
    title: Text = ""
    subtitle: Text = ""
    composer: Text = ""
    lyricist: Text = ""
    arranger: Text = ""
    rights: Text = ""

    def apply(self, file: ScoreFile) -> list[str]:
        return titles.set_titles(file, self.given())


class SetPage(Edit):
    paper: str | None = None
    landscape: bool | None = None
    width: float | None = None
    height: float | None = None
    left: float | None = None
    right: float | None = None
    top: float | None = None
    bottom: float | None = None
    staff_space: float | None = None
    hide_empty_staves: bool | None = None
    multirests: bool | None = None

    def apply(self, file: ScoreFile) -> list[str]:
        return page.set_page(file, **self.given())


class SetBreaks(Edit):
    needs_one_of = ("after", "every")
    after: Ranges | None = None
    kind: page.BreakKind = "line"
    every: int | None = None

    def apply(self, file: ScoreFile) -> list[str]:
        if self.after is None and self.kind != "line":
            raise UsageError(f"every makes line breaks; for the kind {self.kind}, name the bars in after")
        remarks = [] if self.every is None else page.break_every(file, self.every)
        return remarks + ([] if self.after is None else page.set_breaks(file, _bars(file, self.after), self.kind))


class DropLinkedParts(Edit):
    def apply(self, file: ScoreFile) -> list[str]:
        return drop_linked_parts(file)


class ClearDoubts(Edit):
    def apply(self, file: ScoreFile) -> list[str]:
        return doubts.clear_doubts(file)


EDITS: dict[str, type[Edit]] = {
    "insert_bars": InsertBars,
    "append_bars": AppendBars,
    "delete_bars": DeleteBars,
    "key": SetKey,
    "time": SetTime,
    "clef": SetClef,
    "tempo": SetTempo,
    "transpose": Transpose,
    "add_part": AddPart,
    "remove_part": RemovePart,
    "part": SetPart,
    "staff": SetStaff,
    "titles": SetTitles,
    "page": SetPage,
    "breaks": SetBreaks,
    "drop_linked_parts": DropLinkedParts,
    "clear_doubts": ClearDoubts,
}


def check_edits(entries: Sequence[Mapping[str, Any]], name: str) -> list[Edit]:
    """Every problem that needs no score is listed in one pass; `name` is the score's, for the message."""
    if not 1 <= len(entries) <= MAX_EDITS:
        raise UsageError(f'{name}: give 1 to {MAX_EDITS} edits, such as [{{"op": "append_bars", "count": 4}}]')
    edits, problems = [], []
    for number, entry in enumerate(entries, 1):
        op = str(entry.get("op", ""))
        if (kind := EDITS.get(op)) is None:
            problems.append(f'edit {number}: "op" is {op or "missing"}; use one of {", ".join(EDITS)}, or `write`')
            continue
        fields = {field: value for field, value in entry.items() if field != "op" and value is not None}
        try:
            edits.append(kind.model_validate(fields))
        except ValidationError as error:
            problems += [f"edit {number} ({op}): {_problem(detail, kind)}" for detail in error.errors()]
        else:
            if kind.needs_one_of and fields.keys().isdisjoint(kind.needs_one_of):
                problems.append(f"edit {number} ({op}): give one of {', '.join(kind.needs_one_of)}")
    if problems:
        raise UsageError(f"{name}: nothing was changed; mend what is listed", problems)
    return edits


def _problem(detail: Mapping[str, Any], kind: type[Edit]) -> str:
    field = str(detail["loc"][0]) if detail["loc"] else "a field"
    if detail["type"] == "extra_forbidden":
        return f"unknown field {field}; {suggest(field, kind.model_fields)}"
    return (
        f"{field} is missing"
        if detail["type"] == "missing"
        else f"{field}: {detail['msg']}".replace("Value error, ", "")
    )


def _if_given(text: str | None, read: Callable[[str], _T]) -> _T | None:
    return None if text is None else read(text)


def _bars(file: ScoreFile, text: str) -> list[int]:
    return parse_ranges(text, bars.bar_count(file), "bars")


def _staves(file: ScoreFile, text: str | None) -> list[int] | None:
    return _if_given(text, lambda given: [staff + 1 for staff in choose_staves(_outline(file), given)])


def _staff(file: ScoreFile, text: str) -> int:
    chosen = choose_staves(_outline(file), text)
    if len(chosen) != 1:
        raise UsageError(f"{text!r} is {len(chosen)} staves; name one, such as piano.2")
    return chosen[0] + 1


def _outline(file: ScoreFile) -> Score:
    """Only the parts, for their ids."""
    return Score(read_parts(parts_with_staves(file.root), Losses()), [])
