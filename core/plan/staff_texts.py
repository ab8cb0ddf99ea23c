"""Which text each staff has in each bar, once "same as" and bar repeats are followed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from scorewright.core.errors import UsageError
from scorewright.core.findings import Finding
from scorewright.core.plan.schema import Plan, PlanBar
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.ranges import parse_ranges
from scorewright.core.score.model import Part, Score

BAR_REPEAT = "%"
REFERENCE = re.compile(
    r"=\s*(?P<bar>\d{1,5})?(?:(?(bar):)(?P<staff>[^\W\d][\w.-]*))?(?:(?P<notes>\s+notes)|(?P<written>\s+written)){0,2}"
)
_GOVERNING = re.compile(r"!(?:clef|key|instrument|8|15m|22m)")


class VoiceText(NamedTuple):
    text: str
    # A copy leaves out its source's clefs and keys, and with `notes_only` its lyrics and directions too.
    copied: bool = False
    notes_only: bool = False
    # Its pitches come from the staff that it copies, and not from its letters.
    takes_pitches: bool = False


class Copy(NamedTuple):
    """A staff's bar that takes pitches from another. Staves count from 0."""

    bar: int
    staff: int
    source_bar: int
    source_staff: int
    voices: tuple[VoiceText, ...]
    # True if it keeps the sounding pitches, and False if it keeps the written ones.
    transposes: bool


class _Reference(NamedTuple):
    source: tuple[int, int]
    notes_only: bool
    is_written: bool


class StaffText(NamedTuple):
    """The text of one staff in one bar. With no voices it rests."""

    voices: tuple[VoiceText, ...] = ()
    repeats_bar: bool = False
    # It may hold a clef, a key, a change of instrument or an 8va line.
    governs_later_bars: bool = False


@dataclass
class StaffTexts:
    staff_numbers: dict[str, int]
    staff_ids: list[str]
    # Bar -> staff from 0 -> what it holds; None where a reference fails. Unwritten ones are absent.
    by_bar: dict[int, dict[int, StaffText | None]] = field(default_factory=dict)
    # A copy comes after its source, if that is one too.
    copies: list[Copy] = field(default_factory=list)

    def row(self, bar: int) -> list[StaffText | None]:
        return list(map(self.by_bar.get(bar, {}).get, range(len(self.staff_ids))))


@lru_cache(maxsize=100_000)
def _plain_text(*texts: str) -> StaffText | None:
    """The staff's text as typed, or None if it starts with a reference."""
    if texts and (texts[0].strip() == BAR_REPEAT or texts[0].lstrip().startswith("=")):
        return None
    return _staff_text(tuple(map(VoiceText, texts)))


def _staff_text(voices: tuple[VoiceText, ...], repeats_bar: bool = False) -> StaffText:
    return StaffText(voices, repeats_bar, any(_GOVERNING.search(voice.text) for voice in voices))


def rewrite_reference(staff_value: Any, rewrite: Callable[[re.Match[str]], str | None]) -> Any:
    """A staff's stored text or list of voices, with its reference replaced if `rewrite` returns another."""
    if isinstance(staff_value, list):
        return [*(rewrite_reference(first, rewrite) for first in staff_value[:1]), *staff_value[1:]]
    found = REFERENCE.fullmatch(staff_value.strip()) if isinstance(staff_value, str) else None
    return (found and rewrite(found)) or staff_value


def staff_numbers(parts: list[Part]) -> dict[str, int]:
    numbers = {staff_id: part.first_staff + n for part in parts for n, staff_id in enumerate(part.staff_ids)}
    return {f"{part.id}.1": part.first_staff for part in parts} | numbers


def unknown_staff(name: str, staff_ids: list[str]) -> str:
    if several := [staff_id for staff_id in staff_ids if staff_id.startswith(f"{name}.")]:
        return f"{name} has {len(several)} staves; write {' and '.join(several)}"
    choices = [*staff_ids, *get_close_matches(name, PlanBar.model_fields, n=1)]
    return f"{name!r} is neither a staff nor a field of a bar; {suggest(name, choices)}"


def choose_staves(score: Score, text: str | None) -> list[int]:
    """The staves, from 0, that a list of part ids, staff ids and numbers from 1 names; all of them if it is empty."""
    chosen: set[int] = set()
    for name in filter(None, map(str.strip, (text or "").split(","))):
        if name[0].isdecimal():
            chosen.update(number - 1 for number in parse_ranges(name, score.staff_count, "staves"))
        elif found := [
            n for n, own in enumerate(score.staff_ids) if name.lower() in (own.lower(), own.lower().partition(".")[0])
        ]:
            chosen.update(found)
        else:
            raise UsageError(f"there is no staff {name!r}; {suggest(name, score.staff_ids)}")
    return sorted(chosen or range(score.staff_count))


