"""Notes, symbols, lengths and places in a musician's words, for messages."""

from collections.abc import Sequence

from scorewright.core.notation.marks import MARKS
from scorewright.core.notation.signs import Clef, Metre
from scorewright.core.notation.time import Ticks, format_count
from scorewright.core.score.model import Note, Part
from scorewright.ingest.numbered.piece import PiecePage, name_pages

_ALTERATIONS = {
    1: "sharp",
    2: "double sharp",
    3: "triple sharp",
    0.5: "quarter sharp",
    1.5: "three-quarter sharp",
}
_VALUES = {"1": "whole", "2": "half", "4": "quarter", "8": "eighth", "32": "32nd", "512": "512th"}
_DOTS = ("", "dotted ", "double-dotted ", "triple-dotted ", "quadruple-dotted ")
_MARKS = {
    "stacc": "staccato",
    "trem": "tremolo",
    "arp": "arpeggio",
    "prall": "short trill",
    "breath": "breath mark",
    "stopped": "plus sign",
    "snap": "snap pizzicato",
    "thumb": "thumb sign",
    "inverted-turn": "inverted turn",
}
_CLEF_OCTAVES = {0: "", 1: "an 8", 2: "a 15", 3: "a 22"}
_BY_NAME = {
    "bar-repeat": "a bar repeat sign",
    "bar-repeat-2": "a two-bar repeat sign",
    "bar-repeat-4": "a four-bar repeat sign",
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
    "figure": "a figure",
    "finger": "a fingering",
    "string": "a string number",
    "dyn": "a dynamic",
    "time": "a time signature",
    "trem": "a tremolo",
    "metronome": "a metronome mark's note",
}


def with_article(words: str) -> str:
    return f"{'an' if words[0] in 'aeiouAEF8' else 'a'} {words}"


def pitch_words(step: str, alter: float) -> str:
    """A pitch without its octave, as in "F sharp"."""
    if not alter:
        return step
    sign = _ALTERATIONS[abs(alter)]
    return f"{step} {sign if alter > 0 else sign.replace('sharp', 'flat')}"


def note_words(note: Note) -> str:
    return f"a note ({note.drum.name})" if note.drum else pitch_words(note.step, note.alter)


def value_words(value: str, dots: int, of: str = "note") -> str:
    """A note value with its article, as in "a dotted quarter F sharp" or "an eighth rest"."""
    name = _VALUES.get(value, f"{value}th" if value.isdecimal() else value)
    return with_article(f"{_DOTS[min(dots, len(_DOTS) - 1)]}{name} {of}")


def valued_note_words(note: Note, value: str, dots: int) -> str:
    return value_words(value, dots, "note" if note.drum else note_words(note))


def mark_words(name: str) -> str:
    if MARKS[name].group == "dynamics":
        return f"the dynamic {name}"
    return with_article(_MARKS.get(name, name))


def clef_words(clef: Clef | None) -> str:
    if clef is None or clef.sign in ("", "none"):
        return "no clef"
    name = str(Clef(clef.sign, clef.line))
    words = with_article(f"{clef.sign} clef on line {clef.line}" if name[-1].isdecimal() else f"{name} clef")
    if clef.octave:
        return f"{words} with {_CLEF_OCTAVES[abs(clef.octave)]} {'above' if clef.octave > 0 else 'below'}"
    return words


def metre_words(metre: Metre) -> str:
    if not metre.terms:
        return "free time"
    return f"{metre.symbol} time" if metre.symbol in ("common", "cut") else str(Metre(metre.terms))


def staff_words(part: Part, staff: int) -> str:
    """The part's name, and which of its staves this is. `staff` counts through the full score, from 0."""
    name = part.name or part.instrument.name
    return f"{name}, staff {staff - part.first_staff + 1}" if len(part.staves) > 1 else name


def page_words(page_id: str) -> str:
    half = {"a": " (left half)", "b": " (right half)"}.get(page_id[-1], "")
    return f"page {page_id.rstrip('ab')}{half}"


def pages_words(pages: Sequence[PiecePage]) -> str:
    return page_words(pages[0].id) if len(pages) == 1 else f"pages {name_pages(pages).replace(',', ', ')}"


def name_of(glyph_name: str) -> str:
    """A glyph's everyday name with its article, as in "a notehead"."""
    known = _BY_NAME.get(glyph_name) or _BY_FAMILY.get(glyph_name.partition("-")[0])
    return known or with_article(glyph_name.replace("-", " "))


def beats_in_bar(length: Ticks, full: Ticks, metre: Metre) -> str:
    """A wrong bar length in words, as in "2.5 beats in a bar of 3"."""
    beats = "beat" if length == metre.beat else "beats"
    return f"{format_count(length, metre.beat)} {beats} in a bar of {format_count(full, metre.beat)}"
