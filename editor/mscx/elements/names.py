"""What MuseScore calls our marks, clefs and signs. Where it has several names, the first is the one to write."""

from scorewright.core.notation.signs import Clef, parse_clef

ARTICULATIONS = {
    "stacc": ("articStaccatoAbove",),
    "staccatissimo": ("articStaccatissimoAbove", "articStaccatissimoWedgeAbove"),
    "spiccato": ("articStaccatissimoStrokeAbove",),
    "accent": ("articAccentAbove",),
    "marcato": ("articMarcatoAbove",),
    "tenuto": ("articTenutoAbove",),
    "portato": ("articTenutoStaccatoAbove",),
    "stress": ("articStressAbove",),
    "unstress": ("articUnstressAbove",),
    "soft-accent": ("articSoftAccentAbove",),
    "lv": ("articLaissezVibrerAbove",),
    "trill": ("ornamentTrill",),
    "turn": ("ornamentTurn",),
    "inverted-turn": ("ornamentTurnInverted",),
    "vertical-turn": ("ornamentTurnUp",),
    "mordent": ("ornamentMordent",),
    "prall": ("ornamentShortTrill",),
    "shake": ("ornamentTremblement",),
    "schleifer": ("ornamentPrecompSlide",),
    "up-bow": ("stringsUpBow",),
    "down-bow": ("stringsDownBow",),
    "harmonic": ("stringsHarmonic",),
    "open": ("brassMuteOpen",),
    "stopped": ("brassMuteClosed",),
    "thumb": ("stringsThumbPosition",),
    "snap": ("pluckedSnapPizzicatoAbove",),
    "heel": ("keyboardPedalHeel1",),
    "toe": ("keyboardPedalToe2",),
    "double-tongue": ("doubleTongueAbove",),
    "triple-tongue": ("tripleTongueAbove",),
    "fingernails": ("pluckedWithFingernails",),
}
# Before format 3.02.
OLD_ARTICULATIONS = ARTICULATIONS | {"mordent": ("ornamentMordentInverted",), "prall": ("ornamentMordent",)}
COMBINED_ARTICULATIONS = {
    "articAccentStaccatoAbove": ("accent", "stacc"),
    "articMarcatoStaccatoAbove": ("marcato", "stacc"),
    "articMarcatoTenutoAbove": ("marcato", "tenuto"),
    "articTenutoAccentAbove": ("tenuto", "accent"),
}
FERMATAS = {"": "fermata", "angled": "fermataShort", "square": "fermataLong"}
BREATHS = {"breath": "breathMarkComma", "caesura": "caesura"}
CHORD_LINES = {"fall": "1", "doit": "2", "plop": "3", "scoop": "4"}
ARPEGGIOS = {"across": "0", "": "0", "up": "1", "down": "2"}
NOTEHEADS = {"x": "cross", "cross": "plus", "circle-x": "xcircle", "triangle": "triangle-up", "square": "la"}
NOTEHEADS |= {"inverted-triangle": "triangle-down", "slashed": "slashed1", "back-slashed": "slashed2", "so": "sol"}
NOTEHEADS |= {name: name for name in ("diamond", "slash", "do", "re", "mi", "fa", "la", "ti", "normal")}
ACCIDENTALS = {
    "#": "accidentalSharp",
    "b": "accidentalFlat",
    "n": "accidentalNatural",
    "##": "accidentalDoubleSharp",
    "bb": "accidentalDoubleFlat",
    "n#": "accidentalNaturalSharp",
    "nb": "accidentalNaturalFlat",
    "+": "accidentalQuarterToneSharpStein",
    "d": "accidentalQuarterToneFlatStein",
    "#+": "accidentalThreeQuarterTonesSharpStein",
    "db": "accidentalThreeQuarterTonesFlatZimmermann",
}
ACCIDENTAL_BRACKETS = {"(": "1", "[": "2"}
# By their styles in version 3; version 4 has them in lower case, with other words.
FINGERINGS = {"pluck": ("RH Guitar Fingering", "guitar_fingering_rh"), "string": ("String Number", "string_number")}
BEAM_MODES = {"begin": "begin", "continue": "mid", "end": "mid", "none": "no"}
BARLINES = {"double": "double", "final": "end", "dashed": "dashed", "dotted": "dotted", "single": "normal"}
# From format 3.02.
LATER_BARLINES = {"heavy": "heavy", "heavy-light": "reverse-end", "heavy-heavy": "double-heavy"}
# Short barlines, by how far their ends lie from the staff's outer lines, in half spaces.
BARLINE_ENDS = ("spanFromOffset", "spanToOffset")
SHORT_BARLINES = {"tick": ("-1", "-7"), "short": ("2", "-2")}
# From the top line of the staff to its figures.
FIGURES_DROP_SP = 6
FIGURE_BRACKETS = {"(": "1", ")": "2", "[": "3", "]": "4"}
FIGURE_SIGNS = {"bb": "1", "b": "2", "n": "3", "#": "4", "##": "5", "+": "6", "\\": "7", "/": "8"}
VELOCITIES = {"pppppp": 1, "ppppp": 5, "pppp": 10, "ppp": 16, "pp": 33, "p": 49, "mp": 64, "mf": 80, "f": 96, "fp": 96}
VELOCITIES |= {"ff": 112, "fff": 126, "ffff": 127, "fffff": 127, "ffffff": 127, "sffz": 126}
VELOCITIES |= dict.fromkeys(("sf", "sfp", "sfpp", "rf", "rfz", "sfz", "fz"), 112)
METRONOME_NOTES = {"breve": "DoubleWhole", "1": "Whole", "2": "HalfUp", "4": "QuarterUp", "8": "8thUp", "16": "16thUp"}
METRONOME_NOTES |= {"32": "32ndUp", "64": "64thUp"}
# Label, and the text shown.
MARKERS = {"segno": ("segno", "segno"), "coda": ("codab", "coda"), "Fine": ("fine", ""), "To Coda": ("coda", "")}

