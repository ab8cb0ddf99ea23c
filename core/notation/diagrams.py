"""Chord diagrams for fretted instruments, and their text: x32010, or "x 10 12 12 12 10 barre 10"."""

import re
from dataclasses import dataclass

MUTED, UNMARKED = -1, -2
HIGHEST_FRET = 24
USUAL_FRETS_SHOWN = 4
_SIGNS = {"x": MUTED, "-": UNMARKED, "o": 0}
_STRING_COUNTS = range(3, 13)
# The open strings of a guitar, in semitones above C.
_GUITAR = (4, 9, 2, 7, 11, 4)
# The common guitar shapes. Those of the second group can be barred and moved up the neck.
_OPEN_SHAPES = "x32010 x32310 x32000 320003 320001 320002 x21202 xx3211 xx3210 x32030 x32210 x33011 330013"
_MOVABLE_SHAPES = (
    "022100 022000 020100 020000 022200 020200 022120 x02220 x02210 x02020 x02010 x02120 x02230 x02200 x02030 x02222 "
    "x02212 x0101x x0121x xx0232 xx0231 xx0212 xx0211 xx0222 xx0233 xx0230 xx0213 xx0202 xx0201 xx0101"
)


@dataclass(frozen=True)
class Diagram:
    # From the string at the left of the diagram, the lowest. 0 is an open string.
    frets: tuple[int, ...]
    # The frets at which one finger lies across the strings.
    barres: tuple[int, ...] = ()
    # The fret at the top of the grid, if it is not the usual one.
    stated_first_fret: int = 0

    @property
    def stopped(self) -> list[int]:
        return [fret for fret in self.frets if fret > 0]

    @property
    def usual_first_fret(self) -> int:
        return 1 if max(self.stopped, default=0) <= USUAL_FRETS_SHOWN else min(self.stopped)

    @property
    def first_fret(self) -> int:
        return self.stated_first_fret or self.usual_first_fret

    @property
    def frets_shown(self) -> int:
        return max(max(self.stopped, default=0) - self.first_fret + 1, USUAL_FRETS_SHOWN)

    def barred_strings(self, fret: int) -> tuple[int, int]:
        """The first and the last string of a barre, from 0 at the left."""
        strings = [string for string, own in enumerate(self.frets) if own == fret]
        return strings[0], strings[-1]

    def __str__(self) -> str:
        signs = [{MUTED: "x", UNMARKED: "-"}.get(fret, str(fret)) for fret in self.frets]
        text = (" " if max(self.frets) > 9 else "").join(signs) + "".join(f" barre {fret}" for fret in self.barres)
        return text if self.first_fret == self.usual_first_fret else f"{text} from {self.first_fret}"


def diagram_of(frets: list[int], barres: list[int], first_fret: int) -> Diagram | None:
    """The diagram of what a file or a page gives, without the barres that hold under two strings. None if unsound."""
    held = tuple(fret for fret in sorted(set(barres)) if fret > 0 and frets.count(fret) > 1)
    diagram = Diagram(tuple(frets), held, first_fret)
    is_sound = len(frets) in _STRING_COUNTS and 0 <= first_fret <= min(diagram.stopped, default=HIGHEST_FRET)
    return diagram if is_sound and min(frets) >= UNMARKED and max(frets) <= HIGHEST_FRET else None


def parse_diagram(text: str) -> Diagram:
    shape, *options = re.split(r" (barre|from) ", " ".join(text.lower().replace(",", " ").split()))
    signs = shape.split() if " " in shape else list(shape)
    numbers = options[1::2]
    if all(re.fullmatch(r"[-xo]|[0-9]{1,2}", sign) for sign in signs) and all(map(str.isdecimal, numbers)):
        given = list(zip(options[::2], map(int, numbers), strict=True))
        barres = [number for word, number in given if word == "barre"]
        frets = [_SIGNS[sign] if sign in _SIGNS else int(sign) for sign in signs]
        diagram = diagram_of(frets, barres, dict(given).get("from", 0))
        if diagram and set(diagram.barres) == set(barres):
            return diagram
    raise ValueError(
        f"{text!r} is no chord diagram; give a fret or x for each string from the lowest, as in x32010 "
        "or 'x 10 12 12 12 10 barre 10'"
    )


def moved_diagram(diagram: Diagram, semitones: int) -> Diagram:
    """A diagram of the chord that much higher: a common guitar shape if this is one, or else this shape moved."""
    if not semitones % 12:
        return diagram
    if len(diagram.frets) == len(_GUITAR):
        movable = [_slid(parse_diagram(shape), up) for shape in _MOVABLE_SHAPES.split() for up in range(12)]
        shapes = [*map(parse_diagram, _OPEN_SHAPES.split()), *movable]
        # Only a shape that is known shows that the guitar has its usual tuning.
        is_known = any(_sound(shape) == _sound(diagram) for shape in shapes)
        if is_known and (alike := [shape for shape in shapes if _sound(shape) == _sound(diagram, semitones)]):
            return min(alike, key=lambda shape: (max(shape.frets), shape.frets.count(MUTED)))
    lowest = min((fret for fret in diagram.frets if fret >= 0), default=0)
    return _slid(diagram, (lowest + semitones) % 12 - lowest)


def _sound(diagram: Diagram, up: int = 0) -> tuple[list[int], set[int]]:
    """The bass and all the tones of a shape on a guitar."""
    tones = [(string + fret + up) % 12 for string, fret in zip(_GUITAR, diagram.frets, strict=True) if fret >= 0]
    return tones[:1], set(tones)


def _slid(diagram: Diagram, up: int) -> Diagram:
    """The shape moved along the neck, with a barre in place of the nut."""
    frets = [fret + up if fret >= 0 else fret for fret in diagram.frets]
    return diagram_of(frets, [fret + up for fret in (0, *diagram.barres)], 0) or diagram
