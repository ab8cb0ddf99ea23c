"""Instruments for Audiveris's parts, which it exports as piano or voice and never as transposing."""

from contextlib import suppress
from dataclasses import replace

from scorewright.core.errors import UsageError
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.musicxml.reading.parts import part_id_for
from scorewright.core.notation.signs import Clef, parse_clef
from scorewright.core.plan.parts import default_groups, usual_transposition
from scorewright.core.plan.schema import PlanBar
from scorewright.core.score.model import Part, Score

_BY_STAVES = {2: "piano", 3: "organ", 4: "organ"}
_BY_CLEF = {"alto": "viola", "tenor": "cello", "bass": "cello", "treble8vb": "guitar"}


def assign_instruments(score: Score) -> None:
    taken = set(PlanBar.model_fields)
    for part in score.parts:
        part.clefs = tuple(
            _opening_clef(score, staff, str(clef)) for staff, clef in zip(part.staves, part.clefs, strict=True)
        )
        if not part.instrument.kit:
            found = _named(part) or find_instrument(_likeliest(score, part))
            transposition = usual_transposition(found, part.clefs)
            part.instrument = replace(found, transposition=transposition, lines=part.instrument.lines)
        part.id = part_id_for(part.name or part.instrument.name, taken)
        taken.add(part.id)
    score.groups = default_groups(score.parts)


def _opening_clef(score: Score, staff: int, stated: str) -> Clef:
    """The staff's first clef. A part that enters late has it in a later bar, from which it is removed."""
    if stated != "unstated":
        return parse_clef(stated)
    for bar in score.bars:
        directions = bar.staves[staff].directions
        if first := next((direction for direction in directions if direction.mark.name == "clef"), None):
            directions.remove(first)
            return parse_clef(first.mark.value)
        if bar.staves[staff].voices:
            break
    return parse_clef("treble")


def _named(part: Part) -> Instrument | None:
    with suppress(UsageError):
        if part.name and not (found := find_instrument(part.name)).kit:
            return found
    return None


def _likeliest(score: Score, part: Part) -> str:
    if len(part.clefs) > 1:
        return _BY_STAVES[len(part.clefs)]
    if any(placed.event.lyrics for placed in score.events(part)):
        return "voice"
    return _BY_CLEF.get(str(part.clefs[0]), "violin")
