"""Filling a bar's staves from their text and from the bar's own fields."""

from collections.abc import Iterable, Iterator

from scorewright.core.findings import Finding
from scorewright.core.language.marks import check_value
from scorewright.core.language.parser import END_OF_BAR, parse_voice
from scorewright.core.notation.marks import LINE_ENDS, OCTAVE_SHIFTS, Mark
from scorewright.core.plan.measuring import Parsed
from scorewright.core.plan.schema import PlanBar
from scorewright.core.plan.staff_texts import StaffText, StaffTexts, unknown_staff
from scorewright.core.score.model import Bar, Direction, Event, Part, StaffBar

EVERY_STAFF = "*"
MARK_FIELDS = ("key", "tempo", "rehearsal", "doubt", "misprint")
_NEVER_COPIED = ("clef", "key", "instrument", "rehearsal", "doubt", "misprint")


def build_staff_bar(staff_text: StaffText, bar: Bar, parsed: Parsed) -> StaffBar:
    staff_bar = StaffBar(repeats_bar=staff_text.repeats_bar)
    for text, copied, notes_only, takes_pitches in staff_text.voices:
        voice = parsed.pop((text, bar.metre.beat), None) or parse_voice(text, bar.metre.beat)
        if copied:
            strip_copy(voice.directions, voice.events, notes_only)
        for note in (note for event in voice.events for note in event.notes) if takes_pitches else ():
            # A fret gets its pitch on the staff that it is copied from, so this staff needs no strings.
            note.step = note.step or "C"
        if voice.rests_whole_bar:
            voice.events[0].length = bar.length
        # An empty string keeps the place of a voice; one that holds only marks does not.
        if voice.events or not text.strip():
            staff_bar.voices.append(voice.events)
        staff_bar.directions += [
            Direction(bar.length, d.mark) if d.onset == END_OF_BAR else d for d in voice.directions
        ]
    while staff_bar.voices and not staff_bar.voices[-1]:
        staff_bar.voices.pop()
    return staff_bar


def strip_copy(directions: list[Direction], events: Iterable[Event], notes_only: bool) -> None:
    def is_kept(name: str) -> bool:
        moves_pitch = name in OCTAVE_SHIFTS or name == LINE_ENDS["8va"]
        return moves_pitch or not (notes_only or name in _NEVER_COPIED)

    directions[:] = [direction for direction in directions if is_kept(direction.mark.name)]
    for event in events if notes_only else ():
        event.lyrics = ()


def lasting_directions(staff_text: StaffText, bar: Bar) -> list[Direction]:
    """The clefs, keys and 8va lines of a staff's bar that is otherwise left out, since they govern later bars."""
    directions = build_staff_bar(staff_text, bar, {}).directions
    return [
        Direction(min(onset, bar.length), mark)
        for onset, mark in directions
        if mark.name in ("clef", "key", "instrument", "8-end", *OCTAVE_SHIFTS)
    ]


def bar_directions(
    entry: PlanBar, parts: list[Part], staff_texts: StaffTexts, problems: list[Finding]
) -> Iterator[tuple[int, Mark]]:
    """The fields of a bar that become marks at its start, each with its staff."""
    for name in MARK_FIELDS:
        if not (value := getattr(entry, name)):
            continue
        try:
            if isinstance(value, str):
                value = {EVERY_STAFF if name == "key" else staff_texts.staff_ids[0]: value}
            for staff, text in _by_staff(value, parts, staff_texts).items():
                check_value(name, text)
                yield staff, Mark(name, text)
        except ValueError as error:
            problems.append(Finding(f"{name}: {error}", entry.bar))


def _by_staff(values: dict[str, str], parts: list[Part], staff_texts: StaffTexts) -> dict[int, str]:
    """A staff's own value outranks its part's, and that outranks "*"."""
    part_staves = {part.id: part.staves for part in parts}
    for name in values:
        if name != EVERY_STAFF and name not in part_staves and name not in staff_texts.staff_numbers:
            raise ValueError(unknown_staff(name, staff_texts.staff_ids))
    found: dict[int, str] = {}
    if EVERY_STAFF in values:
        pitched = (part for part in parts if not part.instrument.kit)
        found = {staff: values[EVERY_STAFF] for part in pitched for staff in part.staves}
    found |= {staff: text for name, text in values.items() for staff in part_staves.get(name, ())}
    return found | {
        staff_texts.staff_numbers[name]: values[name] for name in values if name in staff_texts.staff_numbers
    }
