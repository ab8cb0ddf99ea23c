"""Carrying a change of one bar into its copy, which keeps whatever a person has done to it alone."""

from collections import Counter
from collections.abc import Hashable

from scorewright.core.score.time import Ticks
from scorewright.editor.linked.links import Links
from scorewright.editor.linked.projection import Projection
from scorewright.editor.mscx.walk import TIMED_TAGS, Element, insert_at, timed

_RHYTHM = (*TIMED_TAGS, "Tuplet", "Beam")
# Voice, onset, kind, and its number among the like. A measure's own children have no onset.
_Key = tuple[int, Ticks | None, str, int]


def merge(twin: Element, before: Projection | None, after: Projection, links: Links) -> None:
    """`twin` copies a bar that was `before` and is `after`; a new bar has no `before`, and an empty twin."""
    old, new, own = _keyed(before.measure) if before else {}, _keyed(after.measure), _keyed(twin)
    standing = {key for key in new.keys() & old.keys() if _content(new[key]) == _content(old[key])}
    is_changed = not len(standing) == len(new) == len(old) or twin.get("len") != after.measure.get("len")
    for key, element in new.items():
        shown = own.get(key) if key in standing else element
        if shown is None and is_changed and element.tag in _RHYTHM:
            shown = element
        if shown is not None and element in after.sources:
            links.join_whole(after.sources[element], shown)
        if is_changed and shown is not element and (parent := element.getparent()) is not None:
            parent.remove(element) if shown is None else parent.replace(element, shown)
    if not is_changed:
        return
    for key, element in reversed(own.items()):
        if key not in old and key not in new and element.tag not in _RHYTHM:
            after.measure.insert(0, element) if key[1] is None else insert_at(after.measure, key[1], element)
    twin.attrib.pop("len", None)
    twin.attrib.update(after.measure.items())
    twin[:] = list(after.measure)


def _keyed(measure: Element) -> dict[_Key, Element]:
    places: list[tuple[tuple[int, Ticks | None, str], Element]] = [
        ((0, None, f"{child.tag!s} {child.findtext('subtype') if child.tag == 'LayoutBreak' else ''}"), child)
        for child in measure
        if child.tag != "voice"
    ]
    for number, voice in enumerate(measure.iterchildren("voice")):
        places += [
            ((number if element.tag in _RHYTHM else 0, onset, str(element.tag)), element)
            for element, onset, _, _ in timed(voice)
            if element.tag != "Spanner"
        ]
    keyed, seen = {}, Counter[Hashable]()
    for place, element in places:
        keyed[*place, seen[place]] = element
        seen[place] += 1
    return keyed


def _content(element: Element) -> list[Hashable]:
    return [(each.tag, (each.text or "").strip(), (each.tail or "").strip(), *each.items()) for each in element.iter()]
