"""Carrying a change of one bar into its copy, which keeps whatever a person has done to it alone."""

from collections import Counter
from collections.abc import Hashable
from copy import deepcopy

from scorewright.core.notation.time import Ticks
from scorewright.editor.mscx.elements.walk import TIMED_TAGS, Element, after_identity, insert_at, remove, timed
from scorewright.editor.mscx.linked.links import Links
from scorewright.editor.mscx.linked.projection import Projection

_RHYTHM = (*TIMED_TAGS, "Tuplet", "Beam")
# Voice, onset, kind, and its number among the like. A measure's own children have no onset.
_Key = tuple[int, Ticks | None, str, int]


def merge(twin: Element, before: Projection | None, after: Projection, links: Links) -> None:
    """`twin` copies a bar that was `before` and is `after`; a new bar has no `before`, and an empty twin."""
    old, new, own = _keyed(before.measure) if before else {}, _keyed(after.measure), _keyed(twin)
    standing = {key for key in new.keys() & old.keys() if _content(new[key]) == _content(old[key])}
    # The order of a bar's children stays, if only what is inside them has changed.
    is_in_place = before is not None and _outline(before.measure) == _outline(after.measure) and list(old) == list(new)
    is_in_place = is_in_place and all(key in own for key in new.keys() - standing)
    keys, successors = {element: key for key, element in own.items()}, {each: each.getnext() for each in own.values()}
    for key, element in new.items():
        if key in old and key in own and key not in standing:
            _merge_children(own[key], old[key], element)
        shown = own.get(key) if key in standing or (key in old and key in own) else element
        if shown is None and not is_in_place and element.tag in _RHYTHM:
            shown = element
        if shown is not None and element in after.sources:
            is_linked = links.original_of(shown) is not None
            if shown is element or (is_linked and (key not in standing or links.has_lost_original(shown))):
                links.join_whole(after.sources[element], shown)
        if not is_in_place and shown is not element and (parent := element.getparent()) is not None:
            if shown is None:
                parent.remove(element)
            else:
                parent.replace(element, shown)
    if is_in_place:
        return
    for key, element in reversed(own.items()):
        if key in old or key in new or element.tag in _RHYTHM:
            continue
        successor = successors[element]
        if successor in keys and keys[successor][1] == key[1] and after.measure in successor.iterancestors():
            successor.addprevious(element)
        elif key[1] is None:
            after.measure.insert(0, element)
        else:
            insert_at(after.measure, key[1], element)
    twin.attrib.pop("len", None)
    twin.attrib.update(after.measure.items())
    twin[:] = list(after.measure)


def _merge_children(own: Element, old: Element, new: Element) -> None:
    """Do to `own` what turned `old` into `new`."""
    if old.attrib != new.attrib:
        own.attrib.clear()
        own.attrib.update(new.items())
    if not (len(old) or len(new)) or new.tag == "text":
        own.text = new.text
        if new.tag == "text":
            own[:] = list(map(deepcopy, new))
        return
    if own.tag == "Note" and old.findtext("pitch") != new.findtext("pitch"):
        # Its place on the strings was for the old pitch.
        for each in (own, old):
            remove(*each.xpath("fret | string"))
    for tag in dict.fromkeys(child.tag for child in (*old, *new)):
        olds, news, owns = ([child for child in each if child.tag == tag] for each in (old, new, own))
        if list(map(_content, olds)) == list(map(_content, news)):
            continue
        earlier = {child.tag for child in new[: new.index(news[0])]} if news else set()
        place = own.index(owns[0]) if owns else max((n + 1 for n, c in enumerate(own) if c.tag in earlier), default=0)
        if tag == "dots":
            place = min(place, own.index(own.findall("durationType")[0]))
        merged = _merged(owns, olds, news) if len(owns) == len(olds) else list(map(deepcopy, news))
        if merged != owns:
            remove(*owns)
            place = max(place, after_identity(own))
            own[place:place] = merged


def _merged(owns: list[Element], olds: list[Element], news: list[Element]) -> list[Element]:
    """Children of one kind, such as the notes of a chord. Those that are as they were are told first."""
    left = dict(zip(olds, owns, strict=True))
    found: dict[Element, Element] = {}
    for new in news:
        if (same := next((old for old in left if _content(old) == _content(new)), None)) is not None:
            found[new] = left.pop(same)
    for new, (old, own) in zip([new for new in news if new not in found], left.items(), strict=False):
        _merge_children(own, old, new)
        found[new] = own
    return [found[new] if new in found else deepcopy(new) for new in news]


def _outline(measure: Element) -> tuple[str | None, list[Hashable]]:
    children = measure.iterfind("voice/*")
    return measure.get("len"), [(str(child.tag), child.findtext("fractions")) for child in children]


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
