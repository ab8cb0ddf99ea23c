"""What a saved copy of a score has lost, as a build and a write check it.

Programs restate much of a score in their own terms, so a change is a loss only where it takes away a fact: a note, a
tie, a syllable, a mark. Facts are counted by bar and part.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from scorewright.core.comparing.canonical import CanonicalBar, CanonicalEvent, CanonicalScore, CanonicalStaff
from scorewright.core.comparing.changes import StaffChange, list_changes
from scorewright.core.memory import without_collection
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.marks import Mark
from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Part, Score

# What it is called in a message, and what tells one from another.
_Fact = tuple[str, Hashable]

# Programs restate these freely, or show them by other means.
_NOT_COMPARED = ("stem", "staff", "at", "small", "hidden", "string", "fret", "slur-end", "trill-end", "clef", "key")
_WORDS = ("text", "tech", "tempo", "doubt", "misprint")
_MICROTONES = ("+", "d", "#+", "db")
_ENGRAVING = ("beaming", "stems", "rests", "the staff or voice of notes", "the start of a movement")


class Loss(NamedTuple):
    what: str
    # None for what concerns the whole bar.
    part: Part | None
    bars: set[int]

    def __str__(self) -> str:
        what = f"{self.what} in {self.part.id}" if self.part else self.what
        return f"{what} ({name_bars(self.bars)})" if self.bars else what


@without_collection()
def lost_in(copy: Score, original: Score, bars: Iterable[int] | None = None, *, engraving: bool = True) -> list[Loss]:
    """One for each kind of thing that `copy` has lost or changed, and for notes that it has gained. Notes come first.

    `bars` are the numbers of those to compare. `engraving` includes beams, stems, rests, each note's staff and voice,
    small staves and the starts of movements.
    """
    if len(copy.bars) != len(original.bars) or [p.staves for p in copy.parts] != [p.staves for p in original.parts]:
        shapes = (f"{len(score.bars)} bars on {score.staff_count} staves" for score in (copy, original))
        return [Loss("notes: it has {} where the plan has {}".format(*shapes), None, set())]
    numbers = range(1, len(original.bars) + 1)
    pairs = [(number - 1, number - 1) for number in (numbers if bars is None else bars) if number in numbers]
    staves = [(staff, staff) for staff in range(original.staff_count)]
    # By the part's index, which is -1 for the whole bar.
    found: dict[tuple[int, str], set[int]] = defaultdict(set)
    for change in list_changes(CanonicalScore(original), CanonicalScore(copy), pairs, staves):
        number = change.bars[0] + 1
        for what in _missing(_bar_facts(change.old), _bar_facts(change.new)) if change.old != change.new else ():
            found[-1, what].add(number)
        for index, parts in enumerate(zip(original.parts, copy.parts, strict=True)):
            if own := [each for each in change.staves if each.staves[0] in parts[0].staves]:
                for what in _lost_in_part(own, *parts):
                    found[index, what].add(number)
    losses = [
        Loss(what, original.parts[index] if index >= 0 else None, found[index, what])
        for index, what in sorted(found, key=lambda key: (key[1] != "notes", key[0]))
        if engraving or what not in _ENGRAVING
    ]
    for part, copied in zip(original.parts, copy.parts, strict=True):
        if engraving and part.small and not copied.small:
            losses.append(Loss("the small size of the staff", part, {1}))
    return losses


def _missing(wanted: Iterable[_Fact], got: Iterable[_Fact]) -> list[str]:
    surplus = Counter(wanted)
    surplus.subtract(got)
    return [what for (what, _), count in surplus.items() if count > 0 or (count and what == "notes")]


def _bar_facts(bar: CanonicalBar) -> Iterator[_Fact]:
    fields = bar.fields
    yield "the bar's length", bar.length
    for side in ("start", "end"):
        if fields.get("repeat") in (side, "both"):
            yield "a repeat sign", side
    if "volta" in fields:
        yield "an ending", fields["volta"]
    if fields.get("barline", "single") not in ("single", "final", "double"):
        yield f"the {fields['barline']} barline", ""
    if bar.metre.terms and bar.shows_metre:
        yield "the metre", bar.metre.length
    yield from ((word, "") for name in ("sign", "jump") if name in fields for word in fields[name].split(", "))
    if "movement" in fields:
        yield "the start of a movement", ""


def _lost_in_part(changes: list[StaffChange], part: Part, copied: Part) -> list[str]:
    wanted: list[_Fact] = []
    got: list[_Fact] = []
    moved: list[str] = []
    for (staff, _), old, new in changes:
        wanted += _direction_facts(old, staff)
        got += _direction_facts(new, staff)
        # A bar repeat plays the bar before, which is compared in its own place.
        if new.repeats_bar:
            continue
        for events, saved in zip_longest(old.voices, new.voices, fillvalue=()):
            for event, other in zip_longest(events, saved):
                if event != other:
                    wanted += _event_facts(event, part, staff) if event else ()
                    got += _event_facts(other, copied, staff) if other else ()
            if events != saved and old.voices and not old.repeats_bar:
                moved += _moved(events, saved, staff - part.first_staff + 1)
    lost = _missing(wanted, got) if wanted != got else []
    return lost if "notes" in lost else lost + moved


def _direction_facts(music: CanonicalStaff, staff: int) -> Iterator[_Fact]:
    in_force = {"clef": music.clef, "key": music.key}
    for _, mark in music.directions:
        if mark.name in in_force:
            in_force[mark.name] = mark.value
        yield from _mark_facts(mark)
    if not in_force["clef"].startswith(("percussion", "tab")):
        yield from ((f"the {name}", (staff, value)) for name, value in in_force.items())


def _event_facts(event: CanonicalEvent, part: Part, staff: int) -> Iterator[_Fact]:
    for lyric in event.lyrics if event.notes else ():
        yield "lyrics", "".join(filter(str.isalnum, "".join(lyric.syllables)))
    for note in event.notes:
        pitch: Hashable = note.midi
        if part.instrument.kit:
            pitch = None
        elif note.accidental in _MICROTONES or note.alter % 1:
            # MuseScore keeps a quarter-tone as a sign beside a plain pitch.
            pitch = note.step, note.octave
        yield "notes", (None if event.grace else event.onset, event.length, pitch)
        if note.ends_tie:
            yield "ties", ""
        if note.accidental in ("#", "b", "n", "##", "bb"):
            yield "printed accidentals", (note.step, note.alter, note.octave)
    if len(event.notes) > 1 and len({note.staff for note in event.notes}) > 1:
        yield "a chord's division between two staves", ""
    if any(tuplet.strokes for tuplet in event.tuplets):
        yield "a tremolo", ""
    elif event.beam and not event.grace and not part.is_tablature(staff):
        yield "beaming", (event.onset, event.beam)
    if any(tuplet.style == "h" and not tuplet.strokes for tuplet in event.tuplets):
        yield "the hiding of a tuplet's number", ""
    for mark in _counted_marks(event):
        yield from _mark_facts(mark)


def _counted_marks(event: CanonicalEvent) -> list[Mark]:
    """Each mark of the event or its notes once, but every slur."""
    every = [*event.marks, *(mark for note in event.notes for mark in note.marks)]
    marks = [mark for n, mark in enumerate(every) if mark.is_slur or mark not in every[:n]]
    if {"stacc", "tenuto"} <= {mark.name for mark in marks}:
        # MuseScore 4 holds a portato as these two.
        marks = [mark for mark in marks if mark.name not in ("stacc", "tenuto", "portato")] + [Mark("portato")]
    if Mark("trill-line") in marks:
        marks = [mark for mark in marks if mark.name != "trill"]
    return marks


def _mark_facts(mark: Mark) -> list[_Fact]:
    if mark.name in _NOT_COMPARED or mark.ends_line or mark.value.startswith("[4="):
        return []
    if mark.name == "head" and mark.value in ("none", "normal"):
        return []
    if mark.name in _WORDS:
        return [("words", "")]
    if mark.name == "chord":
        return [("chord symbols", parse_chord(mark.value).sound)]
    return [("slurs" if mark.is_slur else f"!{mark.name}", "")]


def _moved(events: tuple[CanonicalEvent, ...], saved: tuple[CanonicalEvent, ...], home: int) -> Iterator[str]:
    """What one voice no longer has in its place. `home` is its staff within the part, from 1."""

    def place(chord: CanonicalEvent) -> Hashable:
        return chord.onset, chord.length, chord.grace, len(chord.notes), chord.notes[0].staff or home

    def stems(chord: CanonicalEvent) -> set[str]:
        return {mark.value for mark in chord.marks if mark.name == "stem"}

    def rests(voice: Iterable[CanonicalEvent]) -> set[tuple[int, int]]:
        return {(e.onset, e.length) for e in voice if not e.notes and Mark("hidden") not in e.marks}

    chords, saved_chords = ([event for event in voice if event.notes] for voice in (events, saved))
    if list(map(place, chords)) != list(map(place, saved_chords)):
        yield "the staff or voice of notes"
        return
    if any(chord.marks and stems(chord) - stems(other) for chord, other in zip(chords, saved_chords, strict=True)):
        yield "stems"
    if len(chords) < len(events) and rests(events) - rests(saved):
        yield "rests"
