"""The next-best readings of a doubted staff's bar, as text that a plan or a passage takes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from scorewright.core.findings import OtherReading
from scorewright.core.language.printer import format_staff_bar
from scorewright.core.notation.pitch import SIGN_FOR_ALTER, moved, staff_step
from scorewright.core.notation.time import beam_count, value_length
from scorewright.core.score.model import MAX_VOICES, Bar, Event, Note, Score, StaffBar
from scorewright.omr.assemble.common.model import Chord, Head
from scorewright.omr.assemble.doubts.chances import hazard_of
from scorewright.omr.assemble.doubts.suspects import Suspect
from scorewright.omr.assemble.notes.accidentals import SIGNS, sounding_alter
from scorewright.omr.model.plain_words import name_of, value_words

MAX_READINGS = 3
# A suspect's further changes are each so many times less likely than the one before.
NEXT_CHANGE = 3
_SIGN_NAMES = {sign: name for name, sign in SIGNS.items()}

# What changes, in words, and the events that it replaces. None removes one.
Change = tuple[str, dict[Event, Event | None]]


def other_readings(score: Score, suspects: list[Suspect]) -> tuple[OtherReading, ...]:
    """`suspects` are those of one staff's bar, the likeliest first, and `score` has been turned into its plan."""
    bar = score.bars[suspects[0].bar.number - 1]
    staff_bar = bar.staves[suspects[0].row.staff]
    directions = [each for each in staff_bar.directions if each.mark.name != "doubt"]
    seen = [format_staff_bar(StaffBar(staff_bar.voices, directions), bar)]
    ranked = [
        (-hazard_of(suspect) / NEXT_CHANGE**nth, change)
        for suspect in suspects
        for nth, change in enumerate(_changes(suspect, staff_bar))
    ]

    def distinct() -> Iterator[OtherReading]:
        for _, (words, events) in sorted(ranked, key=lambda each: each[0]):
            voices = _with(staff_bar, events, bar)
            if voices and (texts := format_staff_bar(StaffBar(voices, directions), bar)) not in seen:
                seen.append(texts)
                yield OtherReading(words, tuple(texts))

    return tuple(islice(distinct(), MAX_READINGS))


def head_words(head: Head) -> str:
    """Its letter and octave, such as "F4"."""
    return "{}{}".format(*moved("C", 0, _place(head)))


def _place(head: Head) -> int:
    return head.row.clef_at(head.box.x).middle_step + head.step


def _event_of(chord: Chord, staff_bar: StaffBar) -> Event | None:
    own = (chord.bar.offset + chord.onset, chord.length, [_place(head) for head in reversed(chord.heads)])
    events = (event for voice in staff_bar.voices for event in voice)
    return next(
        (e for e in events if (e.onset, e.length, [staff_step(n.step, n.octave) for n in e.notes]) == own), None
    )


def _changes(suspect: Suspect, staff_bar: StaffBar) -> Iterator[Change]:
    chord, head, glyph = suspect.chord, suspect.head, suspect.glyph
    event = _event_of(chord, staff_bar) if chord else None
    if suspect.kind in ("value", "rhythm"):
        if chord and event and suspect.evidence["would fill"]:
            yield from _filling(chord, event)
        yield from _rival(suspect, staff_bar)
    if not chord or not event:
        return
    if suspect.kind == "value":
        yield from _other_values(chord, event)
    elif head:
        note = event.notes[-1 - chord.heads.index(head)]
        yield from _sign_moved(event, note) if suspect.kind == "accidental" else ()
        for words, notes in _other_notes(suspect, head, note):
            yield f"{head_words(head)} {words}", _in_place_of(event, note, notes)
    elif glyph:
        place = suspect.row.clef_at(glyph.box.x).middle_step + round(suspect.row.step_at(glyph.box.y))
        if place not in map(_place, chord.heads):
            added = Note(*moved("C", 0, place))
            notes = sorted([*event.notes, added], key=lambda each: staff_step(each.step, each.octave))
            yield f"with {added.name} too", {event: replace(event, notes=notes)}


def _sign_moved(event: Event, note: Note) -> Iterator[Change]:
    """The note's accidental on the chord's note a step away."""
    for other in event.notes:
        if not other.accidental and abs(staff_step(other.step, other.octave) - staff_step(note.step, note.octave)) == 1:
            signs = {note: "", other: note.accidental}
            notes = [
                replace(each, accidental=signs[each], enclosure="") if each in signs else each for each in event.notes
            ]
            yield f"the accidental is of {other.step}{other.octave}", {event: replace(event, notes=notes)}


