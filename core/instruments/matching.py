"""Which instruments a printed name can mean."""

from dataclasses import dataclass
from difflib import get_close_matches

from scorewright.core.instruments.catalogue import Entry, as_tablature
from scorewright.core.instruments.index import by_name, entry_of, instrument_of_sound, sound_groups
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.names import Reading, alternatives, readings, spellings, words_of

MAX_NAME_LENGTH = 200
MAX_SUGGESTIONS = 4


@dataclass(frozen=True)
class Match:
    # More than one where the name is ambiguous; none where the instrument is not built as the name says.
    instruments: tuple[Instrument, ...]
    # Everything that the words alone could mean.
    entries: tuple[Entry, ...]
    keyed: bool = False


def match_name(name: str) -> Match | None:
    if len(name) > MAX_NAME_LENGTH:
        return None
    if name.strip().partition(".")[0] in sound_groups() and (found := instrument_of_sound(name)):
        return Match((found,), (entry_of(found),))
    for piece in alternatives(name):
        matches = [match for reading in readings(piece) if (match := _read(reading))]
        if matches:
            return next((match for match in matches if match.instruments), matches[0])
    return None


def _read(reading: Reading) -> Match | None:
    spelling = next((spelling for spelling in spellings(reading.words) if spelling in by_name()), None)
    if spelling is None:
        return None
    languages = by_name()[spelling]
    candidates = [entry for entry in languages if _takes(entry, reading)]
    if not candidates:
        return None
    if reading.key:
        # Nobody prints "in C" after a voice or a piano, so a key picks out the instruments that have several.
        sounds = {entry.usual.sound for entry in candidates if entry.usual.transposition.chromatic % 12}
        candidates = [entry for entry in candidates if entry.usual.sound in sounds] or candidates
    if reading.tablature:
        candidates = [entry for entry in candidates if entry.usual.strings]
    else:
        candidates = [entry for entry in candidates if "".join(words_of(entry.name)) == spelling] or candidates
    found = [each for entry in candidates for each in _built_in(entry, reading, languages[entry] == {"en"})]
    return Match(tuple(map(as_tablature, found) if reading.tablature else found), tuple(languages), bool(reading.key))


def _takes(entry: Entry, reading: Reading) -> bool:
    """Whether the words after the key suit it: "Violoncello e Basso" is no cello in low E."""
    return (entry.any_key or not reading.rest) and (entry.name == "horn" or not reading.register)


def _built_in(entry: Entry, reading: Reading, english: bool) -> list[Instrument]:
    if not reading.key or entry.any_key:
        return [entry.usual]
    # German B is B-flat, also after the Italian names of German editions. After an English name it may be either.
    keys = [reading.key] if reading.key != "B" else ["Bb", "B natural"] if english or entry.name == "horn" else ["Bb"]
    if reading.key == "B" and not english and reading.register:
        keys = ["Bb"]
    found = []
    for key in keys:
        labels = [f"{key} {reading.register}", key] if reading.register else [key]
        exact = next((label for label in labels if label in entry.keys), None)
        found += [exact] if exact else [label for label in entry.keys if label.startswith(f"{key} ") and key != "B"]
    return [entry.keys[label] for label in found]


def suggestions(name: str) -> list[str]:
    words = next(readings(name[:MAX_NAME_LENGTH])).words
    guesses = ["".join(reading.words) for reading in readings(name[:MAX_NAME_LENGTH])]
    names = [known for known in by_name() if len(known) > 3]
    close = [known for guess in reversed(guesses) for known in get_close_matches(guess, names, MAX_SUGGESTIONS, 0.7)]
    close += [word for word in words if word in by_name() and len(word) > 1]
    return list(dict.fromkeys(entry.name for known in close for entry in by_name()[known]))[:MAX_SUGGESTIONS]
