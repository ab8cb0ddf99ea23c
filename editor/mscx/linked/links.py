"""Which elements MuseScore treats as one and the same, and the tags that tell it so.

Up to 4.5 a copy finds its original by staff, voice and time, and then by counting the links at that place, so adding
or removing one element can mislead its neighbours. Later formats name the original by an identifier.
"""

import base64
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

from scorewright.core.notation.time import Ticks, format_wholes
from scorewright.editor.mscx.elements.staves import Staff
from scorewright.editor.mscx.elements.walk import LINK_TAGS, Element, add, remove, ticks_of, timed

# Each of these reads a link tag in every version. One that passed over it would upset the count.
_LINKABLE = {
    *("Chord", "Rest", "Note", "Tuplet", "RepeatMeasure", "MeasureRepeat", "Lyrics", "Fingering", "Symbol"),
    *("Articulation", "Ornament", "Fermata", "Breath", "Arpeggio", "Tremolo", "TremoloSingleChord", "ChordLine"),
    *("Clef", "KeySig", "TimeSig", "BarLine", "Marker", "Jump", "Tempo", "RehearsalMark", "SystemText"),
    *("Dynamic", "Expression", "StaffText", "PlayTechAnnotation", "Capo", "InstrumentChange", "Harmony", "FretDiagram"),
    *("Slur", "Tie", "Glissando", "HairPin", "Ottava", "Pedal", "Trill", "Volta", "TextLine", "GradualTempoChange"),
}


class _Place(NamedTuple):
    staff: int
    voice: int
    time: Ticks


class _Seen(NamedTuple):
    element: Element
    place: _Place
    staff: Staff


@dataclass
class _Count:
    """How many links in a row, before this one, led to the same place."""

    place: _Place | None = None
    index: int = 0

    def at(self, place: _Place) -> int:
        self.place, self.index = place, self.index + 1 if place == self.place else 0
        return self.index


class _Register:
    """The originals in the order in which MuseScore meets them while it loads the file."""

    def __init__(self) -> None:
        self.count = _Count()
        self._originals: dict[int, list[tuple[Element, _Place]]] = defaultdict(list)
        self._first: dict[_Place, int] = {}
        self.indexes: dict[Element, tuple[_Place, int]] = {}

    def enter(self, original: Element, place: _Place) -> None:
        self.count.at(place)
        listed = self._originals[place.staff]
        self.indexes[original] = place, len(listed) - self._first.setdefault(place, len(listed))
        listed.append((original, place))

    def ask(self, place: _Place) -> int:
        """The index that a copy gets if it states none. Beside its original, it takes up an index itself."""
        listed = self._originals[place.staff]
        if listed and listed[-1][1] == place:
            listed.append(listed[-1])
        return self.count.at(place)

    def original(self, place: _Place, index: int) -> Element | None:
        found = self._originals[place.staff][self._first[place] + index :][:1] if place in self._first else []
        return next((element for element, its_place in found if its_place == place), None)


class Links:
    """The links between a file's scores, read before an edit and written anew after it. The full score comes first."""

    def __init__(self, scores: Sequence[list[Staff]]) -> None:
        # Elements that are linked have the same value here.
        self._groups: dict[Element, Element] = {}
        names = [link.text or "" for staves in scores for staff in staves for link in staff.setup.iterfind("linkedTo")]
        self._is_by_name = not all(map(str.isdecimal, names)) or any(
            staff.body.find(".//linkedTo") is not None for staff in scores[0]
        )
        (self._read_names if self._is_by_name else self._read_counts)(scores)
        # Links that join nothing to the full score, and that upset no count, are left as they are.
        shared = {self._groups[each] for staff in scores[0] for each in staff.body.iter() if each in self._groups}
        named = (staff.body.iter("linkedTo") for staves in scores for staff in staves)
        links = chain(*named, *(staff.body.iter("linkedMain") for staff in scores[0]))
        self._lone = {link for link in links if self._groups.get(_owner(link)) not in shared}

    def original_of(self, element: Element) -> Element | None:
        return self._groups.get(element)

    def has_lost_original(self, twin: Element) -> bool:
        return next(self._groups[twin].iterancestors("Score"), None) is None

    def join(self, original: Element, twin: Element) -> None:
        self._groups[twin] = self._groups.setdefault(original, original)

    def join_whole(self, original: Element, twin: Element) -> None:
        """Link two elements and their children, except the slurs and ties that they hold."""
        if original.tag in _LINKABLE or original in self._groups:
            self.join(original, twin)
        for tag in {str(child.tag) for child in original if len(child)} - {"Spanner", "Instrument", *LINK_TAGS}:
            for pair in zip(original.iterchildren(tag), twin.iterchildren(tag), strict=False):
                self.join_whole(*pair)

    def _read_names(self, scores: Sequence[list[Staff]]) -> None:
        bodies = [staff.body for staves in scores for staff in staves]
        named = {name.text: _owner(name) for body in bodies for name in body.iter("eid")}
        for link in (link for body in bodies for link in body.iter("linkedTo") if link.text in named):
            self.join(named[link.text], _owner(link))

    def _read_counts(self, scores: Sequence[list[Staff]]) -> None:
        register = _Register()
        for is_full_score, (link, place, staff) in _as_loaded(scores, register, "linkedMain", "linked"):
            if link.tag == "linkedMain":
                if is_full_score:
                    register.enter(_owner(link), place)
                else:
                    register.count.at(place)
                continue
            meant = _Place(
                staff.origin - 1 + int(link.findtext("location/staves", "0")),
                place.voice + int(link.findtext("location/voices", "0")),
                place.time + ticks_of(link.findtext("location/fractions")),
            )
            original = register.original(meant, register.ask(meant) + int(link.findtext("indexDiff", "0")))
            is_in_full_score = is_full_score or link.find("score") is None
            if is_in_full_score and original is not None and original.tag == _owner(link).tag:
                self.join(original, _owner(link))

    def write(self, scores: Sequence[list[Staff]]) -> None:
        members: dict[Element, list[Element]] = defaultdict(list)
        for number, staves in enumerate(scores):
            for element in (element for staff in staves for element in staff.body.iter()):
                # What is gone from the full score links nothing any more.
                if (group := self._groups.get(element)) is not None and (not number or group in members):
                    members[group].append(element)
        originals = {element: group[0] for group in members.values() if len(group) > 1 for element in group}
        for staves in scores:
            for link in [link for staff in staves for link in staff.body.iter(*LINK_TAGS)]:
                if _owner(link) not in originals and link not in self._lone:
                    remove(link)
        if self._is_by_name:
            _write_names(originals)
        else:
            _write_counts(scores, originals)


