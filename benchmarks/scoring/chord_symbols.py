"""Describes a chord symbol by its tones, so that two spellings of one chord are equal."""

from benchmarks.musicxml import Element, accidentals

# Above the root, by degree. As in MusicXML, the plain seventh is the minor one.
_SEMITONES = {1: 0, 2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 2, 11: 5, 13: 9}
_DEGREES = {
    "major": "3 5",
    "minor": "b3 5",
    "augmented": "3 #5",
    "diminished": "b3 b5",
    "power": "5",
    "suspended-second": "2 5",
    "suspended-fourth": "4 5",
    "major-sixth": "3 5 6",
    "minor-sixth": "b3 5 6",
    "dominant": "3 5 7",
    "major-seventh": "3 5 #7",
    "minor-seventh": "b3 5 7",
    "major-minor": "b3 5 #7",
    "diminished-seventh": "b3 b5 b7",
    "half-diminished": "b3 b5 7",
    "augmented-seventh": "3 #5 7",
    "dominant-ninth": "3 5 7 9",
    "major-ninth": "3 5 #7 9",
    "minor-ninth": "b3 5 7 9",
    "dominant-11th": "3 5 7 9 11",
    "major-11th": "3 5 #7 9 11",
    "minor-11th": "b3 5 7 9 11",
    "dominant-13th": "3 5 7 9 11 13",
    "major-13th": "3 5 #7 9 11 13",
    "minor-13th": "b3 5 7 9 11 13",
}


def describe_chord(harmony: Element) -> str:
    """The root, the semitones above it and any bass: C7/E is `C[4, 7, 10]/E`."""
    kind = harmony.find("kind")
    if kind is None or kind.text == "none":
        return "no chord"
    root, bass = _note_name(harmony, "root"), _note_name(harmony, "bass")
    if kind.text not in _DEGREES:
        return f"{root} {kind.get('text')}"
    chord = f"{root}{_semitones(harmony, _DEGREES[kind.text])}"
    return f"{chord}/{bass}" if bass else chord


def _semitones(harmony: Element, degrees: str) -> list[int]:
    alters = {int(degree.lstrip("b#")): degree.count("#") - degree.count("b") for degree in degrees.split()}
    for change in harmony.findall("degree"):
        degree, alter = int(change.findtext("degree-value") or 1), int(change.findtext("degree-alter") or 0)
        match change.findtext("degree-type"):
            case "subtract":
                alters.pop(degree, None)
            case "alter":
                alters[degree] = alters.get(degree, 0) + alter
            case _:
                alters[degree] = alter
    return sorted({(_SEMITONES.get(degree, 0) + alter) % 12 for degree, alter in alters.items()})


def _note_name(harmony: Element, tag: str) -> str:
    alter = int(float(harmony.findtext(f"{tag}/{tag}-alter") or 0))
    return (harmony.findtext(f"{tag}/{tag}-step") or "") + accidentals(alter)
