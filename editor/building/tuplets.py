"""Writing tuplets again where MuseScore 3's import spoils them: nested ones, unusual ratios, and their looks."""

from scorewright.core.musicxml.markup import NOTE_TYPES
from scorewright.core.score.model import Event, Tuplet
from scorewright.editor.mscx.walk import Element, add, remove
from scorewright.editor.mscx.write_voices import tuplet_base, tuplet_element


def mend_tuplets(events: list[Event], voice: Element, paired: dict[Event, Element]) -> None:
    timed = [event for event in events if not event.grace]
    bases = {tuplet: tuplet_base(tuplet, timed) for tuplet in dict.fromkeys(t for e in timed for t in _brackets(e))}
    wanted = [(NOTE_TYPES[base[0]], str(tuplet.actual * base[1])) for tuplet, base in bases.items() if base]
    saved = [(old.findtext("baseNote"), old.findtext("actualNotes")) for old in voice.iterfind("Tuplet")]
    is_plain = not any(len(_brackets(event)) > 1 for event in timed) and not any(tuplet.style for tuplet in bases)
    if (saved == wanted and is_plain) or len(wanted) != len(bases) or len(paired) != len(timed):
        return
    for old in voice.xpath("Tuplet | endTuplet"):
        remove(old)
    for n, (event, element) in enumerate(paired.items()):
        if n and timed[n - 1].tuplets and timed[n - 1].end == event.onset:
            # Steps back that made up for a tuplet that was not understood.
            between = voice[voice.index(paired[timed[n - 1]]) : voice.index(element)]
            for step in (child for child in between if child.tag == "location"):
                remove(step)
        for tuplet in _brackets(event):
            if n == 0 or tuplet not in timed[n - 1].tuplets:
                element.addprevious(tuplet_element(tuplet, timed))
            if n + 1 == len(timed) or tuplet not in timed[n + 1].tuplets:
                add(voice, "endTuplet", at=voice.index(element) + 1)


def _brackets(event: Event) -> list[Tuplet]:
    return [tuplet for tuplet in event.tuplets if not tuplet.strokes]