def read_staff_texts(plan: Plan, parts: list[Part], problems: list[Finding]) -> StaffTexts:
    staff_ids = [staff_id for part in parts for staff_id in part.staff_ids]
    staff_texts = StaffTexts(staff_numbers(parts), staff_ids)
    texts: dict[int, dict[int, list[str]]] = {}
    for entry in plan.bars:
        given: dict[int, list[str]] = {}
        for name, value in entry.staves.items():
            if (staff := staff_texts.staff_numbers.get(name)) is None:
                if parts:
                    problems.append(Finding(unknown_staff(name, staff_ids), entry.bar))
            elif staff in given:
                problems.append(Finding("stands twice under two names; keep one", entry.bar, staff_ids[staff]))
            else:
                given[staff] = [value] if isinstance(value, str) else value
        if (entry.staves and not entry.partial) or entry.same_as or entry.multirest:
            given = dict.fromkeys(range(len(staff_ids)), [f"={entry.same_as}"] if entry.same_as else []) | given
        texts[entry.bar] = texts.get(entry.bar, {}) | given
        for number in range(entry.bar + 1, entry.bar + (entry.multirest or 1)):
            texts[number] = {staff: [] for staff in range(len(staff_ids))}
    staff_texts.by_bar = {
        bar: {staff: _plain_text(*voices) for staff, voices in row.items()} for bar, row in texts.items()
    }
    references = {
        (bar, staff): texts[bar][staff] for bar, row in staff_texts.by_bar.items() for staff in row if not row[staff]
    }
    staff_parts = [part for part in parts for _ in part.staves]
    for place in list(references):
        _resolve(place, references, staff_texts, staff_parts, problems)
    return staff_texts


def _resolve(
    place: tuple[int, int],
    references: dict[tuple[int, int], list[str]],
    staff_texts: StaffTexts,
    staff_parts: list[Part],
    problems: list[Finding],
) -> None:
    """Follows the chain of references from `place`, taking them out of `references`, and fills it in backwards."""
    chain: dict[tuple[int, int], tuple[list[str], _Reference]] = {}
    while voices := references.pop(place, None):
        try:
            reference = _reference(voices[0].strip(), place, staff_texts)
            target = reference.source
            if target[1] not in staff_texts.by_bar.get(target[0], ()):
                raise ValueError(f"copies bar {target[0]}, which is not written; write that first, or the notes here")
            if target in chain or target == place:
                raise ValueError("copies itself, directly or through other bars; write the notes in one of them")
        except ValueError as error:
            problems.append(Finding(str(error), place[0], staff_texts.staff_ids[place[1]], token=voices[0][:40]))
            break
        chain[place], place = (voices, reference), target
    for (bar, staff), (voices, ((source_bar, source_staff), notes_only, is_written)) in reversed(chain.items()):
        if not (source := staff_texts.by_bar[source_bar][source_staff]):
            continue
        own, other = staff_parts[staff].instrument, staff_parts[source_staff].instrument
        is_pitched = not own.kit and not other.kit
        transposes = is_pitched and staff != source_staff and not is_written
        copied = tuple(
            VoiceText(
                voice.text, True, notes_only or voice.notes_only, transposes or (is_pitched and voice.takes_pitches)
            )
            for voice in source.voices
        )
        staff_texts.by_bar[bar][staff] = _staff_text(
            (*copied, *map(VoiceText, voices[1:])), voices[0].strip() == BAR_REPEAT
        )
        if any(voice.takes_pitches for voice in copied):
            staff_texts.copies.append(Copy(bar, staff, source_bar, source_staff, copied, transposes))
        if is_pitched and is_written and (own.transposition.chromatic - other.transposition.chromatic) % 12:
            message = (
                f"takes the letters of {staff_texts.staff_ids[source_staff]}, which sound as other notes here; "
                "to keep the pitches, remove `written`"
            )
            problems.append(
                Finding(message, bar, staff_texts.staff_ids[staff], token=voices[0][:40], severity="warning")
            )


def _reference(text: str, place: tuple[int, int], staff_texts: StaffTexts) -> _Reference:
    if text == BAR_REPEAT:
        return _Reference((place[0] - 1, place[1]), True, False)
    found = REFERENCE.fullmatch(text)
    if not found or not (found["bar"] or found["staff"]):
        raise ValueError("write =12 for bar 12 of this staff, =12:vn1 or =vn1 for another staff, or =12 notes")
    if found["staff"] and found["staff"] not in staff_texts.staff_numbers:
        raise ValueError(unknown_staff(found["staff"], staff_texts.staff_ids))
    staff = staff_texts.staff_numbers[found["staff"]] if found["staff"] else place[1]
    return _Reference((int(found["bar"] or place[0]), staff), bool(found["notes"]), bool(found["written"]))
