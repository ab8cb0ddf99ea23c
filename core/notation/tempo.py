"""Tempo marks: words, then perhaps `4=120` (printed), `(4=120)` (in brackets) or `[4=120]` (played, not printed)."""

import re
from dataclasses import dataclass

from scorewright.core.notation.signs import Metre
from scorewright.core.notation.time import QUARTER, VALUES, value_length

_GLYPHS = {"𝅝": "1", "𝅗𝅥": "2", "♩": "4", "𝅘𝅥": "4", "♪": "8", "𝅘𝅥𝅮": "8"}
_UNITS = "|".join(sorted([*VALUES, *_GLYPHS], key=len, reverse=True))
_METRONOME = re.compile(
    rf"(?P<opening>[(\[]?)(?<![\w.])(?P<value>{_UNITS})(?P<dots>\.{{0,3}})\s*="
    r"(?P<figures>[^=()\[\]\d]*(?P<first>\d+(?:\.\d+)?)(?: ?(?:[-–—~]|to) ?\d+)?(?: ?ca?\.)?)(?P<after>[^=]*)$"
)

# Quarters a minute in 4/4 where the page gives only words, so that an Adagio does not play at MuseScore's 120.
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
# The share of a beat's extra length that the slowest and the fastest words take in. An Adagio in 6/8 is counted in
# eighths and goes as in 3/4, while an Allegro is counted in dotted quarters, though fewer than its 132.
_SLOWEST, _FAST, _FAST_SHARE = 40, 132, 0.75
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
    # The words after the metronome mark, with the space before them if there is one.
    after: str = ""

    @property
    def before(self) -> str:
        """The words, with the space that parts them from a metronome mark."""
        return f"{self.words} " if self.words and self.value and not self.words.endswith("(") else self.words


def parse_tempo(text: str, metre: Metre | None = None) -> Tempo:
    """With no metronome mark the speed follows from the words and the metre, which is 4/4 by default."""
    if not (found := _METRONOME.search(text)):
        pace = _usual_pace(text)
        return Tempo(text, quarters_per_minute=round(pace * _factor(metre, pace)) if pace and metre else pace)
    value, dots = _GLYPHS.get(found["value"], found["value"]), len(found["dots"])
    pace = float(found["first"]) * value_length(value, dots) / QUARTER
    if not 0 < pace <= 4000:
        raise ValueError(f"{text!r} has a speed that cannot be played; write one such as 4=120")
    words, after = text[: found.start()].strip(), found["after"].rstrip()
    if found["opening"] == "[":
        return Tempo(f"{words}{after.replace(']', '', 1)}".strip(), quarters_per_minute=pace)
    in_brackets = found["opening"] == "("
    if in_brackets and ")" in after[1:]:
        # The brackets hold more than the figures, as in (4=60 or slower).
        return Tempo(f"{words} (".lstrip(), value, dots, found["figures"].strip(), False, pace, after)
    after = after.removeprefix(")") if in_brackets else after
    return Tempo(words, value, dots, found["figures"].strip(), in_brackets, pace, after)


def counted_note(metre: Metre) -> str:
    """The note that a conductor beats at a middling speed, such as "4." in 6/8."""
    if not metre.terms:
        return "4"
    unit = max(unit for _, unit in metre.terms)
    count = metre.length // metre.beat
    return f"{unit // 2}." if count % 3 == 0 and count > 3 and unit > 1 else str(unit)


def _factor(metre: Metre, pace: float) -> float:
    """How many times as many quarters a minute a word means in this metre as in 4/4."""
    note = counted_note(metre)
    if note.rstrip(".") not in VALUES:
        return 1
    beat = value_length(note.rstrip("."), note.count(".")) / QUARTER
    share = _FAST_SHARE * min((pace - _SLOWEST) / (_FAST - _SLOWEST), 1)
    if beat < 1:
        return float(beat ** (1 - share))
    if beat > 2:
        return float(beat ** (_FAST_SHARE / 2))
    # 3/2 and 4/2 are counted in halves at any speed, and a slow 2/2 in quarters.
    return float(beat ** (_FAST_SHARE if beat == 2 and metre.length > 4 * QUARTER else share))


def _usual_pace(text: str) -> float | None:
    for word in re.findall(r"\w+", text.lower()):
        if word in _QUALIFIERS:
            return _PACE_OF["moderato"] if word in ("nicht", "pas", "not") else None
        if word in _PACE_OF:
            return _PACE_OF[word]
    return None
