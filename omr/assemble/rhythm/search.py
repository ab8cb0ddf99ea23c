"""A beam search for the likeliest onsets and lengths of one player's chords in one bar.

Chords are taken from the left. Each continues a voice or starts a new one, at a cost for every way in which that
disagrees with the page. Only the cheapest partial readings are kept.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from math import inf
from operator import attrgetter
from typing import NamedTuple

from scorewright.core.notation.time import QUARTER, WHOLE, Ticks, value_length
from scorewright.omr.assemble.common.costs import Costs
from scorewright.omr.assemble.common.model import Chord, Cost, Ratio, Step, TupletGuess, is_compound
from scorewright.omr.assemble.rhythm.entries import entry_onsets, has_turned_stem, spacing_misfit
from scorewright.omr.assemble.rhythm.habits import Pulse, edge_habit, onset_habit, pulse_of, succession_habit, surprise
from scorewright.omr.assemble.rhythm.spacing import lead, paces, unevenness

# Chords nearer than this are in one column.
COLUMN = 0.35
# Old engravers spaced by eye, so a scan's columns are this much wider.
HAND_SPACING = 0.3
# How far a chord may be moved aside for another voice.
MAX_SHIFT = 3.4

# The dearest other value that is tried, and how far behind the best a partial reading may be.
MOST_VALUE_COST, MOST_LAG = 7.0, 8.0
# Beams are miscounted all along their length, so each further note pays this share.
SAME_MISCOUNT = 0.25

# The finest plain note value; a time off this grid lies within a tuplet.
GRID = WHOLE // 1024
# For each chord, the onset and the end that it must have. A chord that is not listed is left out.
Times = Mapping[Chord, tuple[Ticks, Ticks]]


class Timing(NamedTuple):
    cost: Cost
    steps: tuple[Step, ...]
    # The last step of each voice.
    voices: tuple[Step, ...]
    # The latest onset, and the x of its first chord.
    now: Ticks
    now_x: float
    # Added to the cost while searching, and no part of the result's.
    bias: Cost = 0
    # On a scan, how unusual its rhythms and its spacing are. That ranks readings, but is no fault of a right one.
    oddness: Cost = 0
    # The room and the time between the last two onsets.
    stride: tuple[float, Ticks] | None = None
    # Readings that lost to this one: how much more each costs, and its steps up to where the two agree again.
    beaten: tuple[tuple[Cost, tuple[Step, ...], int], ...] = ()

    @property
    def end(self) -> Ticks:
        return max((voice.end for voice in self.voices), default=0)

    @property
    def rank(self) -> Cost:
        return self.cost + self.bias + self.oddness


class Columns:
    """The onsets that other players' chords have fixed, by their x."""

    def __init__(self) -> None:
        self._xs: list[float] = []
        self._onsets: list[Ticks] = []

    def add(self, timing: Timing) -> None:
        for step in timing.steps:
            x, onset = step.chord.column, step.onset
            at = bisect_left(self._onsets, onset)
            is_known = self._onsets[at : at + 1] == [onset]
            fits = (not at or self._xs[at - 1] < x) and all(x < later for later in self._xs[at:][:1])
            if not is_known and fits and (step.chord.heads or step.value not in ("1", "breve")):
                self._xs.insert(at, x)
                self._onsets.insert(at, onset)

    def around(self, x: float) -> list[tuple[float, Ticks]]:
        at = bisect_left(self._xs, x)
        return list(zip(self._xs[max(at - 2, 0) : at + 2], self._onsets[max(at - 2, 0) : at + 2], strict=True))


@dataclass
class _ChordFacts:
    """What is known of a chord before the search, whatever the reading."""

    chord: Chord
    # The neighbours that are so close that it, or they, may have been moved aside.
    colliding: list[Chord]
    is_crowded: bool
    columns: list[tuple[float, Ticks]]
    # The next chord on its beam, and the next in each of its tuplet guesses.
    next_on_beam: Chord | None
    next_in_guesses: list[Chord | None]
    # Its staff shows more than one voice in this bar.
    is_in_voices: bool
    slack: float
    in_threes: bool
    # Each value with its dots, its length and its cost; the likeliest first.
    values: list[tuple[str, int, Ticks, Cost]]
    is_exact: bool
    costs: Costs
    # The remaining fields are for scans. The share of the bar before it, by the spacing.
    pace: float
    lead: float
    pulse: Pulse
    # What an unnumbered triplet costs more here.
    triplet_rarity: Cost
    # The onset and end that it must have, or nothing if it must be left out.
    times: tuple[Ticks, ...] | None


