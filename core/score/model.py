"""A score with every pitch and time worked out. Plans and MusicXML are both read into it and written from it."""

from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from scorewright.core.instruments.instrument import Drum, Instrument
from scorewright.core.notation.chord_names import Naming
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.pitch import midi_number, pitch_name
from scorewright.core.notation.signs import Clef, Metre
from scorewright.core.notation.time import Ticks, value_of
from scorewright.core.score.source_layout import PageGeometry

MAX_BARS = 10_000
MAX_PARTS = 128
MAX_VOICES = 4
MAX_PART_STAVES = 4
MAX_COLUMN_CHARACTERS = 20_000
# With their MusicXML names.
BARLINES = {
    "single": "regular",
    "double": "light-light",
    "final": "light-heavy",
    "dashed": "dashed",
    "dotted": "dotted",
    "heavy": "heavy",
    "heavy-light": "heavy-light",
    "heavy-heavy": "heavy-heavy",
    "tick": "tick",
    "short": "short",
    "none": "none",
}

Grace = Literal["", "grace", "slash", "after"]
# "" is left to the default beaming, and "none" is a flag.
Beam = Literal["", "begin", "continue", "end", "none"]


@dataclass(slots=True, eq=False)
class Note:
    # Written pitch, but moved by `shift` octaves under an 8va line. The step is "" until a fret is given its pitch.
    step: str
    octave: int
    alter: float = 0
    # The sign printed at this note, and "(" or "[" if it is enclosed.
    accidental: str = ""
    enclosure: str = ""
    shift: int = 0
    tie: bool = False
    tied_from: "Note | None" = None
    # The staff of its part that it is drawn on, from 1, or 0 for the staff that its voice is on.
    staff: int = 0
    drum: Drum | None = None
    marks: list[Mark] = field(default_factory=list)

    @property
    def midi(self) -> float:
        return midi_number(self.step, self.alter, self.octave)

    @property
    def name(self) -> str:
        return pitch_name(self.step, self.alter, self.octave)


@dataclass(slots=True, eq=False)
class Tuplet:
    """One tuplet group. Its events share this object."""

    actual: int
    normal: int
    # "h" hides the number and bracket, "b" forces a bracket, "n" shows the number alone.
    style: str = ""
    # Above 0, the group is a tremolo between two notes, with this many beams.
    strokes: int = 0


class Lyric(NamedTuple):
    verse: int
    # More than one where syllables are elided onto one note.
    syllables: tuple[str, ...]
    # A hyphen or a melisma line follows.
    hyphen: bool = False
    extends: bool = False
    # Printed above the staff.
    above: bool = False


@dataclass(slots=True, eq=False)
class Event:
    """A note, a chord or a rest. A whole-bar rest has the value ""."""

    onset: Ticks
    length: Ticks
    value: str
    dots: int = 0
    notes: list[Note] = field(default_factory=list)
    grace: Grace = ""
    cue: bool = False
    # Outermost first.
    tuplets: tuple[Tuplet, ...] = ()
    beam: Beam = ""
    marks: list[Mark] = field(default_factory=list)
    lyrics: tuple[Lyric, ...] = ()
    # As typed, for messages.
    token: str = ""

    @property
    def end(self) -> Ticks:
        return self.onset + self.length

    @property
    def all_marks(self) -> list[Mark]:
        """Its own, then those of its notes."""
        return [*self.marks, *(mark for note in self.notes for mark in note.marks)]


class Direction(NamedTuple):
    onset: Ticks
    mark: Mark


class Unmodelled(NamedTuple):
    """Something that a file has and this model cannot hold, kept only so that two files can be compared."""

    what: str
    # As in a plan; "" for the whole bar.
    beat: str
    # In the file's own terms.
    content: str


@dataclass(slots=True)
class StaffBar:
    """One staff in one bar. With no voices, the staff rests."""

    voices: list[list[Event]] = field(default_factory=list)
    directions: list[Direction] = field(default_factory=list)
    _: KW_ONLY
    # Printed as a bar repeat sign; the voices hold what it plays.
    repeats_bar: bool = False
    # 2 or 4 where a source has a sign for that many bars and no notes. A plan has it as a copy.
    repeats_bars: int = 0
    # False where the plan has nothing yet, or nothing readable.
    known: bool = True
    unmodelled: tuple[Unmodelled, ...] = ()

    @property
    def events(self) -> list[Event]:
        """Those of all its voices, one voice after another."""
        return [event for voice in self.voices for event in voice]

    @property
    def has_notes(self) -> bool:
        return any(event.notes for events in self.voices for event in events)


class Numbering(NamedTuple):
    """How a bar counts in the bar numbers that MuseScore shows."""

    is_counted: bool = True
    restarts: bool = False
    # Added to its number, and so to those after it.
    offset: int = 0


