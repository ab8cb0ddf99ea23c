"""Marks that the page prints and the plan lacks. Whose mark one is between two staves is left to the plan."""

from collections.abc import Iterator, Sequence

from scorewright.core.score.marks import DYNAMICS, Mark
from scorewright.core.score.model import Event, Score
from scorewright.core.score.spans import SLUR_STARTS
from scorewright.omr.symbols import NOTE_MARKS, Box, Curve
from scorewright.omr.verify import weighing
from scorewright.omr.verify.disputes import Dispute
from scorewright.omr.verify.note_alignment import Match, Overlay
from scorewright.omr.verify.printed import Cell

# Each printed mark -> the plan's marks that may stand for it.
_ON_NOTES: dict[str, tuple[str, ...]] = {name: (name,) for name in NOTE_MARKS} | {
    "stacc": ("stacc", "portato", "staccatissimo", "spiccato"),
    "staccatissimo": ("staccatissimo", "spiccato"),
    "tenuto": ("tenuto", "portato"),
    "portato": ("portato", "stacc", "tenuto"),
    "harmonic": ("harmonic", "open", "finger"),
    "trill": ("trill", "trill-line"),
    "turn": ("turn", "delayed-turn"),
    "trem": ("trem",),
    "arp": ("arp",),
}
# These may stand between notes or over a rest, so anywhere in the bar will do.
_IN_THE_BAR = ("fermata", "breath", "caesura", "turn", "inverted-turn")
_DYNAMICS = DYNAMICS.split()
_HAIRPINS = {"<": "crescendo hairpin", ">": "diminuendo hairpin"}
# A mark this near to a barline may be the next bar's, or the last one's.
BARLINE_SLACK_SP = 4.0
# How far left and right of a head's middle its tie or slur may start.
CURVE_REACH_SP = (1.8, 4.0)
MAX_TIE_RISE_SP = 2.0


def check_marks(score: Score, overlay: Overlay, near: Sequence[Overlay]) -> Iterator[Dispute]:
    """`near` is the overlay with those above and below it."""
    if overlay.cells[0].row.is_tablature:
        return
    yield from _on_notes(overlay, near)
    for cell in overlay.cells:
        yield from _placed(score, overlay, near, cell)
        yield from _curves(overlay, near, cell)
    yield from _unprinted_ties(overlay) if overlay.is_exact else ()


def _names(event: Event) -> set[str]:
    return {mark.name for marks in (event.marks, *(note.marks for note in event.notes)) for mark in marks}


def _on_notes(overlay: Overlay, near: Sequence[Overlay]) -> Iterator[Dispute]:
    staves = [staff for other in near for staff in other.staves]
    chords = {chord: match for match in overlay.matches for head in match.heads for chord in head.chords if chord.marks}
    for chord, match in chords.items():
        note, head = match.notes[0], match.heads[0]
        events = [event for staff in staves for voice in note.bar.staves[staff].voices for event in voice]
        for name in (mark.name for mark in chord.marks if mark.name in _ON_NOTES):
            owners = [event for event in events if name in _IN_THE_BAR or event.onset == note.event.onset]
            is_written_out = name == "trem" and note.event.value != chord.value
            # On an old plate the dot of a long note may stand over a later one.
            is_dotted = any(
                each.event.dots and each.event.onset < note.event.onset <= each.event.end for each in overlay.notes
            )
            if name == "stacc" and is_dotted and not overlay.is_exact:
                continue
            if not is_written_out and not any(_names(event).intersection(_ON_NOTES[name]) for event in owners):
                certainty = weighing.unwritten_mark(head.page, name, chord.box)
                text = f"the page has !{name}, which the plan lacks"
                yield Dispute(*note.place, "marks", name, text, certainty, note.label, [head.spot], [note.note])


def _placed(score: Score, overlay: Overlay, near: Sequence[Overlay], cell: Cell) -> Iterator[Dispute]:
    for _, x, mark in cell.page.placed[cell.row]:
        is_hairpin = mark.name in _HAIRPINS
        if not cell.left <= x < cell.right or not (is_hairpin or mark.name in _DYNAMICS):
            continue
        # A hairpin at the start of a line may go on from the line before.
        if is_hairpin and x < cell.row.system.header_right + BARLINE_SLACK_SP:
            continue
        first = overlay.bars[0].number - (x < cell.left + BARLINE_SLACK_SP)
        last = overlay.bars[-1].number + (x > cell.right - BARLINE_SLACK_SP)
        staff_bars = [b.staves[s] for b in score.bars[max(first, 1) - 1 : last] for each in near for s in each.staves]
        written = [each for staff_bar in staff_bars for _, each in staff_bar.directions]
        # A short hairpin and an accent look alike.
        accents = (
            event for each in staff_bars for voice in each.voices for event in voice if "accent" in _names(event)
        )
        if any(_stands_for(each, mark) for each in written) or (mark.name == ">" and any(accents)):
            continue
        # A detector may find a hairpin in pieces, or the wrong way round.
        if is_hairpin and not overlay.is_exact and _has_hairpins(score, overlay, near):
            continue
        is_above = mark.side == "above"
        y = cell.row.box.top - 2.5 if is_above else cell.row.box.bottom + 2.5
        box = Box(x - 0.5, y - 1.5, x + 2.5, y + 1.5)
        text = f"the page has {f'a {_HAIRPINS[mark.name]}' if is_hairpin else f'!{mark.name}'}, which the plan lacks"
        certainty = (
            weighing.unwritten_hairpin(cell, x) if is_hairpin else weighing.unwritten_mark(cell.page, mark.name, box)
        )
        place = overlay.bars[0].number, overlay.staves[0]
        yield Dispute(
            *place, "marks", "hairpin" if is_hairpin else "dynamic", text, certainty, spots=[cell.page.spot(box)]
        )


