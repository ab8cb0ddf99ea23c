"""The names of a chord's root and bass: English letters, German ones, or do-re-mi."""

import re
from collections.abc import Iterable
from typing import Literal

# "german" is H, B and Fis. "german-signs" is H, B and F#. "french" is do-re-mi with Ré.
Naming = Literal["english", "german", "german-signs", "do-re-mi", "DO-RE-MI", "french"]
# A letter from A to G, and its sharps, or minus its flats.
NoteName = tuple[str, int]

GERMAN = ("german", "german-signs")
SYLLABIC = ("do-re-mi", "DO-RE-MI", "french")
_SYLLABLES = dict(zip("CDEFGAB", ("Do", "Re", "Mi", "Fa", "Sol", "La", "Si"), strict=True))
_STEPS = {syllable.lower(): step for step, syllable in _SYLLABLES.items()}
_STEPS |= {"ré": "D", "dó": "C", "fá": "F", "lá": "A", "ut": "C", "h": "B"}
_SIGN = r"##?|bb?(?!lues|ass)|♮|"
# Asus and Esus start with no As or Es, and Fadd, Faug and Falt with no Fa.
_LETTER = re.compile(rf"([AE](?=s(?!us))|[A-H])((?:is){{1,2}}|(?:es){{1,2}}|(?<=[AE])s(?!us)(?:es|as)?|{_SIGN})")
_SYLLABLE = re.compile(rf"(D[oóOÓ]|R[eéEÉ]|M[iI]|F[aáAÁ](?!(?i:dd|ug|lt))|S(?:ol|OL)|L[aáAÁ]|S[iI]|Ut)({_SIGN})")
_GERMAN_ENDING = re.compile(r"[A-H]is|[CDFGH]es|[AE]e?s(?!us)")


def split_note(text: str, naming: Naming = "english") -> tuple[NoteName, str] | None:
    """The note that the text starts with, and the rest. The naming only settles what B and Do are."""
    syllable = _SYLLABLE.match(text)
    # Among letters, Do7 is D diminished.
    if syllable and naming not in SYLLABIC and syllable[1] == "Do":
        syllable = None
    if not (found := syllable or _LETTER.match(text)):
        return None
    name, sign = found.groups()
    alter = sign.count("#") + sign.count("is") - sign.count("b")
    if "s" in sign and "is" not in sign:
        alter = -sign.count("s")
    if naming in GERMAN and found[0] == "B":
        alter = -1
    return (_STEPS.get(name.lower(), name), alter), text[found.end() :]


def format_note(note: NoteName, naming: Naming = "english") -> str:
    step, alter = note
    signs = "#" * alter + "b" * -alter
    if naming in SYLLABIC:
        syllable = "Ré" if (naming, step) == ("french", "D") else _SYLLABLES[step]
        return (syllable.upper() if naming == "DO-RE-MI" else syllable) + signs
    if naming == "english":
        return step + signs
    if note == ("B", -1):
        return "B" if naming == "german" else "Bb"
    letter = "H" if step == "B" else step
    if naming == "german-signs":
        return letter + signs
    flats = "es" * -alter
    return letter + "is" * alter + (flats[1:] if step in "AE" else flats)


def naming_of(chords: Iterable[str]) -> Naming:
    """The naming that a piece's chord symbols show together."""
    symbols = [chord.lstrip("(") for chord in chords]
    syllables = [found[1] for chord in symbols if (found := _SYLLABLE.match(chord))]
    if set(syllables) - {"Do"} and 2 * len(syllables) > len(symbols):
        if "Ré" in syllables:
            return "french"
        return "DO-RE-MI" if all(syllable.isupper() for syllable in syllables) else "do-re-mi"
    notes = [note for chord in symbols for note in chord.split("/")]
    has_h = any(note.startswith("H") for note in notes)
    # Dutch has Fis too, but its B is natural and its B flat is Bes.
    if not has_h and any(note.startswith(("Bes", "Bb")) for note in notes):
        return "english"
    if any(map(_GERMAN_ENDING.match, notes)):
        return "german"
    if not has_h:
        return "english"
    return "german-signs" if any(note[1:2] in ("#", "b") for note in notes) else "german"
