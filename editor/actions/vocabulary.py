"""The wire's words for marks, and what each is in a score."""

from scorewright.core.notation.marks import DYNAMICS, Mark
from scorewright.core.score.model import Grace

DYNAMIC_TYPES = {name: Mark(name) for name in DYNAMICS.split()}
DYNAMIC_TYPES |= {name: Mark("dyn", name) for name in ("pf", "sff", "m", "r", "s", "z")}

ARTICULATIONS = {
    "staccato": ("stacc",),
    "staccatissimo": ("staccatissimo",),
    "tenuto": ("tenuto",),
    "accent": ("accent",),
    "marcato": ("marcato",),
    "portato": ("portato",),
    "tenutoaccent": ("tenuto", "accent"),
    "accentstaccato": ("accent", "stacc"),
    "marcatostaccato": ("marcato", "stacc"),
    "marcatotenuto": ("marcato", "tenuto"),
    "upbow": ("up-bow",),
    "downbow": ("down-bow",),
}
ORNAMENTS = {
    "trill": Mark("trill"),
    "shortTrill": Mark("prall"),
    "mordent": Mark("mordent"),
    "turn": Mark("turn"),
    "invertedTurn": Mark("inverted-turn"),
}
TREMOLOS = {f"r{2 ** (strokes + 2)}": Mark("trem", str(strokes)) for strokes in range(1, 5)}
ARPEGGIOS = {"normal": Mark("arp"), "up": Mark("arp", "up"), "down": Mark("arp", "down")}
FERMATAS = {"normal": Mark("fermata"), "short": Mark("fermata", "angled"), "long": Mark("fermata", "square")}
HAIRPINS = {
    "cresc": Mark("<"),
    "dim": Mark(">"),
    "crescline": Mark("dashes", "cresc."),
    "dimline": Mark("dashes", "dim."),
}
# MuseScore's "cross" is the x.
HEADS = {"normal": "normal", "cross": "x", "diamond": "diamond", "triangle": "triangle", "slash": "slash"}

GRACES: dict[str, tuple[Grace, str]] = {
    "acciaccatura": ("slash", "8"),
    "appoggiatura": ("grace", "8"),
    "grace4": ("grace", "4"),
    "grace16": ("grace", "16"),
    "grace32": ("grace", "32"),
    "grace8after": ("after", "8"),
    "grace16after": ("after", "16"),
    "grace32after": ("after", "32"),
}
SIGNS = {"natural": "n", "sharp": "#", "flat": "b", "doubleSharp": "##", "doubleFlat": "bb"}
BRACKETS = {"none": "", "parentheses": "(", "square": "["}
# As note values with their dots.
BEAT_UNITS = {"quarter": "4", "dottedQuarter": "4.", "half": "2", "dottedHalf": "2.", "eighth": "8"}
BARLINE_TYPES = ("normal", "double", "final", "dashed", "dotted", "startRepeat", "endRepeat")

NOTATION_KINDS = (
    *("dynamic", "articulation", "ornament", "tremolo", "arpeggio", "fermata", "slur", "tie", "hairpin"),
    *("lyrics", "graceNote", "text", "tempo", "rehearsalMark", "chordSymbol", "clef"),
)
