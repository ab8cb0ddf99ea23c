"""Stem directions and beam positions that a file fixes, when their notes move on the staff."""

from scorewright.core.notation.marks import find_mark
from scorewright.core.ranges import name_bars
from scorewright.core.rules.defaults import drop_defaults
from scorewright.editor.mscx.elements.measures import free_stems
from scorewright.editor.mscx.elements.staves import Staff
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.score import read_mscx


class FixedStems:
    """The file's fixed stems, read before the notes move.

    A file from another program fixes every stem the usual way, which would be the wrong way for the moved notes. A bar
    that has a stem against the usual way was set so by a person, and stays.
    """

    def __init__(self, file: ScoreFile) -> None:
        self._chosen: set[tuple[int, int]] = set()
        self._freed: set[int] = set()
        if file.root.find("Score/Staff/Measure/voice/Chord/StemDirection") is None:
            return
        score = read_mscx(file).score
        for part in score.parts:
            drop_defaults(score, part)
            for bar, staff, _, event in score.events(part):
                if (stem := find_mark(event.marks, "stem")) and stem.value != "none":
                    self._chosen.add((bar.number, staff + 1))

    def free(self, staff: Staff, bar: int) -> None:
        if (bar, staff.origin) not in self._chosen and free_stems(staff.measures[bar - 1]):
            self._freed.add(bar)

    def remarks(self) -> list[str]:
        if not self._freed:
            return []
        return [f"fixed stem directions and beam positions are left to MuseScore again: {name_bars(self._freed)}"]