class _Start(NamedTuple):
    # The voice that a chord goes on from, or None for a new one.
    voice: Step | None
    onset: Ticks
    cost: Cost
    enters_alone: bool = False


def search(
    chords: list[Chord],
    length: Ticks | None,
    columns: Columns,
    width: int,
    *,
    triplets_first: bool = False,
    times: Times | None = None,
) -> Timing:
    """The best timing. With no `length`, the bar is as long as its notes. `triplets_first` favours triplets.

    With `times`, it is the best that keeps to them, and costs infinitely much if none does.
    """
    timings = [Timing(0, (), (), 0, chords[0].column)]
    margin = min(width - 1, MOST_LAG) if times is None else inf
    for facts in _facts(chords, columns, times):
        best: dict[object, Timing] = {}
        ceiling = inf
        for timing in timings:
            if len(best) > width:
                ceiling = min(ceiling, sorted(each.rank for each in best.values())[width - 1])
            if timing.rank > ceiling:
                break
            for later in _extend(timing, facts, length, triplets_first, ceiling):
                ceiling = min(ceiling, later.rank + margin)
                key = later.now, frozenset((v.chord, v.end, v.ratios, v.is_triplet) for v in later.voices)
                best[key] = _better(best[key], later) if key in best else later
        timings = sorted(best.values(), key=attrgetter("rank"))[:width]
        timings = [timing for timing in timings if timing.rank <= ceiling]
    ended = (t._replace(cost=t.cost + _ending_cost(t, length, facts), bias=0) for t in timings)
    return reduce(_better, ended) if timings else Timing(inf, (), (), 0, 0)


def _better(one: Timing, other: Timing) -> Timing:
    """The likelier of two readings of the same chords, which remembers the other."""
    winner, loser = (other, one) if other.rank < one.rank else (one, other)
    return winner._replace(beaten=(*winner.beaten, (loser.rank - winner.rank, loser.steps, len(winner.steps))))


def _facts(chords: list[Chord], columns: Columns, times: Times | None) -> list[_ChordFacts]:
    present, bar = set(chords), chords[0].bar
    is_exact, costs = bar.system.page.is_exact, bar.system.page.costs
    pace, pulse = {} if is_exact else paces(bar), pulse_of(bar.metre)

    def next_in(group: list[Chord], chord: Chord) -> Chord | None:
        return next((other for other in group if other in present and other.column > chord.column + COLUMN), None)

    def tremolo_of(chord: Chord) -> list[Chord]:
        return [other for other in chords if other.tremolo is chord.tremolo] if chord.tremolo else []

    by_row = sorted(chords, key=lambda chord: id(chord.row))
    crowded = {c.row for c, other in pairwise(by_row) if c.row is other.row and _are_abreast(c, other)}
    in_voices = crowded | {chord.row for chord in chords if has_turned_stem(chord)}
    return [
        _ChordFacts(
            chord,
            [other for other in chords[max(n - 6, 0) : n + 7] if _collide(chord, other)],
            chord.row in crowded,
            columns.around(chord.column),
            next_in(chord.beam, chord) or next_in(tremolo_of(chord), chord),
            [next_in(guess.chords, chord) for guess in chord.guesses],
            chord.row in in_voices,
            # Whole notes and rests are centred on their column by some engravers.
            COLUMN + (0.3 if chord.stem is None or chord.is_small else 0) + (0 if is_exact else HAND_SPACING),
            _is_in_threes(chord, chords[n + 1 : n + 6]),
            _values(chord),
            is_exact,
            costs,
            pace.get(chord, 0),
            0 if is_exact else lead(chord),
            pulse,
            0 if is_exact else _triplet_rarity(chord, costs),
            None if times is None else times.get(chord, ()),
        )
        for n, chord in enumerate(chords)
    ]


