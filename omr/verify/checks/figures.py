"""Figures of a figured bass that the plan lacks, adds, writes otherwise or puts under another note."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest

from scorewright.core.notation.figures import parse_figures
from scorewright.core.notation.time import format_beat
from scorewright.core.score.model import Direction
from scorewright.omr.assemble.common.model import Figures
from scorewright.omr.assemble.harmony.beats import HALF_HEAD_SP
from scorewright.omr.verify.alignment.notes import Overlay
from scorewright.omr.verify.checks.harmony import is_on_another_note, onsets_by_plan
from scorewright.omr.verify.disputes.dispute import Dispute

# How far above or below its staff a number may be a figure that was not taken for one.
REACH_SP = 8.0


def check_figures(overlay: Overlay, near: Sequence[Overlay]) -> Iterator[Dispute]:
    """Only exported pages are checked, since too many of a scan's figures go unread."""
    printed, written = _printed(overlay), _written(overlay)
    if not overlay.is_exact or not (printed or written):
        return
    # Figures between two staves may be under the one or over the other.
    if not (printed and written) and any(_sides(other) == _sides(overlay)[::-1] for other in near):
        return
    onsets = dict(zip(printed, onsets_by_plan(overlay, printed), strict=False)) if printed else {}
    for tag, first, last, start, end in SequenceMatcher(None, *_sides(overlay), False).get_opcodes():
        for shown, meant in zip_longest(printed[first:last], written[start:end]):
            if tag == "equal":
                if is_on_another_note(overlay, onsets.get(shown), meant.onset):
                    here, there = (format_beat(t, overlay.bars[0].metre.beat) for t in (onsets[shown], meant.onset))
                    text = f"the page has the figures '{shown.text}' on beat {here}, and the plan on beat {there}"
                    yield _dispute(overlay, shown, text)
            elif shown is None:
                if not _has_unread_numbers(overlay):
                    yield _dispute(
                        overlay, None, f"the plan has the figures '{meant.mark.value}', which the page lacks"
                    )
            elif meant is None:
                yield _dispute(overlay, shown, f"the page has the figures '{shown.text}', which the plan lacks")
            elif not shown.is_unclear:
                text = f"the page has the figures '{shown.text}', and the plan '{meant.mark.value}'"
                yield _dispute(overlay, shown, text)


def _meaning(text: str) -> tuple[tuple[str, str], ...]:
    """Each number with its sign, on whichever side. Brackets and lines are left out, and every stroke is alike."""
    signs = ((each.number, each.before + each.after) for each in parse_figures(text))
    return tuple((number, "+" if sign in ("/", "\\") else sign) for number, sign in signs if number or sign)


def _printed(overlay: Overlay) -> list[Figures]:
    return [
        each
        for cell in overlay.cells
        for each in cell.page.assembled.figures
        if each.row is cell.row and cell.left <= each.x + HALF_HEAD_SP < cell.right and _meaning(each.text)
    ]


def _written(overlay: Overlay) -> list[Direction]:
    found = []
    for bar in overlay.bars:
        own = {each for staff in overlay.staves for each in bar.staves[staff].directions if each.mark.name == "figures"}
        found += sorted(each for each in own if _meaning(each.mark.value))
    if len(found) <= len(_printed(overlay)):
        return found
    # Dorico's MusicXML states a figure again in the middle of its note, and does not print it twice.
    onsets = {note.event.onset for note in overlay.notes}
    later = (b for a, b in pairwise(found) if b.onset in onsets or _meaning(a.mark.value) != _meaning(b.mark.value))
    return [found[0], *later]


def _sides(overlay: Overlay) -> tuple[list[object], list[object]]:
    printed: list[object] = [_meaning(each.text) for each in _printed(overlay)]
    return printed, [_meaning(each.mark.value) for each in _written(overlay)]


def _has_unread_numbers(overlay: Overlay) -> bool:
    """A few plain digits, such as one "4 3" on a page, cannot be told from fingerings."""
    return any(
        cell.left < box.x < cell.right and 0 < cell.row.distance(box.y) < REACH_SP
        for cell in overlay.cells
        if not any(each.row is cell.row for each in cell.page.assembled.figures)
        for box in cell.page.like_figures
    )


def _dispute(overlay: Overlay, printed: Figures | None, text: str) -> Dispute:
    cell = next((cell for cell in overlay.cells if printed and cell.row is printed.row), overlay.cells[0])
    spots = [cell.page.spot(printed.box if printed else cell.box)]
    bar, staff, account = overlay.bars[0].number, overlay.staves[0], text.replace("the plan", "the score")
    return Dispute(bar, staff, "marks", "figures", text, 1.0, spots=spots, account=account)
