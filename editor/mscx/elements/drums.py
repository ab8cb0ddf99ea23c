"""Between a drum's position, as in the treble clef, and MuseScore's line, which counts steps down from the top."""

from lxml import etree

from scorewright.core.instruments.instrument import Drum
from scorewright.core.notation.pitch import moved, parse_pitch, staff_step
from scorewright.editor.mscx.elements import names

_HEADS = names.inverse(names.NOTEHEADS)


def drum_line(position: str, lines: int) -> int:
    step, _, octave = parse_pitch(position)
    return staff_step("B", 4) + lines - 1 - staff_step(step, octave)


def drum_head(drum: Drum) -> str:
    return names.NOTEHEADS.get(drum.head.replace(" ", "-"), "normal")


def drawn_drum(name: str, key: int, element: etree._Element, lines: int) -> Drum:
    """A sound, as it is drawn by an entry of the kit or by a note that is fixed to a line."""
    step, octave = moved("B", 4, lines - 1 - int(element.findtext("line") or element.findtext("fixedLine") or 0))
    head = _HEADS.get(element.findtext("head", ""), "normal")
    return Drum(name, key, f"{step}{octave}", head if head == "circle-x" else head.replace("-", " "))
