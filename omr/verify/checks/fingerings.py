"""Fingerings that the plan lacks, adds or numbers otherwise. Which note has one is often open, so bars are compared."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scorewright.omr.verify.alignment.notes import Overlay
from scorewright.omr.verify.disputes.dispute import Dispute

_NAMES = ("finger", "pluck", "string")
# How far from its staff a digit may be a fingering that was not taken for one.
REACH_SP = 8.0


def check_fingerings(overlay: Overlay, near: Sequence[Overlay]) -> Iterator[Dispute]:
    """A fingering between two staves may be on any overlay in `near`."""
    cell = overlay.cells[0]
    printed, written = _printed(overlay), _written(overlay)
    if not overlay.is_exact or cell.row.is_tablature or printed == written:
        return
    others = [other for other in near if other is not overlay]
    lacking = printed - written - _other_numbers(overlay) - sum(map(_spare_written, others), Counter())
    added = written - printed - _unread(overlay) - sum((_printed(o) - _written(o) for o in others), Counter())
    on_page, in_plan = (" ".join(sorted(side.elements())) for side in (lacking, added))
    if lacking and added:
        text = f"the page has the fingering {on_page}, and the plan {in_plan}"
    elif lacking:
        text = f"the page has the fingering {on_page}, which the plan lacks"
    elif added:
        text = f"the plan has the fingering {in_plan}, which the page lacks"
    else:
        return
    bar, staff, account = overlay.bars[0].number, overlay.staves[0], text.replace("the plan", "the score")
    yield Dispute(bar, staff, "marks", "fingering", text, 1.0, spots=[cell.page.spot(cell.box)], account=account)


def _signs(text: str) -> Iterator[str]:
    return filter(str.isalnum, text)


def _printed(overlay: Overlay) -> Counter[str]:
    chords = (c for cell in overlay.cells for c in cell.row.chords if cell.left < c.box.x < cell.right)
    marks = (mark for chord in chords for head in chord.heads for mark in head.marks)
    return Counter(sign for mark in marks if mark.name in _NAMES for sign in _signs(mark.value))


def _written(overlay: Overlay) -> Counter[str]:
    events = [
        e for bar in overlay.bars for staff in overlay.staves for voice in bar.staves[staff].voices for e in voice
    ]
    owners = (marks for event in events for marks in (event.marks, *(note.marks for note in event.notes)))
    # A string with a fret is for a tablature, and is not printed on the staff.
    marks = (mark for marks in owners if all(each.name != "fret" for each in marks) for mark in set(marks))
    return Counter(sign for mark in marks if mark.name in _NAMES for sign in _signs(mark.value))


def _other_numbers(overlay: Overlay) -> Counter[str]:
    """What else of the plan is printed as a small number: tuplets, figures, words and syllables."""
    found: Counter[str] = Counter()
    for staff_bar in (bar.staves[staff] for bar in overlay.bars for staff in overlay.staves):
        events = [event for voice in staff_bar.voices for event in voice]
        texts = [str(tuplet.actual) for event in events for tuplet in event.tuplets]
        texts += [mark.value for _, mark in staff_bar.directions]
        texts += [text for event in events for lyric in event.lyrics for text in lyric.syllables]
        found.update(sign for text in texts for sign in _signs(text))
    return found


def _spare_written(overlay: Overlay) -> Counter[str]:
    return _written(overlay) + _other_numbers(overlay) - _printed(overlay)


def _unread(overlay: Overlay) -> Counter[str]:
    """The digits and letters by the bar that were taken for nothing."""
    return Counter(
        sign
        for cell in overlay.cells
        for text, box in cell.page.unread_signs
        if cell.left - 1 < box.x < cell.right + 1 and cell.row.distance(box.y) < REACH_SP
        for sign in _signs(text)
    )
