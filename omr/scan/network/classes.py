"""What the network's outputs mean. Training and reading share this, so a change here needs a new model."""

from itertools import accumulate

PIXELS_A_SPACE = 11
# Pixels for each cell of the peak maps and of the masks. A picture's sides must be multiples of the coarsest.
PEAK_STRIDE, MASK_STRIDE, COARSEST_STRIDE = 4, 2, 16

# A tip is the free end of a stem.
PEAKS = ("glyph", "tip", "curve-start", "curve-end")
MASKS = ("staff", "ledger", "stem", "barline", "beam", "curve", "hairpin", "line")

NOTHING = "nothing"
_USUAL_HEADS = ("head-black", "head-half", "head-whole", "head-breve", "head-x")
_SHAPES = ("diamond", "triangle", "inverted-triangle", "square")
SHAPED_HEADS = (
    *("head-slash", "head-slash-white", "head-circle-x"),
    *(f"head-{shape}-{fill}" for shape in _SHAPES for fill in ("black", "white")),
)
HEADS = (*_USUAL_HEADS, *SHAPED_HEADS)
# Any small upright digit: a fingering, a figure of a bass, or a fret.
NUMERALS = tuple(f"finger-{digit}" for digit in "1234567890")
STROKED_FIGURES = (
    *(f"figure-{digit}-crossed" for digit in "245"),
    *(f"figure-{digit}-backslashed" for digit in "679"),
    "figure-5-slashed",
)
METRONOME_NOTES = tuple(f"metronome-{value}" for value in (2, 4, 8, 16))
# A rehearsal mark's box and ring, and the grid of a chord diagram.
OUTLINES = ("frame", "ring", "grid")
DYNAMICS = ("p", "pp", "ppp", "mp", "mf", "f", "ff", "fff", "sf", "sfz", "fz", "fp", "rf", "sfp")
# New classes go at the end, so that training can go on from a model that lacks them.
CLASSES = (
    NOTHING,
    *_USUAL_HEADS,
    *(f"rest-{value}" for value in (1, 2, 4, 8, 16, 32, 64, "breve")),
    *("sharp", "flat", "natural", "double-sharp", "double-flat"),
    *("clef-g", "clef-g8vb", "clef-f", "clef-c", "clef-percussion", "time-common", "time-cut"),
    *(f"digit-{digit}" for digit in range(10)),
    *(f"tuplet-{digit}" for digit in range(2, 10)),
    *(f"dyn-{letters}" for letters in DYNAMICS),
    *("dot", "accent", "marcato", "tenuto", "staccatissimo", "fermata", "up-bow", "down-bow"),
    *("trill", "turn", "mordent", "prall", "arpeggio", "trem-1", "trem-2", "trem-3"),
    *("segno", "coda", "ped", "ped-end", "bar-repeat", "8va"),
    *(*NUMERALS, *STROKED_FIGURES, *SHAPED_HEADS, *METRONOME_NOTES, *OUTLINES),
    *(f"string-{number}" for number in range(1, 7)),
    *("bar-repeat-2", "bar-repeat-4", "clef-tab", "paren-left", "paren-right", "harmonic", "stopped"),
)
# A flat is found by the middle of its bowl, this far above its foot.
FLATS, BOWL_HEIGHT_SP = ("flat", "double-flat"), 0.55
MOST_LEDGERS, MOST_HOOKS = 5, 4

# The classifications that the network makes at a peak, each with its number of classes.
CHOICES = {
    "name": len(CLASSES),
    # For a head, its stem up and its stem down: none, on the usual side, or on the other.
    "up": 3,
    "down": 3,
    "on-line": 2,
    # From `MOST_LEDGERS` below its staff to as many above.
    "ledgers": 2 * MOST_LEDGERS + 1,
    "small": 2,
    # For a stem's tip, its direction: none, up or down.
    "lean": 3,
    "hooks": MOST_HOOKS + 1,
    "beam-left": 2,
    "beam-right": 2,
    "slash": 2,
}
# From the cell's middle to the glyph's and to the tip, in cells; the logarithms of the glyph's size in spaces.
MEASURES = ("x", "y", "width", "height", "tip-x", "tip-y")

_ENDS = list(accumulate(CHOICES.values()))
COLUMNS = {name: slice(end - CHOICES[name], end) for name, end in zip(CHOICES, _ENDS, strict=True)}
MEASURE_COLUMNS = slice(_ENDS[-1], _ENDS[-1] + len(MEASURES))
