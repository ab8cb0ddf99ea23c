"""A voice's events as the children of a `<voice>`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.musicxml.markup import NOTE_TYPES, SYLLABICS
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import VALUES, Ticks, beam_count, format_wholes
from scorewright.core.rules.tuplets import counted_length, spacers
from scorewright.core.score.model import Bar, Event, Score, Tuplet
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.walk import Element, add, fill, make, remove, step, timed
from scorewright.editor.mscx.reading.voices import mark_beside
from scorewright.editor.mscx.writing.chords import Syllable

# Marks that are elements of the voice, beside their chord.
BESIDE = ("fermata", "breath", "caesura")
# They come straight after a note, before anything else at that time.
_CLOSING_TAGS = ("endTuplet", "Breath")


class Item(NamedTuple):
    """A child of a voice, with the time at which it stands and the time that it takes."""

    element: Element
    onset: Ticks
    length: Ticks = 0


class Pieces(NamedTuple):
    """The elements of one event."""

    chord: Element
    fermatas: list[Element]
    breaths: list[Element]
    # The settings of a beam that starts here.
    beams: list[Element]


def voice_items(
    events: list[Event], pieces: dict[Event, Pieces], element_of: Callable[[Tuplet, list[Event]], Element]
) -> Iterator[Item]:
    """The voice's elements in the order that MuseScore saves them. A tuplet's end has its last note's onset."""
    main = [event for event in events if not event.grace]
    for n, (event, graces) in enumerate(zip(main, _graces_of(events), strict=True)):
        if not (graces or event.tuplets or any(pieces[event][1:])):
            yield Item(pieces[event].chord, event.onset, event.length)
            continue
        earlier, later = (main[other].tuplets if 0 <= other < len(main) else () for other in (n - 1, n + 1))
        tuplets, own = [tuplet for tuplet in event.tuplets if not tuplet.strokes], pieces[event]
        leading = [
            *own.fermatas,
            *(element_of(tuplet, main) for tuplet in tuplets if tuplet not in earlier),
            *(element for grace in graces for element in (*pieces[grace].beams, pieces[grace].chord)),
            *own.beams,
        ]
        yield from (Item(element, event.onset) for element in leading)
        yield Item(own.chord, event.onset, event.length)
        yield from (Item(etree.Element("endTuplet"), event.onset) for tuplet in tuplets if tuplet not in later)
        yield from (Item(breath, event.end) for breath in own.breaths)


def pieces_of(event: Event, chord: Element, saved: Pieces | None = None) -> Pieces:
    """The chord with its fermatas and breaths. Any that are `saved` and still wanted are used again."""
    spare = [*saved.fermatas, *saved.breaths] if saved else []
    pieces = Pieces(chord, [], [], saved.beams if saved else [])
    for mark in (mark for mark in event.marks if mark.name in BESIDE):
        alike = next((element for element in spare if mark_beside(element) == mark), None)
        spare = [element for element in spare if element is not alike]
        beside = pieces.fermatas if mark.name == "fermata" else pieces.breaths
        beside.append(_write_beside(mark) if alike is None else alike)
    return pieces


def _in_time_order(voice: Element, notes: Iterable[Item], others: Iterable[Item]) -> Iterator[Item]:
    """Elements that stood together in the voice keep their order."""
    waiting = sorted(others, key=lambda item: item.onset)
    was = {item.element: (item.onset, n) for n, item in enumerate(timed(voice))}

    def goes_before(other: Item, note: Item) -> bool:
        if other.onset != note.onset:
            return other.onset < note.onset
        if note.element in was and was[note.element][0] == note.onset:
            return was[other.element] < was[note.element] or note.length > 0
        return note.element.tag not in _CLOSING_TAGS

    for note in notes:
        while waiting and goes_before(waiting[0], note):
            yield waiting.pop(0)
        yield note
    yield from waiting


def fill_voice(voice: Element, notes: Iterable[Item], others: Iterable[Item] = ()) -> None:
    """Make these the voice's children. The `others`, such as dynamics and clefs, go in among the notes."""
    children, now = [], 0
    for element, onset, length in _in_time_order(voice, notes, others):
        if element.tag != "endTuplet":
            if onset != now:
                children.append(step(onset - now))
            now = onset + length
        children.append(element)
    voice[:] = children


def bar_repeat(bar: Bar, version: float) -> Item:
    sign = make("MeasureRepeat", subtype=1) if version >= 4 else make("RepeatMeasure")
    return Item(fill(sign, durationType="measure", duration=format_wholes(bar.length)), 0, bar.length)


def strokes_from(event: Event, events: list[Event]) -> int:
    """The number of strokes of a two-note tremolo that starts at this note, or 0."""
    for tuplet in (tuplet for tuplet in event.tuplets if tuplet.strokes):
        if next((other for other in events if tuplet in other.tuplets), event) is event:
            return tuplet.strokes
    return 0


