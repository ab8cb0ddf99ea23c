"""Slashes in place of noteheads. One with a stem gives a rhythm, and one without stands for a beat."""

from scorewright.core.notation.time import value_of
from scorewright.omr.assemble.common.model import Chord, PrintedBar, WorkingPage, is_compound

# Finale and Sibelius print a long slash as a diamond that is taller than this, and than any harmonic's.
MAX_DIAMOND_HEIGHT = 1.45
_BEATS = (("4", 0), ("4", 1), ("2", 0), ("8", 0))
OTHER_BEAT = 0.3


def name_long_slashes(page: WorkingPage) -> None:
    for glyph in page.named({"head-diamond-white"}):
        if glyph.box.height > MAX_DIAMOND_HEIGHT:
            glyph.name = "head-slash-white"


def is_beat_slash(chord: Chord) -> bool:
    return not chord.stem and [head.glyph.name for head in chord.heads] == ["head-slash"]


def allow_any_beat(chords: list[Chord]) -> None:
    """A beat slash looks the same whatever the beat is."""
    for chord in filter(is_beat_slash, chords):
        chord.other_values = [(value, dots, OTHER_BEAT) for value, dots in _BEATS]
    # Where the beat is a half note, MuseScore's slash for it is hollow, like a whole note's.
    for chord in chords:
        if not chord.stem and [head.glyph.name for head in chord.heads] == ["head-slash-white"]:
            chord.other_values += [("2", 0, OTHER_BEAT), ("2", 1, OTHER_BEAT)]


def time_beat_slashes(bar: PrintedBar) -> None:
    """Give each beat slash the length of a beat, or an equal share of a bar that holds nothing else."""
    beat = 3 * bar.metre.beat if is_compound(bar.metre) else bar.metre.beat
    for row in bar.system.rows:
        own = [chord for chord in bar.chords if chord.row is row]
        if slashes := [chord for chord in own if is_beat_slash(chord)]:
            share, left_over = divmod(bar.metre.length, len(own))
            fills_bar = slashes == own and not left_over and value_of(share) in _BEATS
            for chord in slashes:
                chord.value, chord.dots = value_of(share if fills_bar else beat) or _BEATS[0]
