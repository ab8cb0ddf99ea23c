"""Every staff's `<Measure>` elements, from the writers that also put passages into a file."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from copy import copy
from dataclasses import replace
from operator import attrgetter

from lxml import etree

from scorewright.core.notation.marks import Mark
from scorewright.core.notation.signs import parse_metre
from scorewright.core.notation.time import Ticks, format_wholes
from scorewright.core.rules.accidentals import courtesy_notes
from scorewright.core.rules.beams import beam_groups, default_beams
from scorewright.core.rules.instrument_changes import instrument_changes
from scorewright.core.rules.tuplets import FINEST
from scorewright.core.score.model import Bar, Direction, Event, Note, Part, Score, StaffBar
from scorewright.editor.mscx.elements.spanners import join
from scorewright.editor.mscx.elements.walk import Element, add, make
from scorewright.editor.mscx.reading.context import StaffContext
from scorewright.editor.mscx.structure.instrument_changes import instrument_change
from scorewright.editor.mscx.writing.chords import HIDDEN, Syllable, has_look, set_tremolo_to_next
from scorewright.editor.mscx.writing.frame import frame_of, write_frame
from scorewright.editor.mscx.writing.heights import SPACER, Heights
from scorewright.editor.mscx.writing.joins import Joins, apply_setting
from scorewright.editor.mscx.writing.marks import write_direction, write_metre
from scorewright.editor.mscx.writing.patch_chords import ChordWriter
from scorewright.editor.mscx.writing.spans import new_span, wanted_spans
from scorewright.editor.mscx.writing.split_chords import Halves
from scorewright.editor.mscx.writing.voices import (
    Item,
    Pieces,
    bar_repeat,
    fill_voice,
    grace_numbers,
    pieces_of,
    set_beam,
    strokes_from,
    syllables_of,
    tuplet_element,
    voice_items,
    without_gaps,
)

# That of MuseScore 3.0 to 3.5, which open no later one.
FORMAT = 3.01
# MuseScore's metre until a file gives one.
_FIRST_METRE = parse_metre("4/4")
# At one moment these come first, and in this order.
_SIGN_ORDER = {"Clef": 0, "InstrumentChange": 1, "KeySig": 2, "TimeSig": 3}
_EVENT_FIELDS = attrgetter("length", "value", "dots", "grace", "cue")
_HEAD_FIELDS = attrgetter("step", "octave", "alter", "accidental", "enclosure", "shift", "staff", "drum")


def write_measures(score: Score, halves: Halves) -> list[list[Element]]:
    """The measures of every staff, by staff and then by bar."""
    measures = [staff for part in score.parts for staff in _PartWriter(score, part, halves).write()]
    metre = _FIRST_METRE
    for bar, of_bar in zip(score.bars, zip(*measures, strict=True), strict=True):
        if bar.shows_metre and bar.metre.terms:
            metre = bar.metre
        if bar.length != metre.length:
            for measure in of_bar:
                measure.set("len", format_wholes(bar.length))
        plain = Bar(bar.number, bar.metre, bar.length)
        if frame_of(bar) != frame_of(plain):
            write_frame(bar, plain, list(of_bar), FORMAT)
    return measures


class _PartWriter:
    def __init__(self, score: Score, part: Part, halves: Halves) -> None:
        self.score, self.part, self.halves = score, part, halves
        self.changes = instrument_changes(score, part)
        self.courtesies = courtesy_notes(score, part)
        self.heights = Heights(score, part)
        self.syllables: dict[Event, dict[int, Syllable]] = {}
        # By staff and bar from 0: what stands at a time and not on a note.
        self.standing: dict[tuple[int, int], list[Item]] = defaultdict(list)
        # The ends of slurs, ties and glissandi by their chord's place but for the note, which is given
        # with each: its number, or None.
        self.hanging: dict[tuple[int, ...], list[tuple[Element, int | None]]] = defaultdict(list)
        # Chords, and bars of rest, by what they are written from.
        self.written: dict[Hashable, Element] = {}
        self.resting: dict[Hashable, list[Element]] = {}

    def write(self) -> list[list[Element]]:
        for staff, voice in {(p.staff, p.voice) for p in self.score.events(self.part) if p.event.lyrics}:
            self.syllables |= syllables_of(self.score, staff, voice)
        contexts = list(self._contexts())
        for bar, of_bar in zip(self.score.bars, contexts, strict=True):
            for context in of_bar:
                self._stand_directions(bar, context)
        self._place_spanners(contexts[0])
        by_bar = [self._write_bar(bar, of_bar) for bar, of_bar in zip(self.score.bars, contexts, strict=True)]
        return [list(of_staff) for of_staff in zip(*by_bar, strict=True)]

    def _contexts(self) -> Iterator[list[StaffContext]]:
        contexts: list[StaffContext] = []
        for bar in self.score.bars:
            if not contexts or bar.number in self.changes:
                part = replace(self.part, instrument=self.changes.get(bar.number, self.part.instrument))
                contexts = [StaffContext(FORMAT, part, staff, part.instrument.transposition) for staff in part.staves]
            yield contexts

    def _stand_directions(self, bar: Bar, context: StaffContext) -> None:
        staff, index = context.staff, bar.number - 1
        directions, standing = bar.staves[staff].directions, self.standing[staff, index]
        if bar.shows_metre and bar.metre.terms:
            standing.append(Item(write_metre(bar.metre), 0))
        if bar.number in self.changes and staff == self.part.first_staff:
            standing.append(Item(instrument_change(self.part, self.changes[bar.number]), 0))
        if not index and not any(onset == 0 and mark.name == "clef" for onset, mark in directions):
            clef = self.part.clef_of(staff)
            directions = [Direction(0, Mark("clef", str(clef))), *directions]
        for onset, mark in directions:
            if mark.is_line or mark.name == "instrument":
                continue
            if mark.name == "key" and self.part.instrument.kit:
                continue
            element = write_direction(Direction(onset, mark), self.score, bar, context)
            if mark.name == "clef" and not onset and index and bar.movement is None:
                # A change of clef is printed before the barline.
                self.standing[staff, index - 1].append(Item(element, self.score.bars[index - 1].length))
            elif mark.name == "key" and onset == bar.length:
                self.standing[staff, index + 1].append(Item(element, 0))
            else:
                standing.append(Item(element, onset))

    def _place_spanners(self, contexts: list[StaffContext]) -> None:
        for wanted in sorted(wanted_spans(self.score, self.part), key=lambda each: (each.start, each.end, each.mark)):
            span = new_span(wanted, contexts[wanted.start.staff - self.part.first_staff])
            join(span, wanted.start, wanted.end)
            for spanner, place in zip(span, wanted[1:], strict=True):
                if span.holder:
                    self.hanging[*place[:4], place.grace].append(
                        (spanner, place.note if span.holder == "note" else None)
                    )
                else:
                    self.standing[place.staff, place.bar].append(Item(spanner, place.time))

    def _write_bar(self, bar: Bar, contexts: list[StaffContext]) -> list[Element]:
        if not self._has_only_rests(bar):
            return self._write_music(bar, contexts)
        key = bar.length, bar.pickup, bar.metre
        if key not in self.resting:
            self.resting[key] = self._write_music(bar, contexts)
        return [copy(measure) for measure in self.resting[key]]

    def _has_only_rests(self, bar: Bar) -> bool:
        """Whether the part has nothing but whole-bar rests here, as in half of an orchestra's bars."""
        for staff in self.part.staves:
            staff_bar = bar.staves[staff]
            if staff_bar.repeats_bar or self.standing.get((staff, bar.number - 1)) or len(staff_bar.voices) > 1:
                return False
            if any(event.value or event.marks or event.lyrics for event in staff_bar.events):
                return False
            if staff_bar.voices and bar.pickup:
                return False
        return True

    def _write_music(self, bar: Bar, contexts: list[StaffContext]) -> list[Element]:
        own_accidentals = self._own_accidentals(bar)
        voices = {staff: _voices(bar.staves[staff], bar) for staff in self.part.staves}
        pieces: dict[Event, Pieces] = {}
        for context in contexts:
            writer = ChordWriter(context, own_accidentals, self.syllables)
            for number, events in enumerate(voices[context.staff]):
                pieces |= self._write_events(events, bar, writer, number)
        joins = Joins(bar, {event: own.chord for event, own in pieces.items()}, self.heights, self.halves, FORMAT)
        for (element, path), text in joins.settings.items():
            apply_setting(element, path, text)
        for own in pieces.values():
            if own.chord in joins.beams:
                own.beams.append(joins.beams[own.chord])
        measures = []
        for staff in self.part.staves:
            items = [list(voice_items(events, pieces, tuplet_element)) for events in voices[staff]]
            if bar.staves[staff].repeats_bar:
                items[0] = [bar_repeat(bar, FORMAT)]
            if self.part.instrument.family == "voice" and len(items) == 1:
                _raise_tuplets(items[0])
            measures.append(measure := etree.Element("Measure"))
            if joins.spans_staves and staff + 1 in self.part.staves:
                add(measure, SPACER, joins.spacer_below(staff))
            standing = self.standing[staff, bar.number - 1]
            standing.sort(key=lambda item: _SIGN_ORDER.get(str(item.element.tag), len(_SIGN_ORDER)))
            fill_voice(add(measure, "voice"), items[0], standing)
            for of_voice in items[1:]:
                fill_voice(add(measure, "voice"), of_voice)
        return measures

    def _own_accidentals(self, bar: Bar) -> set[Note]:
        """The notes whose accidentals MuseScore might not print by itself.

        It reads a note on another staff with its own staff's, one under an 8va line with those that sound as high,
        and grace notes after the voices above theirs.
        """
        staff_bars = [bar.staves[staff] for staff in self.part.staves]
        events = [event for staff_bar in staff_bars for event in staff_bar.events]
        notes = [note for event in events for note in event.notes]
        has_voices = any(len(staff_bar.voices) > 1 for staff_bar in staff_bars)
        if any(note.staff or note.shift for note in notes) or (has_voices and any(event.grace for event in events)):
            return set(notes)
        return self.courtesies

    def _chord(self, event: Event, beam: str, writer: ChordWriter) -> Element:
        """Most chords have been written before, and a copy is several times quicker."""
        key = None if event.lyrics else (_looks(event, writer), beam)
        if (chord := self.written.get(key)) is None:
            chord = writer.write(event)
            # Every beam is stated, since MuseScore's own differ from a plan's default, and between its versions.
            set_beam(chord, event, beam)
            if key:
                self.written[key] = chord
        return copy(chord)

    def _write_events(self, events: list[Event], bar: Bar, writer: ChordWriter, voice: int) -> dict[Event, Pieces]:
        pieces = {}
        beams = default_beams(events, [event.beam for event in events], bar, self.part.manual_beams)
        graces = grace_numbers(events) if any(event.grace for event in events) else {}
        for event, beam in zip(events, beams, strict=True):
            chord = self._chord(event, beam if event.beam or not event.grace else "", writer)
            if event.tuplets and event.notes and (strokes := strokes_from(event, events)):
                set_tremolo_to_next(chord, strokes, writer.context)
            time, grace = graces.get(event, (event.onset, -1))
            for spanner, note in self.hanging.get((writer.context.staff, voice, bar.number - 1, time, grace), ()):
                (chord if note is None else list(chord.iterchildren("Note"))[note]).insert(0, spanner)
            pieces[event] = pieces_of(event, chord)
        if any(has_look(event, HIDDEN) for event in events if event.notes):
            for group in beam_groups(events, bar, self.part.manual_beams):
                if len(group) > 1 and all(has_look(event, HIDDEN) for event in group):
                    pieces[group[0]].beams.append(make("Beam", visible=0))
        return pieces


