"""Puts the figures of a figured bass on their beats."""

from collections import defaultdict

from scorewright.core.score.model import Direction
from scorewright.omr.assemble.common.model import Figures, PrintedBar, Row, WorkingPage
from scorewright.omr.assemble.harmony.beats import bar_of, find_onsets, note_places


def place_figures(page: WorkingPage) -> None:
    """Runs once the rhythm is known."""
    by_place: dict[tuple[PrintedBar, Row], list[Figures]] = defaultdict(list)
    for each in page.figures:
        by_place[bar_of(each), each.row].append(each)
        if each.is_unclear:
            page.remark(each.box, f"the figures read as {each.text} are unclear", each.row, kind="marks")
    for (bar, row), stacks in by_place.items():
        onsets = find_onsets(stacks, note_places(bar, row), bar.length, bar.metre)
        bar.timed += [(row, Direction(onset, each.mark)) for each, onset in zip(stacks, onsets, strict=True)]
