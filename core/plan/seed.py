"""ScoreBridge's specification of an empty score, and the plan that it stands for."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from scorewright.core.errors import PlanError
from scorewright.core.findings import describe
from scorewright.core.plan.parts import read_parts
from scorewright.core.plan.schema import ForeignId, Plan, PlanBar, PlanPart, StrictModel, Text
from scorewright.core.plan.schema_errors import field_names, schema_problems
from scorewright.core.score.model import MAX_BARS, MAX_PART_STAVES, MAX_PARTS, Part


class SeedTime(StrictModel):
    beats: Annotated[int, Field(ge=1, le=64)] = 4
    beat_type: Literal[1, 2, 4, 8, 16, 32, 64] = 4


class SeedPart(StrictModel):
    name: Text
    instrument_id: Text
    clef: Text | None = None
    clefs: Annotated[list[Text], Field(min_length=1, max_length=MAX_PART_STAVES)] | None = None
    musescore_id: ForeignId | None = None
    transpose_diatonic: Annotated[int, Field(ge=-28, le=28)] | None = None
    transpose_chromatic: Annotated[int, Field(ge=-48, le=48)] | None = None
    instrument_sound: ForeignId | None = None
    midi_program: Annotated[int, Field(ge=1, le=128)] | None = None


class Seed(StrictModel):
    title: Text = "Untitled Score"
    measures: Annotated[int, Field(ge=1, le=MAX_BARS)] = 1
    time: SeedTime = SeedTime()
    key_fifths: Annotated[int, Field(ge=-7, le=7)] = 0
    tempo_bpm: Annotated[float, Field(gt=0, le=1000)] | None = None
    parts: Annotated[list[SeedPart], Field(min_length=1, max_length=MAX_PARTS)]


def read_seed(specification: dict[str, Any]) -> Seed:
    try:
        return Seed.model_validate(specification)
    except ValidationError as error:
        problems = schema_problems(error, field_names(Seed, SeedPart, SeedTime))
        raise PlanError("the specification is malformed; mend what is listed", describe(problems)) from None


def seed_plan(seed: Seed) -> Plan:
    plan = Plan(title=seed.title, parts=[_part(part, number) for number, part in enumerate(seed.parts, 1)])
    parts = read_parts(plan, [])
    keys = {part.id: str(_written_key(seed.key_fifths, part)) for part in parts if not part.instrument.kit}
    opening = {"time": f"{seed.time.beats}/{seed.time.beat_type}", "key": keys}
    opening |= {"tempo": f"4={seed.tempo_bpm:g}"} if seed.tempo_bpm else {}
    rest = {parts[0].staff_ids[0]: "R"}
    plan.bars = [PlanBar.model_validate({"bar": n + 1, **({} if n else opening), **rest}) for n in range(seed.measures)]
    return plan


def _part(part: SeedPart, number: int) -> PlanPart:
    steps, semitones = part.transpose_diatonic, part.transpose_chromatic
    if steps is None and semitones is not None:
        steps = round(semitones * 7 / 12)
    elif semitones is None and steps is not None:
        semitones = round(steps * 12 / 7)
    return PlanPart(
        id=f"part{number}",
        name=part.name,
        instrument=part.instrument_id,
        clefs=part.clefs or ([part.clef] if part.clef else None),
        transpose=None if steps is None or semitones is None else (steps, semitones),
        sound=part.instrument_sound,
        program=part.midi_program,
        musescore_id=part.musescore_id,
    )


def _written_key(concert: int, part: Part) -> int:
    fifths = concert - part.instrument.transposition.fifths
    return fifths - 12 if fifths > 7 else fifths + 12 if fifths < -7 else fifths
