"""A chord with heads on two staves. MuseScore has none, so it becomes two chords whose stems are made to meet."""

from dataclasses import replace
from itertools import product, takewhile

from scorewright.core.notation.marks import Mark, find_mark
from scorewright.core.notation.signs import Clef
from scorewright.core.notation.time import Ticks
from scorewright.core.rules.beams import beam_groups
from scorewright.core.rules.boundaries import clefs_by_bar
from scorewright.core.rules.defaults import usual_stems
from scorewright.core.score.model import MAX_VOICES, Bar, Event, Note, Part, Score, StaffBar, Tuplet
from scorewright.editor.mscx.reading.score import Reading
from scorewright.editor.mscx.reading.voices import is_padding
from scorewright.editor.mscx.writing.chords import HIDDEN
from scorewright.editor.mscx.writing.heights import drawn_on

# Each half that was moved to a spare voice -> the half that stayed in its own.
Halves = dict[Event, Event]

# Marks that both halves need.
_SHARED = ("arp", "stem", "head", "hidden", "small", "paren", "lv")


def split_chords(score: Score, part: Part) -> Halves:
    """Split each chord that lies on two staves, unless it is a grace chord or the other staff has no free voice."""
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
            if target.repeats_bar or (len(target.voices) == MAX_VOICES and all(target.voices[1:])):
                continue
            moved = {event: _part_with(event, notes) for event, notes in parted.items()}
            _hold_stems(target, bar, part, clefs[staff][number - 1])
            target.voices = target.voices or [[Event(0, bar.length, "", marks=[HIDDEN])]]
            add_voice(target, _in_their_tuplets(moved, events))
            halves |= {half: event for event, half in moved.items()}
    return halves


def find_halves(reading: Reading) -> Halves:
    """The halves in a file: later voices of nothing but chords whose stems are set to meet another chord's."""
    halves: Halves = {}
    for part in (part for part in reading.score.parts if len(part.clefs) > 1):
        for bar, staff in product(reading.score.busy_bars, part.staves):
            unpaired = [(home, events) for home in part.staves for events in bar.staves[home].voices]
            # Splitting again fills the first free voice, so none past one can be joined.
            for events in takewhile(bool, bar.staves[staff].voices[1:]):
                own = [event for event in events if not is_padding(event)]
                if not all(e in reading.chords and reading.chords[e].findtext("Stem/autoplace") == "0" for e in own):
                    continue
                for home, others in unpaired:
                    pairs = {
                        a: b for a, b in product(own, others) if _is_half_of(a, b, staff - drawn_on(b, home, part))
                    }
                    if len(pairs) == len(own):
                        halves |= pairs
                        unpaired.remove((home, others))
                        break
    return halves


def _is_half_of(half: Event, chord: Event, staves_below: int) -> bool:
    stem, names = Mark("stem", "up" if staves_below > 0 else "down"), {mark.name for mark in chord.marks}
    return (
        (half.onset, half.length, half.value, half.cue) == (chord.onset, chord.length, chord.value, chord.cue)
        and bool(staves_below and half.notes and chord.notes and not half.lyrics and not half.notes[0].staff)
        and stem in half.marks
        and stem in chord.marks
        and all(mark.name in _SHARED and mark.name in names for mark in half.marks)
    )


def join_halves(score: Score, halves: Halves) -> None:
    """Undoes `split_chords`."""
    for part in score.parts if halves else ():
        events = score.events(part)
        homes = {placed.event: placed.staff for placed in events}
        for bar, staff, voice, half in (placed for placed in events if placed.event in halves):
            chord, voices = halves[half], bar.staves[staff].voices
            for note in half.notes:
                note.staff = 0 if staff == homes[chord] else staff - part.first_staff + 1
            chord.notes = sorted([*chord.notes, *half.notes], key=lambda note: note.midi)
            voices[voice : voice + 1] = [[]]
            while voices and not voices[-1]:
                voices.pop()
            if not voices:
                voices.append([Event(0, bar.length, "", marks=[HIDDEN])])


def add_voice(staff_bar: StaffBar, events: list[Event]) -> None:
    """Make the events the first free voice after the first."""
    if [] in staff_bar.voices[1:]:
        staff_bar.voices[staff_bar.voices.index([], 1)] = events
    else:
        staff_bar.voices.append(events)


def _is_split(event: Event, home: int, part: Part) -> bool:
    return len(event.notes) > 1 and not event.grace and len({part.staff_of(note, home) for note in event.notes}) > 1


def _partings(events: list[Event], bar: Bar, home: int, part: Part) -> dict[int, dict[Event, list[Note]]]:
    """By staff, the notes that leave their chords. Those at the stem's tip stay, since the flag or beam is there."""
    partings: dict[int, dict[Event, list[Note]]] = {}
    for group in beam_groups(events, bar, part.manual_beams):
        stated = next(filter(None, (find_mark(event.marks, "stem") for event in group)), None)
        for event in (event for event in group if _is_split(event, home, part)):
            staves = sorted({part.staff_of(note, home) for note in event.notes})
            if not (stem := find_mark(event.marks, "stem")):
                stem = stated or Mark("stem", "up" if home <= staves[0] else "down")
                event.marks.append(stem)
            tip = staves[-1] if stem.value == "down" else staves[0]
            for note in event.notes:
                if (staff := part.staff_of(note, home)) != tip:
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
        half = moved.get(event) or Event(event.onset, event.length, event.value, event.dots, marks=[HIDDEN])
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
