"""Slurs and ties. Each one of the plan accounts for one printed curve, on its own staff or the next."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from math import dist

from scorewright.core.rules.spans import SLUR_STARTS
from scorewright.core.score.model import Event, Score, Tuplet
from scorewright.omr.model.plain_words import note_words
from scorewright.omr.model.symbols import Curve
from scorewright.omr.verify.alignment.notes import Match, Overlay
from scorewright.omr.verify.disputes import weighing
from scorewright.omr.verify.disputes.dispute import Dispute, note_dispute
from scorewright.omr.verify.evidence.printed import Cell, PrintedHead
from scorewright.omr.verify.evidence.written import Moment

# How far left and right of a head's middle its tie or slur may start.
CURVE_REACH_SP = (1.8, 4.0)
MAX_TIE_RISE_SP = 2.0
# A slur that ends on another staff is not followed for ever.
MAX_SLUR_BARS = 8
BARLINE_SP, SAME_CURVE_SP = 0.4, 0.4
# How far a curve may start from the heads and stem of a chord on another staff.
MAX_FOREIGN_DISTANCE_SP = 7.0


@dataclass(eq=False)
class _Start:
    """Where the plan starts one curve."""

    heads: list[PrintedHead]
    is_tie: bool


def events_under_slurs(score: Score) -> set[Event]:
    """The events that the plan's slurs pass over or end at, in any voice of their staff."""
    found = set()
    for staff in range(score.staff_count):
        running: dict[str, int] = {}
        for bar in score.bars:
            running = {label: start for label, start in running.items() if bar.number - start < MAX_SLUR_BARS}
            for event in sorted((e for voice in bar.staves[staff].voices for e in voice), key=lambda e: e.onset):
                if running:
                    found.add(event)
                for mark in sorted(event.marks, key=lambda mark: mark.name in SLUR_STARTS):
                    if mark.name in SLUR_STARTS:
                        running[mark.value] = bar.number
                    elif mark.name == "slur-end":
                        running.pop(mark.value, None)
    return found


def check_curves(overlays: Sequence[Overlay], under_slurs: Container[Event]) -> Iterator[Dispute]:
    """Report printed curves that the plan lacks, and ties that the page lacks, in the overlays of one bar."""
    overlays = [overlay for overlay in overlays if not overlay.cells[0].row.is_tablature]
    starts = [start for overlay in overlays for start in _starts(overlay)]
    printed = [(overlay, cell, curve) for overlay in overlays for cell in overlay.cells for curve in _curves(cell)]
    misses = [
        {start: miss for start in starts if (miss := _miss(curve, cell, start)) is not None}
        for _, cell, curve in printed
    ]
    for n in _left_over(misses):
        overlay, cell, curve = printed[n]
        # A detector may find one curve in pieces.
        is_piece = not overlay.is_exact and (
            any(start.heads[0].row is cell.row for start in misses[n])
            or (_is_along_a_slur(curve, cell, overlays, under_slurs) and not _is_like_a_tie(curve, cell))
        )
        if not (is_piece or overlay.lone_heads or overlay.lone_notes):
            yield from _unwritten(overlay, cell, curve)
    for overlay in (overlay for overlay in overlays if overlay.is_exact):
        yield from _unprinted_ties(overlay)


def _starts(overlay: Overlay) -> Iterator[_Start]:
    slurred: dict[object, list[PrintedHead]] = {}
    tuplet_onsets: dict[Tuplet, Moment] = {}
    for match in overlay.matches:
        for note in match.notes:
            if note.note.tie or any(mark.name == "lv" for mark in (*note.note.marks, *note.event.marks)):
                yield _Start(match.heads, is_tie=True)
            for owner in (note.event, note.note):
                for n in (n for n, mark in enumerate(owner.marks) if mark.name in SLUR_STARTS):
                    slurred.setdefault((owner, n), []).extend(match.heads)
            # Old prints mark a tuplet with an arc.
            for tuplet in (each for each in note.event.tuplets if each.style != "h" and not overlay.is_exact):
                if tuplet_onsets.setdefault(tuplet, note.moment) == note.moment:
                    slurred.setdefault(tuplet, []).extend(match.heads)
    yield from (_Start(heads, is_tie=False) for heads in slurred.values())