def _write_names(originals: dict[Element, Element]) -> None:
    for element, original in originals.items():
        name = _name_of(original)
        if element is original:
            remove(*element.findall("linkedTo"))
        else:
            _link_tag(element, "linkedTo").text = name


def _name_of(element: Element) -> str:
    if (name := element.findtext("eid")) is None:
        add(element, "eid", name := "_".join(base64.b64encode(secrets.token_bytes(6)).decode() for _ in range(2)), at=0)
    return name


def _write_counts(scores: Sequence[list[Staff]], originals: dict[Element, Element]) -> None:
    for element, original in originals.items():
        _link_tag(element, "linkedMain" if element is original else "linked")
    register = _Register()
    for is_full_score, (link, place, staff) in _as_loaded(scores, register, "linkedMain", "linked"):
        was_in_same_score = link.find("score") is not None
        link[:], link.text = [], None
        if link.tag == "linkedMain":
            register.enter(_owner(link), place)
            continue
        meant, index = register.indexes[originals[_owner(link)]]
        if is_full_score and was_in_same_score:
            add(link, "score", "same")
        steps = (meant.staff - staff.origin + 1, meant.voice - place.voice, meant.time - place.time)
        if any(steps):
            location = add(link, "location")
            for tag, step in zip(("staves", "voices", "fractions"), steps, strict=True):
                if step:
                    add(location, tag, format_wholes(step) if tag == "fractions" else step)
        if difference := index - register.ask(meant):
            add(link, "indexDiff", difference)


def _link_tag(element: Element, tag: str) -> Element:
    link = next(element.iterchildren(*LINK_TAGS), None)
    link = add(element, tag, at=len(element.findall("eid"))) if link is None else link
    link.tag = tag
    return link


def _owner(tag: Element) -> Element:
    owner = tag.getparent()
    assert owner is not None
    return owner


def _as_loaded(scores: Sequence[list[Staff]], register: _Register, *tags: str) -> Iterator[tuple[bool, _Seen]]:
    starts = list(accumulate(scores[0][0].bar_lengths(), initial=0))
    yield from ((True, seen) for seen in _in_score(scores[0], starts, tags))
    after_full_score = copy(register.count)
    for staves in scores[1:]:
        # From 4.0 each part is a file of its own, and counts on from the end of the full score.
        if scores[0][0].version[0] >= 4:
            register.count = copy(after_full_score)
        yield from ((False, seen) for seen in _in_score(staves, starts, tags))


def _in_score(staves: list[Staff], starts: list[Ticks], tags: Sequence[str]) -> Iterator[_Seen]:
    for number, staff in enumerate(staves):
        bar, voice = 0, 0
        for child in staff.body:
            if child.tag != "Measure":
                # A frame is read with the voice that the bar before it ended in.
                yield from (_Seen(link, _Place(number, voice, starts[bar]), staff) for link in child.iter(*tags))
                continue
            # The stand-in for a multi-bar rest follows the first of its bars.
            if child.find("multiMeasureRest") is None:
                bar += 1
            voices, voice = 0, 0
            for item in child:
                if item.tag == "voice":
                    voice, voices = voices, voices + 1
                for element, onset, _, _ in timed(item) if item.tag == "voice" else [(item, 0, 0, ())]:
                    for link in element.iter(*tags):
                        yield _Seen(link, _Place(number, voice, starts[bar - 1] + onset), staff)
