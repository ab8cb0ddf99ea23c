"""The bars of the score that a passage copies. They are compiled with it, as bars that come before it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from scorewright.core.errors import PlanError
from scorewright.core.notation.time import format_wholes
from scorewright.core.plan.schema import PlanBar
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.plan.staff_texts import REFERENCE, staff_numbers
from scorewright.core.rules.boundaries import opening_sign
from scorewright.editor.edits.passages.reading import read_passage, read_with_whole_chords
from scorewright.editor.mscx.document import ScoreDocument

_Entries = dict[int, dict[str, Any]]


class _Reference(NamedTuple):
    # The copy's bar and staff id, then the source's bar and staff from 0.
    number: int
    key: str
    bar: int
    staff: int
    # " notes" and the like.
    words: str


@dataclass
class Sources:
    # As a plan's first bars, and the number that each has in the score.
    bars: list[dict[str, Any]]
    numbers: list[int]
    references: list[_Reference]

    def point_at(self, entries: _Entries, shift: int, staff_ids: list[str]) -> None:
        """Make the copies name these bars. `entries` are numbered `shift` less than in the score."""
        for number, key, bar, staff, words in self.references:
            entry = entries[number - shift]
            text = f"={self.numbers.index(bar) + 1}:{staff_ids[staff]}{words}"
            entry[key] = [text, *entry[key][1:]] if isinstance(entry[key], list) else text


def read_sources(entries: _Entries, document: ScoreDocument) -> Sources:
    """The bars outside the passage that its copies refer to."""
    if not (references := _references(entries, document)):
        return Sources([], [], [])
    run = range(min(each.bar for each in references), max(each.bar for each in references) + 1)
    score, staves = read_with_whole_chords(document.file, run).score, sorted({each.staff for each in references})
    ids = score.staff_ids
    keys = {staff_id: opening_sign(score, staff, "key", run[0]) for staff, staff_id in enumerate(ids)}
    for staff_bar in (staff_bar for bar in score.bars for staff_bar in bar.staves):
        staff_bar.repeats_bar = False
    bars: list[dict[str, Any]] = []
    for bar, entry in zip(score.bars[run[0] - 1 :], read_passage(score, run, staves)["bars"], strict=False):
        frame = {"bar": len(bars) + 1, "time": str(bar.metre), "length": format_wholes(bar.length), "partial": True}
        bars.append(frame | {ids[staff]: entry[ids[staff]] for staff in staves})
    bars[0]["key"] = keys
    # A bar of rest, so that no tie reaches from them into the passage.
    return Sources([*bars, {"bar": len(bars) + 1, ids[0]: "R", "length": "1/1"}], [*run, run[-1]], references)


def _references(entries: _Entries, document: ScoreDocument) -> list[_Reference]:
    score, references = document.score, []
    numbers = staff_numbers(score.parts)
    given = {(number, numbers.get(key)) for number, entry in entries.items() for key in entry if entry[key] is not None}
    for number, entry in entries.items():
        for key, value in entry.items():
            first = value[0] if isinstance(value, list) and value else value
            found = REFERENCE.fullmatch(first.strip()) if isinstance(first, str) else None
            if not found or key in PlanBar.model_fields or key not in numbers:
                continue
            bar, staff_id = int(found["bar"] or number), found["staff"] or key
            if not 1 <= bar <= len(score.bars):
                raise PlanError(
                    f"{document.name}: bar {number} copies bar {bar}, and the score has 1-{len(score.bars)}"
                )
            if staff_id not in numbers:
                remedy = suggest(staff_id, score.staff_ids)
                raise PlanError(f"{document.name}: there is no staff {staff_id!r} to copy; {remedy}")
            if (bar, numbers[staff_id]) not in given:
                words = (found["notes"] or "") + (found["written"] or "")
                references.append(_Reference(number, key, bar, numbers[staff_id], words))
    return references