def _triplet_rarity(chord: Chord, costs: Costs) -> Cost:
    is_usual = is_compound(chord.bar.metre) and chord.printed_length >= QUARTER // 2
    return costs.compound_triplet * is_usual + costs.first_triplet * (not chord.bar.is_among_triplets)


def _are_abreast(chord: Chord, later: Chord) -> bool:
    return later.column - chord.column < 1.3 or _collide(chord, later)


def _values(chord: Chord) -> list[tuple[str, int, Ticks, Cost]]:
    others = (each for each in chord.other_values if each[2] < MOST_VALUE_COST)
    values = sorted(((chord.value, chord.dots, 0.0), *others), key=lambda each: each[2])
    return [
        (value, dots, value_length(value, dots) // (2 if chord.tremolo else 1), cost) for value, dots, cost in values
    ]


def _is_in_threes(chord: Chord, later: list[Chord]) -> bool:
    """Whether the chord's beam holds a multiple of three, or it is a rest that does so with the beam after it."""
    group = chord.beam
    if not chord.heads and (
        beam := next((c.beam for c in later if c.beam and c is c.beam[0] and c.column > chord.column), None)
    ):
        group = [chord, *beam] if chord.value == beam[0].value else []
    if len(group) > 2 and not chord.row.system.page.is_exact:
        # The count is surer than the values.
        return len(group) % 3 == 0
    return bool(group) and sum(each.printed_length for each in group) // GRID % 3 == 0


def _collide(chord: Chord, other: Chord) -> bool:
    if chord.row is not other.row or other in chord.beam or not 0.1 < abs(chord.column - other.column) < MAX_SHIFT:
        return False
    left, right = sorted((chord, other), key=lambda each: each.column)
    gap = right.box.left - left.box.right - left.dots * 0.9
    gap -= 1.1 * (bool(left.heads) and chord.lean != other.lean and any(head.accidental for head in right.heads))
    # Heads a fourth apart clear each other, but an old plate may part them all the same.
    clearance = 0.3 if chord.row.system.page.is_exact and not (chord.stem and other.stem) else 0.6
    nearest = min(chord.distance(y) for y in (other.box.top, other.box.bottom))
    is_level = nearest < clearance or not other.distance(chord.box.y)
    return is_level and gap < (0.75 if chord.lean != other.lean else 0.3)


def _extend(
    timing: Timing, facts: _ChordFacts, length: Ticks | None, triplets_first: bool, ceiling: Cost
) -> Iterator[Timing]:
    chord, allowed = facts.chord, ceiling - timing.rank
    if chord.cost_to_drop is not None and chord.cost_to_drop < allowed and not chord.guesses and not facts.times:
        yield timing._replace(cost=timing.cost + chord.cost_to_drop)
    for voice, onset, cost, enters_alone in _starts(timing, facts, length):
        if facts.times is not None and facts.times[:1] != (onset,):
            continue
        if (cost := cost + _place_cost(timing, facts, onset)) > allowed:
            continue
        is_later = onset > timing.now
        stride = (max(chord.column - facts.lead - timing.now_x, 1), onset - timing.now) if is_later else timing.stride
        spacing = 0 if facts.is_exact else _spacing_oddness(timing, facts, onset, stride, length)
        others = tuple(other for other in timing.voices if other is not voice)
        now = (onset, chord.column) if is_later or not timing.steps else (timing.now, timing.now_x)
        for value, dots, printed, value_cost in _values_after(voice, facts):
            if cost + spacing + value_cost > allowed:
                continue
            for ratios, ratio_cost in _ratios(chord.guesses, timing):
                awaits = _awaited(facts, ratios) or (voice.awaits if voice and voice.awaits is not chord else None)
                scaled = printed
                for actual, normal in ratios:
                    scaled = scaled * normal // actual
                for is_triplet, triplet_cost, bias in _triplets(facts, voice, onset, scaled != printed, triplets_first):
                    end = onset + (scaled * 2 // 3 if is_triplet else scaled)
                    added = cost + value_cost + ratio_cost + triplet_cost
                    if length and end > length:
                        added += _overrun_cost(voice, onset - length, facts.costs)
                    is_barred = (is_triplet and facts.is_exact and value_cost > 0.6) or added + spacing + bias > allowed
                    if is_barred or (facts.times and facts.times[1] != end):
                        continue
                    step = Step(chord, onset, end, value, dots, ratios, is_triplet, voice, awaits, enters_alone)
                    oddness = 0 if facts.is_exact else spacing + _rhythm_oddness(step, facts, bool(length))
                    if added + bias + oddness <= allowed:
                        steps, voices = (*timing.steps, step), (*others, step)
                        ranks = timing.bias + bias, timing.oddness + oddness
                        yield Timing(timing.cost + added, steps, voices, *now, *ranks, stride, timing.beaten)


def _overrun_cost(voice: Step | None, past_barline: Ticks, costs: Costs) -> Cost:
    """The cost of a note that ends after the barline. A voice pays in full only for the first such note."""
    if past_barline < 0 or voice is None:
        return costs.overfull_bar
    return costs.note_too_many if past_barline == 0 else costs.further_overrun


def _awaited(facts: _ChordFacts, ratios: tuple[Ratio, ...]) -> Chord | None:
    """The chord that must come next in the voice. A number that is read as no tuplet, but a fingering, binds none."""
    awaited = facts.next_on_beam
    for later, (actual, normal) in zip(facts.next_in_guesses, ratios, strict=True):
        if later and actual != normal and (awaited is None or later.column < awaited.column):
            awaited = later
    return awaited


def _values_after(voice: Step | None, facts: _ChordFacts) -> list[tuple[str, int, Ticks, Cost]]:
    chord = facts.chord
    if voice is None or voice.value == chord.value or voice.chord.value != chord.value or voice.chord not in chord.beam:
        return facts.values
    return [
        (v, dots, length, cost * (SAME_MISCOUNT if v == voice.value else 1)) for v, dots, length, cost in facts.values
    ]


def _spacing_oddness(
    timing: Timing, facts: _ChordFacts, onset: Ticks, stride: tuple[float, Ticks] | None, length: Ticks | None
) -> Cost:
    oddness = facts.costs.off_pace * abs(onset / length - facts.pace) if length else 0
    if stride and timing.stride and stride is not timing.stride:
        oddness += facts.costs.uneven_room * unevenness(stride[0] / timing.stride[0], stride[1] / timing.stride[1])
    return oddness


def _rhythm_oddness(step: Step, facts: _ChordFacts, is_in_metre: bool) -> Cost:
    """With no metre to count from, only the order of the values says anything. Rare tuplets have costs of their own."""
    costs, beam, before, length = facts.costs, step.chord.beam, step.follows, step.end - step.onset
    oddness = _leap_cost(before.chord, facts) if before else 0
    if step.ratios and any(actual > 4 and actual != 6 and actual != normal for actual, normal in step.ratios):
        return oddness
    if before and before.chord in beam:
        oddness += costs.odd_succession * surprise(succession_habit(before.end - before.onset, length))
    if is_in_metre:
        # A triplet's first note has paid for the places of the others.
        if not (step.onset % GRID and before and before.end - before.onset == length):
            oddness += costs.odd_onset * surprise(onset_habit(facts.pulse, step.onset, length))
        if beam and step.chord is beam[0]:
            # A rest that opens a triplet belongs to the beam's group.
            start = before.onset if step.onset % GRID and before and not before.chord.heads else step.onset
            oddness += costs.odd_beam_edge * surprise(edge_habit(facts.pulse, start, "start"))
        elif beam and step.chord is beam[-1]:
            oddness += costs.odd_beam_edge * surprise(edge_habit(facts.pulse, step.end, "end"))
    return oddness


def _starts(timing: Timing, facts: _ChordFacts, length: Ticks | None) -> Iterator[_Start]:
    chord, costs = facts.chord, facts.costs
    heard = {timing.now, *(voice.end for voice in timing.voices if voice.end > timing.now)}
    seen = {onset for x, onset in facts.columns if abs(x - chord.column) < (MAX_SHIFT if facts.colliding else 1)}
    if bound := next((voice for voice in timing.voices if voice.awaits is chord), None):
        yield _Start(bound, bound.end, 0)
        yield from (_Start(bound, onset, costs.gap_in_beam) for onset in heard | seen if onset > bound.end)
        return
    for voice in timing.voices:
        is_free = voice.end >= timing.now and not (voice.awaits and chord.heads)
        if is_free and voice.chord.column < chord.column - COLUMN:
            yield _Start(voice, voice.end, _turn_cost(voice.chord, facts))
    opens_row = not timing.now and not any(step.chord.row is chord.row for step in timing.steps)
    is_opening = not timing.now and (facts.is_crowded or opens_row)
    late = costs.late_voice if facts.is_crowded else costs.late_lone_voice
    opening = costs.opening_voice if facts.is_exact or not opens_row else 0
    for onset in heard | seen:
        yield _Start(None, onset, opening if is_opening and not onset else late)
    if not length:
        return
    if _may_enter_alone(timing, facts):
        next_heard = min((onset for onset in heard if onset > timing.now), default=length)
        beat = min(value_length(chord.value, 0), QUARTER)
        for onset in entry_onsets(chord, timing.now, min(next_heard, length)):
            if onset not in seen:
                yield _Start(None, onset, costs.hidden_rest + costs.entry_off_the_beat * bool(onset % beat), True)
    # After a silence that nothing shows, the notes run to the bar's end or stand on a beat.
    if not timing.steps or timing.end < length:
        rest = sum(other.printed_length for other in chord.beam or [chord])
        later = {length - rest, (timing.now // QUARTER + 1) * QUARTER, timing.now + min(rest, QUARTER // 2)}
        held = (v.end for v in timing.voices if v.chord.row is chord.row and v.chord.lean == chord.lean)
        silent = 0 if facts.is_exact else max(held, default=0)
        later = {onset for onset in later - heard - seen if onset > timing.now and onset >= silent}
        yield from (_Start(None, onset, late + costs.unheard_gap, True) for onset in later)


def _may_enter_alone(timing: Timing, facts: _ChordFacts) -> bool:
    """Whether the chord may start a voice under notes that are held: on the other staff, or stemmed the other way."""
    chord = facts.chord
    held = [voice.chord for voice in timing.voices if voice.end > timing.now]
    if not chord.heads or not held:
        return False
    if own := [other for other in held if other.row is chord.row]:
        return facts.is_in_voices and any(other.lean != chord.lean for other in own)
    return facts.is_exact


def _turn_cost(before: Chord, facts: _ChordFacts) -> Cost:
    chord, costs = facts.chord, facts.costs
    cost = _leap_cost(before, facts) if facts.is_exact else 0
    if before.row is not chord.row:
        return cost + costs.changed_staff
    if before.lean * chord.lean < 0:
        return cost + (costs.turned_stem_in_voices if facts.is_crowded else costs.turned_stem)
    return cost


def _leap_cost(before: Chord, facts: _ChordFacts) -> Cost:
    return facts.costs.leap_a_space * min(abs(before.box.y - facts.chord.box.y), 8)


def _place_cost(timing: Timing, facts: _ChordFacts, onset: Ticks) -> Cost:
    x, cost, costs = facts.chord.column, 0.0, facts.costs
    if timing.steps:
        previous = timing.steps[-1].chord
        is_across = previous.row is not facts.chord.row
        if onset < timing.now:
            cost = costs.out_of_order
        elif onset > timing.now:
            # A note that is pushed aside on another staff may stand over this one by chance.
            gap = x - (timing.now_x if facts.is_exact and is_across else previous.column)
            if gap < COLUMN:
                cost = costs.same_column_across if is_across else costs.same_column
            # Three against four puts notes of two staves very near, in time and on the page.
            elif gap < 0.9 and not (is_across and onset - timing.now < QUARTER // 8):
                cost = costs.near_column_across if is_across else costs.near_column
        elif (shift := x - timing.now_x) > facts.slack + (0.3 if previous.stem is None else 0):
            is_pushed = any(step.onset == onset and step.chord in facts.colliding for step in timing.steps[-5:])
            # A program pushes aside only the notes of the staff on which they collide.
            goes_along = x - previous.column < COLUMN and not (is_across and facts.is_exact)
            is_excused = (is_pushed or goes_along) and shift < MAX_SHIFT
            cost = costs.pushed_aside if is_excused else costs.shifted + costs.shifted_a_space * shift
            cost = min(cost, costs.out_of_order)
    worst = 0.0
    for column, time in facts.columns:
        shift = x - column
        if onset == time:
            if abs(shift) > facts.slack and not (facts.colliding and abs(shift) < MAX_SHIFT):
                worst = max(worst, min(costs.off_others_a_space * abs(shift), costs.against_others))
        elif (onset > time) != (shift > 0) or abs(shift) < 0.15:
            worst = costs.against_others
    return cost + worst


def _ratios(guesses: list[TupletGuess], timing: Timing) -> list[tuple[tuple[Ratio, ...], Cost]]:
    """The combinations of tuplet ratios open to a chord, with their costs. A tuplet's first chord fixes its ratio."""
    found: list[tuple[tuple[Ratio, ...], Cost]] = [((), 0)]
    for guess in guesses:
        earlier = next((step for step in reversed(timing.steps) if guess in step.chord.guesses), None)
        options = [(*earlier.ratios[earlier.chord.guesses.index(guess)], 0.0)] if earlier else guess.ratios
        found = [((*ratios, (a, n)), cost + more) for ratios, cost in found for a, n, more in options]
    return found


def _triplets(
    facts: _ChordFacts, voice: Step | None, onset: Ticks, is_tuplet: bool, triplets_first: bool
) -> Iterator[tuple[bool, Cost, Cost]]:
    """The options for reading the chord in an unnumbered triplet, as (is a triplet, cost, bias)."""
    chord, costs = facts.chord, facts.costs
    if is_tuplet:
        yield False, 0, 0
        return
    goes_on = voice is not None and voice.is_triplet
    if onset % GRID:
        # Within a triplet, which must be finished.
        if not goes_on:
            yield False, costs.plain_within_triplet, 0
        yield True, 0 if goes_on else costs.triplet_joined_late, 0
        return
    in_threes = facts.in_threes
    is_opening = not chord.beam or chord is chord.beam[0]
    is_likely = in_threes or (not facts.is_exact and chord.printed_length == QUARTER)
    bias = 1.5 * (triplets_first and is_likely and (is_opening or goes_on))
    yield False, costs.triplet_left_in_beam if goes_on and not is_opening else 0, bias
    if chord.printed_length <= 2 * QUARTER and (in_threes or onset % min(chord.printed_length, QUARTER) == 0):
        cost = costs.beamed_triplet if in_threes and is_opening else costs.triplet
        cost = costs.further_triplet if goes_on else cost + facts.triplet_rarity
        cost += 0 if in_threes else costs.triplet_not_in_threes
        yield True, cost + costs.long_triplet if chord.printed_length >= QUARTER else cost, 0


def _ending_cost(timing: Timing, length: Ticks | None, facts: _ChordFacts) -> Cost:
    end, costs = length or timing.end, facts.costs
    cost = costs.unfilled_bar * (timing.end < end)
    if length is None or not facts.is_exact:
        rows = {voice.chord.row for voice in timing.voices}
        filled = {voice.chord.row for voice in timing.voices if voice.end >= end}
        cost += costs.unfilled_staff * len(rows - filled) * bool(filled)
    for voice in timing.voices:
        if voice.end < end:
            cost += _early_end_cost(voice, costs)
        if voice.is_triplet and voice.end % GRID:
            cost += costs.unfinished_triplet
    return cost + costs.entry_misfit * sum(entry_misfit(s, timing, end) for s in timing.steps if s.enters_alone)


def _early_end_cost(last: Step, costs: Costs) -> Cost:
    first = last
    while first.follows:
        first = first.follows
    if first is last and not last.chord.heads:
        # Nobody prints a rest for a voice that has no note.
        return costs.early_end + costs.lone_rest
    if not first.enters_alone:
        return costs.early_end
    # One long note may stand on any beat, and the spacing alone places it. Others lead on to the barline.
    return 0 if first is last and last.chord.printed_length >= QUARTER else costs.loose_voice


def entry_misfit(entry: Step, timing: Timing, length: Ticks) -> float:
    columns = [(step.chord.column, step.onset) for step in timing.steps]
    return spacing_misfit((entry.chord.column, entry.onset), [*columns, (entry.chord.bar.right, length)])
