"""What stands between a chord's root and its bass, such as m7(b5), and what it means in MusicXML's terms."""

import re
from typing import Literal, NamedTuple


class Degree(NamedTuple):
    number: int
    # As in MusicXML, the plain seventh is the minor one.
    alter: int
    action: Literal["add", "alter", "subtract"]


class Quality(NamedTuple):
    # MusicXML's name, or "other" for a text that is not understood.
    kind: str
    degrees: tuple[Degree, ...] = ()


# Each kind -> its usual spelling, and its tones above the root.
KINDS = {
    "major": ("", "3 5"),
    "minor": ("m", "b3 5"),
    "augmented": ("aug", "3 #5"),
    "diminished": ("dim", "b3 b5"),
    "dominant": ("7", "3 5 7"),
    "major-seventh": ("maj7", "3 5 #7"),
    "minor-seventh": ("m7", "b3 5 7"),
    "diminished-seventh": ("dim7", "b3 b5 b7"),
    "augmented-seventh": ("aug7", "3 #5 7"),
    "half-diminished": ("m7b5", "b3 b5 7"),
    "major-minor": ("mMaj7", "b3 5 #7"),
    "major-sixth": ("6", "3 5 6"),
    "minor-sixth": ("m6", "b3 5 6"),
    "dominant-ninth": ("9", "3 5 7 9"),
    "major-ninth": ("maj9", "3 5 #7 9"),
    "minor-ninth": ("m9", "b3 5 7 9"),
    "dominant-11th": ("11", "3 5 7 9 11"),
    "major-11th": ("maj11", "3 5 #7 9 11"),
    "minor-11th": ("m11", "b3 5 7 9 11"),
    "dominant-13th": ("13", "3 5 7 9 11 13"),
    "major-13th": ("maj13", "3 5 #7 9 11 13"),
    "minor-13th": ("m13", "b3 5 7 9 11 13"),
    "suspended-second": ("sus2", "2 5"),
    "suspended-fourth": ("sus4", "4 5"),
    "power": ("5", "5"),
    "Neapolitan": ("N6", "3 5"),
    "Italian": ("It6", "3 #6"),
    "French": ("Fr6", "3 #4 #6"),
    "German": ("Ger6", "3 5 #6"),
    "pedal": ("ped", ""),
    "Tristan": ("Tristan", "#4 #6 #9"),
}
_KIND_OF = {spelling: kind for kind, (spelling, _) in KINDS.items()}
_SEMITONES = {1: 0, 2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 2, 11: 5, 13: 9}
_MAJOR = r"(?i:major|maj)|(?:[Mm]a|MA)(?!(?i:dd|lt|ug))|M(?![Ii])|Δ|j(?=\d)"
# The triad, a sign for the major seventh, and the highest figure. Brazilians put the sign last: 7M.
_HEAD = re.compile(
    rf"(?:(?!{_MAJOR})(?P<minor>(?i:minor|min|mi|moll)|m|-)|(?P<dim>(?i:dim)|°|o(?!mit))"
    r"|(?P<aug>(?i:aug)|\+)|(?P<half>ø|0))?\.?"
    rf"(?:[(/]?(?P<major>{_MAJOR})\.?)?(?:(?P<figure>13|11|[679]|5(?![-+]))(?P<major_after>M(?![AaIi\d]))?)?"
)
_CHANGE = re.compile(
    rf"(?P<word>(?i:add|no|omit|sus)|)\.?\(?(?P<sign>[-+#b♮]|{_MAJOR}|)(?P<number>13|11|[1-79])"
    r"(?:(?P<sign_after>[-+#bM])(?!\d)|th|rd)?|(?P<alone>(?i:sus|alt|aug|dim|lyd)|[+°])\.?"
)
_BETWEEN = "()[],/"
_ALTERS = {"b": -1, "-": -1, "": 0, "♮": 0}
_ALTERED = (Degree(5, -1, "alter"), Degree(5, 1, "add"), Degree(9, -1, "add"), Degree(9, 1, "add"))
_WITHOUT_FIGURE = {"sus": "sus4", "aug": "#5", "+": "#5", "dim": "b5", "°": "b5", "lyd": "#11"}


def parse_quality(text: str) -> Quality:
    text = text.replace(" ", "")
    if text in _KIND_OF:
        return Quality(_KIND_OF[text])
    head = _HEAD.match(text)
    assert head
    kind, degrees = _read_head(head)
    rest = text[head.end() :]
    while rest := rest.lstrip(_BETWEEN):
        if not (change := _CHANGE.match(rest)):
            return Quality("other")
        rest = rest[change.end() :]
        if not (alone := (change["alone"] or "").lower()):
            degrees += _read_change(change, kind)
        elif alone == "alt":
            kind = "dominant" if kind == "major" else kind
            degrees += _ALTERED
        else:
            rest = _WITHOUT_FIGURE[alone] + rest
    return _simplest(kind, degrees)


