"""Solves the rhythm of every bar, and explains or reports bars that are shorter or longer than their metre."""

from itertools import pairwise

from scorewright.core.notation.time import WHOLE, Ticks
from scorewright.omr.assemble.common.model import Chord, Measure, System
from scorewright.omr.assemble.rhythm.bar_rhythm import (
    PLAIN,
    Solution,
    adopt,
    mark_bar_rests,
    mark_centred_notes,
    players_of,
    solve,
)
from scorewright.omr.assemble.rhythm.metres import settle_metres
from scorewright.omr.assemble.rhythm.tablature import time_tablature
from scorewright.omr.assemble.rhythm.tuplets import guess_unnumbered_tuplets
from scorewright.omr.model.plain_words import beats_in_bar

# What it costs to call a bar longer or shorter than its metre, where nothing explains that.
IRREGULAR_BAR = 2.0
IRREGULAR_SCANNED_BAR = 9.0
# One staff alone that overruns by no more than this share is taken to be misread.
MAX_SLIP_SHARE = 1 / 4


def settle_rhythms(systems: list[System]) -> None:
    measures = [measure for system in systems for measure in system.measures]
    settle_metres(systems)
    for before, measure, after in zip([None, *measures], measures, [*measures[1:], None], strict=False):
        guess_unnumbered_tuplets(measure)
        mark_bar_rests(measure)
        if not measure.system.sheet.is_exact:
            mark_centred_notes(measure)
        adopt(measure, _best(measure, before, after))
        time_tablature(measure)
    _explain_lengths(measures)
    for measure in measures:
        # After a full bar, a scan's barline has only faded.
        if measure.barline == "none" and not measure.is_continued and not measure.system.sheet.is_exact:
            measure.barline = ""


def _best(measure: Measure, before: Measure | None, after: Measure | None) -> Solution:
    full = measure.metre.length
    players = players_of(measure)
    if not players:
        rests = [chord.printed_length for chord in measure.chords if chord.rests_whole_bar]
        return Solution(0, full or max(rests, default=WHOLE), [], [])
    best = solve(players, full or None)
    is_exact = measure.system.sheet.is_exact
    may_be_short = _may_start_late(measure, before) or _may_end_early(measure, after)
    irregular = IRREGULAR_BAR if is_exact else IRREGULAR_SCANNED_BAR
    if full and any(timing.cost > 2 * PLAIN for timing in best.timings) and (may_be_short or best.cost > irregular):
        free = solve(players, None)
        is_expected = 0 < free.length < full and may_be_short
        is_slip = (
            len(players) == 1 and 0 < free.length - full <= full * MAX_SLIP_SHARE and not _is_beamed_cadenza(players[0])
        )
        if free.length and not is_slip and free.cost + (0.2 if is_expected else irregular) < best.cost:
            best = free
    if best.cost > 2:
        best = _with_small_notes_timed(measure, best)
    return best


def _is_beamed_cadenza(chords: list[Chord]) -> bool:
    return any(chord.is_small for chord in chords)


def _with_small_notes_timed(measure: Measure, best: Solution) -> Solution:
    """Try the small notes both as grace notes and as notes that take time, and return the better solution."""
    small = {chord: chord.grace for chord in measure.chords if chord.is_small and chord.grace != "slash"}
    for grace in ("", "grace"):
        if any(was != grace for was in small.values()):
            for chord in small:
                chord.grace = "grace" if grace else ""
            players = players_of(measure)
            if players and (other := solve(players, measure.metre.length or None)).cost < best.cost - 1:
                return other
    for chord, was in small.items():
        chord.grace = was
    return best


def _may_start_late(measure: Measure, before: Measure | None) -> bool:
    if before is None or measure.repeat_start or before.repeat_end or before.barline:
        return True
    return before.length < before.metre.length or (before.system is not measure.system and before.system.sheet.is_exact)


def _may_end_early(measure: Measure, after: Measure | None) -> bool:
    if after is None or measure.repeat_end or after.repeat_start or measure.barline or measure.jumps:
        return True
    return after.system is not measure.system and measure.system.sheet.is_exact


def _explain_lengths(measures: list[Measure]) -> None:
    """Accept a short bar that is a pickup, a part of a split bar, or the end of a section. Report any other."""
    explained: set[Measure] = set()
    for before, measure in pairwise([None, *measures]):
        assert measure
        full = measure.metre.length
        if measure.length >= full:
            continue
        if before and before.length + measure.length == full and not before.is_pickup and not before.offset:
            explained |= {before, measure}
            if before.barline == "none" and before.system is not measure.system:
                measure.offset, before.is_continued = before.length, True
            else:
                measure.is_pickup = True
        elif before is None or measure.repeat_start or before.repeat_end or before.barline:
            explained.add(measure)
            measure.is_pickup = not measure.volta
    for measure, after in pairwise([*measures, None]):
        assert measure
        full = measure.metre.length
        ends_strain = after is None or measure.repeat_end or after.repeat_start or measure.barline or measure.jumps
        if full and measure.length != full and measure not in explained and not (ends_strain and measure.length < full):
            _flag_length(measure, full)
        _flag_overruns(measure)


def _flag_length(measure: Measure, full: Ticks) -> None:
    chord = next(chord for chord in measure.chords if not chord.rests_whole_bar)
    message = f"the notes add up to {beats_in_bar(measure.length, full, measure.metre)}"
    measure.system.sheet.remark(chord.box, message, chord.row, kind="rhythm")
    # Where several staves agree on the length, the bar is really so.
    if measure.length < full and len({chord.row for chord in measure.chords if not chord.rests_whole_bar}) == 1:
        measure.length = full


def _flag_overruns(measure: Measure) -> None:
    """Move notes that run past the barline back inside it, as another voice, so that no later bar moves."""
    late = [chord for chord in measure.chords if not chord.grace and chord.end > measure.length]
    if any(chord.length > measure.length for chord in late):
        measure.length = max(chord.length for chord in late)
    for chord in late:
        chord.onset, chord.follows = max(measure.length - chord.length, 0), None
    for row, chord in {chord.row: chord for chord in late}.items():
        message = "the notes overrun the bar, and the last are moved back into it"
        measure.system.sheet.remark(chord.box, message, row, kind="rhythm")