BRACKETS = {"bracket": "0", "brace": "1", "square": "2", "line": "3"}
# The score's properties -> the credits that they hold.
PROPERTIES = {"workTitle": "title", "composer": "composer", "lyricist": "lyricist", "arranger": "arranger"}
PROPERTIES |= {"workNumber": "opus", "copyright": "rights"}

_CLEFS = {"G": "treble", "F": "bass", "G1": "french", "F3": "baritone", "F5": "F5", "F_B": "baritone", "F_C": "F5"}
_CLEFS |= {f"C{line}": f"C{line}" for line in range(1, 6)} | {"PERC": "percussion", "TAB": "tab"}
_CLEFS |= {f"{sign}{octave}": _CLEFS[sign] + octave for sign in "GF" for octave in ("8va", "8vb", "15ma", "15mb")}
_CLEFS |= {"G8vbo": "treble8vb", "G8vbp": "treble8vb", "C_19C": "treble", "F_F18C": "bass", "F_19C": "bass"}
_CLEFS |= {"C1_F18C": "C1", "C3_F18C": "C3", "C4_F18C": "C4", "C1_F20C": "C1", "C3_F20C": "C3", "C4_F20C": "C4"}
_CLEFS |= {"PERC2": "percussion", "TAB2": "tab", "TAB4": "tab", "TAB4_SERIF": "tab", "C4_8VB": "tenor8vb"}
CLEFS: dict[str, Clef] = {name: parse_clef(ours) for name, ours in _CLEFS.items()}
CLEF_NAMES = {clef: name for name, clef in reversed(CLEFS.items())} | {parse_clef("unstated"): "G"}


def inverse(names: dict[str, str]) -> dict[str, str]:
    """Our names by MuseScore's. Where two of ours share one, the later wins."""
    return {theirs: ours for ours, theirs in names.items()}
