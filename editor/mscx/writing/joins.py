"""What MuseScore must be told in staff spaces: a stem, a beam or an arpeggio that reaches other notes than its own."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from scorewright.core.notation.marks import Mark, find_mark
from scorewright.core.notation.pitch import parse_pitch, staff_step
from scorewright.core.notation.time import Ticks, beam_count
from scorewright.core.rules.beams import beam_groups
from scorewright.core.score.model import Bar, Event, Part
from scorewright.editor.mscx.elements.walk import Element, add, remove
from scorewright.editor.mscx.writing.chords import HIDDEN, has_look
from scorewright.editor.mscx.writing.heights import MIDDLE_LINE_SP, STEM_SP, Heights, drawn_on
from scorewright.editor.mscx.writing.split_chords import Halves
from scorewright.editor.mscx.writing.voices import Pieces

_FURTHER_BEAM_SP = 0.75
# How far a lengthened stem runs along the one that it joins.
_OVERLAP_SP = 1.5


def place_by_height(bar: Bar, part: Part, pieces: dict[Event, Pieces], heights: Heights, halves: Halves) -> bool:
    """Adds to the `pieces` of one bar of a part, and says whether that counts on the distance between its staves."""
    places = {
        event: (staff, voice)
        for staff in part.staves
        for voice, events in enumerate(bar.staves[staff].voices)
        for event in events
        if event.marks and event in pieces
    }
    if not places:
        return False
    homes = {event: staff for staff in part.staves for events in bar.staves[staff].voices for event in events}
    placer = _Placer(bar, part, pieces, heights, homes)
    for event in places:
        if not event.notes and (position := find_mark(event.marks, "at")):
            placer.move_rest(event, position)
        elif event in halves:
            placer.join_stem(event, halves[event])
    for staff, voice in sorted({place for event, place in places.items() if find_mark(event.marks, "stem")}):
        for group in beam_groups(bar.staves[staff].voices[voice], bar, part.manual_beams):
            placer.set_beam(group)
    for chords in _arpeggios(bar, part, homes, halves):
        placer.join_arpeggio(chords, {chord: _voice_of(chord, bar, homes) for chord in chords})
    return placer.spans_staves


@dataclass
class _Placer:
    bar: Bar
    part: Part
    pieces: dict[Event, Pieces]
    heights: Heights
    homes: dict[Event, int]
    spans_staves: bool = False

    def _notes(self, event: Event) -> list[float]:
        return self.heights.of_notes(self.bar, self.homes[event], event)

    def _staff(self, event: Event) -> int:
        return drawn_on(event, self.homes[event], self.part)

    def move_rest(self, rest: Event, position: Mark) -> None:
        step, _, octave = parse_pitch(position.value)
        drop = self.heights.below_middle(self.bar, self.homes[rest], rest.onset, staff_step(step, octave))
        add(self.pieces[rest].chord, "offset", at=0).attrib.update({"x": "0", "y": f"{drop:g}"})

    def join_stem(self, half: Event, chord: Event) -> None:
        """The flag or the beam is on the `chord`."""
        element, own, other = self.pieces[half].chord, self._notes(half), self._notes(chord)
        gap = max(min(own) - max(other), min(other) - max(own))
        # MuseScore draws a stem at least as far as the middle line.
        middle = self.heights.of_staff(self.bar, self._staff(half)) + MIDDLE_LINE_SP
        usual = max(STEM_SP, min(own) - middle if min(own) > min(other) else middle - max(own))
        if has_look(half, HIDDEN):
            return
        self.spans_staves = True
        stem = add(element, "Stem")
        add(stem, "userLen", f"{gap + _OVERLAP_SP - usual:g}")
        # Or marks between the staves would be moved out of its way.
        add(stem, "autoplace", 0)
        if beam_count(half.value):
            add(add(element, "Hook"), "visible", 0)

    def set_beam(self, group: list[Event]) -> None:
        """MuseScore asks only a beam's first note for its stem, and none if the beam crosses to another staff."""
        chords = [event for event in group if event.notes]
        stems = {event: stem.value for event in chords if (stem := find_mark(event.marks, "stem"))}
        ups, downs = ([event for event, way in stems.items() if way == wanted] for wanted in ("up", "down"))
        if len(chords) < 2 or not (ups or downs) or chords[0].beam in ("continue", "end"):
            return
        if self.pieces[group[0]].beams:
            # It is hidden.
            return
        crosses = len({self._staff(event) for event in chords}) > 1
        beam = etree.Element("Beam")
        if ups and downs:
            above, below = max(max(self._notes(e)) for e in downs), min(min(self._notes(e)) for e in ups)
            if crosses or above >= below:
                return
            self._pin(beam, chords, (above + below) / 2)
        elif (
            crosses
            and len(stems) < len(chords)
            and all(self._points_inwards(e, way, chords) for e, way in stems.items())
        ):
            return
        else:
            # MuseScore 3 reads one token too many here, and loses the rest of the staff if that is no space.
            add(beam, "StemDirection", "up" if ups else "down").tail = "\n"
            if crosses:
                self.spans_staves = True
                length = STEM_SP + _FURTHER_BEAM_SP * (max(beam_count(event.value) for event in chords) - 1)
                notes = [height for event in chords for height in self._notes(event)]
                self._pin(beam, chords, min(notes) - length if ups else max(notes) + length)
        self.pieces[group[0]].beams.append(beam)

    def _points_inwards(self, event: Event, way: str, chords: list[Event]) -> bool:
        """As it does under MuseScore's own beam, which lies between the staves."""
        return (way == "down") == (self._staff(event) == min(map(self._staff, chords)))

    def _pin(self, beam: Element, chords: list[Event], height: float) -> None:
        fragment = add(beam, "Fragment")
        for end in ("y1", "y2"):
            add(fragment, end, f"{height - self.heights.of_staff(self.bar, self.homes[chords[0]]):g}")

    def join_arpeggio(self, chords: list[Event], voices: dict[Event, int]) -> None:
        """The highest chord's sign is drawn for all. The others keep theirs unseen, and so are played broken too."""
        top, *others = sorted(chords, key=lambda chord: min(self._notes(chord)))
        signs = {chord: self.pieces[chord].chord.findall("Arpeggio")[0] for chord in chords}
        for span in [span for sign in signs.values() for span in sign.findall("span")]:
            remove(span)
        for chord in others:
            add(signs[chord], "visible", 0)
        # MuseScore itself follows the staves' distance, but only to a chord in the same voice.
        foot = max((chord for chord in chords if voices[chord] == voices[top]), key=self.homes.__getitem__)
        if self.homes[foot] > self.homes[top]:
            add(signs[top], "span", self.homes[foot] - self.homes[top] + 1)
        if (rest := max(max(self._notes(chord)) for chord in chords) - max(self._notes(foot))) > 0:
            add(signs[top], "userLen2", f"{rest:g}")
            self.spans_staves |= any(self._staff(chord) > self._staff(foot) for chord in chords)


def _voice_of(event: Event, bar: Bar, homes: dict[Event, int]) -> int:
    return next(n for n, events in enumerate(bar.staves[homes[event]].voices) if event in events)


def _arpeggios(bar: Bar, part: Part, homes: dict[Event, int], halves: Halves) -> Iterator[list[Event]]:
    """The chords under each sign that covers several: those of one staff, or of all where one says so."""
    moments: dict[Ticks, dict[Event, Mark]] = defaultdict(dict)
    for event, home in homes.items():
        if event.notes and not event.grace and not bar.staves[home].repeats_bar:
            marks = [*event.marks, *(mark for note in event.notes for mark in note.marks)]
            if mark := find_mark(marks, "arp"):
                moments[event.onset][event] = mark
    for marks_at in moments.values():
        is_across = any(mark.value == "across" or event in halves for event, mark in marks_at.items())
        by_staff: dict[int, list[Event]] = defaultdict(list)
        for event in marks_at:
            by_staff[0 if is_across else drawn_on(event, homes[event], part)].append(event)
        yield from (chords for chords in by_staff.values() if len(chords) > 1)
