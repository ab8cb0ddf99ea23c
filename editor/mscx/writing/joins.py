"""Stems, beams and arpeggios that reach notes in another voice or staff. MuseScore needs their lengths in spaces."""

from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from scorewright.core.notation.marks import Mark, find_mark
from scorewright.core.notation.time import Ticks, beam_count
from scorewright.core.rules.beams import beam_groups
from scorewright.core.score.model import MAX_VOICES, Bar, Event
from scorewright.editor.mscx.elements.walk import Element, add, child_of, put, remove
from scorewright.editor.mscx.writing.chords import HIDDEN, has_look
from scorewright.editor.mscx.writing.heights import MIDDLE_LINE_SP, STEM_SP, Heights, drawn_on
from scorewright.editor.mscx.writing.split_chords import Halves

_FURTHER_BEAM_SP = 0.75
# How far a lengthened stem runs along the one that it joins.
_OVERLAP_SP = 1.5


class Joins:
    """What one bar of a part needs. Nothing is changed until the caller applies it."""

    def __init__(self, bar: Bar, chords: dict[Event, Element], heights: Heights, halves: Halves, version: float):
        self._bar, self._chords, self._heights, self._part, self._version = bar, chords, heights, heights.part, version
        # The text, or None for no such child, by an element and the path to its child.
        self.settings: dict[tuple[Element, str], str | None] = {}
        # By the chord or rest that each starts at.
        self.beams: dict[Element, Element] = {}
        # Whether these hold only at the distance between the staves that `heights` gives.
        self.spans_staves = False
        voices = {
            (staff, n): events for staff in self._part.staves for n, events in enumerate(bar.staves[staff].voices)
        }
        # Each event's staff and voice.
        self._places = {event: place for place, events in voices.items() for event in events}
        marked = [event for event in self._places if event in chords and (event.marks or event.notes)]
        for half in (event for event in marked if event in halves and not has_look(event, HIDDEN)):
            self._join_stem(half, halves[half])
        for place in sorted({self._places[event] for event in marked if find_mark(event.marks, "stem")}):
            for group in beam_groups(voices[place], bar, self._part.manual_beams):
                self._set_beam(group)
        for group in self._arpeggios([event for event in marked if not event.grace], halves):
            self._join_arpeggio(group)

    def spacer_below(self, staff: int) -> str:
        return f"{self._heights.gap_below(self._bar, staff) * self._heights.scale:g}"

    def _notes(self, event: Event) -> list[float]:
        return self._heights.of_notes(self._bar, self._places[event][0], event)

    def _staff(self, event: Event) -> int:
        return drawn_on(event, self._places[event][0], self._part)

    def _join_stem(self, half: Event, chord: Event) -> None:
        """Lengthen the stem of `half` to meet that of `chord`, which has the flag or the beam."""
        element, own, other = self._chords[half], self._notes(half), self._notes(chord)
        gap = max(min(own) - max(other), min(other) - max(own))
        # MuseScore draws a stem at least as far as the middle line.
        middle = self._heights.of_staff(self._bar, self._staff(half)) + MIDDLE_LINE_SP
        usual = max(STEM_SP, min(own) - middle if min(own) > min(other) else middle - max(own))
        self.spans_staves = True
        self.settings[element, "Stem/userLen"] = f"{gap + _OVERLAP_SP - usual:g}"
        # Or marks between the staves would be moved out of its way.
        self.settings[element, "Stem/autoplace"] = "0"
        if beam_count(half.value):
            self.settings[element, "Hook/visible"] = "0"

    def _set_beam(self, group: list[Event]) -> None:
        """MuseScore asks only a beam's first note for its stem, and none if the beam crosses to another staff."""
        chords = [event for event in group if event.notes]
        stems = {event: stem.value for event in chords if (stem := find_mark(event.marks, "stem"))}
        ups, downs = ([event for event, way in stems.items() if way == wanted] for wanted in ("up", "down"))
        if len(chords) < 2 or not (ups or downs) or chords[0].beam in ("continue", "end"):
            return
        if group[0] not in self._chords or all(has_look(event, HIDDEN) for event in group):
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
        self.beams[self._chords[group[0]]] = beam

    def _points_inwards(self, event: Event, way: str, chords: list[Event]) -> bool:
        """Whether the stem points between the staves, where MuseScore puts such a beam by itself."""
        return (way == "down") == (self._staff(event) == min(map(self._staff, chords)))

    def _pin(self, beam: Element, chords: list[Event], height: float) -> None:
        fragment = add(beam, "Fragment")
        for end in ("y1", "y2"):
            add(fragment, end, f"{height - self._heights.of_staff(self._bar, self._places[chords[0]][0]):g}")

    def _arpeggios(self, events: list[Event], halves: Halves) -> Iterator[list[Event]]:
        """The chords under each sign that covers several: those of one staff, or of all where one says so."""
        moments: dict[Ticks, dict[Event, Mark]] = defaultdict(dict)
        for event in events:
            mark = find_mark(event.all_marks, "arp")
            if mark and self._chords[event].find("Arpeggio") is not None:
                moments[event.onset][event] = mark
        for marks in moments.values():
            is_across = any(mark.value == "across" or event in halves for event, mark in marks.items())
            by_staff: dict[int, list[Event]] = defaultdict(list)
            for event in marks:
                by_staff[0 if is_across else self._staff(event)].append(event)
            yield from (chords for chords in by_staff.values() if len(chords) > 1)

    def _join_arpeggio(self, chords: list[Event]) -> None:
        """The highest chord's sign is drawn for all. The others keep theirs unseen, and so are played broken too."""
        top, *others = sorted(chords, key=lambda chord: min(self._notes(chord)))
        signs = {chord: self._chords[chord].findall("Arpeggio")[0] for chord in chords}
        self.settings |= {(sign, "span"): None for sign in signs.values()}
        self.settings |= {(signs[chord], "visible"): "0" for chord in others}
        # MuseScore itself follows the staves' distance, but only to a chord in the same voice.
        home, voice = self._places[top]
        foot = max((chord for chord in chords if self._places[chord][1] == voice), key=self._places.__getitem__)
        if staves := self._places[foot][0] - home:
            # Format 4.2 began to count in voices.
            self.settings[signs[top], "span"] = str(staves * (MAX_VOICES if self._version >= 4.2 else 1) + 1)
        if (rest := max(max(self._notes(chord)) for chord in chords) - max(self._notes(foot))) > 0:
            self.settings[signs[top], "userLen2"] = f"{rest:g}"
            self.spans_staves |= any(self._staff(chord) > self._staff(foot) for chord in chords)


def apply_setting(element: Element, path: str, text: str | None) -> None:
    """Set or remove the child or grandchild at `path`. A child that is left empty is removed."""
    child_tag, _, tag = path.rpartition("/")
    if not child_tag:
        put(element, tag, text)
        return
    put(child := child_of(element, child_tag), tag, text)
    if not len(child):
        remove(child)
