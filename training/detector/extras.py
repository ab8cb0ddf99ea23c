"""Adds, where there is room, the signs that real scores have too seldom to learn from."""

import math
from itertools import pairwise

import cv2
import numpy as np

from scorewright.omr.model.symbols import Box, Curve, Hairpin, Point, Stroke
from scorewright.omr.scan.network.classes import CLASSES
from training.detector.glyph_shapes import SPACE
from training.detector.painter import Painter
from training.detector.scene import Note

# Of the tiles, this share has every chord rolled, and this has tremolos between its long notes.
ARPEGGIO_SHARE, TREMOLO_SHARE = 0.2, 0.15
_AT_NOTES = (
    *("dot", "dot", "accent", "accent", "accent", "tenuto", "staccatissimo", "staccatissimo", "marcato", "fermata"),
    *("fermata", "trill", "turn", "mordent", "prall", "up-bow", "down-bow", "harmonic", "stopped"),
    *("tuplet-3", "tuplet-3", "tuplet-3", "tuplet-6", *(f"tuplet-{digit}" for digit in range(2, 10))),
)
_OFF_STAFF = (
    *(name for name in CLASSES if name.startswith("dyn-")),
    *("dyn-p", "dyn-p", "dyn-f", "dyn-f", "dyn-sf", "segno", "coda", "ped", "ped", "ped-end", "ped-end", "8va"),
)
# With the heights below the middle line at which each stands.
_ON_STAFF = (
    *(("clef-g", 0.1), ("clef-f", -0.5), ("clef-f", -0.5), ("clef-c", 0), ("clef-c", -1), ("clef-c", 0)),
    *(("time-common", 0), ("time-cut", 0), ("rest-4", 0), ("rest-4", 0), ("rest-16", 0.5), ("rest-32", 0)),
    *(("rest-1", -0.75), ("rest-2", -0.25), ("rest-breve", -0.5), ("bar-repeat", 0), ("clef-percussion", 0)),
    *(("head-breve", 0.5), ("rest-8", 0), ("clef-percussion", 0)),
)
_METRES = ("24", "34", "44", "38", "68", "68", "98", "22", "32", "64", "54", "78", "48", "16", "08")
_WORDS = (
    *("cresc.", "dim.", "poco", "rit.", "a tempo", "dolce", "espress.", "pizz.", "arco", "sempre", "più", "legato"),
    *("sotto voce", "Allegro.", "Viol.", "Fl.", "Ob.", "Cor.", "Fag.", "ten.", "morendo", "Solo", "profond", "12"),
)
_SYLLABLES = (
    *("_", "_", "-", ",", "!", "1.", "2.", "3.", "I.", "II.", "e", "le", "te", "de", "o", "be", "bo", "do", "so,"),
    *("Trau", "Pe", "Lie", "gen", "für", "off", "sphere", "spring", "qui", "j'ai", "mü", "Ö", "été", "Was", "(a2)"),
    *("A", "A", "A7", "Am", "B", "C", "D", "E7", "F", "G", "V", "S.", "T.", "O", "a", "i", "n", "w", "v"),
)


def _add_to_all(painter: Painter, notes: list[Note]) -> None:
    dice = painter.dice
    for note in notes if dice.random() < ARPEGGIO_SHARE else ():
        _arpeggio(painter, note)
    for note in (note for note in notes if note.small and dice.random() < 0.4):
        head, name = note.heads[0], dice.choice(("sharp", "natural", "flat"))
        _try(painter, name, head.x - dice.uniform(0.9, 1.2), painter.spread(head.y), painter.style.grace_size)
    for note, later in pairwise(sorted(notes, key=lambda note: note.x) if dice.random() < TREMOLO_SHARE else ()):
        _tremolo_between(painter, note, later)


