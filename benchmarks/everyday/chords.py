"""Chord symbols in several spellings, guitar diagrams and figured bass."""

from random import Random

from benchmarks.everyday.notation import Key, element
from benchmarks.musicxml import Element

SPELLINGS = 3
# MusicXML's kind, the text in each spelling, and any added or altered degree as (value, alter, type).
QUALITIES = (
    ("major", ("", "", ""), None),
    ("minor", ("m", "mi", "-"), None),
    ("dominant", ("7", "7", "7"), None),
    ("minor-seventh", ("m7", "min7", "-7"), None),
    ("major-seventh", ("maj7", "Ma7", "Δ7"), None),
    ("half-diminished", ("m7b5", "mi7b5", "ø7"), None),
    ("diminished", ("dim", "dim", "°"), None),
    ("diminished-seventh", ("dim7", "dim7", "°7"), None),
    ("augmented", ("aug", "+", "+"), None),
    ("suspended-fourth", ("sus4", "sus", "sus4"), None),
    ("suspended-second", ("sus2", "sus2", "sus2"), None),
    ("major-sixth", ("6", "6", "6"), None),
    ("minor-sixth", ("m6", "mi6", "-6"), None),
    ("dominant-ninth", ("9", "9", "9"), None),
    ("minor-ninth", ("m9", "min9", "-9"), None),
    ("dominant-13th", ("13", "13", "13"), None),
    ("dominant", ("7", "7", "7"), (9, -1, "add")),
    ("dominant", ("7", "7", "7"), (9, 1, "add")),
    ("dominant", ("7", "7", "7"), (5, 1, "alter")),
)
# Root, kind, text, and the frets from the lowest string, where x is not played.
SHAPES = (
    (0, "major", "", "x32010"),
    (4, "major", "", "320003"),
    (1, "major", "", "xx0232"),
    (5, "minor", "m", "x02210"),
    (2, "minor", "m", "022000"),
    (1, "dominant", "7", "xx0212"),
    (6, "dominant", "7", "x21202"),
)
FIGURES = ("6", "6", "7", "6 4", "6 5", "4 2", "#", "7 #", "b", "#6", "b7", "6 #4 2", "5 3", "n6", "9")
ACCIDENTALS = {"#": "sharp", "b": "flat", "n": "natural"}


def chord_symbol(dice: Random, key: Key, spelling: int) -> Element:
    kind, texts, degree = dice.choice(QUALITIES)
    root = dice.randrange(7)
    made = element("harmony", key.chord_note("root", root), element("kind", kind, text=texts[spelling]))
    if dice.random() < 0.2:
        made.append(key.chord_note("bass", root + dice.choice((2, 4))))
    if degree:
        value, alter, kind_of_change = degree
        fields = element("degree-value", value), element("degree-alter", alter), element("degree-type", kind_of_change)
        made.append(element("degree", *fields))
    return made


def no_chord() -> Element:
    return element("harmony", element("root", element("root-step", "C", text="")), element("kind", "none", text="N.C."))


def chord_diagram(dice: Random) -> Element:
    root, kind, text, frets = dice.choice(SHAPES)
    frame = element("frame", element("frame-strings", 6), element("frame-frets", 4))
    for string, fret in zip(range(6, 0, -1), frets, strict=True):
        if fret != "x":
            frame.append(element("frame-note", element("string", string), element("fret", fret)))
    return element("harmony", Key(0).chord_note("root", root), element("kind", kind, text=text), frame)


def figured_bass(dice: Random) -> Element:
    made = element("figured-bass")
    for figure in dice.choice(FIGURES).split():
        prefix = element("prefix", ACCIDENTALS[figure[0]]) if figure[0] in ACCIDENTALS else None
        number = element("figure-number", figure[-1]) if figure[-1].isdigit() else None
        made.append(element("figure", prefix, number))
    return made
