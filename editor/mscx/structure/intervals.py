"""Intervals, as steps and semitones, and MuseScore's spelling, which is a place on the line of fifths."""

import re

from scorewright.core.errors import UsageError
from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.pitch import natural_semitones
from scorewright.core.rules.transposing import interval_name

_C = 14
_PERFECT = {"d": -1, "P": 0, "A": 1}
_IMPERFECT = {"d": -2, "m": -1, "M": 0, "A": 1}
_QUALITY_WORDS = {"perfect": "P", "major": "M", "minor": "m", "augmented": "A", "diminished": "d", "p": "P", "a": "A"}
_NUMBER_WORDS = ("unison", "second", "third", "fourth", "fifth", "sixth", "seventh", "octave", "ninth", "tenth")
_INTERVAL = re.compile(
    rf"([-+]|(?i:up|down))?(?:\s*an?\s)?\s*([PMmAdpa]|(?i:{'|'.join(_QUALITY_WORDS)}))?[\s-]*"
    rf"(?:(\d\d?)(?:st|nd|rd|th)?|(?i:({'|'.join(_NUMBER_WORDS)})))\s*((?i:up|down))?"
)


def parse_interval(text: str) -> Transposition:
    """M2, -m3, "down a perfect fourth", "octave up"."""
    found = _INTERVAL.fullmatch(text.strip().replace("−", "-"))
    if found and (found[2] or found[4]):
        steps = int(found[3]) - 1 if found[3] else _NUMBER_WORDS.index(found[4].lower())
        quality = found[2] if found[2] in (*_PERFECT, *_IMPERFECT) else _QUALITY_WORDS[(found[2] or "p").lower()]
        if steps >= 0 and quality in (qualities := _qualities(steps)):
            sign = -1 if (found[1] or found[5] or "").lower() in ("-", "down") else 1
            return Transposition(sign * steps, sign * (natural_semitones(steps) + qualities[quality]))
    raise UsageError(f"{text!r} is no interval; write M2, -m3, P5, A4 or -P8, or give semitones instead")


def name_interval(interval: Transposition) -> str:
    name = interval_name(interval)
    return f"down {name[1:]}" if name.startswith("-") else f"up {name}"


def of_fifths(fifths: int, direction: str = "nearest") -> Transposition:
    """The interval within an octave that moves a key by so many fifths."""
    steps = 4 * fifths % 7
    semitones = (fifths + 12 * steps) // 7
    if direction == "up":
        octaves = -(semitones // 12)
    elif direction == "down":
        octaves = -semitones // 12
    else:
        octaves = -1 if semitones > 6 else 0
    return Transposition(steps + 7 * octaves, semitones + 12 * octaves)


def of_semitones(semitones: int, key: int) -> Transposition:
    """The interval that turns `key` into the key with the fewest accidentals. An octave stays an octave."""
    choices = [fifths for fifths in range(-13, 14) if (fifths - 7 * semitones) % 12 == 0]
    fifths = min(choices, key=lambda fifths: (abs(key + fifths), abs(fifths))) if semitones % 12 else 0
    return Transposition((7 * semitones - fifths) // 12, semitones)


def along_scale(spelling: int, key: int, steps: int) -> Transposition:
    """Moves a note by steps of the key, and keeps it as much raised or lowered as it was."""
    degree = (spelling - _C - key + 1) % 7
    fifths = (degree + 2 * steps) % 7 - degree
    return Transposition(steps, (fifths + 12 * steps) // 7)


def _qualities(steps: int) -> dict[str, int]:
    return _PERFECT if steps % 7 in (0, 3, 4) else _IMPERFECT