def add_extras(painter: Painter, notes: list[Note], tries: int) -> None:
    dice, view = painter.dice, painter.tile.view
    staves = [staff for staff in painter.staves if painter.tile.shows(staff, 2)]
    _add_to_all(painter, notes)
    for _ in range(tries if staves else 0):
        staff, x, lot = dice.choice(staves), dice.uniform(view.left, view.right), dice.random()
        if not staff.left < x < staff.right:
            continue
        outside = staff.y + dice.choice((-1, 1)) * dice.uniform(3, 6)
        if lot < 0.3 and notes:
            _at_note(painter, dice.choice(notes))
        elif lot < 0.42:
            _try(painter, dice.choice(_OFF_STAFF), x, outside)
        elif lot < 0.66:
            name, y = dice.choice(_ON_STAFF)
            _try(painter, name, x, staff.y + y, dice.choice((1, 0.75)) if "clef" in name else 1)
        elif lot < 0.7:
            _heavy_barline(painter, x, staff)
        elif lot < 0.76:
            _metre(painter, x, staff.y)
        elif lot < 0.85:
            _words(painter, x, outside)
        elif lot < 0.885:
            painter.hairpin(Hairpin(Box(x, outside, x + 2.4 + dice.expovariate(0.25), outside), dice.random() < 0.5))
        elif lot < 0.915:
            _octave_line(painter, x, outside)
        elif lot < 0.93:
            _volta(painter, x - 3, staff.top - dice.uniform(3, 5))
        elif notes:
            _beside_note(painter, dice.choice(notes))


def _try(painter: Painter, name: str, x: float, y: float, size: float = 1.0, flipped: bool = False) -> bool:
    picture = painter.picture(name, size)
    # A number is often squeezed in, and touches a head or a slur.
    may_touch = name.startswith("tuplet-") and painter.dice.random() < 0.5
    if is_free := painter.tile.is_free(picture[::3, ::6] if may_touch else picture, (x, y)):
        painter.sign(name, picture[::-1] if flipped else picture, (x, y))
    return is_free


def _metre(painter: Painter, x: float, middle: float) -> None:
    digits = [
        (f"digit-{digit}", middle + side) for digit, side in zip(painter.dice.choice(_METRES), (-1, 1), strict=True)
    ]
    if all(painter.tile.is_free(painter.picture(name), (x, y)) for name, y in digits):
        for name, y in digits:
            painter.sign(name, painter.picture(name), (x, y))


def _words(painter: Painter, x: float, y: float) -> None:
    """A direction or a few syllables, none of which holds a symbol."""
    dice, tile, fonts = painter.dice, painter.tile, painter.style.fonts
    if dice.random() < 0.45:
        pictures = [fonts.word(dice.choice(_WORDS), dice.random() < 0.7, dice)]
    else:
        italic = dice.random() < 0.2
        pictures = [fonts.word(dice.choice(_SYLLABLES), italic, dice) for _ in range(3)]
    size = dice.uniform(0.8, 1.5)
    for picture in pictures:
        picture = cv2.resize(picture, None, fx=size * dice.uniform(0.9, 1.1), fy=size)
        width, height = tile.size(picture)
        if tile.is_free(picture, (x + width / 2, y - height / 2 + 0.8)):
            tile.stamp(picture, (x + width / 2, y - height / 2 + 0.8))
        x += width + dice.uniform(0.3, 1.2)


def _heavy_barline(painter: Painter, x: float, staff: Box) -> None:
    """With repeat dots on either side, both or none."""
    dice, tile = painter.dice, painter.tile
    if not tile.is_free(np.zeros((4 * SPACE, 2 * SPACE), np.uint8), (x, staff.y)):
        return
    width, gap = dice.uniform(0.35, 1.0), dice.uniform(0.25, 0.5)
    tile.band(tile.signs, [(x, staff.top), (x, staff.bottom)], width, "barline")
    if dice.random() < 0.35:
        # The wings of a repeat sign.
        for y in (-3.1, -2.5, 2.5, 3.1):
            tile.band(tile.signs, [(x - 0.7, staff.y + y), (x + 0.7, staff.y + y + math.copysign(0.6, y))], 0.3)
    for side in dice.choice(((-1,), (1,), (-1, 1))):
        thin = x + side * (width / 2 + gap)
        tile.band(tile.rules, [(thin, staff.top), (thin, staff.bottom)], painter.style.barline, "barline")
        for y in dice.choice(((), (-0.5, 0.5), (-0.5, 0.5), (-0.5, 0.5), (-1.5, -0.5, 0.5, 1.5))):
            painter.sign("dot", painter.picture("dot"), (thin + side * (0.3 + gap), staff.y + y))


