"""Tempo and expression words, which must not be taken for lyrics."""

import re
from difflib import get_close_matches

from scorewright.core.notation.marks import DYNAMICS

_TEMPOS = """
    tempo grave largo larghetto lento adagio adagietto andante andantino moderato allegretto allegro vivace vivo presto
    prestissimo langsam lebhaft schnell mässig mäßig bewegt lent modéré animé vif slow slowly fast moderately lively
    menuetto minuetto maestoso
"""
_OTHERS = """
    cresc crescendo decresc decrescendo dim dimin diminuendo rit ritard ritardando riten ritenuto rall rallentando accel
    accelerando string stringendo dolce espress espr espressivo legato staccato marcato marc sempre poco molto più piu
    meno mosso pizz arco div unis solo tutti simile sim ten sostenuto sost cantabile leggiero morendo smorz calando
    subito sub sotto voce colla ped sord con senza tranquillo agitato animato rubato fine coda ad lib
    primo quasi assai non troppo sul
"""
_ABBREVIATED = ("cresc", "decresc", "dimin", "ritard", "pizz", "espress")
_ALIKE = str.maketrans("e", "c")
_SHAPES = {word.translate(_ALIKE): word for word in _ABBREVIATED}
LEAST_LIKENESS = 0.66
NOTICE = re.compile(
    r"©|\(c\) ?\d{4}|copyright|public domain|\bCC(0|[ -]BY)|creative commons|rights reserved|rechte vorbehalten"
    r"|droits réservés|used by permission",
    re.IGNORECASE,
)
TEMPO_WORDS = frozenset(_TEMPOS.split())
_DIRECTIONS = frozenset(f"{_TEMPOS} {_OTHERS} {DYNAMICS}".split())


def mended_direction(text: str) -> str:
    """Correct a garbled "cresc.", "pizz." or the like. They are small and stand among slurs, so OCR misreads them."""
    letters = re.sub(r"[\W\d_]", "", text.lower())
    is_garbled = not is_direction(letters) and " " not in text.strip(" -") and 2 < len(letters) < 8
    if is_garbled and (match := get_close_matches(letters.translate(_ALIKE), _SHAPES, 1, LEAST_LIKENESS)):
        return f"{_SHAPES[match[0]]}."
    return f"{letters}." if letters in _ABBREVIATED else text.rstrip(" -")


def is_direction(word: str) -> bool:
    return word.lower().strip(".,()[]") in _DIRECTIONS
