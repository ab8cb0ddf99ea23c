"""MusicXML's chord symbols and chord diagrams as marks."""

from collections.abc import Iterator
from dataclasses import replace

from scorewright.core.musicxml.reading.fields import Element, integer, words
from scorewright.core.musicxml.reading.losses import Lose
from scorewright.core.notation.chord_names import Naming, NoteName, naming_of
from scorewright.core.notation.chord_qualities import (
    KINDS,
    Degree,
    Quality,
    parse_quality,
    semitones_of,
    usual_spelling,
)
from scorewright.core.notation.chord_symbols import NO_CHORD, ChordSymbol, plain_signs
from scorewright.core.notation.diagrams import MUTED, Diagram, diagram_of
from scorewright.core.notation.marks import Mark

_MOST_STRINGS = 12


def read_harmony(element: Element, lose: Lose) -> Iterator[Mark]:
    frame, chord = element.find("frame"), _chord(element)
    # A diagram with no name over it is saved as a chord of no kind, with no text.
    is_nameless = frame is not None and (not chord or not (chord.root or element.xpath("kind[@text != '']")))
    if chord and not is_nameless:
        side = "below" if element.get("placement") == "below" else ""
        yield Mark("chord", replace(chord, is_enclosed=element.get("type") == "alternate").spelt(), side)
    elif not is_nameless:
        lose("a chord symbol with no root")
    if frame is None:
        return
    if diagram := _diagram(frame):
        yield Mark("diagram", str(diagram))
    if not diagram or frame.find("frame-note/fingering") is not None:
        lose("the fingering of a chord diagram" if diagram else "a chord diagram")


def read_naming(root: Element) -> Naming:
    """The naming that the chord symbols' roots and basses are printed in."""
    steps = root.xpath("part/measure/harmony/*/*[self::root-step or self::bass-step]")
    assert isinstance(steps, list)
    return naming_of(text for step in steps if isinstance(step, Element) and (text := step.get("text")))


def _chord(element: Element) -> ChordSymbol | None:
    kind = words(element, "kind")
    if kind == "none":
        return ChordSymbol(None, NO_CHORD, Quality(kind))
    if not (root := _note(element, "root")):
        return None
    meant = Quality(kind if kind in KINDS else "major", tuple(map(_degree, element.iterfind("degree"))))
    printed = plain_signs(" ".join(text for each in element.iterfind("kind") for text in each.get("text", "").split()))
    shown = parse_quality(printed)
    is_as_printed = kind == "other" or (shown.kind != "other" and semitones_of(shown) == semitones_of(meant))
    text = printed if is_as_printed else usual_spelling(meant)
    return ChordSymbol(root, text, parse_quality(text), _note(element, "bass"))


def _note(element: Element, tag: str) -> NoteName | None:
    step, alter = words(element, f"{tag}/{tag}-step"), integer(element, f"{tag}/{tag}-alter")
    return (step, max(min(alter, 2), -2)) if step in tuple("ABCDEFG") else None


def _degree(degree: Element) -> Degree:
    number, alter = integer(degree, "degree-value"), integer(degree, "degree-alter")
    action = words(degree, "degree-type")
    if action == "subtract":
        return Degree(number, 0, "subtract")
    return Degree(number, alter, "alter" if action == "alter" else "add")


def _diagram(frame: Element) -> Diagram | None:
    count = integer(frame, "frame-strings")
    if not 0 < count <= _MOST_STRINGS:
        return None
    frets, barres = [MUTED] * count, []
    for note in frame.iterfind("frame-note"):
        string, fret = count - integer(note, "string"), integer(note, "fret")
        if not 0 <= string < count:
            return None
        frets[string] = max(frets[string], fret)
        if note.find("barre") is not None:
            barres.append((fret, string))
    for fret in {fret for fret, _ in barres}:
        ends = [string for at, string in barres if at == fret]
        for string in range(min(ends), max(ends)):
            frets[string] = max(frets[string], fret)
    barred = [fret for fret, _ in barres]
    return diagram_of(frets, barred, integer(frame, "first-fret")) or diagram_of(frets, barred, 0)