def _curves(cell: Cell) -> list[Curve]:
    """The curves that start in the cell, each once, without those that go on from the line or the ending before."""
    if not cell.heads:
        return []
    first = cell.page.heads[cell.row].items[0]
    curves = cell.page.curves[cell.row].between(max(cell.left, first.box.left - 0.3), cell.right - BARLINE_SP)
    return [curve for n, curve in enumerate(curves) if not any(_is_same(curve, other) for other in curves[:n])]


def _is_same(curve: Curve, other: Curve) -> bool:
    return max(dist(curve.start, other.start), dist(curve.end, other.end)) < SAME_CURVE_SP


def _may_start_at(curve: Curve, head: PrintedHead) -> bool:
    return -CURVE_REACH_SP[0] < curve.start.x - head.box.x < CURVE_REACH_SP[1]


def _miss(curve: Curve, cell: Cell, start: _Start) -> float | None:
    """How badly the curve fits this start in the plan, or None if it cannot be that one."""
    x, y = curve.start
    misses = [
        abs(x - head.box.x) + (abs(y - head.box.y) if start.is_tie else distance)
        for head in start.heads
        if head.row.system is cell.row.system and _may_start_at(curve, head)
        for distance in [min(chord.distance(y) for chord in head.chords)]
        if head.row is cell.row or distance < MAX_FOREIGN_DISTANCE_SP
    ]
    return min(misses, default=None)


def _is_along_a_slur(curve: Curve, cell: Cell, overlays: Sequence[Overlay], under_slurs: Container[Event]) -> bool:
    return any(
        note.event in under_slurs
        for overlay in overlays
        for match in overlay.matches
        if _miss(curve, cell, _Start(match.heads, is_tie=False)) is not None
        for note in match.notes
    )


def _is_like_a_tie(curve: Curve, cell: Cell) -> bool:
    """Whether the curve joins a head to the next head on the same step."""
    heads = cell.page.heads[cell.row]
    for head in heads.between(curve.start.x - CURVE_REACH_SP[1], curve.start.x + 0.5):
        later = [each for each in heads.between(head.box.right, cell.row.box.right) if each.step == head.step][:1]
        is_level = max(abs(end.y - head.box.y) for end in (curve.start, curve.end)) < MAX_TIE_RISE_SP
        if is_level and any(abs(curve.end.x - each.box.left) < CURVE_REACH_SP[0] for each in later):
            return True
    return False


def _left_over(misses: list[dict[_Start, float]]) -> list[int]:
    """The curves that have no start once as many as possible are paired, the best fits first."""
    taken: dict[_Start, int] = {}

    def find_start(n: int, tried: set[_Start]) -> bool:
        for start in sorted(misses[n], key=lambda start: (start in taken, misses[n][start])):
            if start not in tried:
                tried.add(start)
                if start not in taken or find_start(taken[start], tried):
                    taken[start] = n
                    return True
        return False

    in_order = sorted(range(len(misses)), key=lambda n: min(misses[n].values(), default=0))
    return [n for n in in_order if not find_start(n, set())]


def _unwritten(overlay: Overlay, cell: Cell, curve: Curve) -> Iterator[Dispute]:
    def distance(match: Match) -> float:
        return abs(match.heads[0].box.x - curve.start.x) + abs(match.heads[0].box.y - curve.start.y) / 2

    own = (each for each in overlay.matches if each.heads[0].row is cell.row and _may_start_at(curve, each.heads[0]))
    if match := min(own, key=distance, default=None):
        note, head = match.notes[0], match.heads[0]
        certainty = weighing.unwritten_curve(head, curve)
        text = "the page starts a slur or a tie here, which the plan lacks"
        account = "the page starts a slur or a tie here, which the score lacks"
        yield note_dispute(note, head.spot, "marks", "curve", certainty, text=text, account=account)


def _unprinted_ties(overlay: Overlay) -> Iterator[Dispute]:
    """Report the plan's ties that are not printed, since a wrong tie silences a note."""
    for match in overlay.matches:
        head = match.heads[0]
        for note in (note for note in match.notes if note.note.tie):
            x, y = head.box.x, head.box.y
            curves = (curve for each in head.page.curves.values() for curve in each.between(x - 1.8, x + 6))
            if not any(abs(curve.start.y - y) < MAX_TIE_RISE_SP for curve in curves):
                text = f"the plan ties {note.note.name}, and the page does not"
                account = f"the score ties {note_words(note.note)}, and the page does not"
                yield note_dispute(note, head.spot, "marks", "tie", 1.0, text=text, account=account)
