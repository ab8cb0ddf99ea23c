"""Loading the catalogue from `families/*.toml`.

A table's name is the instrument's English name. Its fields are those of `Instrument`, and:

    en, it, de...    Printed names and abbreviations in each of `LANGUAGES`, in the singular where the plural is
                     regular. A name under two instruments is ambiguous, unless it is the table name of one.
    semitones        From written to sounding pitch.
    key, keys        The usual key, where the name should state it, and the other keys that it is built in.
    any_key          A printed key only describes the tuning, as for timpani and tubas.
"""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from scorewright.core.instruments.instrument import Drum, Instrument, Transposition
from scorewright.core.notation import pitch

# In score order.
FAMILIES = ("woodwind", "brass", "percussion", "plucked", "keyboard", "voice", "strings")
LANGUAGES = ("en", "it", "de", "fr", "es", "pt", "nl", "ru")

_USUAL_KEYS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B natural")


@dataclass(frozen=True, eq=False)
class Entry:
    """One instrument in all its keys."""

    name: str
    # By key, such as "Eb" or "Bb basso"; the usual one is first.
    keys: dict[str, Instrument]
    # Language -> printed names.
    printed: dict[str, tuple[str, ...]]
    any_key: bool

    @property
    def usual(self) -> Instrument:
        return next(iter(self.keys.values()))


@cache
def entries() -> tuple[Entry, ...]:
    folder = Path(__file__).with_name("families")
    return tuple(
        _entry(name, family, table)
        for family in FAMILIES
        for name, table in tomllib.loads((folder / f"{family}.toml").read_text(encoding="utf-8")).items()
    )


def all_instruments() -> list[Instrument]:
    """Every instrument in every key, in score order."""
    return [instrument for entry in entries() for instrument in entry.keys.values()]


def as_tablature(instrument: Instrument) -> Instrument:
    """The instrument as written in tablature, which gives frets and so does not transpose."""
    return replace(
        instrument,
        name=f"{instrument.name} tablature",
        clefs=("tab",),
        lines=len(instrument.strings),
        transposition=Transposition(),
    )


def midi_number(name: str) -> int:
    return int(pitch.midi_number(*pitch.parse_pitch(name)))


def pitch_name(number: int) -> str:
    """A MIDI pitch as instruments' ranges are usually spelt: Bb1, not A#1."""
    return f"{_USUAL_KEYS[number % 12].removesuffix(' natural')}{number // 12 - 1}"


def _entry(name: str, family: str, table: dict[str, Any]) -> Entry:
    semitones = table.get("semitones", 0)
    key = table.get("key", _USUAL_KEYS[semitones % 12])
    kit = tuple(Drum(*row) for row in table.get("kit", ()))
    low, high = (0, 0) if kit else map(midi_number, table["range"].split("-"))
    usual = Instrument(
        name=f"{name} in {key}" if "key" in table else name,
        sound=table["sound"],
        program=table.get("program", 1),
        clefs=tuple(table.get("clefs", "percussion" if kit else "treble").split()),
        transposition=_transposition(key, semitones),
        range=None if kit else (low, high),
        family=family,
        lines=table.get("lines", 5),
        strings=tuple(table.get("strings", "").split()),
        kit=kit,
        techniques=tuple(table.get("techniques", {}).items()),
        template=table["template"],
    )
    keys = {key: usual}
    for other, variant in table.get("keys", {}).items():
        shift = variant["semitones"] - semitones
        keys[other] = replace(
            usual,
            name=f"{name} in {other}",
            sound=variant.get("sound", usual.sound),
            transposition=_transposition(other, variant["semitones"]),
            # Natural brass plays the same harmonics in every crook, and its players reach as far as on the usual one.
            range=(min(low, low + shift), max(high, high + shift))
            if family == "brass"
            else (low + shift, high + shift),
            template=variant["template"],
        )
    printed = {language: tuple(table[language].split(", ")) for language in LANGUAGES if language in table}
    return Entry(name, keys, printed, table.get("any_key", False))


def _transposition(key: str, semitones: int) -> Transposition:
    step = pitch.STEPS.index(key[0])
    octaves = round((semitones - pitch.natural_semitones(step)) / 12)
    return Transposition(step + 7 * octaves, semitones)
