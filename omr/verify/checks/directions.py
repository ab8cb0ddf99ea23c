"""Dynamics and hairpins that the plan lacks. One between two staves may be on either in the plan."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scorewright.core.notation.marks import DYNAMICS, Mark
from scorewright.core.score.model import Score
from scorewright.omr.model.plain_words import mark_words
from scorewright.omr.model.symbols import Box
from scorewright.omr.verify.alignment.notes import Overlay, with_neighbours
from scorewright.omr.verify.disputes import weighing
from scorewright.omr.verify.disputes.dispute import Dispute
from scorewright.omr.verify.evidence.printed import Cell
from scorewright.omr.verify.evidence.written import Place

_DYNAMICS = DYNAMICS.split()
_HAIRPINS = {"<": "crescendo hairpin", ">": "diminuendo hairpin"}
# A mark this near to a barline may be the next bar's, or the last one's.
BARLINE_SLACK_SP = 4.0


class _Printed(NamedTuple):
    mark: Mark
    x: float
    cell: Cell
    overlay: Overlay
    # The plan's staves for its own printed staff and for those above and below.
    near_staves: list[int]

    def places(self, on_near_staves: bool, over_barlines: bool) -> list[Place]:
        """The bars and staves in which the plan may have this direction."""
        first = self.overlay.bars[0].number - (over_barlines and self.x < self.cell.left + BARLINE_SLACK_SP)
        last = self.overlay.bars[-1].number + (over_barlines and self.x > self.cell.right - BARLINE_SLACK_SP)
        staves = self.near_staves if on_near_staves else self.overlay.staves
        return [(bar, staff) for bar in range(first, last + 1) for staff in staves]


def check_directions(score: Score, bars: Sequence[Sequence[Overlay]]) -> Iterator[Dispute]:
    """Report missing directions. Each in the plan accounts for one printed, so a neighbour's `p` hides no lost one."""
    lacking = [each for overlays in bars for each in _printed(overlays)]
    unclaimed = _written(score)
    for on_near_staves, over_barlines in ((False, False), (False, True), (True, False), (True, True)):
        lacking = [each for each in lacking if not _claim(each, each.places(on_near_staves, over_barlines), unclaimed)]
    under_hairpins = _under_hairpins(score)
    yield from (_dispute(each) for each in lacking if not _is_excused(score, each, under_hairpins))


def _printed(overlays: Sequence[Overlay]) -> Iterator[_Printed]:
    for overlay, near in with_neighbours(overlays):
        staves = [staff for each in near for staff in each.staves]
        for cell in (cell for cell in overlay.cells if not cell.row.is_tablature):
            # A hairpin at the start of a line may go on from the line before.
            start = cell.row.system.header_right + BARLINE_SLACK_SP
            for _, x, mark in cell.page.placed[cell.row]:
                if cell.left <= x < cell.right and (mark.name in _DYNAMICS or (mark.name in _HAIRPINS and x > start)):
                    yield _Printed(mark, x, cell, overlay, staves)


def _written(score: Score) -> dict[Place, list[str]]:
    """For each bar and staff, the names of the plan's directions, or their words where they are text."""
    return {
        (bar.number, staff): [
            word
            for _, mark in staff_bar.directions
            for word in (mark.value.split() if mark.name in ("dyn", "text") else [mark.name])
        ]
        for bar in score.bars
        for staff, staff_bar in enumerate(bar.staves)
        if staff_bar.directions
    }


def _claim(printed: _Printed, places: list[Place], unclaimed: dict[Place, list[str]]) -> bool:
    if names := next((unclaimed[place] for place in places if printed.mark.name in unclaimed.get(place, ())), None):
        names.remove(printed.mark.name)
        return True
    return False


def _under_hairpins(score: Score) -> set[Place]:
    places: set[Place] = set()
    running: set[int] = set()
    for bar in score.bars:
        for staff, staff_bar in enumerate(bar.staves):
            names = [mark.name for _, mark in staff_bar.directions if mark.name in (*_HAIRPINS, "end")]
            if staff in running or not _HAIRPINS.keys().isdisjoint(names):
                places.add((bar.number, staff))
            if names:
                running = running - {staff} if names[-1] == "end" else running | {staff}
    return places


def _is_excused(score: Score, printed: _Printed, under_hairpins: set[Place]) -> bool:
    places = [(bar, staff) for bar, staff in printed.places(True, True) if 1 <= bar <= len(score.bars)]
    staff_bars = [score.bars[bar - 1].staves[staff] for bar, staff in places]
    # It may belong to music that is still to be written.
    if not all(each.known for each in staff_bars):
        return True
    # A short hairpin and an accent look alike.
    marks = (mark for each in staff_bars for voice in each.voices for event in voice for mark in event.marks)
    if printed.mark.name == ">" and any(mark.name == "accent" for mark in marks):
        return True
    # A detector may find a hairpin in pieces, or the wrong way round.
    part = next(part for part in score.parts if printed.overlay.staves[0] in part.staves)
    own = {(bar, staff) for bar, staff in places if staff in (*part.staves, *printed.overlay.staves)}
    return printed.mark.name in _HAIRPINS and not printed.overlay.is_exact and not own.isdisjoint(under_hairpins)


def _dispute(printed: _Printed) -> Dispute:
    mark, x, cell, overlay, _ = printed
    y = cell.row.box.top - 2.5 if mark.side == "above" else cell.row.box.bottom + 2.5
    box = Box(x - 0.5, y - 1.5, x + 2.5, y + 1.5)
    if mark.name in _HAIRPINS:
        cause, name, certainty = "hairpin", f"a {_HAIRPINS[mark.name]}", weighing.unwritten_hairpin(cell, x)
    else:
        cause, name = "dynamic", f"!{mark.name}"
        certainty = weighing.unwritten_mark(cell, mark.name, box, overlay.is_sung)
    text = f"the page has {name}, which the plan lacks"
    account = f"the page has {name if mark.name in _HAIRPINS else mark_words(mark.name)}, which the score lacks"
    bar, staff = overlay.bars[0].number, overlay.staves[0]
    return Dispute(bar, staff, "marks", cause, text, certainty, spots=[cell.page.spot(box)], account=account)