def _read_head(head: re.Match[str]) -> tuple[str, list[Degree]]:
    figure, is_major = int(head["figure"] or 0), bool(head["major"] or head["major_after"])
    # A triangle alone stands for the major seventh, and so does a "maj" after another triad's sign.
    has_other_triad = any(head[triad] for triad in ("minor", "dim", "aug"))
    if not figure and (head["major"] == "Δ" or head["half"] or (is_major and has_other_triad)):
        figure = 7
    upper = [Degree(number, 0, "add") for number in (9, 11, 13) if number <= figure]
    sixth = [Degree(6, 0, "add")] if figure == 6 else []
    if head["half"]:
        return "half-diminished", sixth + upper
    if head["dim"] or head["aug"]:
        triad = "diminished" if head["dim"] else "augmented"
        if figure < 7:
            return triad, sixth
        return (triad, [Degree(7, 1, "add"), *upper]) if is_major else (f"{triad}-seventh", upper)
    if head["minor"] and is_major and figure >= 7:
        return "major-minor", upper
    if head["minor"]:
        return _KIND_OF[f"m{figure}" if figure > 5 else "m"], [Degree(5, -1, "alter")] if head[0] == "-5" else []
    return _KIND_OF[f"maj{figure}" if is_major and figure >= 7 else str(figure or "")], []


def _read_change(change: re.Match[str], kind: str) -> list[Degree]:
    word, number = change["word"].lower(), int(change["number"])
    alter = _ALTERS.get(change["sign"] or change["sign_after"] or "", 1)
    if word in ("no", "omit"):
        return [Degree(number, 0, "subtract")]
    if word == "sus" and number in (2, 4):
        return [Degree(number, alter, "add"), Degree(3, 0, "subtract")]
    if word == "sus":
        # As in Csus7 and Csus9.
        upper = [Degree(each, 0, "add") for each in (7, 9, 11, 13) if each <= number]
        return [Degree(4, 0, "add"), Degree(3, 0, "subtract"), *upper]
    if number != 7 and change["sign"] not in ("#", "+") and alter > 0 and not change["sign_after"]:
        # As in m(maj9): it is the seventh that is major.
        return [Degree(7, 1, "add"), Degree(number, 0, "add")]
    return [Degree(number, alter, "alter" if alter and not word and number in _tones(kind) else "add")]


def _tones(kind: str) -> dict[int, int]:
    return {int(tone.lstrip("#b")): tone.count("#") - tone.count("b") for tone in KINDS[kind][1].split()}


def _simplest(kind: str, degrees: list[Degree]) -> Quality:
    """Where a kind has exactly these tones, it is that kind: m7(b5) is half-diminished."""
    quality = Quality(kind, tuple(dict.fromkeys(degrees)))
    if not degrees:
        return quality
    if kind.startswith("minor") and (raised := Degree(7, 1, "alter")) in degrees:
        upper = [Degree(number, 0, "add") for number in _tones(kind) if number > 7]
        return Quality("major-minor", tuple(each for each in (*upper, *quality.degrees) if each != raised))
    tones = _changed_tones(quality)
    same = (other for other in KINDS if other.islower() and set(_tones(other).items()) == tones)
    return Quality(found) if (found := next(same, None)) else quality


def _changed_tones(quality: Quality) -> set[tuple[int, int]]:
    own = _tones(quality.kind)
    tones = set(own.items())
    for number, alter, action in quality.degrees:
        if action != "add":
            tones.discard((number, own.get(number, 0)))
        if action != "subtract":
            tones.add((number, alter))
    return tones


def semitones_of(quality: Quality) -> frozenset[int]:
    """The chord's tones within an octave above its root, without the root."""
    return frozenset((_SEMITONES.get(number, 0) + alter) % 12 for number, alter in _changed_tones(quality)) - {0}


def usual_spelling(quality: Quality) -> str:
    """One plain way to write the quality, which every notation program reads."""
    text, degrees = KINDS[quality.kind][0], list(quality.degrees)
    suspended = next((each for each in degrees if each in ((4, 0, "add"), (2, 0, "add"))), None)
    if suspended and (third := Degree(3, 0, "subtract")) in degrees:
        text += f"sus{suspended.number}"
        degrees = [each for each in degrees if each not in (suspended, third)]
    if quality.kind.startswith("suspended") and (seventh := Degree(7, 0, "add")) in degrees:
        text = f"7{text}"
        degrees.remove(seventh)
    return text + (f"({','.join(map(_spelt, degrees))})" if degrees else "")


def _spelt(degree: Degree) -> str:
    sign = "#" if degree.alter > 0 else "b" if degree.alter < 0 else ""
    if degree.action == "subtract":
        return f"no{degree.number}"
    is_plain = degree.action == "add" and (not sign or degree.number in (5, 7))
    return f"{'add' if is_plain else ''}{sign}{degree.number}"