def without_gaps(events: list[Event], length: Ticks) -> list[Event]:
    """The first voice of a staff may have no gaps, so it gets hidden rests."""
    if not events:
        return [Event(0, length, "", marks=[Mark("hidden")])]
    filled, now = [], 0
    for event in events:
        if now < event.onset:
            filled += _padding(now, event.onset)
        filled.append(event)
        now = event.end
    return filled + _padding(now, length) if now < length else filled


def _padding(start: Ticks, end: Ticks) -> list[Event]:
    rests = list(spacers(start, end))
    reached = rests[-1].end if rests else start
    if reached < end:
        # What no plain value fills. The rest is written with its exact length.
        rests.append(Event(reached, end - reached, "128", marks=[Mark("hidden")]))
    return rests


def _graces_of(events: list[Event]) -> list[list[Event]]:
    """For each main event, its grace notes as MuseScore keeps them: those after it come last to first."""
    groups: list[list[Event]] = []
    owners: list[Event] = []
    waiting: list[Event] = []
    for event in events:
        if not event.grace:
            groups.append(waiting)
            owners.append(event)
            waiting = []
        elif event.grace == "after" and groups:
            groups[-1].insert(sum(grace.grace != "after" for grace in groups[-1]), event)
        else:
            waiting.append(event)
    if waiting or any(graces and not owner.notes for owner, graces in zip(owners, groups, strict=True)):
        raise UsageError(
            "in MuseScore a grace note needs a note to lean on; use after{…} at the end of a bar or before a rest"
        )
    return groups


def grace_numbers(events: list[Event]) -> dict[Event, tuple[Ticks, int]]:
    """Each grace note's main note's onset, and its place among that note's grace notes."""
    main = (event for event in events if not event.grace)
    return {
        grace: (owner.onset, n)
        for owner, graces in zip(main, _graces_of(events), strict=True)
        for n, grace in enumerate(graces)
    }


def _write_beside(mark: Mark) -> Element:
    """A fermata, a breath or a caesura."""
    if mark.name in names.BREATHS:
        return make("Breath", symbol=names.BREATHS[mark.name])
    # Unasked, MuseScore puts a second voice's below.
    side = mark.side or "above"
    return make("Fermata", subtype=names.FERMATAS[mark.value] + side.title(), placement=side)


def set_beam(element: Element, event: Event, beam: str) -> None:
    remove(*element.findall("BeamMode"))
    if beam and beam_count(event.value) and (event.notes or beam != "none"):
        add(element, "BeamMode", names.BEAM_MODES[beam], at=0)


def tuplet_base(tuplet: Tuplet, events: list[Event]) -> tuple[str, int] | None:
    """An undotted value, and how many of it make one of the tuplet's notes."""
    unit = counted_length(tuplet, [event for event in events if tuplet in event.tuplets])
    return next(((value, unit // length) for value, length in VALUES.items() if unit and unit % length == 0), None)


def tuplet_element(tuplet: Tuplet, events: list[Event]) -> Element:
    if (base := tuplet_base(tuplet, events)) is None:
        raise UsageError(f"MuseScore needs a {tuplet.actual}:{tuplet.normal} tuplet whole; fill it up with s/8")
    value, multiple = base
    element = etree.Element("Tuplet")
    if tuplet.style == "h":
        add(element, "numberType", 2)
    add(element, "bracketType", {"": 0, "b": 1, "h": 2, "n": 2}[tuplet.style])
    fill(
        element, normalNotes=tuplet.normal * multiple, actualNotes=tuplet.actual * multiple, baseNote=NOTE_TYPES[value]
    )
    if tuplet.style != "h":
        add(add(element, "Number"), "text", tuplet.actual)
    return element


def syllables_of(score: Score, staff: int, voice: int) -> dict[Event, dict[int, Syllable]]:
    """For each event with lyrics, by verse."""
    starts = [0, *accumulate(bar.length for bar in score.bars)]
    line = [
        (starts[bar.number - 1] + event.onset, event)
        for bar in score.bars
        for events in bar.staves[staff].voices[voice : voice + 1]
        for event in events
    ]
    found: dict[Event, dict[int, Syllable]] = {}
    in_word: set[int] = set()
    for n, (time, event) in enumerate(line):
        for lyric in event.lyrics:
            melisma = _melisma_end(line, n, lyric.verse) - time if lyric.extends else 0
            syllabic = SYLLABICS.get((lyric.verse in in_word, lyric.hyphen), "")
            found.setdefault(event, {})[lyric.verse] = Syllable(syllabic, melisma)
            (in_word.add if lyric.hyphen else in_word.discard)(lyric.verse)
    return found


def _melisma_end(line: list[tuple[Ticks, Event]], start: int, verse: int) -> Ticks:
    """When the last note that is sung to the syllable begins."""
    for (time, event), (following_time, following) in pairwise(line[start:]):
        if (
            not following.notes
            or following_time > time + event.length
            or any(lyric.verse == verse for lyric in following.lyrics)
        ):
            return time
    return line[-1][0]
