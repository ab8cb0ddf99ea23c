"""A score's music in one form, whichever program wrote it, so that equal music compares as equal.

The form is made of plain tuples. It evens out what programs state in different ways: the order of a chord's notes and
marks, slur labels, hidden padding, default beams, and the side of a barline on which a clef, key or line's end stands.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from scorewright.core.instruments.instrument import Drum
from scorewright.core.language.marks import format_mark
from scorewright.core.language.printer import format_staff_bar, printed_pitch
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.pitch import pitch_name
from scorewright.core.notation.signs import Metre, parse_clef, parse_key
from scorewright.core.notation.time import Ticks, beam_count, format_beat, format_wholes
from scorewright.core.rules.beams import default_beams
from scorewright.core.rules.boundaries import opening_signs
from scorewright.core.score.model import (
    Bar,
    Beam,
    Direction,
    Event,
    Grace,
    Lyric,
    Note,
    Part,
    Score,
    StaffBar,
    Tuplet,
    Unmodelled,
)

_ENGRAVING = ("stem", "at")
# These hold for every staff, whichever one carries them.
_SYSTEM_MARKS = ("tempo", "rehearsal")
_PADDING = [Mark("hidden")]


class CanonicalNote(NamedTuple):
    """A `Note` as a value. The first fields sort a chord from the bottom up."""

    midi: float
    step: str
    octave: int
    alter: float
    accidental: str
    enclosure: str
    shift: int
    tie: bool
    ends_tie: bool
    staff: int
    drum: Drum | None
    marks: tuple[Mark, ...]


class CanonicalTuplet(NamedTuple):
    # Counts the tuplets of its voice, which tells two alike groups from one long one.
    number: int
    actual: int
    normal: int
    style: str
    strokes: int


class CanonicalEvent(NamedTuple):
    """An `Event` as a value. A mark that every note of a chord has is the chord's."""

    onset: Ticks
    length: Ticks
    value: str
    dots: int
    notes: tuple[CanonicalNote, ...]
    grace: Grace
    cue: bool
    tuplets: tuple[CanonicalTuplet, ...]
    # "" where it can have no beam.
    beam: Beam
    marks: tuple[Mark, ...]
    lyrics: tuple[Lyric, ...]


class CanonicalStaff(NamedTuple):
    """One staff in one bar."""

    voices: tuple[tuple[CanonicalEvent, ...], ...]
    directions: tuple[Direction, ...]
    # In force as the bar starts.
    clef: str
    key: str
    repeats_bar: bool
    unmodelled: tuple[Unmodelled, ...]

    def sounds(self) -> tuple[tuple[Ticks, Ticks, str, bool], ...]:
        """Each note's onset, length (0 for a grace note), pitch and whether it is tied on, in any voice."""
        sounds = (
            (event.onset, 0 if event.grace else event.length, sound_of(note), note.tie)
            for events in self.voices
            for event in events
            for note in event.notes
        )
        return tuple(sorted(sounds))


class CanonicalBar(NamedTuple):
    """What a bar has for all its staves."""

    metre: Metre
    shows_metre: bool
    length: Ticks
    # The rest, by the names that a plan gives them.
    fields: dict[str, str]