@dataclass(slots=True)
class Bar:
    number: int
    metre: Metre
    length: Ticks
    staves: list[StaffBar] = field(default_factory=list)
    shows_metre: bool = False
    # Left out of the printed numbering, and aligned to the end of a full bar.
    pickup: bool = False
    repeat_start: bool = False
    # How often the passage that ends here is played; 0 for no repeat sign.
    repeat_times: int = 0
    volta: str = ""
    barline: str = ""
    signs: tuple[str, ...] = ()
    jumps: tuple[str, ...] = ()
    starts: Literal["", "line", "page"] = ""
    # A title, perhaps empty, where a movement starts.
    movement: str | None = None
    multirest: int = 0
    # A poem or footnotes under the system that ends with this bar, column by column.
    text_below: tuple[str, ...] = ()
    # As a MuseScore file has it. None where it follows from `pickup` and `movement`, as in a score that we build.
    numbering: Numbering | None = None

    @property
    def repeat(self) -> str:
        """Its repeat signs as a plan names them: "start", "end", "both" or ""."""
        if self.repeat_start:
            return "both" if self.repeat_times else "start"
        return "end" if self.repeat_times else ""

    @property
    def times_played(self) -> int:
        """At a repeat sign. An ending for passes 1 to 3 means four times through, whatever the plan says."""
        return max(self.repeat_times, int(self.volta.rpartition(",")[2] or 0) + 1)

    @property
    def lead_in(self) -> Ticks:
        """The time that a pickup lacks, and by which its beats lie later than its onsets."""
        return max(0, self.metre.length - self.length) if self.pickup else 0

    def whole_rest(self) -> Event:
        """The rest for an empty staff: one of a pickup's own length, or else a whole-bar rest."""
        value = value_of(self.length) if self.lead_in else None
        return Event(0, self.length, *(value or ("", 0)))


@dataclass
class Part:
    id: str
    name: str
    instrument: Instrument
    clefs: tuple[Clef, ...]
    # Where its staves lie in `Bar.staves`.
    first_staff: int = 0
    short_name: str = ""
    small: bool = False
    manual_beams: bool = False
    pedal_signs: bool = False

    @cached_property
    def staves(self) -> range:
        return range(self.first_staff, self.first_staff + len(self.clefs))

    def clef_of(self, staff: int) -> Clef:
        """Its opening clef. `staff` counts from 0 at the top of the score."""
        return self.clefs[staff - self.first_staff]

    def is_tablature(self, staff: int) -> bool:
        return self.clef_of(staff).sign == "TAB"

    def lines_of(self, staff: int) -> int:
        """The staff beside a tablature has five lines, whatever the instrument says."""
        if self.is_tablature(staff):
            return len(self.instrument.strings)
        return 5 if self.has_tablature or "tab" in self.instrument.clefs else self.instrument.lines

    def staff_of(self, note: Note, home: int) -> int:
        """The staff that a note is drawn on, if its voice is on the staff `home`."""
        return self.first_staff + note.staff - 1 if note.staff else home

    @property
    def has_tablature(self) -> bool:
        return any(clef.sign == "TAB" for clef in self.clefs)

    @property
    def doubles_in_tablature(self) -> bool:
        """Whether it has both a tablature and an ordinary staff, whose shared notes must not sound twice."""
        return self.has_tablature and any(clef.sign != "TAB" for clef in self.clefs)

    @property
    def staff_ids(self) -> list[str]:
        return [self.id] if len(self.clefs) == 1 else [f"{self.id}.{n + 1}" for n in range(len(self.clefs))]


@dataclass(frozen=True)
class Group:
    # Indexes of parts, both included.
    first: int
    last: int
    symbol: str = "bracket"
    barlines: bool = True


CREDITS = ("title", "subtitle", "composer", "lyricist", "arranger", "opus", "rights", "part_name")


@dataclass
class Score:
    parts: list[Part]
    bars: list[Bar]
    # By the names in CREDITS.
    credits: dict[str, str] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)
    page: PageGeometry | None = None
    hide_empty_staves: bool = False
    # How the chord symbols are printed. Their marks always have English letters.
    chord_names: Naming = "english"
    # Every system and page break is stated in the bars, as when they come from printed pages.
    has_all_breaks: bool = False
    # The bars that were filled in, if not all were. The rules of notation skip the others.
    focus: list[Bar] | None = None

    @property
    def staff_ids(self) -> list[str]:
        return [staff_id for part in self.parts for staff_id in part.staff_ids]

    @property
    def staff_count(self) -> int:
        return self.parts[-1].staves.stop if self.parts else 0

    def part_of(self, staff: int) -> Part:
        return next(part for part in self.parts if staff in part.staves)

    @property
    def note_count(self) -> int:
        return sum(len(e.notes) for bar in self.bars for staff in bar.staves for events in staff.voices for e in events)

    @property
    def busy_bars(self) -> list[Bar]:
        """The bars that the rules of notation work on."""
        return self.bars if self.focus is None else self.focus

    def events(self, part: Part) -> list["Placed"]:
        """Bar by bar, then staff by staff and voice by voice, as MusicXML orders them."""
        return [
            Placed(bar, staff, voice, event)
            for bar in self.busy_bars
            for staff in part.staves
            for voice, events in enumerate(bar.staves[staff].voices)
            for event in events
        ]


class Placed(NamedTuple):
    """An event with its bar, staff and voice."""

    bar: Bar
    # From 0, at the top of the score and in the staff.
    staff: int
    voice: int
    event: Event


class Flaw(NamedTuple):
    """Something that a rule of notation could not make sense of."""

    bar: int
    staff: int
    message: str
    voice: int | None = None
    token: str = ""
