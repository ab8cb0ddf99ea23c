"""Symbols and lengths, as a musician names them."""

from scorewright.core.notation.signs import Metre
from scorewright.core.notation.time import Ticks, format_count

_BY_NAME = {
    "bar-repeat": "a bar repeat sign",
    "grace-slash": "a grace note's slash",
    "ped": "a pedal mark",
    "ped-end": "a pedal mark",
    "prall": "a short trill",
    "wiggle": "a wavy line",
    **{name: f"a {name} sign" for name in ("coda", "portato", "staccatissimo", "stopped", "snap", "thumb")},
}
# By what a glyph's name starts with.
_BY_FAMILY = {
    "head": "a notehead",
    "rest": "a rest",
    "flag": "a flag",
    "clef": "a clef",
    "digit": "a figure",
    "dyn": "a dynamic",
    "time": "a time signature",
    "trem": "a tremolo",
    "metronome": "a metronome mark's note",
}


def name_of(glyph_name: str) -> str:
    """With its article."""
    if known := _BY_NAME.get(glyph_name) or _BY_FAMILY.get(glyph_name.partition("-")[0]):
        return known
    article = "an" if glyph_name[0] in "aeiou" else "a"
    return f"{article} {glyph_name.replace('-', ' ')}"


def beats_in_bar(length: Ticks, full: Ticks, metre: Metre) -> str:
    """As in "2.5 beats in a bar of 3"."""
    beats = "beat" if length == metre.beat else "beats"
    return f"{format_count(length, metre.beat)} {beats} in a bar of {format_count(full, metre.beat)}"
