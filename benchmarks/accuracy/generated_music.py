"""Seeded plans of ordinary music, about a page each, for engraving into cases."""

import re
from collections.abc import Sequence
from itertools import cycle
from random import Random
from typing import Any

Plan = dict[str, Any]

# Figures with their lengths in quarters. ? is the next note of the tune, and * a chord under it.
_MELODIC = (
    (1, "?/4"),
    (1, "?/4!stacc"),
    (1, "(?/8 ?)"),
    (1, "?/8. ?/16"),
    (1, "(?/16 ? ? ?)"),
    (1, "r/8 ?/8"),
    (1, "3:2{?/8 ? ?}"),
    (1, "slash{?/8} ?/4"),
    (2, "?/4.!accent ?/8"),
    (2, "?/2"),
)
_CHORDAL = ((1, "*/4"), (1, "?/4"), (1, "?/8 */8"), (1, "r/4"), (2, "*/2"))
_SUNG = ((1, "?/4"), (1, "?/8 ?/8"), (2, "?/4. ?/8"), (2, "?/2"))
_WORDS = "The ri- ver runs be- low the hill and turns the slow and hea- vy mill"
_CHORDS = ("F", "Dm", "Gm", "C7", "Am", "F/A")
ACCIDENTAL_SHARE = 0.08


class Tune:
    """A random walk between two notes, such as C4 and A5."""

    def __init__(self, dice: Random, lowest: str, highest: str, figures: Sequence[tuple[int, str]]) -> None:
        self._dice, self._figures = dice, figures
        self._lowest, self._highest = (7 * int(name[1]) + "CDEFGAB".index(name[0]) for name in (lowest, highest))
        self._step = (self._lowest + self._highest) // 2

    def bar(self, quarters: int) -> str:
        figures = []
        while quarters:
            length, figure = self._dice.choice([each for each in self._figures if each[0] <= quarters])
            figures.append(figure)
            quarters -= length
        return re.sub(r"[?*]", lambda found: self._next(is_chord=found[0] == "*"), " ".join(figures))

    def _next(self, is_chord: bool) -> str:
        moves = [move for move in (-3, -2, -1, -1, 1, 1, 2, 4) if self._lowest <= self._step + move <= self._highest]
        self._step += self._dice.choice(moves)
        if is_chord:
            below = self._dice.choice(((2, 0), (4, 2, 0), (5, 2, 0), (4, 1, 0)))
            return f"[{' '.join(_note(self._step - steps) for steps in below)}]"
        has_accidental = self._dice.random() < ACCIDENTAL_SHARE
        return _note(self._step, self._dice.choice("#bn") if has_accidental else "")


def piano_piece(dice: Random) -> Plan:
    """With chords, a repeat, and two voices on the upper staff in every fourth bar."""
    right, left = Tune(dice, "C4", "C6", _MELODIC), Tune(dice, "C3", "D4", _CHORDAL)
    upper, lower = Tune(dice, "C5", "G5", _SUNG), Tune(dice, "C4", "G4", _SUNG)
    bars: list[Plan] = []
    for number in range(1, 17):
        voices = [upper.bar(3), lower.bar(3)] if number % 4 == 0 else [right.bar(3)]
        bars.append({"piano.1": voices, "piano.2": left.bar(3)})
    bars[0] |= {"time": "3/4", "key": dice.choice((-3, -2, 2, 3))}
    bars[7] |= {"repeat": "end"}
    return _plan("Study", ["Piano"], bars)


def song(dice: Random) -> Plan:
    """With a syllable on every note, and a chord symbol in every bar."""
    tune, syllables = Tune(dice, "D4", "F5", _SUNG), cycle(_WORDS.split())
    bars: list[Plan] = []
    for _ in range(16):
        first, *others = (f"{note}'{next(syllables)}'" for note in tune.bar(4).split())
        bars.append({"voice": " ".join([f"{first}!chord:{dice.choice(_CHORDS)}", *others])})
    bars[0] |= {"time": "4/4", "key": -1}
    bars.append({"voice": "F4/1'still'!fermata"})
    return _plan("The Mill", ["Voice"], bars)


def string_trio(dice: Random) -> Plan:
    """In three clefs, with dynamics, ties over barlines and a change of key."""
    ranges = {"violin": ("A3", "D6"), "viola": ("D3", "C5"), "violoncello": ("D2", "D4")}
    held = {"violin": "D5", "viola": "A3", "violoncello": "D3"}
    tunes = {part: Tune(dice, *compass, _MELODIC) for part, compass in ranges.items()}
    bars: list[Plan] = [{part: tune.bar(2) for part, tune in tunes.items()} for _ in range(10)]
    bars.append({part: f"{note}/2~!{dice.choice(('p', 'mf', 'ff'))}" for part, note in held.items()})
    bars.append({part: f"{note}/4 r/4" for part, note in held.items()})
    bars[0] |= {"time": "2/4", "key": -1}
    bars[6] |= {"key": 2}
    return _plan("Trio", [part.title() for part in ranges], bars)


def _note(step: int, accidental: str = "") -> str:
    octave, letter = divmod(step, 7)
    return f"{'CDEFGAB'[letter]}{accidental}{octave}"


def _plan(title: str, instruments: list[str], bars: list[Plan]) -> Plan:
    return {
        "title": title,
        "parts": [{"id": name.lower(), "name": name} for name in instruments],
        "bars": [{"bar": number, **bar} for number, bar in enumerate(bars, 1)],
    }
