"""A chord with heads on two staves. MuseScore has none, so it becomes two chords whose stems are made to meet."""

from dataclasses import replace

from scorewright.core.notation.marks import Mark, find_mark
from scorewright.core.notation.signs import Clef
from scorewright.core.notation.time import Ticks
from scorewright.core.rules.beams import beam_groups
from scorewright.core.rules.defaults import usual_stems
from scorewright.core.rules.excerpt import clefs_by_bar
from scorewright.core.score.model import MAX_VOICES, Bar, Event, Note, Part, Score, StaffBar, Tuplet

# Each half that was moved to a spare voice -> the half that stayed in its own.
Halves = dict[Event, Event]

# Marks that both halves need.
_SHARED = ("arp", "stem", "head", "hidden", "small", "paren", "lv")


def split_chords(score: Score, part: Part) -> Halves:
    """A grace chord stays whole, as does one whose other staff has no voice to spare."""
    halves: Halves = {}
    if len(part.clefs) == 1:
        return halves
    places = dict.fromkeys(
        (bar.number, staff, voice)
        for bar, staff, voice, event in score.events(part)
        if _is_split(event, staff, part) and not bar.staves[staff].repeats_bar
    )
    clefs = {staff: clefs_by_bar(score, part, staff) for staff in part.staves} if places else {}
    for number, home, voice in places:
        bar = score.bars[number - 1]
        events = bar.staves[home].voices[voice]
        for staff, parted in _partings(events, bar, home, part).items():
            target = bar.staves[staff]
            if target.repeats_bar or (len(target.voices) == MAX_VOICES and all(target.voices)):
                continue
            moved = {event: _part_with(event, notes) for event, notes in parted.items()}
            _hold_stems(target, bar, part, clefs[staff][number - 1])
            add_voice(target, _in_their_tuplets(moved, events))
            halves |= {half: event for event, half in moved.items()}
    return halves


def add_voice(staff_bar: StaffBar, events: list[Event]) -> None:
    """In the first place that is free."""
    if [] in staff_bar.voices:
        staff_bar.voices[staff_bar.voices.index([])] = events
    else:
        staff_bar.voices.append(events)


def _staff_of(note: Note, home: int, part: Part) -> int:
    return part.first_staff + note.staff - 1 if note.staff else home


def _is_split(event: Event, home: int, part: Part) -> bool:
    return len(event.notes) > 1 and not event.grace and len({_staff_of(note, home, part) for note in event.notes}) > 1


def _partings(events: list[Event], bar: Bar, home: int, part: Part) -> dict[int, dict[Event, list[Note]]]:
    """By staff, the notes that leave their chords. Those at the stem's tip stay, since the flag or beam is there."""
    partings: dict[int, dict[Event, list[Note]]] = {}
    for group in beam_groups(events, bar, part.manual_beams):
        stated = next(filter(None, (find_mark(event.marks, "stem") for event in group)), None)
        for event in (event for event in group if _is_split(event, home, part)):
            staves = sorted({_staff_of(note, home, part) for note in event.notes})
            if not (stem := find_mark(event.marks, "stem")):
                stem = stated or Mark("stem", "up" if home <= staves[0] else "down")
                event.marks.append(stem)
            tip = staves[-1] if stem.value == "down" else staves[0]
            for note in event.notes:
                if (staff := _staff_of(note, home, part)) != tip:
                    partings.setdefault(staff, {}).setdefault(event, []).append(note)
    return partings


def _part_with(event: Event, notes: list[Note]) -> Event:
    event.notes = [note for note in event.notes if note not in notes]
    for note in notes:
        note.staff = 0
    marks = [mark for mark in event.marks if mark.name in _SHARED]
    return replace(event, notes=notes, marks=marks, lyrics=(), beam="none")


def _in_their_tuplets(moved: dict[Event, Event], events: list[Event]) -> list[Event]:
    """The halves as a voice, with unseen copies of the tuplets that they lie in. A tremolo is drawn only once."""
    needed = {tuplet for event in moved for tuplet in event.tuplets if not tuplet.strokes}
    inside = [e for e in events if e in moved or (not e.grace and not needed.isdisjoint(e.tuplets))]
    copies = {t: Tuplet(t.actual, t.normal, "h") for event in inside for t in event.tuplets if not t.strokes}
    voice = []
    for event in inside:
        half = moved.get(event) or Event(event.onset, event.length, event.value, event.dots, marks=[Mark("hidden")])
        half.tuplets = tuple(copies[tuplet] for tuplet in event.tuplets if tuplet in copies)
        voice.append(half)
    return voice


def _hold_stems(staff_bar: StaffBar, bar: Bar, part: Part, clefs: list[tuple[Ticks, Clef]]) -> None:
    """Beside a second voice, MuseScore would turn all of the first one's stems up."""
    if len(staff_bar.voices) != 1:
        return
    for group in beam_groups(staff_bar.voices[0], bar, part.manual_beams):
        if not any(find_mark(event.marks, "stem") for event in group) and (usual := usual_stems(group, clefs, None)):
            for event in (event for event in group if event.notes):
                event.marks.append(Mark("stem", usual[-1]))
