"""The beats of a bar's chord symbols and figures, from where they stand among its notes."""

from bisect import bisect_right
from collections.abc import Sequence

from scorewright.core.notation.signs import Metre
from scorewright.core.notation.time import QUARTER, Ticks
from scorewright.omr.assemble.common.model import Cost, Figures, Harmony, PrintedBar, Row, WorkingPage, is_compound

HALF_HEAD_SP = 0.6
# A symbol this far from a note says nothing more about how the page aligns them.
FAR_SP = 1.5
# The room that a barline, and a clef, key or metre, takes before the first beat.
AFTER_BARLINE_SP, AFTER_SIGN_SP = 1.5, 3.5
# Between two notes a symbol's place is only roughly that of its time. This share of their gap costs 1.
ROUGH_SHARE = 0.25
# The cost of a time at which no note starts: the middle of the bar, another beat, and between beats.
MIDDLE_COST, BEAT_COST, OFFBEAT_COST = 0.8, 1.0, 1.9


def align_with_notes(page: WorkingPage) -> None:
    """Give each moment the x at which its note would start. A program centres its symbols, or aligns them left."""

    def place(each: Harmony, is_centred: bool) -> float:
        return each.box.x - HALF_HEAD_SP if is_centred else each.box.left

    def misfit(each: Harmony, is_centred: bool) -> float:
        x = place(each, is_centred)
        notes = [chord.x for chord in each.row.system.bar_at(x + HALF_HEAD_SP).chords]
        # Among quick notes either alignment meets one, but most chords start their bars.
        return min([FAR_SP, *(abs(x - note) + (HALF_HEAD_SP if note > min(notes) + 1 else 0) for note in notes)])

    page.harmony = [each for each in page.harmony if each.row in page.rows]
    for has_diagram in (False, True):
        alike = [each for each in page.harmony if bool(each.diagram_box) == has_diagram]
        are_centred = sum(misfit(each, True) - misfit(each, False) for each in alike) < 0
        for each in alike:
            each.x = place(each, are_centred)
    page.harmony.sort(key=lambda each: each.x)


def bar_of(moment: Harmony | Figures) -> PrintedBar:
    return moment.row.system.bar_at(moment.x + HALF_HEAD_SP)


def note_places(bar: PrintedBar, row: Row) -> dict[Ticks, float]:
    """The x of each onset in the bar, once the rhythm is known."""
    timed = [chord for chord in bar.chords if not chord.grace and not chord.rests_whole_bar]
    # The staff's own notes come last, and so count.
    return {chord.onset: chord.x for chord in sorted(timed, key=lambda chord: (chord.row is row, -chord.x))}


def find_onsets(
    moments: Sequence[Harmony | Figures], notes: dict[Ticks, float], length: Ticks, metre: Metre
) -> list[Ticks]:
    """The onsets, each later than the last, of one staff's moments in one bar. `notes` gives each onset's x."""
    bar, row = bar_of(moments[0]), moments[0].row
    signs = [x + AFTER_SIGN_SP for x, _ in (*row.clefs, *row.keys, *row.metres) if bar.left <= x < moments[0].x]
    start = max([bar.left + AFTER_BARLINE_SP, *signs])
    # With no note there, the first symbol shows where the first beat is, if it is near.
    if moments[0].x - start < (bar.right - start) / 5:
        start = moments[0].x
    known = {0: start} | {onset: x for onset, x in notes.items() if onset < length}
    times, places = [*sorted(known), length], [*(known[onset] for onset in sorted(known)), bar.right]
    pulse = metre.beat * 3 if is_compound(metre) else min(metre.beat, QUARTER)
    step = metre.beat if is_compound(metre) else pulse // 2
    while length // step < len(moments) and step > 1:
        step //= 2

    def cost(x: float, onset: Ticks) -> Cost:
        if onset in known:
            return abs(x - known[onset])
        n = bisect_right(times, onset) - 1
        gap = places[n + 1] - places[n]
        expected = places[n] + gap * (onset - times[n]) / (times[n + 1] - times[n])
        # A pickup's beats count back from its end.
        weakness = OFFBEAT_COST if (length - onset) % pulse else MIDDLE_COST if 2 * onset == length else BEAT_COST
        return weakness + abs(x - expected) / max(ROUGH_SHARE * gap, 1)

    onsets = sorted({*known, *range(length % step, length, step)})
    best: list[tuple[Cost, list[Ticks]]] = [(0, [])]
    for moment in moments:
        earlier = [(onset, [each for each in best if not each[1] or each[1][-1] < onset]) for onset in onsets]
        cheapest = [(onset, min(ways)) for onset, ways in earlier if ways]
        best = [(so_far + cost(moment.x, onset), [*way, onset]) for onset, (so_far, way) in cheapest]
    return min(best)[1] if best else [0] * len(moments)
