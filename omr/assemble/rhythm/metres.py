"""The metre of each bar: as printed, or from the notes where none is printed or a scanned one is misread."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from scorewright.core.notation.signs import Metre, parse_metre
from scorewright.core.notation.time import QUARTER, WHOLE, Ticks
from scorewright.omr.assemble.common.model import Chord, PrintedBar, System
from scorewright.omr.assemble.rhythm.bar_rhythm import players_of, solve
from scorewright.omr.model.grouping import split_runs

MAX_SAMPLED_BARS = 24
# Fewer bars before the first time signature are a chant's opening or a cadenza.
MIN_GUESSED_BARS = 4
# A scan's printed metre gives way to a length that this many times as many staves have.
OUTVOTED = 2.5
_TWO_WAYS = {3 * QUARTER: ("3/4", "6/8"), 6 * QUARTER: ("3/2", "6/4")}
_USUAL = ("4/4", "3/4", "2/4", "6/8", "3/8", "2/2", "9/8", "6/4", "12/8", "3/2", "5/4", "4/2", "2/8", "4/8", "7/8")


def settle_metres(systems: list[System]) -> None:
    bars = [bar for system in systems for bar in system.bars]
    _find_printed(systems)
    stretches = split_runs(bars, lambda _, bar: not bar.shows_metre)
    for stretch in stretches:
        first = stretch[0]
        if not first.system.page.is_exact:
            first.metre = _by_counting(stretch)
        elif not first.shows_metre and (len(stretches) == 1 or len(stretch) >= MIN_GUESSED_BARS):
            first.metre = _by_solving(stretch)
        if first.metre.hidden:
            _state_guess(stretch)
        for bar in stretch:
            bar.metre = first.metre


def _find_printed(systems: list[System]) -> None:
    announced: Metre | None = None
    for system in systems:
        printed = [entry for row in system.rows for entry in row.metres]
        # On a scan, a change that few of the staves show is a misread note.
        quorum = 1 if system.page.is_exact else min((len(system.rows) + 2) // 2, 3)
        left = 0.0
        for bar in system.bars:
            right = _end_of_own_signs(bar)
            votes, left = Counter(each for x, each in printed if left <= x < right), right
            is_first = bar is systems[0].bars[0]
            found = votes.most_common(1)[0][0] if votes.total() >= (1 if is_first else quorum) else announced
            bar.metre, bar.shows_metre, announced = found or Metre(), found is not None, None
        ahead = [each for x, each in printed if x >= left]
        announced = ahead[0] if len(ahead) >= quorum else None


def _end_of_own_signs(bar: PrintedBar) -> float:
    """The x at which the bar's own signs end. A metre between the last note and a repeat sign is the next bar's."""
    if bar.repeat_end and bar.system.page.is_exact:
        return max((chord.x for chord in bar.chords), default=bar.right)
    return bar.right


def _by_solving(bars: list[PrintedBar]) -> Metre:
    """The metre that most bars add up to, for a page from the middle of a piece or a hymn that prints none."""
    sample = (players for bar in bars[:MAX_SAMPLED_BARS] if (players := players_of(bar)))
    lengths = Counter(solve(players, None).length for players in sample)
    if lengths and 2 * (usual := lengths.most_common(1)[0])[1] > lengths.total() and 0 < usual[0] <= 4 * WHOLE:
        return replace(_metre_of(usual[0], bars), hidden=True) if usual[0] % (WHOLE // 16) == 0 else Metre()
    return Metre()


def _metre_of(length: Ticks, bars: list[PrintedBar]) -> Metre:
    """The likeliest metre for bars of this length."""
    if length in _TWO_WAYS:
        simple, compound = _TWO_WAYS[length]
        return parse_metre(compound if _lean_to_compound(bars, length) > 0 else simple)
    unit = next(unit for unit in (4, 8, 16) if length % (WHOLE // unit) == 0)
    return parse_metre("4/2" if length == 2 * WHOLE else f"{length * unit // WHOLE}/{unit}")


def _state_guess(bars: list[PrintedBar]) -> None:
    """Say that the metre is a guess. It is a doubt if nothing in the notes decides between two."""
    first = bars[0]
    row, length = first.system.rows[0], first.metre.length
    message = f"no time signature was found, and {replace(first.metre, hidden=False)} is taken from the notes"
    if length in _TWO_WAYS and not _lean_to_compound(bars, length):
        first.system.page.remark(row.box_in(first), f"{message}; it may be {_TWO_WAYS[length][1]}", row, kind="unclear")
    else:
        first.system.page.remark(row.box_in(first), message, row, kind="unclear", severity="note")


def _by_counting(bars: list[PrintedBar]) -> Metre:
    first = bars[0]
    lengths = Counter(sum(map(_scaled_length, voice)) for bar in bars for voice in _voices(bar))
    metres = [parse_metre(text) for text in _USUAL]
    best = _metre_of(max(metres, key=lambda metre: lengths[metre.length]).length, bars)
    printed = [metre for row in first.system.rows for x, metre in row.metres if first.left - 9 < x < first.right]
    fitting = max([first.metre, *printed], key=lambda metre: lengths[metre.length])
    if lengths[best.length] < 3 or (fitting.length and lengths[best.length] < OUTVOTED * lengths[fitting.length]):
        return fitting
    if first.shows_metre:
        row, message = first.system.rows[0], f"the time signature is unclear, and {best} is taken from the notes"
        first.system.page.remark(row.box_in(first), message, row, kind="unclear")
    return best if first.shows_metre else parse_metre(f"({best})")


def _voices(bar: PrintedBar) -> Iterator[list[Chord]]:
    """The chords of each staff that holds one voice, and of each stem direction on the other staves."""
    for row in bar.system.rows:
        chords = [chord for chord in bar.chords if chord.row is row and not chord.grace]
        is_single = all(later.x - chord.x > 1 for chord, later in pairwise(chords))
        for voice in [chords] if is_single else [[c for c in chords if c.lean != -lean] for lean in (1, -1)]:
            if any(chord.heads for chord in voice):
                yield voice


def _scaled_length(chord: Chord) -> Ticks:
    actual, normal, _ = chord.guesses[0].ratios[0] if chord.guesses else (1, 1, 0)
    return chord.printed_length * normal // actual


def _lean_to_compound(bars: list[PrintedBar], length: Ticks) -> int:
    """Above 0 if the bars divide in two, as in 6/8, and below 0 if in three, as in 3/4.

    A note or a beam that lies across a beat speaks against the metre with that beat. A dotted quarter and three eighths
    are at home in both, unless the three share a beam.
    """
    halves, thirds = [length // 2], [length // 3, 2 * length // 3]
    lean = 0
    for voice in (voice for bar in bars for voice in _voices(bar) if sum(map(_scaled_length, voice)) == length):
        groups = split_runs(voice, lambda group, chord: chord in group[0].beam)
        breaks = set(accumulate(sum(map(_scaled_length, group)) for group in groups))
        if breaks >= {*halves} and breaks.isdisjoint(thirds):
            lean += 1
        elif breaks.isdisjoint(halves) and not breaks.isdisjoint(thirds):
            lean -= 1
        elif breaks >= {*halves}:
            # Quarter, eighth, quarter, eighth lilts in two. Dotted quarter, eighth, quarter is in three.
            lean += (thirds[1] not in breaks) - (thirds[0] not in breaks)
    return lean
