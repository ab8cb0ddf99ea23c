"""Reading and writing one `!mark`."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import lru_cache

from scorewright.core.language.text import QUOTED, quote, unquote
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.diagrams import parse_diagram
from scorewright.core.notation.figures import parse_figures
from scorewright.core.notation.marks import MARKS, SYNONYMS, Mark
from scorewright.core.notation.signs import parse_clef, parse_key
from scorewright.core.notation.tempo import parse_tempo
from scorewright.core.rules.instrument_changes import parse_instrument

_BARE_VALUE = r"[\w#+/.,=°øΔ♯♭♮-]+"
# Only marks that take a value read a quote, so that `!p'la'` is a dynamic and a syllable.
_TAKE_TEXT = "|".join(
    name for name, kind in MARKS.items() if kind.value != "none" and not kind.choices and kind.tag != "slur"
)
MARK = rf"!(?:(?:{_TAKE_TEXT})[\^_]?:?(?:{QUOTED})|(?:[<>]|[A-Za-z0-9-]*)[\^_]?(?::{_BARE_VALUE})?)"
_PARTS = re.compile(r"!([<>]|[A-Za-z0-9-]*)([\^_]?):?(.*)", re.DOTALL)
_SIDES = {"^": "above", "_": "below", "": ""}
_SIDE_SIGNS = {side: sign for sign, side in _SIDES.items()}
_READERS: dict[str, Callable[[str], object]] = {
    "clef": parse_clef,
    "key": parse_key,
    "instrument": parse_instrument,
    "chord": parse_chord,
    "diagram": parse_diagram,
    "figures": parse_figures,
    "tempo": parse_tempo,
}


@lru_cache(maxsize=4096)
def parse_mark(text: str) -> Mark:
    """Raises ValueError, with the remedy."""
    found = _PARTS.fullmatch(text)
    assert found
    name, value = found[1], unquote(found[3]) if found[3][:1] in tuple("'\"‘’“”„") else found[3]
    if name in SYNONYMS:
        name, value = SYNONYMS[name].name, value or SYNONYMS[name].value
    if (kind := MARKS.get(name)) is None:
        close = get_close_matches(name.lower(), [*MARKS, *SYNONYMS], n=3)
        guess = f"did you mean {', '.join(f'!{word}' for word in close)}? For" if close else "for"
        raise ValueError(f"unknown mark !{name}; {guess} printed words use !text'…'")
    if value and kind.value == "none":
        raise ValueError(f"!{name} takes no value; drop {value!r}")
    if not value.strip() and kind.value == "required":
        example = f"!{name}:{kind.choices[0]}" if kind.choices else f"!{name}'…', with the quote closed"
        raise ValueError(f"!{name} needs a value, as in {example}")
    if value and kind.choices and value not in kind.choices:
        raise ValueError(f"!{name} cannot be {value!r}; use one of {', '.join(kind.choices[:26])}")
    check_value(name, value)
    return Mark(name, value, _SIDES[found[2]])


def check_value(name: str, value: str) -> None:
    """Raises ValueError if `value` is not the clef, key, tempo or the like that `name` needs."""
    if name in _READERS:
        _READERS[name](value)


def format_mark(mark: Mark) -> str:
    text = f"!{mark.name}{_SIDE_SIGNS[mark.side]}"
    if not mark.value:
        return text
    is_words = mark.name in ("text", "tech", "tempo", "dashes", "bracket", "doubt", "misprint")
    return (
        f"{text}:{mark.value}" if re.fullmatch(_BARE_VALUE, mark.value) and not is_words else text + quote(mark.value)
    )
