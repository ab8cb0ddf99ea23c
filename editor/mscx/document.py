"""A MuseScore file as a `Score` that can be changed: only what differs is written back."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from scorewright.core.archive import read_score_xml
from scorewright.core.errors import ProgramError, UsageError
from scorewright.core.memory import without_collection
from scorewright.core.score.accidentals import courtesy_notes
from scorewright.core.score.compare import missing_from
from scorewright.core.score.excerpt import StaffBarPlace
from scorewright.core.score.model import Event, Part, Score
from scorewright.core.score.spans import direction_order, mark_octave_shifts, pair_lines, pair_slurs
from scorewright.core.score.tuplets import anchoring_rests
from scorewright.editor.linked.following import reshaping
from scorewright.editor.linked.leading import LinkedStaves
from scorewright.editor.mscx.read import read_mscx
from scorewright.editor.mscx.relink import prepare_relinking
from scorewright.editor.mscx.splice import loose_directions, splice_directions, splice_voices, voices_key
from scorewright.editor.mscx.walk import Element, is_staffs_own
from scorewright.editor.mscx.write_chords import Syllable, unwritable_marks
from scorewright.editor.mscx.write_frame import frame_of, write_frame
from scorewright.editor.mscx.write_spans import wanted_spans
from scorewright.editor.mscx.write_voices import syllables_of
from scorewright.editor.structure.staves import staves_of
from scorewright.editor.structure.timeline import time_signatures


def read_mscz(path: Path) -> Score:
    return read_mscx(read_score_xml(path), str(path)).score


class ScoreDocument:
    """Change `score`, but not its parts or the number or length of its bars, and then call `commit`.

    The two marks of a slur share a value. A tie is `tie` on its first note and `tied_from` on its second. A note's
    octave is where it sounds under an 8va line. Accidentals that a pitch needs may be left out.
    """

    def __init__(self, root: Element, name: str = "the score", bars: range | None = None) -> None:
        """With `bars`, only those may be changed; a large score is then read several times faster."""
        self.root, self.name, self._bars = root, name, bars
        self._load()

    @without_collection()
    def _load(self) -> None:
        self._reading = read_mscx(self.root, self.name, self._bars)
        self.score = score = self._reading.score
        # What the file has and `score` cannot hold. It stays in the file, unless it is on a note that is replaced.
        self.not_read = self._reading.losses.lines()
        for part in score.parts:
            settle(score, part)
        self._frames = [replace(bar) for bar in score.bars]
        self._spans = {part.id: wanted_spans(score, part) for part in score.parts}
        places = [
            (bar.number, staff, staff_bar) for bar in score.busy_bars for staff, staff_bar in enumerate(bar.staves)
        ]
        self._voices = {(number, staff): voices_key(staff_bar) for number, staff, staff_bar in places}
        self._linked = LinkedStaves(self.root, score)
        self._events = {
            (number, staff): [list(events) for events in staff_bar.voices] for number, staff, staff_bar in places
        }

    @without_collection()
    def commit(self) -> list[int]:
        """Returns the bars that changed. Afterwards `score` is a new one, read back from `root`.

        On an error, `root` may be half changed and must not be saved.
        """
        score, reading = self.score, self._reading
        if [bar.length for bar in score.bars] != [bar.length for bar in self._frames]:
            raise UsageError(f"{self.name}: bars cannot be added or change their length here; use `edit`")
        for part in score.parts:
            settle(score, part)
        spans = {part.id: wanted_spans(score, part) for part in score.parts}
        gone = set().union(*(self._spans[key] - spans[key] for key in spans))
        new = set().union(*(spans[key] - self._spans[key] for key in spans))
        anchored = {(end.bar + 1, end.staff) for span in new for end in span[1:]}
        voices, directions = self._changed_staff_bars(anchored)
        frames = [bar for bar, old in zip(score.bars, self._frames, strict=True) if frame_of(bar) != frame_of(old)]
        touched = voices | directions | {(end.bar + 1, end.staff) for span in gone | new for end in span[1:]}
        if not touched and not frames:
            return []
        self._refuse_own_metres(touched)
        leaders = self._linked.leaders(touched, self.name)
        with reshaping(self.root, {leader + 1 for leader in leaders.values()}):
            relink = prepare_relinking(reading, self.root.findall("Score")[0], gone, new)
            for part in score.parts:
                self._splice_voices(part, sorted(place for place in voices if place[1] in part.staves))
            for number, staff in sorted(directions):
                splice_directions(reading, score.bars[number - 1], staff)
            for bar in frames:
                measures = [staff[bar.number - 1] for staff in reading.measures]
                write_frame(bar, self._frames[bar.number - 1], measures, reading.contexts[0][0].version)
            relink()
        changed = sorted({number for number, _ in touched} | {bar.number for bar in frames})
        self._read_back(changed, [staff for staff, leader in leaders.items() if staff != leader])
        return changed

    def _changed_staff_bars(self, anchored: set[StaffBarPlace]) -> tuple[set[StaffBarPlace], set[StaffBarPlace]]:
        voices, directions = set(), set()
        # A tie may change the bar on either side; further out, a bar's spanners are not all known.
        near = slice(max(self._bars.start - 2, 0), self._bars.stop) if self._bars else slice(None)
        for bar in self.score.bars[near]:
            for staff, staff_bar in enumerate(bar.staves):
                place = bar.number, staff
                if voices_key(staff_bar) != self._voices[place] or (
                    place in anchored and anchoring_rests(staff_bar, bar.length)
                ):
                    voices.add(place)
                saved = [direction for direction, _ in self._reading.directions.get(place, ())]
                if (saved or staff_bar.directions) and sorted(saved) != sorted(loose_directions(staff_bar).elements()):
                    directions.add(place)
        return voices, directions

    def _splice_voices(self, part: Part, places: list[StaffBarPlace]) -> None:
        courtesies = courtesy_notes(self.score, part) if places else set()
        syllables: dict[Event, dict[int, Syllable]] = {}
        for staff in {staff for _, staff in places}:
            for voice in range(4):
                syllables |= syllables_of(self.score, staff, voice)
        for number, staff in places:
            bar = self.score.bars[number - 1]
            try:
                self._refuse_unwritable(number, staff)
                splice_voices(self._reading, bar, staff, self._reusable(number, staff), courtesies, syllables)
            except UsageError as error:
                raise UsageError(f"{self.name}: bar {number}, {self.score.staff_ids[staff]}: {error}") from None

    def _reusable(self, number: int, staff: int) -> dict[tuple[int, Hashable], Element]:
        """By the keys that they had when read, since the events themselves may have been changed."""
        keys = self._voices[number, staff]
        if not isinstance(keys, tuple):
            return {}
        pairs = zip(self._events[number, staff], keys, strict=True)
        return {
            (voice, key[0]): self._reading.chords[event]
            for voice, pair in enumerate(pairs)
            for event, key in zip(*pair, strict=True)
            if event in self._reading.chords
        }

    def _refuse_unwritable(self, number: int, staff: int) -> None:
        context = self._reading.contexts[staff][number - 1]
        for events in self.score.bars[number - 1].staves[staff].voices:
            for mark in (mark for event in events for mark in unwritable_marks(event, context)):
                raise UsageError(f"!{mark.name} cannot be written into a MuseScore file here; leave it out")

    def _refuse_own_metres(self, places: set[StaffBarPlace]) -> None:
        if all(not is_staffs_own(sign) for sign in self.root.iter("TimeSig")):
            return
        signatures = [time_signatures(staff) for staff in staves_of(self.root)]
        for number, staff in sorted(places):
            if is_staffs_own(signatures[staff][number - 1]):
                raise UsageError(
                    f"{self.name}: bar {number}, {self.score.staff_ids[staff]}: the staff has a time signature "
                    "of its own there; change that bar in MuseScore"
                )

    def _read_back(self, numbers: list[int], followers: list[int]) -> None:
        meant = self.score
        self._load()
        for bar, read in zip(meant.bars, self.score.bars, strict=True):
            for staff in followers:
                bar.staves[staff] = read.staves[staff]
        # A beam that an edit has cut into is closed by MuseScore, and is no reason to refuse.
        if missing := [line for line in missing_from(self.score, meant, numbers) if not line.startswith("beaming")]:
            raise ProgramError(f"{self.name}: did not read back as it was meant, so nothing was changed", missing)


def settle(score: Score, part: Part) -> None:
    """Close what the caller left open, and find where notes under 8va lines are printed."""
    events = score.events(part)
    for bar in score.busy_bars:
        for staff in part.staves:
            bar.staves[staff].directions.sort(key=direction_order)
    for staff in part.staves:
        list(pair_lines(score, staff))
    list(pair_slurs(score, events))
    for placed in events:
        for note in placed.event.notes:
            note.shift = 0
    mark_octave_shifts(score, part)
