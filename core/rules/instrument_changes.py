"""A player who changes instrument: a clarinet from B flat to A, a horn's crook, a flute for the piccolo."""

from scorewright.core.errors import UsageError
from scorewright.core.instruments.catalogue import all_instruments
from scorewright.core.instruments.instrument import Instrument, Transposition
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.notation.marks import Mark
from scorewright.core.score.model import Part, Score


def parse_instrument(name: str) -> Instrument:
    try:
        instrument = find_instrument(name)
    except UsageError as error:
        raise ValueError(str(error)) from None
    if instrument.kit:
        raise ValueError('a change to a drum cannot be written; add the drum to the part\'s "kit", or give it a part')
    return instrument


def instrument_changes(score: Score, part: Part) -> dict[int, Instrument]:
    """The part's new instruments, by the number of the bar where each begins."""
    return {
        bar.number: parse_instrument(mark.value)
        for bar in score.busy_bars
        for staff in part.staves
        for _, mark in bar.staves[staff].directions
        if mark.name == "instrument"
    }


def change_to(before: Instrument, sound: str | None, program: int | None, transposition: Transposition) -> Mark | None:
    """The mark for a change that a file states by sound and interval. It prefers the old instrument in a new key."""
    usual = [
        other for other in all_instruments() if other.name.partition(" in ")[0] == before.name.partition(" in ")[0]
    ]
    others = [
        other for other in all_instruments() if not other.kit and (other.sound == sound or other.program == program)
    ]
    fitting = [
        other
        for other in (*usual, *others)
        if other.transposition == transposition and other.program == (program or other.program)
    ]
    found = next((other for other in fitting if other.sound == sound), next(iter(fitting), None))
    return Mark("instrument", found.name) if found else None
