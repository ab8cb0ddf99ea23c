"""What Scorewright knows about one instrument."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Transposition:
    """From written to sounding pitch, octaves included: a B-flat clarinet is (-1, -2), a double bass (-7, -12)."""

    diatonic: int = 0
    chromatic: int = 0

    @property
    def fifths(self) -> int:
        """How far it moves a key signature round the circle of fifths."""
        return 7 * self.chromatic - 12 * self.diatonic


@dataclass(frozen=True)
class Drum:
    """One sound of an unpitched instrument, and how it is written."""

    name: str
    # The General MIDI percussion key, from 0.
    key: int
    # Where the note stands, read as in the treble clef: "C5". On one line, the line is "B4".
    position: str
    # A MusicXML notehead value.
    head: str = "normal"


@dataclass(frozen=True)
class Instrument:
    # An English name that finds this same instrument again, such as "clarinet in Bb".
    name: str
    # The MusicXML sound id, such as "wind.reed.clarinet.bflat".
    sound: str
    # The General MIDI program, from 1.
    program: int
    # One per staff: treble, bass, alto, tenor, treble8vb, treble8va, bass8va, percussion, tab...
    clefs: tuple[str, ...] = ("treble",)
    transposition: Transposition = Transposition()
    # The lowest and highest sounding MIDI pitches; None for unpitched instruments.
    range: tuple[int, int] | None = None
    # voice, woodwind, brass, percussion, keyboard, plucked or strings: neighbours of one family share a bracket.
    family: str = ""
    lines: int = 5
    # Open strings from the lowest line of a tablature up, as sounding pitches: ("E2", "A2", ...).
    strings: tuple[str, ...] = ()
    kit: tuple[Drum, ...] = ()
    # Technique -> program from 1, where MuseScore has a sound for it: pizzicato, tremolo, mute, arco.
    techniques: tuple[tuple[str, int], ...] = ()
    # MuseScore's own id, which tells instruments of one sound id apart: "e-horn". Empty leaves the choice to it.
    template: str = ""

    @property
    def unpitched(self) -> bool:
        return bool(self.kit)
