"""A score's music in one form, whichever program wrote it, so that bars can be compared. The score is left as it is.

Stems, beams, the side that a mark is on and the height of a rest are engraving, and are left out.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from scorewright.core.language.marks import format_mark
from scorewright.core.language.printer import format_staff_bar
from scorewright.core.notation.marks import MARKS, Mark
from scorewright.core.notation.signs import Clef, parse_clef, parse_key
from scorewright.core.notation.time import WHOLE, Ticks, format_beat
from scorewright.core.score.model import Bar, Direction, Event, Note, Score, StaffBar

_ENGRAVING = ("stem", "at")
# They hold for every staff, whichever one carries them.
_OF_THE_BAR = ("tempo", "rehearsal")
_HIDDEN = Mark("hidden")


@dataclass(slots=True)
class StaffDigest:
    bar: Bar
    music: StaffBar
    # In the plan's language, the voices parted by " & ".
    text: str
    # Onset, length (0 for a grace note), pitch and whether it is tied on.
    notes: list[tuple[Ticks, Ticks, str, bool]]
    # In force as the bar starts.
    clef: str
    key: str

    def text_with_every_sound(self) -> str:
        return _text(format_staff_bar(self.music, self.bar, _sound_of))


def _sound_of(note: Note) -> str:
    """Two drums may share a position and a notehead."""
    return f"{note.name}(drum {note.drum.key})" if note.drum else note.name


def digest_staves(score: Score) -> list[list[StaffDigest]]:
    """By staff, then by bar."""
    return [
        _digest_staff(score.bars, staff, clef)
        for part in score.parts
        for staff, clef in zip(part.staves, part.clefs, strict=True)
    ]


def bar_fields(bar: Bar, is_last: bool) -> dict[str, str]:
    """What the bar has for all its staves, but for the metre, by the names that a plan gives them."""
    wholes = Fraction(bar.length, WHOLE)
    repeats = {(True, True): "both", (True, False): "start", (False, True): "end"}
    usual_barline = "final" if is_last else "single"
    fields = {
        "length": f"{wholes.numerator}/{wholes.denominator}" * (bar.length != bar.metre.length),
        "repeat": repeats.get((bar.repeat_start, bool(bar.repeat_times)), ""),
        "times": str(bar.repeat_times) * (bar.repeat_times > 2),
        "volta": bar.volta,
        "barline": "" if bar.repeat_times or bar.barline == usual_barline else bar.barline,
        "sign": ", ".join(sorted(bar.signs)),
        "jump": ", ".join(sorted(bar.jumps)),
        "movement": "" if bar.movement is None or bar.number == 1 else bar.movement or "untitled",
    }
    directions = sorted({d for staff_bar in bar.staves for d in staff_bar.directions if d.mark.name in _OF_THE_BAR})
    for name in _OF_THE_BAR:
        texts = (
            f"{_tidy(mark.value)}{f' @{format_beat(onset, bar.metre.beat)}' * bool(onset)}"
            for onset, mark in directions
            if mark.name == name
        )
        fields[name] = ", ".join(dict.fromkeys(texts))
    return {name: value for name, value in fields.items() if value}


def _tidy(words: str) -> str:
    return re.sub(r" ?= ?", "=", " ".join(words.split()))


def _digest_staff(bars: list[Bar], staff: int, clef: Clef) -> list[StaffDigest]:
    in_force = {"clef": _sign(Mark("clef", str(clef))), "key": "0"}
    digests: list[StaffDigest] = []
    for index, bar in enumerate(bars):
        staff_bar, opening, directions = bar.staves[staff], dict(in_force), []
        for onset, mark in sorted(staff_bar.directions, key=lambda direction: direction.onset):
            if mark.name in in_force:
                value = _sign(mark)
                if not onset:
                    opening[mark.name] = value
                elif onset < bar.length and value != in_force[mark.name]:
                    directions.append(Direction(onset, Mark(mark.name, value)))
                in_force[mark.name] = value
            elif mark.name not in _OF_THE_BAR and (onset or not _ends_a_line(mark)):
                directions.append(Direction(onset, mark._replace(side="")))
        # A line may be said to end on either side of a barline.
        for following in bars[index + 1 : index + 2]:
            ends = (mark for onset, mark in following.staves[staff].directions if not onset and _ends_a_line(mark))
            directions += [Direction(bar.length, Mark(mark.name)) for mark in ends]
        voices = [kept for events in staff_bar.voices if (kept := [_event(e) for e in events if not _is_padding(e)])]
        if bar.pickup and _is_one_plain_rest(voices, bar):
            voices = []
        if staff_bar.repeats_bar and digests and not any(event.notes for events in voices for event in events):
            voices = digests[-1].music.voices
        music = StaffBar(voices, sorted(directions))
        notes = sorted(
            (event.onset, 0 if event.grace else event.length, _sound_of(note), note.tie)
            for events in voices
            for event in events
            for note in event.notes
        )
        digests.append(StaffDigest(bar, music, _text(format_staff_bar(music, bar)), notes, **opening))
    return digests


def _sign(mark: Mark) -> str:
    if mark.name == "key":
        return str(replace(parse_key(mark.value), mode=""))
    return str(parse_clef(mark.value)).replace("unstated", "treble")


def _ends_a_line(mark: Mark) -> bool:
    return MARKS[mark.name].group == "line-end"


def _is_one_plain_rest(voices: list[list[Event]], bar: Bar) -> bool:
    """A staff that rests through a pickup is built with a rest of that length."""
    events = [event for events in voices for event in events]
    return len(events) == 1 and events[0].length == bar.length and not (events[0].notes or events[0].marks)


def _is_padding(event: Event) -> bool:
    return not event.notes and event.marks == [_HIDDEN] and not event.tuplets and not event.lyrics


def _event(event: Event) -> Event:
    """A mark that every note of a chord has is the chord's."""
    shared = set(event.notes[0].marks).intersection(*(note.marks for note in event.notes)) if event.notes else set()
    notes = [_note(note, shared) for note in sorted(event.notes, key=lambda note: (note.midi, note.step))]
    marks = _marks([*event.marks, *shared.difference(event.marks)])
    return Event(
        event.onset, event.length, event.value, event.dots, notes, event.grace, event.cue, event.tuplets,
        marks=marks, lyrics=event.lyrics,
    )  # fmt: skip


def _note(note: Note, shared: set[Mark]) -> Note:
    return replace(note, marks=_marks(mark for mark in note.marks if mark not in shared)) if note.marks else note


def _marks(marks: Iterable[Mark]) -> list[Mark]:
    """A slur's value only pairs its ends, and changes with every slur that is added before it."""
    plain = (Mark(m.name, "" if MARKS[m.name].tag == "slur" else m.value) for m in marks if m.name not in _ENGRAVING)
    return sorted(plain, key=format_mark)


def _text(voices: list[str]) -> str:
    return " & ".join(voices)