def _looks(event: Event, writer: ChordWriter) -> Hashable:
    """A key that is equal for events whose elements are the same, apart from lyrics."""
    notes = tuple([(*_HEAD_FIELDS(note), note in writer.courtesies, *note.marks) for note in event.notes])
    marks = tuple([mark for mark in event.marks if not mark.is_slur])
    ratios = tuple([(tuplet.actual, tuplet.normal, tuplet.strokes) for tuplet in event.tuplets])
    return _EVENT_FIELDS(event), notes, marks, ratios, writer.context.staff, writer.context.transposition


def _voices(staff_bar: StaffBar, bar: Bar) -> list[list[Event]]:
    if staff_bar.repeats_bar:
        return [[]]
    if not any(staff_bar.voices):
        return [[bar.whole_rest()]]
    first, *others = staff_bar.voices
    return [
        without_gaps(first, bar.length),
        *(without_gaps(events, bar.length) if _has_odd_gap(events, bar.length) else events for events in others),
    ]


def _has_odd_gap(events: list[Event], bar_length: Ticks) -> bool:
    """MuseScore fills the gaps of a later voice itself, but only with plain values."""
    gaps = zip([0, *(event.end for event in events)], [*(event.onset for event in events), bar_length], strict=True)
    return bool(events) and any((end - start) % FINEST for start, end in gaps)


def _raise_tuplets(items: list[Item]) -> None:
    """Put tuplet numbers above a singer's staff, clear of the lyrics."""
    for item in items:
        if item.element.tag == "Tuplet":
            add(item.element, "direction", "up", at=0)
