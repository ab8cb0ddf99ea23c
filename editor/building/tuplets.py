"""Writing tuplets again where MuseScore 3's import cut them up: nested ones, and unusual ratios."""

from scorewright.core.musicxml.markup import NOTE_TYPES
from scorewright.core.score.model import Event, Tuplet
from scorewright.core.score.time import VALUES
from scorewright.core.score.tuplets import counted_length
from scorewright.editor.mscx.walk import Element, add, remove


def mend_tuplets(events: list[Event], voice: Element, paired: dict[Event, Element]) -> None:
    timed = [event for event in events if not event.grace]
    tuplets = list(dict.fromkeys(tuplet for event in timed for tuplet in _brackets(event)))
    bases = {tuplet: _base(tuplet, [event for event in timed if tuplet in event.tuplets]) for tuplet in tuplets}
    wanted = [(NOTE_TYPES[base[0]], str(tuplet.actual * base[1])) for tuplet, base in bases.items() if base]
    saved = [(old.findtext("baseNote"), old.findtext("actualNotes")) for old in voice.iterfind("Tuplet")]
    elements = list(paired.values())
    is_nested = any(len(_brackets(event)) > 1 for event in timed)
    if (saved == wanted and not is_nested) or len(wanted) != len(tuplets) or len(elements) != len(timed):
        return
    for old in [child for child in voice if child.tag in ("Tuplet", "endTuplet")]:
        remove(old)
    for n, (event, element) in enumerate(zip(timed, elements, strict=True)):
        if n and timed[n - 1].tuplets and timed[n - 1].end == event.onset:
            # Steps back that made up for a tuplet that was not understood.
            for step in [
                child for child in voice[voice.index(elements[n - 1]) : voice.index(element)] if child.tag == "location"
            ]:
                remove(step)
        for tuplet in _brackets(event):
            if (base := bases[tuplet]) and (n == 0 or tuplet not in timed[n - 1].tuplets):
                _write(add(voice, "Tuplet", at=voice.index(element)), tuplet, *base)
            if n + 1 == len(timed) or tuplet not in timed[n + 1].tuplets:
                add(voice, "endTuplet", at=voice.index(element) + 1)


def _brackets(event: Event) -> list[Tuplet]:
    return [tuplet for tuplet in event.tuplets if not tuplet.strokes]


def _base(tuplet: Tuplet, events: list[Event]) -> tuple[str, int] | None:
    """An undotted value, and how many of it make one of the tuplet's notes."""
    unit = counted_length(tuplet, events)
    return next(((value, unit // length) for value, length in VALUES.items() if unit and unit % length == 0), None)


def _write(element: Element, tuplet: Tuplet, base: str, multiple: int) -> None:
    if tuplet.style == "h":
        add(element, "numberType", 2)
    add(element, "bracketType", {"": 0, "b": 1, "h": 2}[tuplet.style])
    add(element, "normalNotes", tuplet.normal * multiple)
    add(element, "actualNotes", tuplet.actual * multiple)
    add(element, "baseNote", NOTE_TYPES[base])
    if tuplet.style != "h":
        number = add(element, "Number")
        add(number, "style", "Tuplet")
        add(number, "text", tuplet.actual)
