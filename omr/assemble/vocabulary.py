"""Words that tell a player how, and so are not sung."""

import re

from scorewright.core.score.marks import DYNAMICS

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
"""
NOTICE = re.compile(r"©|copyright|public domain|\bCC(0|[ -]BY)", re.IGNORECASE)
TEMPO_WORDS = frozenset(_TEMPOS.split())
_DIRECTIONS = frozenset(f"{_TEMPOS} {_OTHERS} {DYNAMICS}".split())


def is_direction(word: str) -> bool:
    return word.lower().strip(".,()[]") in _DIRECTIONS
