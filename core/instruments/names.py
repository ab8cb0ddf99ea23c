"""Taking a printed part name apart: "2 Corni in Mi♭ I. II." is the words "corni" and the key E-flat."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

# Longer than any instrument's name, and it bounds the spellings that are tried.
MAX_WORDS = 5

_SYMBOLS = str.maketrans(
    {"♭": " flat ", "♯": " sharp ", "#": " sharp ", "♮": " natural ", "œ": "oe", "º": "o", "°": "o"}
)
_NUMBER = re.compile(
    r"\d+(st|nd|rd|th|e|er|ere|re|eme|me|de?s?|o|a|mo|ma|do|da|te[rs]?|s|ers|es|res)?|i{1,3}o?|iv|vi{1,3}"
)
_FILLER = re.compile(
    r"first|second|third|fourth|(prim|second|terz|quart)[oaie]|(erste|zweite|dritte|vierte)[rsn]?"
    r"|premiere?s?|(deux|trois|quatr)iemes?|secondes?|seconds|two|three|four|due|tre|quattro|zwei|drei|vier|deux|trois"
    r"|quatre|sol[oai]|solos|seule?|tutti|div|divisi|unis|obb?ligat[oaie]?|obbl|principale?|concertante|concertato"
    r"|ripieno|rip|pizz|pizzicato|muted|section|eine|aux|auxiliary|optional|opt|ad|lib|libitum|and|und|et|ed|u"
)
_CONJUNCTION = r"(?:or|o|oder|ou|e|ed|and|und|u\.|et|y|col|con|with|for)"
_TABLATURE = ("tab", "tabs", "tablature", "tabulatur", "tabulature", "intavolatura")

_NOTES = {
    **{letter: letter.upper() for letter in "abcdefg"},
    **{"do": "C", "ut": "C", "re": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B natural"},
    **{"h": "B natural", "es": "Eb", "as": "Ab", "des": "Db", "ges": "Gb", "fis": "F#", "cis": "C#", "bes": "Bb"},
}
_KEY = (
    rf"(?P<note>{'|'.join(sorted(_NOTES, key=len, reverse=True))})"
    r"(?: ?(?:(?P<flat>flat|bemolle|bemol|bem|b)|(?P<sharp>sharp|diesis|diese)|(?P<natural>natural|naturale|naturel)))?"
)
_REGISTER = r"(?: (?:(?P<alto>alto|alti|hoch|high|aigu|acuto)|(?P<basso>basso|bassi|tief|low|grave|bas)))?"
_KEY_AFTER_IN = re.compile(rf"(?P<name>.+?) (?:in|en|em) {_KEY}{_REGISTER}(?P<rest>(?: .+)?)")
_KEY_FIRST = re.compile(rf"{_KEY}{_REGISTER} (?P<name>.+)")
_KEY_FIRST_BARE = re.compile(rf"{_KEY} (?P<name>.+)")
_KEY_LAST = re.compile(rf"(?P<name>.+?) {_KEY}{_REGISTER}")
# "B-Kl." and "Hr. (F)" have keys, where "B. Kl." is the bass clarinet and "Hrf." the harp.
_PLAINLY_KEYED = re.compile(r"^\W*[AB]-[KC]l|[ (][A-H]\)?\s*$")

# Plural and typewriter endings, and what they stand for.
_SPELLINGS = (
    *((r"s$", ""), (r"es$", ""), (r"en$", "e"), (r"en$", ""), (r"e$", "")),
    *((r"i$", "o"), (r"i$", "e"), (r"e$", "a")),
)


@dataclass(frozen=True)
class Reading:
    """One way to understand a printed name."""

    words: tuple[str, ...]
    # "Eb" or "B natural"; a bare "B" is left for the name's language to decide.
    key: str = ""
    # "alto" or "basso", for horns.
    register: str = ""
    # Words after the key, such as a timpanist's second note.
    rest: tuple[str, ...] = ()
    tablature: bool = False


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, without accents or punctuation."""
    plain = unicodedata.normalize("NFKD", name.casefold().translate(_SYMBOLS))
    plain = "".join(character for character in plain if not unicodedata.combining(character))
    # "12-string" is a name, where any other number counts players.
    plain = re.sub(r"(\d+)\W?str(?:ing)?\b", r"\1string", plain)
    # Bands double the key of their largest instruments: "BBb".
    plain = re.sub(r"\b([be])\1(?=b\b|\W+flat)", r"\1", plain)
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=\d)", " ", plain))


