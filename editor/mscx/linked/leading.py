"""Choosing which of two linked staves, such as a guitar's and its tablature, an edit was written to."""

from collections.abc import Hashable

from scorewright.core.errors import UsageError
from scorewright.core.rules.boundaries import StaffBarPlace
from scorewright.core.score.model import Score
from scorewright.editor.mscx.elements.staves import staves_of
from scorewright.editor.mscx.file import ScoreFile


class LinkedStaves:
    """The groups of linked staves, and their notes before `score` is changed. Staves count from 0."""

    def __init__(self, file: ScoreFile, score: Score) -> None:
        origins = [staff.origin for staff in staves_of(file)] if file.root.xpath("Score/Part/Staff/linkedTo") else []
        groups = ([staff for staff, other in enumerate(origins) if other == origin] for origin in set(origins))
        self._score, self._groups = score, [group for group in groups if len(group) > 1]
        places = [(bar.number, staff) for bar in score.bars for group in self._groups for staff in group]
        self._before = {place: self._played(place) for place in places}

    def leaders(self, touched: set[StaffBarPlace], name: str) -> dict[int, int]:
        """For each linked staff, the one that it is to follow."""
        changed = sorted(place for place, before in self._before.items() if self._played(place) != before)
        preferred = [staff for places in (changed, touched) for staff in sorted({staff for _, staff in places})]
        leaders = {
            staff: next((each for each in preferred if each in group), group[0])
            for group in self._groups
            for staff in group
        }
        for number, staff in changed:
            if self._played((number, staff)) != self._played((number, leaders[staff])):
                both = " and ".join(self._score.staff_ids[each] for each in (leaders[staff], staff))
                raise UsageError(f"{name}: bar {number}: {both} are linked and hold the same music; write only one")
        return leaders

    def _played(self, place: StaffBarPlace) -> Hashable:
        voices = self._score.bars[place[0] - 1].staves[place[1]].voices
        return frozenset((e.onset, e.length, note.midi) for events in voices for e in events for note in e.notes)
