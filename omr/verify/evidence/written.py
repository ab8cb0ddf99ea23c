"""Where the plan says that each of its notes is printed."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from scorewright.core.notation.pitch import staff_step
from scorewright.core.notation.signs import Clef, Key, parse_clef, parse_key
from scorewright.core.notation.time import format_beat
from scorewright.core.score.model import Bar, Event, Note, Part, Score

# A bar's number, and a staff from 0.
Place = tuple[int, int]
# A bar's number, an onset, and a grace note's place before that onset's other notes.
Moment = tuple[int, int, int]


@dataclass(eq=False, slots=True)
class WrittenNote:
    note: Note
    event: Event
    bar: Bar
    part: Part
    # The staff that it is drawn on, and the one whose voice it is in.
    staff: int
    home: int
    voice: int
    # Among the notes and chords of its voice, from 1.
    number: int
    moment: Moment
    clef: Clef
    key: Key
    # Lines and spaces above C0 as it is printed, so without an 8va line's shift.
    height: int = field(init=False)

    def __post_init__(self) -> None:
        self.height = staff_step(self.note.step, self.note.octave - self.note.shift)

    @property
    def step(self) -> int:
        """How many lines and spaces the note lies above the middle line."""
        return self.height - self.clef.middle_step

    @property
    def place(self) -> Place:
        return self.bar.number, self.staff

    @property
    def label(self) -> str:
        """Its place in the plan's text, as in "voice 2, note 3"."""
        words = f"note {self.number}"
        if len(self.bar.staves[self.home].voices) > 1:
            words = f"voice {self.voice + 1}, {words}"
        if self.home != self.staff:
            words = f"written in {self.part.staff_ids[self.home - self.part.first_staff]}, {words}"
        return words

    @property
    def place_words(self) -> str:
        """Its place in its bar for a musician, as in "voice 2, beat 3"."""
        words = f"beat {format_beat(self.event.onset, self.bar.metre.beat)}"
        if self.event.grace:
            words = f"grace note at {words}"
        return f"voice {self.voice + 1}, {words}" if len(self.bar.staves[self.home].voices) > 1 else words

    @property
    def is_filled(self) -> bool:
        return self.event.value not in ("2", "1", "breve", "long", "maxima")


def written_notes(score: Score) -> dict[Place, list[WrittenNote]]:
    """The score's visible notes, by the bar and staff that they are drawn on, in order of time."""
    found: dict[Place, list[WrittenNote]] = defaultdict(list)
    for part in score.parts:
        signs = {staff: (clef, Key()) for staff, clef in zip(part.staves, part.clefs, strict=True)}
        for bar in score.bars:
            changes = {staff: _sign_changes(bar, staff, *signs[staff]) for staff in part.staves}
            signs = {staff: each[-1][1:] for staff, each in changes.items()}
            for home in part.staves:
                for voice in range(len(bar.staves[home].voices)):
                    for note in _voice(bar, part, home, voice, changes):
                        found[note.place].append(note)
    for notes in found.values():
        notes.sort(key=lambda note: note.moment)
    return dict(found)


def columns_of(notes: list[WrittenNote]) -> list[list[WrittenNote]]:
    return [list(column) for _, column in groupby(notes, lambda note: note.moment)]


_Changes = list[tuple[int, Clef, Key]]


def _sign_changes(bar: Bar, staff: int, clef: Clef, key: Key) -> _Changes:
    changes = [(-1, clef, key)]
    for onset, mark in bar.staves[staff].directions:
        if mark.name in ("clef", "key"):
            clef = parse_clef(mark.value) if mark.name == "clef" else clef
            key = parse_key(mark.value) if mark.name == "key" else key
            changes.append((onset, clef, key))
    return changes


def _voice(bar: Bar, part: Part, home: int, voice: int, changes: dict[int, _Changes]) -> list[WrittenNote]:
    events, found, number = bar.staves[home].voices[voice], [], 0
    for position, event in enumerate(events):
        number += bool(event.notes)
        rank = 0
        while event.grace and position - rank < len(events) and events[position - rank].grace:
            rank -= 1
        moment, onset = (bar.number, event.onset, rank), event.onset - (event.grace == "after")
        for note in event.notes:
            if any(mark.name == "hidden" or mark[:2] == ("head", "none") for mark in (*event.marks, *note.marks)):
                continue
            staff = part.first_staff + note.staff - 1 if note.staff else home
            _, clef, key = next(change for change in reversed(changes[staff]) if change[0] <= onset)
            found.append(WrittenNote(note, event, bar, part, staff, home, voice, number, moment, clef, key))
    return found
