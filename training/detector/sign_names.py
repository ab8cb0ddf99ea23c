"""The signs that tiles are painted with, and the class of the network that stands for each."""

from scorewright.omr.model.symbols import FIGURES, HEADS
from scorewright.omr.scan.network.classes import CLASSES

MOST_FRETS = 24
FRETS = tuple(f"fret-{digit}" for digit in range(10))


def class_of(name: str) -> str | None:
    """None for a sign that the network is to ignore. Figures and frets look like fingerings, and share their class."""
    if name in CLASSES:
        return name
    if name in HEADS:
        return "head-half" if name.endswith("white") else "head-black"
    if name in FRETS:
        return f"finger-{name[-1]}"
    if FIGURES.get(name, "")[:1].isdecimal():
        return f"finger-{FIGURES[name][0]}"
    sign = name.removeprefix("figure-")
    return sign if sign in CLASSES else None
