"""MuseScore spells a pitch by its place on the line of fifths, where C is 14, and keeps it at concert pitch."""

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.pitch import midi_number

_FIFTHS = "FCGDAEB"


def spelling_of(step: str, alter: int) -> int:
    return 13 + _FIFTHS.index(step) + 7 * alter


def step_and_alter(spelling: int) -> tuple[str, int]:
    alter, index = divmod(spelling - 13, 7)
    return _FIFTHS[index], alter


def fifths_to_concert(transposition: Transposition) -> int:
    return 7 * transposition.chromatic - 12 * transposition.diatonic


def within(fifths: int, lowest: int, highest: int) -> int:
    """The same sound, respelt if need be."""
    return fifths - 12 if fifths > highest else fifths + 12 if fifths < lowest else fifths


def written_pitch(concert_midi: int, spelling: int, transposition: Transposition) -> tuple[str, int, int]:
    """`spelling` is the written one."""
    step, alter = step_and_alter(spelling)
    return step, alter, round((concert_midi - transposition.chromatic - midi_number(step, alter, 0)) / 12)