class CanonicalScore:
    """Works out each bar when it is first asked for, and leaves the score as it is. Bars and staves count from 0."""

    def __init__(self, score: Score) -> None:
        self.score = score
        self._parts = [part for part in score.parts for _ in part.staves]
        self._openings = [opening_signs(score, staff) for staff in range(score.staff_count)]
        self._bars: dict[int, CanonicalBar] = {}
        self._staves: dict[tuple[int, int], CanonicalStaff] = {}

    def bar(self, index: int) -> CanonicalBar:
        if index not in self._bars:
            bar = self.score.bars[index]
            fields = _fields(bar, is_last=bar is self.score.bars[-1])
            self._bars[index] = CanonicalBar(bar.metre, bar.shows_metre, bar.length, fields)
        return self._bars[index]

    def staff(self, index: int, staff: int) -> CanonicalStaff:
        if (index, staff) not in self._staves:
            self._staves[index, staff] = self._staff(index, staff)
        return self._staves[index, staff]

    def text(self, index: int, staff: int, pitch: Callable[[Note], str] = printed_pitch) -> str:
        """A staff's bar in the plan's language, with " & " between voices. Stems, beams and sides are left out."""
        bar, music = self.score.bars[index], self.staff(index, staff)
        voices = [_without_engraving(events) for events in music.voices if events]
        if bar.pickup and len(voices) == 1 and _is_one_plain_rest(voices[0], bar):
            voices = []
        directions = [direction for direction in music.directions if direction.mark.name not in _SYSTEM_MARKS]
        return " & ".join(format_staff_bar(StaffBar(voices, directions), bar, pitch))

    def _staff(self, index: int, staff: int) -> CanonicalStaff:
        bars = self.score.bars
        staff_bar = bars[index].staves[staff]
        # A file may leave the bar under a repeat sign empty.
        source = index
        while source and bars[source].staves[staff].repeats_bar and not bars[source].staves[staff].has_notes:
            source -= 1
        voices = [_voice(events, bars[source], self._parts[staff]) for events in bars[source].staves[staff].voices]
        while voices and not voices[-1]:
            voices.pop()
        clef, key = self._openings[staff][index]
        clef, key = _sign("clef", clef), _sign("key", key)
        directions = _directions(bars[index], staff, {"clef": clef, "key": key}) if staff_bar.directions else []
        for onset, mark in bars[index + 1].staves[staff].directions if index + 1 < len(bars) else ():
            if not onset and mark.ends_line:
                directions.append(Direction(bars[index].length, Mark(mark.name)))
        directions.sort()
        return CanonicalStaff(tuple(voices), tuple(directions), clef, key, staff_bar.repeats_bar, staff_bar.unmodelled)


def sound_of(note: Note | CanonicalNote) -> str:
    """The pitch's name, with the drum's key, since two drums may share a position and a notehead."""
    name = pitch_name(note.step, note.alter, note.octave)
    return f"{name}(drum {note.drum.key})" if note.drum else name


def _fields(bar: Bar, is_last: bool) -> dict[str, str]:
    usual_barline = "final" if is_last else "single"
    fields = {
        "length": "" if bar.length == bar.metre.length else format_wholes(bar.length),
        "repeat": bar.repeat,
        "times": str(bar.repeat_times) if bar.repeat_times > 2 else "",
        "volta": bar.volta,
        "barline": "" if bar.repeat_times or bar.barline == usual_barline else bar.barline,
        "sign": ", ".join(sorted(bar.signs)),
        "jump": ", ".join(sorted(bar.jumps)),
        "movement": "" if bar.movement is None or bar.number == 1 else bar.movement or "untitled",
        "text_below": " / ".join(" ".join(bar.text_below).split("\n")),
    }
    if directions := sorted(
        d for staff_bar in bar.staves for d in staff_bar.directions if d.mark.name in _SYSTEM_MARKS
    ):
        for name in _SYSTEM_MARKS:
            texts = (_placed_words(direction, bar) for direction in directions if direction.mark.name == name)
            fields[name] = ", ".join(dict.fromkeys(texts))
    return {name: value for name, value in fields.items() if value}


def _placed_words(direction: Direction, bar: Bar) -> str:
    words = re.sub(r" ?= ?", "=", " ".join(direction.mark.value.split()))
    return f"{words} @{format_beat(direction.onset, bar.metre.beat)}" if direction.onset else words


@lru_cache(maxsize=256)
def _sign(name: str, value: str) -> str:
    """One spelling for each clef and key."""
    if name == "key":
        return str(replace(parse_key(value), mode=""))
    return str(parse_clef(value)).replace("unstated", "treble")


