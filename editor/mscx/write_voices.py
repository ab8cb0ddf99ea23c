"""A voice's events as the children of a `<voice>`."""

from collections.abc import Callable
from itertools import pairwise

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.musicxml.markup import NOTE_TYPES
from scorewright.core.score.beams import default_beams
from scorewright.core.score.marks import Mark, find_mark
from scorewright.core.score.model import Bar, Event, Score, Tuplet
from scorewright.core.score.time import VALUES, Ticks, beam_count
from scorewright.core.score.tuplets import complete_tuplets, counted_length, spacers
from scorewright.editor.mscx import names
from scorewright.editor.mscx.auto_beams import is_automatic
from scorewright.editor.mscx.context import StaffContext
from scorewright.editor.mscx.walk import Element, add, remove, step
from scorewright.editor.mscx.write_chords import Syllable, add_tremolo


def write_voice(
    events: list[Event], is_first: bool, bar: Bar, context: StaffContext, element_of: Callable[[Event], Element]
) -> Element:
    """The first voice of a staff may have no gaps, so it gets hidden rests; in the others, a gap is a step."""
    voice = etree.Element("voice")
    events = list(events)
    complete_tuplets(events, bar.length)
    events = _without_gaps(events, bar.length) if is_first else events
    main = [event for event in events if not event.grace]
    beams = default_beams(main, [event.beam for event in main], bar, manual=False)
    # Left to MuseScore where it would do the same, since its own beams follow later edits.
    is_left = not any(event.beam for event in main) and is_automatic(main, bar)
    now = 0
    for n, (event, graces) in enumerate(zip(main, _graces_of(events), strict=True)):
        if event.onset != now:
            voice.append(step(event.onset - now))
        earlier, later = (main[other].tuplets if 0 <= other < len(main) else () for other in (n - 1, n + 1))
        voice.extend(_fermata(mark) for mark in event.marks if mark.name == "fermata")
        voice.extend(tuplet_element(t, main) for t in event.tuplets if not t.strokes and t not in earlier)
        voice.extend(_stemmed(element_of(grace), grace) for grace in graces)
        voice.append(element := _stemmed(element_of(event), event))
        set_beam(element, event, "" if is_left else beams[n])
        for tuplet in event.tuplets:
            if tuplet.strokes and tuplet in later:
                _set_tremolo(element, tuplet, context)
            elif not tuplet.strokes and tuplet not in later:
                add(voice, "endTuplet")
        for mark in (mark for mark in event.marks if mark.name in names.BREATHS):
            add(add(voice, "Breath"), "symbol", names.BREATHS[mark.name])
        now = event.end
    return voice


def _without_gaps(events: list[Event], length: Ticks) -> list[Event]:
    if not events:
        return [Event(0, length, "", marks=[Mark("hidden")])]
    filled, now = [], 0
    for event in events:
        filled += [*spacers(now, event.onset), event]
        now = event.end
    return [*filled, *spacers(now, length)]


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


def _fermata(mark: Mark) -> Element:
    element = etree.Element("Fermata")
    add(element, "subtype", names.FERMATAS[mark.value] + ("Below" if mark.side == "below" else "Above"))
    if mark.side == "below":
        add(element, "placement", "below")
    return element


def _stemmed(element: Element, event: Event) -> Element:
    if event.notes and (stem := find_mark(event.marks, "stem")):
        for old in element.xpath("noStem | StemDirection"):
            remove(old)
        add(element, *(("noStem", 1) if stem.value == "none" else ("StemDirection", stem.value)))
    return element


def set_beam(element: Element, event: Event, beam: str) -> None:
    for old in element.findall("BeamMode"):
        remove(old)
    if beam and beam_count(event.value) and (event.notes or beam != "none"):
        add(element, "BeamMode", names.BEAM_MODES[beam], at=0)


def _set_tremolo(chord: Element, tuplet: Tuplet, context: StaffContext) -> None:
    if not chord.xpath("*[starts-with(name(), 'Tremolo')]"):
        add_tremolo(chord, f"c{4 << min(tuplet.strokes, 4)}", context)


def tuplet_base(tuplet: Tuplet, events: list[Event]) -> tuple[str, int] | None:
    """An undotted value, and how many of it make one of the tuplet's notes."""
    unit = counted_length(tuplet, [event for event in events if tuplet in event.tuplets])
    return next(((value, unit // length) for value, length in VALUES.items() if unit and unit % length == 0), None)


def tuplet_element(tuplet: Tuplet, events: list[Event]) -> Element:
    if (base := tuplet_base(tuplet, events)) is None:
        raise UsageError(f"MuseScore needs a {tuplet.actual}:{tuplet.normal} tuplet whole; fill it up with s/8")
    element = etree.Element("Tuplet")
    if tuplet.style == "h":
        add(element, "numberType", 2)
    add(element, "bracketType", {"": 0, "b": 1, "h": 2, "n": 2}[tuplet.style])
    add(element, "normalNotes", tuplet.normal * base[1])
    add(element, "actualNotes", tuplet.actual * base[1])
    add(element, "baseNote", NOTE_TYPES[base[0]])
    if tuplet.style != "h":
        add(add(element, "Number"), "text", tuplet.actual)
    return element


def syllables_of(score: Score, staff: int, voice: int) -> dict[Event, dict[int, Syllable]]:
    """For each event with lyrics, by verse."""
    starts = [0]
    for bar in score.bars:
        starts.append(starts[-1] + bar.length)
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
            syllabic = {(False, True): "begin", (True, True): "middle", (True, False): "end"}.get(
                (lyric.verse in in_word, lyric.hyphen), ""
            )
            (in_word.add if lyric.hyphen else in_word.discard)(lyric.verse)
            found.setdefault(event, {})[lyric.verse] = Syllable(
                syllabic, _melisma_end(line, n, lyric.verse) - time if lyric.extends else 0
            )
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
