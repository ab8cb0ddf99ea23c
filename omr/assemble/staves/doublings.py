"""The instruments that one player may change between."""

import re

from scorewright.core.instruments.matching import match_name

# By the MusicXML ids of their sounds.
_DOUBLED = (
    r"wind\.flutes\.flute",
    r"wind\.flutes\.recorder",
    r"wind\.reed\.(oboe|english-horn)",
    r"wind\.reed\.(clarinet|basset-horn)",
    r"wind\.reed\.saxophone",
    r"wind\.reed\.(contra)?bassoon",
    r"brass\.(trumpet|cornet\b|flugelhorn)",
)


def may_double(one: str, other: str) -> bool:
    """Whether two names are of such instruments, as a flute and a piccolo are."""
    return not _kinds(one).isdisjoint(_kinds(other))


def _kinds(name: str) -> set[str]:
    match = match_name(name)
    sounds = [entry.usual.sound for entry in match.entries] if match else []
    return {kind for kind in _DOUBLED for sound in sounds if re.match(kind, sound)}
