"""Bars whose rhythm is known, because they were read from an export, and the same bars as a scan might give them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from scorewright.core.notation.time import Ticks
from scorewright.omr.assemble.common.costs import Costs
from scorewright.omr.assemble.common.model import Chord, PrintedBar, Step
from scorewright.omr.assemble.notes.alternatives import add_alternatives
from scorewright.omr.assemble.page import read_page
from scorewright.omr.assemble.rhythm.bar_rhythm import players_of
from scorewright.omr.assemble.rhythm.habits import edge_habit, onset_habit, pulse_of, succession_habit
from scorewright.omr.assemble.rhythm.lengths import prepare_bar, settle_rhythms
from scorewright.omr.assemble.rhythm.timing import Columns, Timing
from scorewright.omr.assemble.rhythm.tuplets import guess_printed_tuplets
from scorewright.omr.model.symbols import PageSymbols
from training.context.faults import misread_chords, misread_numbers, respace

# So that one piece's accompaniment does not pass for a habit, it is counted this often at most.
MOST_COUNT_A_PIECE = 40
# The share of the examples in which the other players' onsets are known.
WITH_OTHERS = 0.5


class KnownPage(NamedTuple):
    symbols: PageSymbols
    bars: list[PrintedBar]
    # The bars that are short, long or doubted.
    unsure: set[PrintedBar]


class Example(NamedTuple):
    """One player's chords in one bar."""

    chords: list[Chord]
    length: Ticks
    columns: Columns
    # The onset and end of each chord that is really there.
    truth: dict[Chord, tuple[Ticks, Ticks]]


def read_known(piece: Sequence[PageSymbols]) -> list[KnownPage]:
    pages = [read_page(symbols) for symbols in piece]
    for page in pages:
        guess_printed_tuplets(page)
    settle_rhythms([system for page in pages for system in page.systems])
    known = []
    for symbols, page in zip(piece, pages, strict=True):
        bars = [bar for system in page.systems for bar in system.bars]
        doubted = {each.row.system.bar_at(each.box.x) for each in page.remarks if each.row and each.kind == "rhythm"}
        known.append(KnownPage(symbols, bars, doubted | {bar for bar in bars if bar.length != bar.metre.length}))
    return known


def count_habits(pieces: Iterable[list[KnownPage]]) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for piece in pieces:
        own = Counter(h for page in piece for bar in page.bars if bar not in page.unsure for h in _habits(bar))
        for (situation, outcome), count in sorted(own.items()):
            counts[situation][str(outcome)] += min(count, MOST_COUNT_A_PIECE)
    return {situation: dict(outcomes) for situation, outcomes in sorted(counts.items())}


def _habits(bar: PrintedBar) -> Iterator[tuple[str, int]]:
    pulse = pulse_of(bar.metre)
    for chord in (chord for chords in players_of(bar) for chord in chords):
        yield onset_habit(pulse, chord.onset, chord.length)
        if chord.follows and chord.follows in chord.beam:
            yield succession_habit(chord.follows.length, chord.length)
        if chord.beam and chord is chord.beam[0]:
            yield edge_habit(pulse, chord.onset, "start")
            yield edge_habit(pulse, chord.beam[-1].end, "end")


def worn_examples(known: KnownPage, costs: Costs, dice: Random) -> Iterator[Example]:
    page = read_page(known.symbols)
    page.is_exact, page.costs = False, costs
    bars = list(zip((bar for system in page.systems for bar in system.bars), known.bars, strict=True))
    exact = {chord: its for bar, true in bars for chord, its in zip(bar.chords, true.chords, strict=False)}
    misread_numbers(page, dice)
    misread_chords(page, dice)
    add_alternatives(page)
    guess_printed_tuplets(page)
    for (_, before), (bar, true) in pairwise(bars):
        if true in known.unsure:
            continue
        bar.metre = true.metre
        respace(bar, dice)
        prepare_bar(bar, before)
        players = players_of(bar)
        for chords in players:
            columns = Columns()
            for others in players if dice.random() < WITH_OTHERS else ():
                steps = (_step(c, exact[c]) for c in others if c in exact and others is not chords)
                columns.add(Timing(0, tuple(steps), (), 0, 0))
            truth = {c: (exact[c].onset, exact[c].end) for c in chords if c in exact}
            yield Example(chords, true.length, columns, truth)


def _step(chord: Chord, exact: Chord) -> Step:
    return Step(chord, exact.onset, exact.end, exact.value, exact.dots, (), False, None, None, False)
