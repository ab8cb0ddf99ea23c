"""Tempo marks: words, then perhaps `4=120` (printed), `(4=120)` (in brackets) or `[4=120]` (played, not printed)."""

import re
from dataclasses import dataclass

from scorewright.core.notation.time import QUARTER, VALUES, value_length

_GLYPHS = {"𝅝": "1", "𝅗𝅥": "2", "♩": "4", "𝅘𝅥": "4", "♪": "8", "𝅘𝅥𝅮": "8"}
_UNITS = "|".join(sorted([*VALUES, *_GLYPHS], key=len, reverse=True))
_METRONOME = re.compile(
    rf"([(\[]?)(?<![\w.])({_UNITS})(\.{{0,3}})\s*=([^=()\[\]]*?(\d+(?:\.\d+)?)[^=()\[\]]*?)[)\]]?\s*$"
)

# Quarters a minute where the page gives only words, so that an Adagio does not play at MuseScore's 120.
_PACES = {
    40: "grave larghissimo",
    52: "largo lento breit",
    62: "larghetto adagio langsam lent lentement slow slowly",
    72: "adagietto ruhig",
    82: "andante gehend",
    90: "andantino",
    104: "moderato mässig mäßig modéré moderate moderately",
    112: "allegretto bewegt animé",
    132: "allegro lebhaft schnell rasch vif vite fast lively",
    156: "vivace vivo",
    176: "presto",
    200: "prestissimo",
}
_PACE_OF = {word: pace for pace, words in _PACES.items() for word in words.split()}
_QUALIFIERS = {"nicht", "pas", "not", "più", "piu", "meno", "plus", "moins"}


@dataclass(frozen=True)
class Tempo:
    words: str
    # The printed metronome mark, if any.
    value: str = ""
    dots: int = 0
    per_minute: str = ""
    in_brackets: bool = False
    quarters_per_minute: float | None = None


def parse_tempo(text: str) -> Tempo:
    if not (found := _METRONOME.search(text)):
        return Tempo(text, quarters_per_minute=_usual_pace(text))
    value, dots = _GLYPHS.get(found[2], found[2]), len(found[3])
    first_number = re.findall(r"\d+(?:\.\d+)?", found[4])[0]
    pace = float(first_number) * value_length(value, dots) / QUARTER
    if not 0 < pace <= 4000:
        raise ValueError(f"{text!r} has a speed that cannot be played; write one such as 4=120")
    words = text[: found.start()].strip()
    if found[1] == "[":
        return Tempo(words, quarters_per_minute=pace)
    return Tempo(words, value, dots, found[4].strip(), found[1] == "(", pace)


def _usual_pace(text: str) -> float | None:
    for word in re.findall(r"\w+", text.lower()):
        if word in _QUALIFIERS:
            return _PACE_OF["moderato"] if word in ("nicht", "pas", "not") else None
        if word in _PACE_OF:
            return _PACE_OF[word]
    return None
