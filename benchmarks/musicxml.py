"""The little of MusicXML that measuring needs.

This shares no code with Scorewright's own importer, so that a fault there cannot hide in a figure.
"""

import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.musescore.locate import find_musescore

Element = etree._Element
# The pitch of a percussion note that names no place on the staff.
UNPLACED = "unplaced"


class Timed(NamedTuple):
    """An element with its bar, counted from 1, and its onset and length in quarter notes."""

    bar: int
    onset: Fraction
    length: Fraction
    element: Element


class ScoreFile:
    """A score as MusicXML. MuseScore exports its own files, so that a figure is for what the user opens."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.xml = self.through_musescore if path.suffix.lower() in (".mscz", ".mscx") else read_score_xml(path)

    @cached_property
    def through_musescore(self) -> Element:
        with tempfile.TemporaryDirectory() as scratch:
            exported = Path(scratch, "score.musicxml")
            find_musescore().convert(self.path, exported, strict=False)
            return read_score_xml(exported)


def timed_elements(part: Element) -> Iterator[Timed]:
    """Every child of every bar of a part, in the file's order."""
    divisions = Fraction(1)
    for bar, measure in enumerate(part.findall("measure"), 1):
        now = note_onset = Fraction(0)
        for element in list(measure):
            divisions = Fraction(element.findtext("divisions") or divisions)
            length = Fraction(element.findtext("duration") or 0) / divisions
            if element.tag == "note":
                if element.find("chord") is None:
                    note_onset, now = now, now + length
                yield Timed(bar, note_onset, length, element)
            elif element.tag in ("forward", "backup"):
                step = length if element.tag == "forward" else -length
                yield Timed(bar, now, step, element)
                now += step
            elif element.tag == "harmony":
                yield Timed(bar, now + Fraction(element.findtext("offset") or 0) / divisions, Fraction(0), element)
            else:
                yield Timed(bar, now, Fraction(0), element)


def is_printed(element: Element) -> bool:
    return element.get("print-object") != "no"


def staff_count(part: Element) -> int:
    return max((int(staves.text or 1) for staves in part.iter("staves")), default=1)


def rounded_time(time: Fraction) -> Fraction:
    """The nearest simple fraction, since files round the times of tuplets that their divisions cannot express."""
    return time.limit_denominator(48)


def accidentals(alter: int) -> str:
    return "#" * alter if alter > 0 else "b" * -alter


def pitch_name(step: str, alter: int, octave: int) -> str:
    return f"{step.upper()}{accidentals(alter)}{octave}"


def written_pitch(note: Element) -> str | None:
    """A name such as F#4, or None for a rest."""
    if (pitch := note.find("pitch")) is not None:
        alter = round(float(pitch.findtext("alter") or 0))
        return pitch_name(pitch.findtext("step", ""), alter, int(pitch.findtext("octave", "")))
    if (drum := note.find("unpitched")) is not None:
        step = drum.findtext("display-step")
        return pitch_name(step, 0, int(drum.findtext("display-octave", "4"))) if step else UNPLACED
    return None
