"""Replacing the voices and directions of one staff's bar, and keeping every element that still stands."""

from collections import Counter
from collections.abc import Container, Hashable

from scorewright.core.score.marks import MARKS
from scorewright.core.score.model import MAX_VOICES, Bar, Direction, Event, Note, StaffBar
from scorewright.core.score.time import format_wholes
from scorewright.core.score.tuplets import anchoring_rests
from scorewright.editor.mscx.read import Reading
from scorewright.editor.mscx.walk import TIMED_TAGS, Element, add, insert_at, remove, timed
from scorewright.editor.mscx.write_chords import Syllable, keep_accidental, write_event
from scorewright.editor.mscx.write_marks import write_mark
from scorewright.editor.mscx.write_voices import write_voice

# Written anew with the notes, unless a fermata or a breath belongs to no note.
_WITH_NOTES = (*TIMED_TAGS, "Tuplet", "Beam")
_NOT_IN_A_CHORD = (
    "slur",
    "dashed-slur",
    "slur-end",
    "gliss",
    "slide",
    "trill-end",
    "fermata",
    "breath",
    "caesura",
    "stem",
)


def chord_key(event: Event) -> Hashable:
    """Equal for events whose `<Chord>` or `<Rest>` can be the same but for stem, beam and spanners."""
    own = frozenset(mark for mark in event.marks if mark.name not in _NOT_IN_A_CHORD)
    # A mark of the whole chord is the same as that mark on each of its notes.
    notes = tuple(
        (
            n.step,
            n.octave - n.shift,
            n.alter,
            n.accidental,
            n.enclosure,
            n.staff,
            n.drum,
            own.union(m for m in n.marks if m.name not in _NOT_IN_A_CHORD) if n.marks else own,
        )
        for n in event.notes
    )
    return event.onset, event.length, event.value, event.dots, event.grace, event.cue, notes or own, event.lyrics


def voices_key(staff_bar: StaffBar) -> Hashable:
    """Equal where the voices need not be written again."""
    if staff_bar.repeats_bar:
        return "%"

    def key(event: Event, events: list[Event]) -> Hashable:
        beside = frozenset(mark for mark in event.marks if mark.name in ("fermata", "breath", "caesura", "stem"))
        first = tuple(next(other.onset for other in events if t in other.tuplets) for t in event.tuplets)
        return (
            chord_key(event),
            beside,
            event.beam,
            first,
            tuple((t.actual, t.normal, t.style, t.strokes) for t in event.tuplets),
        )

    return tuple(tuple(key(event, events) for event in events) for events in staff_bar.voices)


def loose_directions(staff_bar: StaffBar) -> Counter[Direction]:
    return Counter(d for d in staff_bar.directions if MARKS[d.mark.name].group not in ("line", "line-end"))


def splice_voices(
    reading: Reading,
    bar: Bar,
    staff: int,
    reusable: dict[tuple[int, Hashable], Element],
    courtesies: Container[Note],
    syllables: dict[Event, dict[int, Syllable]],
) -> None:
    """`reusable` has the old chords by voice and `chord_key`, so that their looks survive. Spanners are left out."""
    measure, context = reading.measures[staff][bar.number - 1], reading.contexts[staff][bar.number - 1]
    staff_bar = bar.staves[staff]
    old_voices = measure.findall("voice")
    kept = [item for voice in old_voices for item in timed(voice) if _is_kept(item.element, item.onset, bar)]
    for element in (*old_voices, *measure.findall("measureRepeatCount"), *list(measure.iter("Spanner"))):
        remove(element)
    voices = [*(staff_bar.voices if any(staff_bar.voices) else [[Event(0, bar.length, "")]])]
    if len(voices) < MAX_VOICES and (anchors := anchoring_rests(staff_bar, bar.length)):
        voices.append(anchors)
    for number, events in enumerate([] if staff_bar.repeats_bar else voices):

        def element_of(event: Event, number: int = number) -> Element:
            old = reusable.pop((number, chord_key(event)), None)
            if old is None:
                return write_event(event, context, courtesies, syllables.get(event, {}))
            _keep_courtesies(event, old, courtesies)
            return old

        measure.append(write_voice(events, number == 0, bar, context, element_of))
    if staff_bar.repeats_bar:
        _write_bar_repeat(measure, bar, context.version)
    for item in kept:
        insert_at(measure, item.onset, item.element)


def _keep_courtesies(event: Event, chord: Element, courtesies: Container[Note]) -> None:
    """An accidental that the pitch needed before may now stand only because it is asked for."""
    for note, head in zip(event.notes, chord.iterchildren("Note"), strict=True):
        if note in courtesies and head.findtext("Accidental/role") != "1":
            keep_accidental(note, head)


def _is_kept(element: Element, onset: int, bar: Bar) -> bool:
    if element.tag == "Fermata":
        return onset >= bar.length
    return element.tag not in (*_WITH_NOTES, "Spanner", "Breath")


def _write_bar_repeat(measure: Element, bar: Bar, version: float) -> None:
    if version >= 4:
        add(measure, "measureRepeatCount", 1)
    sign = add(add(measure, "voice"), "MeasureRepeat" if version >= 4 else "RepeatMeasure")
    if version >= 4:
        add(sign, "subtype", 1)
    add(sign, "durationType", "measure")
    add(sign, "duration", format_wholes(bar.length))


def splice_directions(reading: Reading, bar: Bar, staff: int) -> None:
    wanted = loose_directions(bar.staves[staff])
    for direction, element in reading.directions.get((bar.number, staff), ()):
        if wanted[direction]:
            wanted[direction] -= 1
        else:
            remove(element)
    events = [event for events in bar.staves[staff].voices[:1] for event in events]
    for onset, mark in wanted.elements():
        length = next((event.end - onset for event in events if event.onset <= onset < event.end), bar.length - onset)
        element = write_mark(mark, reading.contexts[staff][bar.number - 1], length)
        # A change of clef stands before the barline.
        host, time = (
            (reading.score.bars[bar.number - 2], -1)
            if mark.name == "clef" and not onset and bar.number > 1
            else (bar, onset)
        )
        measure, time = reading.measures[staff][host.number - 1], host.length if time < 0 else time
        if mark.name in ("clef", "key"):
            for stale in [
                item.element
                for item in timed(measure.findall("voice")[0])
                if (item.element.tag, item.onset) == (element.tag, time)
            ]:
                remove(stale)
        insert_at(measure, time, element)