def _has_hairpins(score: Score, overlay: Overlay, near: Sequence[Overlay]) -> bool:
    around = score.bars[max(overlay.bars[0].number - 2, 0) : overlay.bars[-1].number + 1]
    staff_bars = (bar.staves[staff] for bar in around for each in near for staff in each.staves)
    return any(mark.name in (*_HAIRPINS, "end") for each in staff_bars for _, mark in each.directions)


def _stands_for(written: Mark, printed: Mark) -> bool:
    return written.name == printed.name or (written.name in ("dyn", "text") and printed.name in written.value.split())


def _curves(overlay: Overlay, near: Sequence[Overlay], cell: Cell) -> Iterator[Dispute]:
    if not cell.heads or overlay.lone_heads or overlay.lone_notes:
        return
    first = cell.page.heads[cell.row].items[0]
    for curve in cell.page.curves[cell.row].between(max(cell.left, first.box.left - 0.3), cell.right):
        starts = [match for other in near for match in other.matches if _may_start_at(curve, match, cell)]
        own = [match for match in starts if match.heads[0].row is cell.row]
        if not own or any(_starts_curve(note.event) for match in starts for note in match.notes):
            continue
        match = min(
            own, key=lambda m: abs(m.heads[0].box.x - curve.start.x) + abs(m.heads[0].box.y - curve.start.y) / 4
        )
        note, head = match.notes[0], match.heads[0]
        certainty = weighing.unwritten_curve(cell.page, curve)
        text = "the page starts a slur or a tie here, which the plan lacks"
        yield Dispute(*note.place, "marks", "curve", text, certainty, note.label, [head.spot], [note.note])


def _may_start_at(curve: Curve, match: Match, cell: Cell) -> bool:
    head = match.heads[0]
    return head.row.system is cell.row.system and -CURVE_REACH_SP[0] < curve.start.x - head.box.x < CURVE_REACH_SP[1]


def _starts_curve(event: Event) -> bool:
    return any(note.tie for note in event.notes) or not _names(event).isdisjoint((*SLUR_STARTS, "lv"))


def _unprinted_ties(overlay: Overlay) -> Iterator[Dispute]:
    """A tie too many silences a note."""
    for match in overlay.matches:
        head = match.heads[0]
        for note in (note for note in match.notes if note.note.tie):
            x, y = head.box.x, head.box.y
            curves = (curve for each in head.page.curves.values() for curve in each.between(x - 1.8, x + 6))
            if not any(abs(curve.start.y - y) < MAX_TIE_RISE_SP for curve in curves):
                text = f"the plan ties {note.note.name}, and the page does not"
                yield Dispute(*note.place, "marks", "tie", text, 1.0, note.label, [head.spot], [note.note])


def check_repeats(overlays: Sequence[Overlay]) -> Iterator[Dispute]:
    """`overlays` are those of one bar."""
    overlay = overlays[0]
    for cell, bar, side in ((overlay.cells[0], overlay.bars[0], "start"), (overlay.cells[-1], overlay.bars[-1], "end")):
        measure = cell.row.system.measure_at((cell.left + cell.right) / 2)
        x = measure.left if side == "start" else measure.right
        is_printed = measure.repeat_start if side == "start" else measure.repeat_end
        is_written = bar.repeat_start if side == "start" else bar.repeat_times
        # A multi-bar rest has one stretch for all its bars.
        if is_printed and not is_written and any(each.notes for each in overlays):
            text = f'the page has a repeat sign that the plan lacks; add "repeat": "{side}"'
            spots = [cell.page.spot(cell.row.box._replace(left=x - 1.5, right=x + 1.5))]
            certainty = 1.0 if cell.page.is_exact else 0.6
            yield Dispute(bar.number, overlay.staves[0], "marks", "repeat", text, certainty, spots=spots)
