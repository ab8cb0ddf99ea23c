"""From a printed name, or from what a file says about a part, to an instrument."""

from functools import lru_cache

from scorewright.core.errors import UsageError
from scorewright.core.instruments.catalogue import Entry
from scorewright.core.instruments.index import by_program, entry_of, in_register, instrument_of_sound
from scorewright.core.instruments.instrument import Instrument, Transposition
from scorewright.core.instruments.matching import match_name, suggestions


@lru_cache(maxsize=1024)
def find_instrument(name: str) -> Instrument:
    """The instrument with this printed name, abbreviation or MusicXML sound id."""
    match = match_name(name)
    shown = " ".join(name.split())[:60]
    if match is None:
        close = suggestions(name)
        advice = f"did you mean {_either(close)}?" if close else "name the nearest common one."
        raise UsageError(f"unknown instrument {shown!r}; {advice} `pipeline instruments` lists them all")
    if len(match.instruments) > 1:
        choices = _either([instrument.name for instrument in match.instruments])
        raise UsageError(f"the instrument {shown!r} is ambiguous; write {choices}")
    if not match.instruments:
        known = [instrument.name for entry in match.entries for instrument in entry.keys.values()]
        raise UsageError(f"the instrument {shown!r} is not known in that key or notation; write {_either(known)}")
    return match.instruments[0]


def identify_instrument(
    name: str | None, sound: str | None, program: int | None, transposition: Transposition | None
) -> Instrument | None:
    """What an imported part is, from its name, sound id, program (from 1) and transposition; None if nothing says.

    The name counts most, because people choose sounds for playback: a "Voice" that plays an oboe is a voice.
    Program 1 says nothing, since it is what exporters write when they do not know.
    """
    match = match_name(name or "")
    sounding = instrument_of_sound(sound or "")
    if match is None:
        found = sounding or by_program().get(program or 0)
        return found and _in_key(entry_of(found), found, transposition, stated=sounding is not None)

    def support(entry: Entry) -> tuple[bool, ...]:
        keys = entry.keys.values()
        return (
            sounding is not None and any(instrument.sound == sounding.sound for instrument in keys),
            sounding is not None and entry.usual.family == sounding.family,
            program not in (None, 1) and entry.usual.program == program,
            transposition not in (None, Transposition()) and any(i.transposition == transposition for i in keys),
        )

    named = {entry_of(instrument): instrument for instrument in reversed(match.instruments)}
    # "Bass" and "Alto" name a register as often as an instrument, so there the file's other facts decide.
    if all(entry.usual.family == "voice" for entry in named) and len(named) == 1 and not match.keyed:
        (voice,) = named
        if other := _in_register(voice, sounding or by_program().get(program or 0), sounding is not None):
            return _in_key(entry_of(other), other, transposition, stated=True)
    ranked = sorted(match.entries, key=lambda entry: (support(entry), entry in named), reverse=True)
    best = ranked[0]
    if len(ranked) > 1 and (support(best), best in named) == (support(ranked[1]), ranked[1] in named):
        return sounding
    same_sound = sounding if sounding and entry_of(sounding) is best and not match.keyed else None
    found = named.get(best, best.usual)
    if same_sound and same_sound.sound != found.sound:
        found = same_sound
    return _in_key(best, found, transposition, stated=match.keyed or same_sound is not None)


def _in_register(voice: Entry, heard: Instrument | None, by_sound: bool) -> Instrument | None:
    # A program alone is weak evidence, as choirs rehearse with wind sounds; strings are seldom borrowed.
    if heard and (by_sound or heard.family in ("strings", "plucked")):
        return heard if entry_of(heard) in in_register(voice) else None
    return None


def _in_key(entry: Entry, found: Instrument, transposition: Transposition | None, *, stated: bool) -> Instrument:
    """`found` in the key that the file transposes to. A stated key is kept in a score at concert pitch."""
    if transposition is None or "tab" in found.clefs or (stated and transposition == Transposition()):
        return found
    fitting = (other for other in entry.keys.values() if other.transposition.chromatic == transposition.chromatic)
    return next(fitting, found)


def _either(names: list[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    return " or ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
