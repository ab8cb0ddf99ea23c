"""Clefs, key signatures and metres, each with its spelling in a plan. A bad spelling raises ValueError."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from scorewright.core.notation.pitch import ACCIDENTAL_SYNONYMS, ACCIDENTALS, SIGN_FOR_ALTER, staff_step
from scorewright.core.notation.time import QUARTER, WHOLE, Ticks

_CLEFS = {
    "treble": ("G", 2),
    "bass": ("F", 4),
    "alto": ("C", 3),
    "tenor": ("C", 4),
    "soprano": ("C", 1),
    "mezzo": ("C", 2),
    "baritone": ("F", 3),
    "french": ("G", 1),
    "percussion": ("percussion", 0),
    "tab": ("TAB", 5),
    "none": ("none", 0),
    # The source says nothing, so neither do we; programs then show a treble clef.
    "unstated": ("", 0),
}
_CLEF_NAMES = {place: name for name, place in _CLEFS.items()}
_CLEF_OCTAVES = {"": 0, "8vb": -1, "8va": 1, "15mb": -2, "15ma": 2, "22mb": -3, "22ma": 3}
_CLEF = re.compile(rf"(?:({'|'.join(_CLEFS)})|([gfc])([1-5]))[-_ ]?({'|'.join(_CLEF_OCTAVES)})")
_CLEF_PITCHES = {"G": ("G", 4), "F": ("F", 3), "C": ("C", 4)}


@dataclass(frozen=True)
class Clef:
    sign: str
    line: int
    octave: int = 0

    def __str__(self) -> str:
        suffix = next(name for name, octave in _CLEF_OCTAVES.items() if octave == self.octave)
        return _CLEF_NAMES.get((self.sign, self.line), f"{self.sign}{self.line}") + suffix

    @property
    def is_pitched(self) -> bool:
        return self.sign in _CLEF_PITCHES

    @cached_property
    def middle_step(self) -> int:
        """The staff step of the middle line."""
        if not self.is_pitched:
            return staff_step("B", 4)
        return staff_step(*_CLEF_PITCHES[self.sign]) + 2 * (3 - self.line) + 7 * self.octave


@lru_cache(maxsize=256)
def parse_clef(text: str) -> Clef:
    if not (found := _CLEF.fullmatch(text.strip().lower())):
        raise ValueError(
            f"{text!r} is no clef; use treble, bass, alto, tenor, treble8vb, percussion, tab or one like C1"
        )
    sign, line = _CLEFS[found[1]] if found[1] else (found[2].upper(), int(found[3]))
    return Clef(sign, line, _CLEF_OCTAVES[found[4]])


_ORDER_OF_SHARPS = "FCGDAEB"
# How many fifths a mode's tonic lies above the major key with the same signature.
MODES = {"major": 0, "minor": 3, "ionian": 0, "dorian": 2, "phrygian": 4, "lydian": -1, "mixolydian": 1}
MODES |= {"aeolian": 3, "locrian": 5}
MAX_FIFTHS = 14


@dataclass(frozen=True)
class Key:
    fifths: int = 0
    mode: str = ""
    # A signature outside the circle of fifths, as (letter, alteration) in printed order.
    custom: tuple[tuple[str, float], ...] = ()

    def __str__(self) -> str:
        if self.custom:
            return "".join(f"{step}{SIGN_FOR_ALTER[alter]}," for step, alter in self.custom)
        if not self.mode:
            return str(self.fifths)
        alter, letter = divmod(self.fifths + MODES[self.mode] + 1, 7)
        return f"{_ORDER_OF_SHARPS[letter]}{'#' * alter}{'b' * -alter} {self.mode}"

    @cached_property
    def alters(self) -> dict[str, float]:
        alters: dict[str, float] = {step: (self.fifths + 6 - n) // 7 for n, step in enumerate(_ORDER_OF_SHARPS)}
        return alters | dict(self.custom)


@lru_cache(maxsize=256)
def parse_key(text: str) -> Key:
    key = _read_key(text.strip().replace("−", "-"))
    if key is None or abs(key.fifths) > MAX_FIFTHS:
        raise ValueError(f"{text!r} is no key; count sharps (2) or flats (-3), or write 'Eb major', or list 'F#,Bb'")
    return key


def _read_key(text: str) -> Key | None:
    if re.fullmatch(r"[-+]?\d{1,2}", text):
        return Key(int(text))
    if found := re.fullmatch(r"(\d) ?(#|♯|sharps?|b|♭|flats?)", text):
        return Key(int(found[1]) * (1 if found[2][0] in "#♯s" else -1))
    if found := re.fullmatch(rf"([A-Ga-g])([#♯b♭]{{0,2}})[ -]((?i:{'|'.join(MODES)}))", text):
        sign, mode = found[2].translate(ACCIDENTAL_SYNONYMS), found[3].lower()
        alter = sign.count("#") - sign.count("b")
        return Key(_ORDER_OF_SHARPS.index(found[1].upper()) - 1 + 7 * alter - MODES[mode], mode)
    items = [item.strip().translate(ACCIDENTAL_SYNONYMS) for item in text.rstrip(",").split(",")]
    if "," in text and all(item[:1] in tuple(_ORDER_OF_SHARPS) and item[1:] in ACCIDENTALS for item in items):
        return Key(custom=tuple((item[0], ACCIDENTALS[item[1:]][0]) for item in items))
    return None


_METRE_TERM = re.compile(r"(\d{1,3}(?:\+\d{1,3})*)/(\d{1,3})")
_METRE_SYMBOLS = {"c": ("common", 4, 4), "common": ("common", 4, 4), "cut": ("cut", 2, 2), "c|": ("cut", 2, 2)}
_METRE_SYMBOLS["¢"] = _METRE_SYMBOLS["cut"]
METRE_SYMBOL_WORDS = {"common": "C", "cut": "cut", "single-number": "single"}


@dataclass(frozen=True)
class Metre:
    """With no terms there is no metre, and each bar is as long as its notes."""

    # 3+2/8 is one term, ((3, 2), 8); 3/8+2/4 is two.
    terms: tuple[tuple[tuple[int, ...], int], ...] = ()
    # A MusicXML time symbol.
    symbol: str = ""
    hidden: bool = False

    def __str__(self) -> str:
        if not self.terms:
            return "free"
        text = "+".join(f"{'+'.join(map(str, counts))}/{unit}" for counts, unit in self.terms)
        if self.symbol:
            is_usual = (self.symbol, text) in (("common", "4/4"), ("cut", "2/2"))
            text = METRE_SYMBOL_WORDS[self.symbol] + ("" if is_usual else f" {text}")
        return f"({text})" if self.hidden else text

    @cached_property
    def length(self) -> Ticks:
        return sum(sum(counts) * WHOLE // unit for counts, unit in self.terms)

    @cached_property
    def beat(self) -> Ticks:
        """The length of the beat that `@` counts, which is the metre's lower number."""
        return WHOLE // max(unit for _, unit in self.terms) if self.terms else QUARTER


@lru_cache(maxsize=256)
def parse_metre(text: str) -> Metre:
    words = text.strip().lower()
    if words == "free":
        return Metre()
    hidden = words.startswith("(") and words.endswith(")")
    words = words[1:-1].strip() if hidden else words
    if words in _METRE_SYMBOLS:
        symbol, count, unit = _METRE_SYMBOLS[words]
        return Metre((((count,), unit),), symbol, hidden)
    first, _, rest = words.partition(" ")
    symbol = next((name for name, word in METRE_SYMBOL_WORDS.items() if word.lower() == first), "")
    numbers = (rest if symbol else words).replace(" ", "")
    found = _METRE_TERM.findall(numbers)
    terms = tuple((tuple(map(int, counts.split("+"))), int(unit)) for counts, unit in found)
    if found and "+".join(map("/".join, found)) == numbers and all(all(c) and u.bit_count() == 1 for c, u in terms):
        return Metre(terms, symbol, hidden)
    raise ValueError(f"{text!r} is no metre; write 3/4, C, cut, 3+2/8, (4/4) for a hidden one, or free")
