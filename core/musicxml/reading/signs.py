"""Clefs, keys, metres and barlines out of MusicXML."""

from scorewright.core.musicxml.reading.fields import Element, fraction, integer, numeric_attribute, words
from scorewright.core.musicxml.reading.losses import Lose
from scorewright.core.notation.jumps import volta_numbers
from scorewright.core.notation.pitch import SIGN_FOR_ALTER
from scorewright.core.notation.signs import (
    MAX_FIFTHS,
    METRE_SYMBOL_WORDS,
    MODES,
    Clef,
    Key,
    Metre,
    parse_clef,
    parse_metre,
)
from scorewright.core.score.model import BARLINES, Bar

_USUAL_LINES = {"G": 2, "F": 4, "C": 3}
_BARLINE_OF = {style: name for name, style in BARLINES.items()}


def read_clef(element: Element, lose: Lose) -> Clef:
    sign = words(element, "sign")
    if sign in ("percussion", "TAB", "none"):
        return parse_clef(sign)
    line, octave = integer(element, "line", _USUAL_LINES.get(sign, 0)), integer(element, "clef-octave-change")
    if sign in _USUAL_LINES and 1 <= line <= 5 and abs(octave) <= 3:
        return Clef(sign, line, octave)
    lose(f"the clef {sign}{line}, now treble")
    return parse_clef("treble")


def read_key(element: Element, lose: Lose) -> Key:
    steps, alters = element.findall("key-step"), element.findall("key-alter")
    custom = tuple((words(step), float(fraction(alter, "."))) for step, alter in zip(steps, alters, strict=False))
    fifths, mode = integer(element, "fifths"), words(element, "mode")
    if abs(fifths) > MAX_FIFTHS or any(
        step not in tuple("ABCDEFG") or alter not in SIGN_FOR_ALTER for step, alter in custom
    ):
        lose("an unusual key signature, now accidentals at the notes")
        return Key()
    return Key(fifths, mode if mode in MODES and abs(fifths) <= 7 and not custom else "", custom)


def read_metre(element: Element, lose: Lose) -> Metre:
    pairs = zip(element.findall("beats"), element.findall("beat-type"), strict=False)
    text = "+".join(f"{words(beats)}/{words(unit)}" for beats, unit in pairs)
    if not text:
        return Metre()
    text = f"{METRE_SYMBOL_WORDS.get(element.get('symbol', ''), '')} {text}".strip()
    try:
        return parse_metre(f"({text})" if element.get("print-object") == "no" else text)
    except ValueError:
        lose(f"the metre {text}, now free")
        return Metre()


def read_barline(element: Element, bar: Bar, lose: Lose) -> tuple[str, str]:
    """Returns the style of a left barline, for the bar before, and the numbers of an ending that starts or "stop"."""
    location, repeat = element.get("location", "right"), element.find("repeat")
    style = _BARLINE_OF.get(words(element, "bar-style"), "")
    if location == "middle":
        lose("a barline within a bar")
        return "", ""
    if repeat is not None and repeat.get("direction") == "forward":
        bar.repeat_start = True
    elif repeat is not None:
        bar.repeat_times = min(max(int(numeric_attribute(repeat, "times", 2)), 2), 99)
    elif location == "right":
        bar.barline = bar.barline or style
    bar.signs += tuple(sign for sign in ("segno", "coda") if element.find(sign) is not None and sign not in bar.signs)
    if element.find("fermata") is not None:
        lose("a fermata on a barline")
    volta = ""
    if (ending := element.find("ending")) is not None:
        numbers = volta_numbers(ending.get("number", "")) or volta_numbers(words(ending)) or [1]
        volta = ",".join(map(str, numbers)) if ending.get("type") == "start" else "stop"
    return style if location == "left" and repeat is None and style != "single" else "", volta
