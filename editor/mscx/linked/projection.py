"""A bar of the full score as a linked staff should have it."""

from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from scorewright.editor.mscx.elements.measures import bar_rest
from scorewright.editor.mscx.elements.pitches import show_at_own_pitch
from scorewright.editor.mscx.elements.staves import Staff
from scorewright.editor.mscx.elements.system import is_system_mark
from scorewright.editor.mscx.elements.walk import TIMED_TAGS, Element, add, insert_at, remove, timed, unlinked_copy

# The children of a `<Measure>` that all scores share. Line breaks and spacing are each score's own.
_OF_THE_SYSTEM = ("startRepeat", "endRepeat", "irregular", "breakMultiMeasureRest", "noOffset", "Marker", "Jump")
_SIGNS = ("Clef", "KeySig", "TimeSig", "BarLine")


@dataclass
class View:
    """How a linked staff shows the staff that it follows."""

    staff: Staff
    # From the leader's voices to its own, counted from 0. A part may be made of some voices only.
    voices: dict[int, int]
    # At the top of a part, it also has the tempos, repeats and voltas of the full score's top staff.
    shows_system: bool


class Projection(NamedTuple):
    # The bar, without its spanners.
    measure: Element
    # For each of its elements, the one in the full score that it copies.
    sources: dict[Element, Element]


def project(view: View, leader: Staff, top: Staff, bar: int) -> Projection:
    own, first = leader.measures[bar - 1], top.measures[bar - 1]
    measure = etree.Element("Measure", {"len": length} if (length := first.get("len")) else {})
    sources: dict[Element, Element] = {}

    def copied(element: Element) -> Element:
        copy = unlinked_copy(element)
        remove(*copy.iter("Spanner"))
        sources[copy] = element
        return copy

    def is_shown(element: Element) -> bool:
        if element.tag == "Spanner" or element.findtext("excludeFromParts") == "1":
            return False
        if is_system_mark(element):
            return view.shows_system and (leader is top or first.find(f"voice/{element.tag!s}") is None)
        return element.tag != "Clef" or leader.group == view.staff.group

    if view.shows_system:
        measure.extend(map(copied, first.xpath("|".join([*_OF_THE_SYSTEM, "LayoutBreak[subtype='section']"]))))
    measure.extend(map(copied, own.findall("measureRepeatCount")))
    # Stems that reach another staff count on its distance.
    measure.extend(map(copied, own.findall("vspacerFixed")))
    old_voices = dict(enumerate(own.iterchildren("voice")))
    shown = {view.voices[number]: voice for number, voice in old_voices.items() if number in view.voices}
    for number in range(max(shown, default=0) + 1):
        add(measure, "voice").extend(map(copied, filter(is_shown, shown.get(number, ()))))
    if next(measure.findall("voice")[0].iterchildren(*TIMED_TAGS), None) is None and 0 not in view.voices:
        measure.findall("voice")[0][:] = [bar_rest(leader.bar_lengths()[bar - 1])]
    borrowed = [item for item in timed(old_voices[0]) if item.element.tag in _SIGNS] if 0 not in view.voices else []
    if view.shows_system and (leader is not top or 0 not in view.voices):
        marks = (item for voice in first.iterchildren("voice") for item in timed(voice))
        borrowed += [item for item in marks if is_system_mark(item.element)]
    for item in borrowed:
        insert_at(measure, item.onset, copied(item.element))
    if leader.at_concert_pitch != view.staff.at_concert_pitch:
        show_at_own_pitch(measure, leader, view.staff, bar)
    return Projection(measure, sources)
