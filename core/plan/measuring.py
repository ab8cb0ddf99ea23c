"""The checks that need only one bar: that its text can be read, and that it adds up."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from scorewright.core.findings import Finding
from scorewright.core.language.parser import Fault, Voice, parse_voice
from scorewright.core.notation.time import WHOLE, Ticks, format_beat, format_count
from scorewright.core.plan.bar_fields import UNMEASURED
from scorewright.core.plan.staff_texts import StaffText
from scorewright.core.score.model import MAX_VOICES, Bar


class Measured(NamedTuple):
    end: Ticks
    has_events: bool
    has_notes: bool
    rests_whole_bar: bool
    last_direction: Ticks
    faults: tuple[Fault, ...]


# The voices that measuring has parsed, which building then takes instead of parsing them again.
Parsed = dict[tuple[str, Ticks], Voice]
_measured: dict[tuple[str, Ticks], Measured] = {}
# Staff texts known to fill a bar of that beat and length.
_fitting: set[tuple[StaffText, Ticks, Ticks]] = set()
_MAX_CACHED = 100_000


def measure(text: str, beat: Ticks, parsed: Parsed) -> Measured:
    """The result is cached, so that a server checks a whole plan after each patch without reading it all again."""
    if (found := _measured.get((text, beat))) is None:
        if len(_measured) > _MAX_CACHED:
            _measured.clear()
            _fitting.clear()
        voice = parsed[text, beat] = parse_voice(text, beat)
        found = _measured[text, beat] = Measured(
            voice.end,
            bool(voice.events),
            any(event.notes for event in voice.events),
            voice.rests_whole_bar,
            max([direction.onset for direction in voice.directions], default=0),
            tuple(voice.faults),
        )
    return found


def measure_bar(
    bar: Bar, row: list[StaffText | None], staff_ids: list[str], parsed: Parsed, problems: list[Finding]
) -> set[int]:
    """Set the bar's length, report its faults, and return the staves that have any."""
    beat = bar.metre.beat
    staves = {
        staff: (staff_text, [measure(voice.text, beat, parsed) for voice in staff_text.voices])
        for staff, staff_text in enumerate(row)
        if staff_text and (staff_text, beat, bar.length) not in _fitting
    }
    is_free = bar.length == UNMEASURED
    if is_free:
        voices = [voice for _, voices in staves.values() for voice in voices]
        bar.length = max((voice.end for voice in voices if not voice.faults), default=0)
        if not bar.length and staves and bar.metre.terms and not any(voice.faults for voice in voices):
            problems.append(
                Finding("has no notes to take its length from; write a rest with its value, as r/4", bar.number)
            )
        bar.length = bar.length or bar.metre.length or WHOLE
    faulty = set()
    for staff, (staff_text, voices) in staves.items():
        for message, voice, token in _faults(bar, staff_text, voices, is_free):
            problems.append(Finding(message, bar.number, staff_ids[staff], voice, token))
            faulty.add(staff)
        if staff not in faulty:
            _fitting.add((staff_text, beat, bar.length))
    return faulty


def _faults(
    bar: Bar, staff_text: StaffText, voices: list[Measured], is_free: bool
) -> Iterator[tuple[str, int | None, str | None]]:
    if len(voices) > MAX_VOICES and sum(voice.has_events for voice in voices) > MAX_VOICES:
        yield f"has more than {MAX_VOICES} voices; join two into chords, or move one with !staff:2", None, None
    for index, voice in enumerate(voices):
        number = index + 1 if len(voices) > 1 else None
        if voice.faults and staff_text.voices[index].copied:
            yield "copies a bar that has an error; mend that one", None, None
        elif voice.faults:
            yield from ((fault.message, number, fault.token) for fault in voice.faults)
        elif voice.end > bar.length:
            yield _misfit(bar, staff_text.voices[index].text, voice.end, is_free), number, None
        elif voice.last_direction > bar.length:
            yield f"a mark lies after the bar's end, which is @{format_beat(bar.length, bar.metre.beat)}", number, None
    longest = max(range(len(voices)), key=lambda index: voices[index].end, default=None)
    if longest is None or voices[longest].end >= bar.length:
        return
    if any(voice.has_events for voice in voices) and not any(v.faults or v.rests_whole_bar for v in voices):
        number = longest + 1 if len(voices) > 1 else None
        yield _misfit(bar, staff_text.voices[longest].text, voices[longest].end, is_free), number, None


def _misfit(bar: Bar, text: str, end: Ticks, is_free: bool) -> str:
    beat = bar.metre.beat
    wanted = "where the longest staff has" if is_free else "in a bar of"
    counts = f"{format_count(end, beat)} beats {wanted} {format_count(bar.length, beat)} (beat = 1/{WHOLE // beat})"
    if end > bar.length:
        remedy = "look for a dot too many, a missed flag or tuplet, or a second voice"
    elif bar.number == 1 and not is_free:
        remedy = 'for a pickup add "length": "pickup"'
    else:
        remedy = 'look for a missed dot, note or rest. If the page is so, end with s/4, or give the bar a "length"'
    return f"{counts}; {remedy}. Notes start at {_onsets(text, beat)}"


@lru_cache(maxsize=256)
def _onsets(text: str, beat: Ticks) -> str:
    events = [event for event in parse_voice(text, beat).events if not event.grace]
    return " ".join(f"@{format_beat(event.onset, beat)}" for event in events[:40])
