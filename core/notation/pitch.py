"""Letters, accidentals and the numbers that go with them."""

import re

STEPS = "CDEFGAB"
_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_SEMITONES = dict(zip(STEPS, _MAJOR_SCALE, strict=True))

# As typed in a plan -> semitones and the MusicXML name. The first with an alteration is its usual sign.
ACCIDENTALS: dict[str, tuple[float, str]] = {
    "n": (0, "natural"),
    "#": (1, "sharp"),
    "b": (-1, "flat"),
    "##": (2, "double-sharp"),
    "bb": (-2, "flat-flat"),
    "###": (3, "triple-sharp"),
    "bbb": (-3, "triple-flat"),
    "n#": (1, "natural-sharp"),
    "nb": (-1, "natural-flat"),
    "+": (0.5, "quarter-sharp"),
    "d": (-0.5, "quarter-flat"),
    "#+": (1.5, "three-quarters-sharp"),
    "db": (-1.5, "three-quarters-flat"),
}
SIGN_FOR_ALTER = {alter: sign for sign, (alter, _) in reversed(ACCIDENTALS.items())}
ACCIDENTAL_SYNONYMS = str.maketrans({"♯": "#", "♭": "b", "♮": "n", "𝄪": "##", "x": "##", "𝄫": "bb"})

_SHARP_NAMES = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"]
_PITCH = re.compile(r"([A-G])(##?|bb?|)(\d)")


def midi_number(step: str, alter: float, octave: int) -> float:
    return 12 * (octave + 1) + _SEMITONES[step] + alter


def natural_semitones(steps: int) -> int:
    """The semitones in the major or perfect interval that spans `steps`."""
    return 12 * (steps // 7) + _MAJOR_SCALE[steps % 7]


def staff_step(step: str, octave: int) -> int:
    """Counts lines and spaces upwards from C0."""
    return 7 * octave + STEPS.index(step)


def moved(step: str, octave: int, steps: int) -> tuple[str, int]:
    octave, index = divmod(staff_step(step, octave) + steps, 7)
    return STEPS[index], octave


def pitch_name(step: str, alter: float, octave: int) -> str:
    return f"{step}{SIGN_FOR_ALTER[alter] if alter else ''}{octave}"


def parse_pitch(name: str) -> tuple[str, float, int]:
    if not (found := _PITCH.fullmatch(name.strip().translate(ACCIDENTAL_SYNONYMS))):
        raise ValueError(f"{name!r} is no pitch; write one such as E2 or Bb3")
    return found[1], ACCIDENTALS[found[2] or "n"][0], int(found[3])


def spell(midi: int) -> tuple[str, float, int]:
    name = _SHARP_NAMES[midi % 12]
    return name[0], ACCIDENTALS[name[1:] or "n"][0], midi // 12 - 1