def readings(name: str) -> Iterator[Reading]:
    """The ways to read a name, likeliest first: "E. Hn." is an English horn before it is a horn in E."""
    words = _without_numbers(words_of(name))
    tablature = any(word in _TABLATURE for word in words)
    words = [word for word in words if word not in _TABLATURE] or (["guitar"] if tablature else [])
    patterns = [_KEY_AFTER_IN]
    # A letter with a full stop abbreviates a word: "A. Cl." is no clarinet in A.
    if not re.match(r"\W*[A-Za-z]\.", name):
        patterns += [_KEY_FIRST_BARE, _KEY_FIRST]
    # Nor is the second player of "Vcl. u. B." a key.
    if not re.search(rf"(?:[&+/]|\s{_CONJUNCTION}\s)\W*[A-Za-z]{{1,2}}\W*$", name):
        patterns.append(_KEY_LAST)
    keyed = [_keyed(found, tablature) for pattern in patterns if (found := pattern.fullmatch(" ".join(words)))]
    whole = Reading(tuple(words), tablature=tablature)
    yield from [*keyed, whole] if _PLAINLY_KEYED.search(name) else [whole, *keyed]


def abbreviated_words(name: str) -> set[str]:
    """The words that end in a full stop."""
    return {word for piece in re.findall(r"[^\W\d_]{2,}(?=\.)", name) for word in words_of(piece)}


def spellings(words: tuple[str, ...]) -> Iterator[str]:
    """The words run together, as written, then in the singular, then in the other order ("saxophone alto")."""
    if len(words) > MAX_WORDS:
        return
    forms = [_forms(word) for word in words]
    yield from map("".join, product(*forms))
    if len(words) == 2 and min(map(len, words)) > 2:
        yield from map("".join, product(*reversed(forms)))


def joined_names(text: str) -> list[str]:
    """The text, split at what may stand between two names."""
    return re.split(rf"[\n/,;&+=]|\s{_CONJUNCTION}\s", text)


def alternatives(name: str) -> list[str]:
    """A label and the names within it, such as "Singstimme / Voice" or "Piano (or Harp)", in the order to try them."""
    joined = joined_names(name)
    pieces = [piece for whole in joined for piece in (whole, re.split(r"[(\[]", whole)[0]) if piece.strip()]
    # "Flauto/Piccolo" is a flute that doubles, and "Flauto piccolo" a piccolo.
    return pieces if re.search(r"(?i)[^\W\d]{2}\.? ?/ ?picc", name) else [name, *pieces]


def _without_numbers(words: list[str]) -> list[str]:
    def is_number(index: int) -> bool:
        return 0 <= index < len(words) and bool(_NUMBER.fullmatch(words[index]))

    return [
        word
        for index, word in enumerate(words)
        # The "e" of "I e II" is no key, and the "re" of "1re" is gone with its digit.
        if not (
            is_number(index)
            or _FILLER.fullmatch(word)
            or (word == "e" and is_number(index - 1) and is_number(index + 1))
        )
    ]


def _keyed(found: re.Match[str], tablature: bool) -> Reading:
    groups = found.groupdict()
    key = _NOTES[groups["note"]]
    if groups["flat"] or groups["sharp"]:
        key = key[0] + ("b" if groups["flat"] else "#")
    elif groups["natural"] and key == "B":
        key = "B natural"
    register = next((name for name in ("alto", "basso") if groups.get(name)), "")
    return Reading(tuple(groups["name"].split()), key, register, tuple(groups.get("rest", "").split()), tablature)


def _forms(word: str) -> list[str]:
    if len(word) < 4:
        return [word, word[:2]] if word[2:] == "s" else [word]
    stems = dict.fromkeys([word, re.sub(r"([aou])e(?=..)", r"\1", word)])
    singulars = (re.sub(ending, singular, stem) for stem in stems for ending, singular in _SPELLINGS)
    return list(dict.fromkeys([*stems, *singulars]))
