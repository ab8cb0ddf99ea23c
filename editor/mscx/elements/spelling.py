"""MuseScore spells a pitch by its place on the line of fifths, where C is 14, and keeps it at concert pitch."""

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.pitch import midi_number

# F double flat to B double sharp.
NOTE_SPELLINGS = range(-1, 34)
# G flat to A sharp, and C flat.
CHORD_SPELLINGS = range(7, 26)
_FIFTHS = "FCGDAEB"


def spelling_of(step: str, alter: int) -> int:
    return 13 + _FIFTHS.index(step) + 7 * alter


def step_and_alter(spelling: int) -> tuple[str, int]:
    alter, index = divmod(spelling - 13, 7)
    return _FIFTHS[index], alter


def respelt(fifths: int, allowed: range) -> int:
    """The same sound, spelt within `allowed`. Spellings of one sound lie twelve fifths apart."""
    while fifths not in allowed:
        fifths += 12 if fifths < allowed.start else -12
    return fifths


def usual_spelling(pitch: int, key: int = 0) -> int:
    """MuseScore's own choice, which with no signature runs from E flat to G sharp."""
    return respelt(14 + 7 * pitch, range(11 + key, 23 + key))


def written_pitch(concert_midi: int, spelling: int, transposition: Transposition) -> tuple[str, int, int]:
    """`spelling` is the written one."""
    step, alter = step_and_alter(spelling)
    return step, alter, round((concert_midi - transposition.chromatic - midi_number(step, alter, 0)) / 12)
