"""Short digests of a staff's bar that are the same in a plan and in the score that was built from it."""

import hashlib
from collections.abc import Iterable

from scorewright.core.score.model import Score, StaffBar
from scorewright.omr.verify.evidence.written import Place, written_notes

_LENGTH = 10


def notes_digest(staff_bar: StaffBar) -> str:
    """A digest of a staff's bar that changes with any pitch, onset or length."""
    events = [event for events in staff_bar.voices for event in events if event.value and not event.grace]
    notes = [(event.onset, event.length, note.name) for event in events for note in event.notes]
    graces = [note.name for events in staff_bar.voices for event in events if event.grace for note in event.notes]
    return _digest([*notes, *graces])


def shapes(score: Score) -> dict[Place, str]:
    """Digests of each staff's bar by head positions and rhythm, which no change of clef, key or instrument alters."""
    notes = written_notes(score)
    return {
        place: _digest((n.event.onset, n.event.length, n.step) for n in notes.get(place, ()) if not n.event.grace)
        for place in ((bar.number, staff) for bar in score.bars for staff in range(score.staff_count))
    }


def _digest(facts: Iterable[object]) -> str:
    return hashlib.sha256(" ".join(sorted(map(str, facts))).encode()).hexdigest()[:_LENGTH]
