"""One `<voice>` as events, with what stands between them."""

from dataclasses import dataclass, field
from itertools import pairwise

from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import beam_count
from scorewright.core.score.model import Bar, Event, Tuplet
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.walk import TIMED_TAGS, TREMOLO_TAGS, Element, Timed, fields, ticks_of, timed
from scorewright.editor.mscx.reading.auto_beams import is_automatic, saved_beams
from scorewright.editor.mscx.reading.chords import STROKES, read_event
from scorewright.editor.mscx.reading.context import StaffContext
from scorewright.editor.mscx.reading.unread import Lose

_FERMATAS = names.inverse(names.FERMATAS)


@dataclass
class SavedVoice:
    events: list[Event] = field(default_factory=list)
    elements: dict[Event, Element] = field(default_factory=dict)
    # All that is not part of an event.
    others: list[Timed] = field(default_factory=list)
    repeats_bar: bool = False


def read_voice(voice: Element, bar: Bar, context: StaffContext, lose: Lose) -> SavedVoice:
    saved = SavedVoice()
    own = fields(voice[0]) if len(voice) == 1 and voice[0].tag == "Rest" else {}
    if own.keys() == {"durationType", "duration"} and own["durationType"] == "measure":
        # A plain whole-bar rest, as half of an orchestra's bars are.
        saved.events.append(Event(0, ticks_of(own["duration"]), ""))
        saved.elements[saved.events[0]] = voice[0]
        return saved
    tuplets: dict[Element, Tuplet] = {}
    graces: list[Event] = []
    for item in timed(voice):
        element = item.element
        if element.tag == "Tuplet":
            tuplets[element] = _tuplet(element)
        elif element.tag in ("Chord", "Rest"):
            event = read_event(item, context, lose)
            saved.elements[event] = element
            if event.grace:
                graces.append(event)
            else:
                event.tuplets = tuple(tuplets[around] for around in item.tuplets)
                saved.events += _with_graces(event, graces)
                graces = []
        elif element.tag in TIMED_TAGS:
            saved.repeats_bar = True
            if element.findtext("subtype", "1") != "1":
                lose("a sign that repeats several bars", element)
        elif element.tag != "Beam":
            saved.others.append(item)
    if next(voice.iter(*TREMOLO_TAGS), None) is not None:
        _pair_tremolos(saved)
    saved.others = [item for item in saved.others if not _attach(item, saved.events)]
    saved.events = [event for event in saved.events if event.tuplets or not is_padding(event)]
    if all(map(is_padding, saved.events)):
        saved.events = []
    _read_beams(saved, bar)
    return saved


def is_padding(event: Event) -> bool:
    return not event.notes and not event.lyrics and event.marks == [Mark("hidden")]


def _tuplet(element: Element) -> Tuplet:
    counts = int(element.findtext("actualNotes") or 1), int(element.findtext("normalNotes") or 1)
    # A count that is a multiple of the printed one stands for a dotted unit.
    printed = element.findtext("Number/text", "")
    multiple = counts[0] // int(printed) if printed.isdecimal() and int(printed) else 1
    if multiple > 1 and counts[0] % int(printed) == counts[1] % multiple == 0:
        counts = counts[0] // multiple, counts[1] // multiple
    is_hidden = element.findtext("numberType") == "2" or "0" in (
        element.findtext("visible"),
        element.findtext("Number/visible"),
    )
    return Tuplet(*counts, "h" if is_hidden else {"1": "b", "2": "n"}.get(element.findtext("bracketType", ""), ""))


def _with_graces(event: Event, graces: list[Event]) -> list[Event]:
    """A note among its grace notes, in playing order. Those after it are saved before it too, from last to first."""
    after = [grace for grace in reversed(graces) if grace.grace == "after"]
    for grace in after:
        grace.onset = event.end
    return [*(grace for grace in graces if grace.grace != "after"), event, *after]


def _pair_tremolos(saved: SavedVoice) -> None:
    main = [event for event in saved.events if not event.grace]
    for first, second in pairwise(main):
        for tremolo in saved.elements[first].iterchildren(*TREMOLO_TAGS):
            if (subtype := tremolo.findtext("subtype", "")).startswith("c"):
                pair = Tuplet(2, 1, "h", STROKES.get(subtype[1:], 3))
                first.tuplets, second.tuplets = (*first.tuplets, pair), (*second.tuplets, pair)


def _attach(item: Timed, events: list[Event]) -> bool:
    if owner := owner_of(item, events):
        owner.marks.append(mark_beside(item.element))
    return owner is not None


def owner_of(item: Timed, events: list[Event]) -> Event | None:
    """A fermata is saved before its note and a breath after; here both are the note's own."""
    if item.element.tag == "Fermata":
        return next((event for event in events if event.onset == item.onset and not event.grace), None)
    if item.element.tag == "Breath":
        return next((event for event in events if event.end == item.onset and not event.grace), None)
    return None


def mark_beside(element: Element) -> Mark:
    """The mark for a `<Fermata>` or a `<Breath>`."""
    if element.tag == "Breath":
        return Mark("caesura" if element.findtext("symbol", "").startswith("caesura") else "breath")
    symbol = element.findtext("subtype", "")
    return Mark("fermata", _FERMATAS.get(symbol[:-5], ""), "below" if symbol.endswith("Below") else "")


def _beam_mode(chord: Element) -> str:
    return next((mode.text or "" for mode in chord.iterchildren("BeamMode")), "auto")


def _read_beams(saved: SavedVoice, bar: Bar) -> None:
    """Set the events' beams. They stay blank where a plan's default beaming is the same."""
    main = [event for event in saved.events if not event.grace]
    if not any(beam_count(event.value) for event in main):
        return
    modes = [_beam_mode(saved.elements[event]) for event in main]
    if set(modes) != {"auto"} or not is_automatic(main, bar):
        for event, beam in zip(main, saved_beams(main, modes, bar), strict=True):
            event.beam = beam
