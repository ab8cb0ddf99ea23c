"""Which instruments a printed name can mean."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from scorewright.core.instruments.catalogue import Entry, as_tablature, entries
from scorewright.core.instruments.index import by_name, entry_of, instrument_of_sound, printed_names, sound_groups
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.names import (
    Reading,
    abbreviated_words,
    alternatives,
    joined_names,
    readings,
    spellings,
    words_of,
)

MAX_NAME_LENGTH = 200
MAX_SUGGESTIONS = 4
MIN_ABBREVIATION_LETTERS = 4
# Away from the margin, shorter words are more often something else than an instrument's abbreviation.
MIN_NAME_LETTERS, MIN_LETTERS_IN_TEXT = 3, 4
MAX_WORDS_IN_TEXT = 4
_HIGH_VOICES = {"soprano", "mezzo-soprano", "alto", "women"}
_LOW_VOICES = {"tenor", "baritone", "bass", "men"}


@dataclass(frozen=True)
class Match:
    # More than one where the name is ambiguous; none where the instrument is not built as the name says.
    instruments: tuple[Instrument, ...]
    # Everything that the words alone could mean.
    entries: tuple[Entry, ...]
    keyed: bool = False


@lru_cache(maxsize=1024)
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


def is_only_a_name(text: str) -> bool:
    """Whether the text names instruments and, outside brackets, says nothing else."""
    if sum(map(str.isalpha, text)) + ("." in text) < MIN_NAME_LETTERS or not match_name(text):
        return False
    plain = re.sub(r"[(\[].*?[)\]]", "", text)
    return all(match_name(piece) or not any(next(readings(piece)).words) for piece in joined_names(plain))


def names_within(text: str) -> list[Match]:
    """The instruments that are named in full among other words, from the left."""
    found = []
    for piece in joined_names(text[:MAX_NAME_LENGTH]):
        words = piece.split()
        while words:
            runs = (words[:count] for count in range(min(len(words), MAX_WORDS_IN_TEXT), 0, -1))
            run = next((run for run in runs if _is_full_name(run)), [])
            if match := match_name(" ".join(run)):
                found.append(match)
            del words[: max(len(run), 1)]
    return found


def _is_full_name(words: list[str]) -> bool:
    text = " ".join(words)
    return max(map(len, words_of(text)), default=0) >= MIN_LETTERS_IN_TEXT and match_name(text) is not None


def _spelling(words: tuple[str, ...]) -> str:
    return next((spelling for spelling in spellings(words) if spelling in by_name()), "")


def _voices_together(words: tuple[str, ...]) -> Match | None:
    """The singers of a staff that has several names, such as "T" over "B", or "Coro" beside "Soprano"."""
    voices: set[str] = set()
    for word in words:
        named = {entry.name for entry in by_name().get(_spelling((word,)), ()) if entry.usual.family == "voice"}
        if not named:
            return None
        voices |= named
    voices -= {"voice", "choir"}
    name = "women" if voices <= _HIGH_VOICES else "men" if voices <= _LOW_VOICES else "choir"
    (entry,) = (entry for entry in entries() if entry.name == (min(voices) if len(voices) == 1 else name))
    return Match((entry.usual,), (entry,)) if voices else None


def _read(reading: Reading, shortened: set[str]) -> Match | None:
    spelling = _spelling(reading.words)
    # "Tb." is a trombone or a tuba, and "T. B." never is.
    may_be_voices = not spelling or all(len(word) == 1 for word in reading.words)
    if may_be_voices and len(reading.words) > 1 and not reading.key and (voices := _voices_together(reading.words)):
        return voices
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
