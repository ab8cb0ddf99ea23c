"""Which instruments a printed name can mean."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from scorewright.core.instruments.catalogue import Entry, as_tablature
from scorewright.core.instruments.index import by_name, entry_of, instrument_of_sound, printed_names, sound_groups
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.names import Reading, abbreviated_words, alternatives, readings, spellings, words_of

MAX_NAME_LENGTH = 200
MAX_SUGGESTIONS = 4
MIN_ABBREVIATION_LETTERS = 4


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
        for shortened in (set(), abbreviated_words(piece)):
            if matches := [match for reading in readings(piece) if (match := _read(reading, shortened))]:
                return next((match for match in matches if match.instruments), matches[0])
    return None


def _read(reading: Reading, shortened: set[str]) -> Match | None:
    spelling = next((spelling for spelling in spellings(reading.words) if spelling in by_name()), "")
    languages = by_name()[spelling] if spelling else _completions(reading.words, shortened)
    candidates = [entry for entry in languages if _suits(entry, reading)]
    if not candidates:
        return None
    if reading.key:
        # Nobody prints "in C" after a piano, so a key picks out the instruments that have several.
        sounds = {entry.usual.sound for entry in candidates if entry.usual.transposition.chromatic % 12}
        candidates = [entry for entry in candidates if entry.usual.sound in sounds] or candidates
    if reading.tablature:
        candidates = [entry for entry in candidates if entry.usual.strings]
    else:
        candidates = [entry for entry in candidates if "".join(words_of(entry.name)) == spelling] or candidates
    found = [each for entry in candidates for each in _in_named_key(entry, reading, languages[entry] == {"en"})]
    return Match(tuple(map(as_tablature, found) if reading.tablature else found), tuple(languages), bool(reading.key))


def _completions(words: tuple[str, ...], shortened: set[str]) -> dict[Entry, set[str]]:
    """The instruments whose names begin with the abbreviated words, as in "Tamb. mil."."""
    found: dict[Entry, set[str]] = {}
    if shortened.isdisjoint(words) or len("".join(words)) < MIN_ABBREVIATION_LETTERS:
        return found
    pattern = re.compile(" ".join(re.escape(word) + (r"\w*" if word in shortened else "") for word in words))
    for entry, language, name in printed_names():
        if pattern.fullmatch(name):
            found.setdefault(entry, set()).add(language)
    return found


def _suits(entry: Entry, reading: Reading) -> bool:
    """Whether the key and the words after it suit the instrument: "Violoncello e Basso" is no cello in low E."""
    if reading.key and entry.usual.family == "voice":
        return False
    return (entry.any_key or not reading.rest) and (entry.name == "horn" or not reading.register)


def _in_named_key(entry: Entry, reading: Reading, english: bool) -> list[Instrument]:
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