def _octave_line(painter: Painter, x: float, y: float) -> None:
    if _try(painter, "8va", x, y):
        left, top = x + painter.tile.size(painter.picture("8va"))[0] / 2 + 0.3, y - painter.dice.uniform(0, 0.6)
        length, slope = painter.dice.uniform(4, 20), painter.dice.choice((0, 0, painter.dice.gauss(0, 0.12)))
        painter.line(Stroke(Point(left, top), Point(left + length, top + slope * length), 0.1, dashed=True))


def _at_note(painter: Painter, note: Note) -> None:
    dice = painter.dice
    name, side = dice.choice(_AT_NOTES), -1 if dice.random() < 0.6 else 1
    head = note.heads[0 if side < 0 else -1]
    y = painter.spread(note.tip if note.lean == -side else head.y) + side * dice.uniform(0.9, 1.5)
    flipped = side > 0 and name in ("fermata", "marcato", "staccatissimo")
    for further in (0, 0.6):
        if _try(painter, name, head.x, y + side * further, flipped=flipped):
            if name.startswith("tuplet") and dice.random() < 0.5:
                reach, top = dice.uniform(1, 2.5), y + side * (further + dice.uniform(0.9, 1.3))
                ends = top - side * dice.uniform(0.5, 1)
                painter.curve(Curve(Point(head.x - reach, ends), Point(head.x, top), Point(head.x + reach, ends)))
            return


def _arpeggio(painter: Painter, note: Note) -> None:
    between = painter.dice.uniform
    x = min(head.x for head in note.heads) - between(1.05, 2.1)
    top, bottom = painter.spread(note.heads[0].y), painter.spread(note.heads[-1].y)
    top, bottom = top - between(0.2, 1.4), bottom + between(0.2, 1.4)
    room = np.zeros((round((bottom - top) * SPACE), SPACE // 5), np.uint8)
    if len(note.heads) > 1 and painter.tile.is_free(room, (x, (top + bottom) / 2)):
        painter.wave(Box(x, top, x, bottom), upright=True)


def _tremolo_between(painter: Painter, note: Note, later: Note) -> None:
    gap, slope = later.x - note.x, (later.tip - note.tip) / max(later.x - note.x, 1)
    if note.hooks or later.hooks or not note.lean or note.lean != later.lean or gap < 2 or abs(slope) > 0.5:
        return
    inset = painter.dice.uniform(0.25, gap / 4)
    for stroke in range(painter.dice.randint(1, 3)):
        y = painter.spread(note.tip) + note.lean * (0.3 + 0.78 * stroke)
        path = [(note.x + along, y + slope * along) for along in (inset, gap - inset)]
        painter.tile.band(painter.tile.signs, path, painter.style.beam, "beam")


def _volta(painter: Painter, x: float, y: float) -> None:
    right = x + painter.dice.uniform(6, 25)
    for start, end in (((x, y), (x, y + 2)), ((x, y), (right, y)), ((right, y), (right, y + 2))):
        painter.line(Stroke(Point(*start), Point(*end), 0.1))


def _beside_note(painter: Painter, note: Note) -> None:
    dice = painter.dice
    head = dice.choice(note.heads)
    if dice.random() < 0.15:
        for name, side in (("paren-left", -1), ("paren-right", 1)):
            place, picture = (head.x + side * dice.uniform(0.95, 1.2), painter.spread(head.y)), painter.picture(name)
            if len(note.heads) == 1:
                painter.sign(name, picture, place)
    elif dice.random() < 0.5:
        on_line = round(2 * (head.y - head.middle)) % 2 == 0
        _try(painter, "dot", head.x + dice.uniform(0.95, 2.2), painter.spread(head.y) - 0.5 * on_line)
    else:
        name = dice.choice(("sharp", "natural", "flat", "double-sharp", "double-flat"))
        _try(painter, name, head.x - dice.uniform(1.3, 1.7), painter.spread(head.y))