def _directions(bar: Bar, staff: int, in_force: dict[str, str]) -> list[Direction]:
    """Leaves out a clef or key at a barline, and the end of a line that covers nothing of this bar."""
    directions = []
    for onset, mark in sorted(bar.staves[staff].directions, key=lambda direction: direction.onset):
        if mark.name not in in_force:
            if onset or not mark.ends_line:
                directions.append(Direction(onset, Mark(mark.name, mark.value)))
        elif 0 < onset < bar.length and (value := _sign(mark.name, mark.value)) != in_force[mark.name]:
            in_force[mark.name] = value
            directions.append(Direction(onset, Mark(mark.name, value)))
    return directions


def _voice(events: list[Event], bar: Bar, part: Part) -> tuple[CanonicalEvent, ...]:
    beams = [event.beam for event in events]
    if any([beam_count(event.value) for event in events]):  # noqa: C419 - a list is quicker for so few
        beams = default_beams(events, beams, bar, part.manual_beams)
    tuplets: dict[Tuplet, CanonicalTuplet] = {}
    return tuple(
        [
            _event(event, beam, tuplets)
            for event, beam in zip(events, beams, strict=True)
            if event.notes or event.marks != _PADDING or event.tuplets or event.lyrics
        ]
    )


def _event(event: Event, beam: Beam, known: dict[Tuplet, CanonicalTuplet]) -> CanonicalEvent:
    marks = event.marks
    shared: Iterable[Mark] = ()
    if event.notes and event.notes[0].marks:
        shared = set(event.notes[0].marks).intersection(*(note.marks for note in event.notes))
        marks = [*marks, *shared.difference(marks)]
    notes = [_note(note, shared) for note in event.notes]
    if len(notes) > 1:
        notes.sort(key=lambda note: note[:2])
    for tuplet in event.tuplets:
        if tuplet not in known:
            known[tuplet] = CanonicalTuplet(len(known), tuplet.actual, tuplet.normal, tuplet.style, tuplet.strokes)
    return CanonicalEvent(
        event.onset,
        event.length,
        event.value,
        event.dots,
        tuple(notes),
        event.grace,
        event.cue,
        tuple(map(known.__getitem__, event.tuplets)) if event.tuplets else (),
        beam if notes and beam_count(event.value) else "",
        _marks(marks) if marks else (),
        event.lyrics,
    )


def _note(note: Note, chord_marks: Iterable[Mark]) -> CanonicalNote:
    return CanonicalNote(
        note.midi,
        note.step,
        note.octave,
        note.alter,
        note.accidental,
        note.enclosure,
        note.shift,
        note.tie,
        note.tied_from is not None,
        note.staff,
        note.drum,
        _marks(mark for mark in note.marks if mark not in chord_marks) if note.marks else (),
    )


def _marks(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """A slur's value only pairs its ends, and changes with every slur that is added before it."""
    return tuple(sorted([Mark(m.name, "", m.side) if m.is_slur else m for m in marks]))


def _is_one_plain_rest(events: list[Event], bar: Bar) -> bool:
    """A staff that rests through a pickup is built with a rest of that length."""
    return len(events) == 1 and events[0].length == bar.length and not (events[0].notes or events[0].marks)


def _without_engraving(events: Iterable[CanonicalEvent]) -> list[Event]:
    """The events as the model's again, for printing."""

    def plain(marks: Iterable[Mark]) -> list[Mark]:
        return sorted((Mark(m.name, m.value) for m in marks if m.name not in _ENGRAVING), key=format_mark)

    tuplets = {tuplet: Tuplet(*tuplet[1:]) for event in events for tuplet in event.tuplets}
    voice = []
    for event in events:
        copy = Event(event.onset, event.length, event.value, event.dots, [], event.grace, event.cue)
        copy.notes = [Note(*n[1:8], staff=n.staff, drum=n.drum, marks=plain(n.marks)) for n in event.notes]
        copy.tuplets = tuple(tuplets[tuplet] for tuplet in event.tuplets)
        copy.marks, copy.lyrics = plain(event.marks), event.lyrics
        voice.append(copy)
    return voice