def _in_place_of(event: Event, note: Note, notes: list[Note]) -> dict[Event, Event | None]:
    changed = [new for old in event.notes for new in (notes if old is note else [old])]
    is_sound = changed and len({(each.step, each.octave) for each in changed}) == len(changed)
    return {event: replace(event, notes=changed)} if is_sound else {}


def _other_notes(suspect: Suspect, head: Head, note: Note) -> Iterator[tuple[str, list[Note]]]:
    if suspect.kind == "head":
        yield "is not there", []
        for steps, words in ((1, "a step higher"), (-1, "a step lower")):
            step, octave = moved(note.step, note.octave, steps)
            yield words, [replace(note, step=step, octave=octave, tie=False)]
        return
    for sign in _other_signs(suspect, head):
        words = name_of(_SIGN_NAMES[sign]) if sign else "no accidental"
        yield f"with {words}", [replace(note, accidental=sign, enclosure="")]


def _other_signs(suspect: Suspect, head: Head) -> list[str]:
    if suspect.glyph:
        return [SIGNS[suspect.glyph.name]]
    implied = sounding_alter(head)
    usual = [SIGN_FOR_ALTER[alter] for alter in (0, 1, -1) if abs(alter - implied) == 1]
    if not head.accidental:
        return usual
    before = (g for g in head.row.system.page.detected if 0 < head.box.x - g.box.x < 4 and g.box.top < head.box.y)
    own = (g for g in before if head.box.y < g.box.bottom and SIGNS.get(g.name) == head.accidental)
    named = [SIGNS[name] for glyph in own for name, _ in glyph.alternatives if name in SIGNS]
    signs = dict.fromkeys(["", *named[:1], *usual])
    return [sign for sign in signs if sign not in (head.accidental, SIGN_FOR_ALTER[implied])]


def _revalued(event: Event, value: str, dots: int) -> Event:
    length = event.length * value_length(value, dots) // value_length(event.value, event.dots)
    return replace(event, value=value, dots=dots, length=length)


def _value_change(chord: Chord, event: Event, values: Iterable[tuple[str, int]]) -> Iterator[Change]:
    for value, dots in values:
        if (value, dots) != (chord.value, chord.dots):
            yield f"{head_words(chord.heads[0])} as {value_words(value, dots)}", {event: _revalued(event, value, dots)}


def _filling(chord: Chord, event: Event) -> Iterator[Change]:
    gap = chord.bar.length - chord.onset
    return _value_change(chord, event, ((v, dots) for v, dots, _ in chord.other_values if value_length(v, dots) == gap))


def _other_values(chord: Chord, event: Event) -> Iterator[Change]:
    likeliest = sorted(chord.other_values, key=lambda each: each[2])[:2]
    return _value_change(chord, event, ((value, dots) for value, dots, _ in likeliest))


def _rival(suspect: Suspect, staff_bar: StaffBar) -> Iterator[Change]:
    """The reading that came second in the rhythm's search, unless it has other tuplets or restores a chord."""
    bar, row = suspect.bar, suspect.row
    if not (rival := bar.rivals.get(row)):
        return
    timed = [chord for chord in bar.chords if chord.row is row and not chord.grace and not chord.rests_whole_bar]
    events = {chord: event for chord in timed if (event := _event_of(chord, staff_bar))}
    changes: dict[Event, Event | None] = dict.fromkeys(events.values())
    for step in rival.steps:
        if not (event := events.get(step.chord)):
            return
        changes[event] = changed = replace(_revalued(event, step.value, step.dots), onset=bar.offset + step.onset)
        if changed.length != step.end - step.onset:
            return
    yield "another rhythm", changes


def _with(staff_bar: StaffBar, changes: dict[Event, Event | None], bar: Bar) -> list[list[Event]]:
    """The voices after the changes. An event that then overlaps moves to another voice. Empty if that cannot be."""
    voices: list[list[Event]] = [[] for _ in range(MAX_VOICES)]
    events = [(home, changes.get(old, old), old) for home, voice in enumerate(staff_bar.voices) for old in voice]
    if any(new is None and (old.marks or old.lyrics or old.tuplets) for _, new, old in events):
        return []
    kept = [(home, new) for home, new, _ in events if new]
    for home, event in sorted(kept, key=lambda pair: pair[1].onset - (pair[1].grace == "after")):
        free = [voice for voice in (voices[home], *voices) if not voice or voice[-1].end <= event.onset]
        if not free or event.end > bar.length or (free[0] is not voices[home] and (event.tuplets or event.grace)):
            return []
        free[0].append(event)
    if any(event.beam and event.notes and not beam_count(event.value) for _, event in kept):
        return []
    return [voice for voice in voices if voice]
