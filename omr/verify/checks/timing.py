"""Notes that line up on the page but not in the plan's time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from scorewright.core.notation.time import format_beat
from scorewright.core.score.model import Event
from scorewright.omr.model.grouping import clusters
from scorewright.omr.model.plain_words import note_words, staff_words
from scorewright.omr.verify.alignment.notes import Overlay
from scorewright.omr.verify.disputes.dispute import Dispute
from scorewright.omr.verify.evidence.printed import PrintedHead
from scorewright.omr.verify.evidence.written import WrittenNote

IN_LINE_SP = 0.3
# A voice that is pushed aside stays this near to the notes that it sounds with.
PUSHED_SP = 2.0
# Old engravers place notes by eye, so on a scan one pair proves nothing.
LEAST_PAIRS_ON_A_SCAN = 2


class _Timed(NamedTuple):
    note: WrittenNote
    head: PrintedHead


def check_timing(overlays: Sequence[Overlay]) -> Iterator[Dispute]:
    """Report notes of one bar that are printed in line and start at different times in the plan."""
    by_line: dict[object, dict[object, _Timed]] = defaultdict(dict)
    for match in (match for overlay in overlays for match in overlay.matches):
        for note in match.notes:
            # A note that fills its bar may be centred in it.
            if not note.event.grace and note.event.length < note.bar.length and not match.heads[0].head.fret:
                by_line[match.heads[0].row.system, note.bar.number].setdefault(note.event, _Timed(note, match.heads[0]))
    for timed in by_line.values():
        yield from _conflicts(sorted(timed.values(), key=lambda each: each.head.x))


def _is_cross_rhythm(first: Event, second: Event) -> bool:
    """Whether the notes are two against three, which old engravers set in line although their onsets differ."""
    is_near = abs(first.onset - second.onset) < min(first.length, second.length)
    return is_near and bool(first.tuplets) != bool(second.tuplets)


def _conflicts(timed: list[_Timed]) -> Iterator[Dispute]:
    together: dict[int, list[_Timed]] = defaultdict(list)
    for each in timed:
        together[each.note.event.onset].append(each)

    def is_pushed(each: _Timed) -> bool:
        others = (other for other in together[each.note.event.onset] if other.note.staff == each.note.staff)
        return any(IN_LINE_SP < each.head.x - other.head.x < PUSHED_SP for other in others)

    pairs = [
        (first, second)
        for column in clusters(timed, lambda each: each.head.x, IN_LINE_SP)
        if len({each.note.event.onset for each in column}) > 1
        for first, second in combinations(column, 2)
        if first.note.event.onset != second.note.event.onset and not is_pushed(first) and not is_pushed(second)
        if first.head.page.is_exact or not _is_cross_rhythm(first.note.event, second.note.event)
    ]
    if not pairs:
        return
    # The staff that is at odds with the most others is the likeliest to be wrong.
    blame = Counter(each.note.staff for pair in pairs for each in pair)
    staff = max(blame, key=lambda staff: (blame[staff], staff))
    own = [
        pair if pair[0].note.staff == staff else pair[::-1] for pair in pairs if staff in {e.note.staff for e in pair}
    ]
    (note, head), (other, other_head) = own[0]
    beats = [format_beat(each.event.onset, each.bar.metre.beat) for each in (note, other)]
    text = (
        f"{note.note.name} is printed in line with {other.note.name} of "
        f"{other.part.staff_ids[other.staff - other.part.first_staff]}, but the plan has them on beats "
        f"{beats[0]} and {beats[1]}; check the values and rests before both"
    )
    is_sure = head.page.is_exact or len({pair[0].note.event for pair in own}) >= LEAST_PAIRS_ON_A_SCAN
    spots, notes = [head.spot, other_head.spot], [note.note, other.note]
    account = (
        f"{note.place_words}: {note_words(note.note)} is printed in line with {note_words(other.note)} "
        f"({staff_words(other.part, other.staff)}), which the score has on beat {beats[1]}; "
        "check the values and rests before both"
    )
    certainty = 0.8 if is_sure else 0.1
    yield Dispute(*note.place, "timing", "timing", text, certainty, note.label, spots, notes, account=account)
