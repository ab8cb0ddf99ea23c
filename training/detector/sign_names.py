"""The signs that tiles can be labelled with, and the class of the shipped network that stands for each."""

from scorewright.omr.model.symbols import FIGURES, FINGERS, HEADS, STRINGS
from scorewright.omr.scan.network.classes import CLASSES

MOST_FRETS = 24
# These are no glyphs in a PDF, which draws them as lines and words.
DRAWN = ("frame", "ring", "grid", "grid-dot", "grid-open", "grid-muted", "grid-barre", "staff-1", "staff-tab")
FRETS = tuple(f"fret-{digit}" for digit in range(10))
METRONOME = tuple(f"metronome-{value}" for value in (1, 2, 4, 8, 16))
SHAPED_HEADS = tuple(name for name in HEADS if name not in CLASSES)
NEW_SIGNS = (
    *(*FIGURES, *FINGERS, *STRINGS, *SHAPED_HEADS, *METRONOME),
    *("bar-repeat-2", "bar-repeat-4", "clef-tab", *FRETS, *DRAWN),
)


def class_of(name: str) -> str | None:
    """None for a sign that the shipped network is to ignore."""
    if name in CLASSES:
        return name
    if name in HEADS:
        return "head-half" if name.endswith("white") else "head-black"
    if (FIGURES.get(name) or FINGERS.get(name) or "")[:1].isdecimal():
        return "fingering"
    sign = name.removeprefix("figure-")
    return sign if sign in CLASSES else None
