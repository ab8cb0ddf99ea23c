"""The metre of each bar: as printed, or from the notes where none is printed or a scanned one is misread."""

from collections import Counter
from itertools import pairwise

from scorewright.core.notation.signs import Metre, parse_metre
from scorewright.core.notation.time import QUARTER, WHOLE, Ticks
from scorewright.omr.assemble.common.model import Chord, PrintedBar, System, is_compound
from scorewright.omr.assemble.rhythm.bar_rhythm import players_of, solve
from scorewright.omr.model.grouping import split_runs

MAX_SAMPLED_BARS = 24
# A scan's printed metre gives way to a length that this many times as many staves have.
OUTVOTED = 2.5
_USUAL = ("4/4", "3/4", "2/4", "6/8", "3/8", "2/2", "9/8", "6/4", "12/8", "3/2", "5/4", "4/2", "2/8", "4/8", "7/8")


def settle_metres(systems: list[System]) -> None:
    bars = [bar for system in systems for bar in system.bars]
    _find_printed(systems)
    stretches = split_runs(bars, lambda _, bar: not bar.shows_metre)
    for stretch in stretches:
        first = stretch[0]
        if not first.system.page.is_exact:
            first.metre = _by_counting(stretch)
        elif len(stretches) == 1 and not first.shows_metre:
            first.metre = _by_solving(stretch)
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
    if lengths and 2 * (usual := lengths.most_common(1)[0])[1] > lengths.total():
        unit = next((unit for unit in (4, 8, 16) if usual[0] % (WHOLE // unit) == 0), None)
        if unit and usual[0] <= 4 * WHOLE:
            return parse_metre(f"({usual[0] * unit // WHOLE}/{unit})")
    return Metre()


def _by_counting(bars: list[PrintedBar]) -> Metre:
    first = bars[0]
    lengths = Counter(length for bar in bars for length in _lengths(bar))
    metres = [parse_metre(text) for text in _USUAL]
    if _moves_in_threes(bars):
        metres.sort(key=lambda metre: not is_compound(metre))
    best = max(metres, key=lambda metre: lengths[metre.length])
    printed = [metre for row in first.system.rows for x, metre in row.metres if first.left - 9 < x < first.right]
    fitting = max([first.metre, *printed], key=lambda metre: lengths[metre.length])
    if lengths[best.length] < 3 or (fitting.length and lengths[best.length] < OUTVOTED * lengths[fitting.length]):
        return fitting
    if first.shows_metre:
        row, message = first.system.rows[0], f"the time signature is unclear, and {best} is taken from the notes"
        first.system.page.remark(row.box_in(first), message, row, kind="unclear")
    return best if first.shows_metre else parse_metre(f"({best})")


def _lengths(bar: PrintedBar) -> list[Ticks]:
    """The summed length of each staff that holds one voice, and of each stem direction on the other staves."""
    found = []
    for row in bar.system.rows:
        chords = [chord for chord in bar.chords if chord.row is row and not chord.grace]
        is_single = all(later.x - chord.x > 1 for chord, later in pairwise(chords))
        for voice in [chords] if is_single else [[c for c in chords if c.lean != -lean] for lean in (1, -1)]:
            if any(chord.heads for chord in voice):
                found.append(sum(_scaled_length(chord) for chord in voice))
    return found


def _scaled_length(chord: Chord) -> Ticks:
    actual, normal, _ = chord.guesses[0].ratios[0] if chord.guesses else (1, 1, 0)
    return chord.printed_length * normal // actual


def _moves_in_threes(bars: list[PrintedBar]) -> bool:
    """Whether beams and dotted quarters group the eighths in threes, which tells 6/8 from 3/4."""
    chords = [chord for bar in bars for chord in bar.chords if chord.heads and not chord.grace]
    spans = Counter(sum(each.printed_length for each in c.beam) for c in chords if c.beam and c is c.beam[0])
    dotted = sum(chord.printed_length == 3 * QUARTER // 2 for chord in chords)
    return spans[3 * QUARTER // 2] + dotted / 2 > spans[QUARTER] + spans[2 * QUARTER] + spans[3 * QUARTER]
