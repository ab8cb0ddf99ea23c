"""Parts that are named only by their transposition, as a lead sheet for "B♭ Instruments" is."""

import re

_INSTRUMENTS = r"(?:instruments?|instr?\.?|instrumente|instrumentos|strumenti|part|version|lead ?sheet|horns|stimme)"
_KEY = r"(?P<key>(?:B|E|Si|Mi)[ -]?(?:b|♭|flat)|Es)"
_NAME = re.compile(rf"\(?(?:for )?(?:{_INSTRUMENTS} (?:in |en )?)?{_KEY}(?:[ -]{_INSTRUMENTS})?\)?", re.IGNORECASE)


def instrument_for_key(name: str) -> str:
    """The commonest instrument that reads a part of this name, or "" if the name is another kind."""
    found = _NAME.fullmatch(name)
    return "" if not found else "clarinet" if found["key"][0] in "BSbs" else "alto saxophone"
