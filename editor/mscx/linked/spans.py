"""Making a linked staff's slurs, ties and lines follow those of the full score."""

from collections import defaultdict
from typing import NamedTuple

from scorewright.editor.mscx.elements.spanners import Place, Span, attach, find_spans, places_of
from scorewright.editor.mscx.elements.system import is_system_line
from scorewright.editor.mscx.elements.walk import Element, measures_of, remove, unlinked_copy
from scorewright.editor.mscx.linked.links import Links
from scorewright.editor.mscx.linked.projection import View

_Ends = tuple[Place, Place]


class ScoreSpans(NamedTuple):
    places: dict[Element, Place]
    ends: dict[Span, _Ends]
    bodies: list[Element]
    measures: list[list[Element]]


def spans_in(score: Element) -> ScoreSpans:
    places, bodies = places_of(score), score.findall("Staff")
    ends = {span: (places[span.start], places[span.end]) for span in find_spans(places)}
    return ScoreSpans(places, ends, bodies, [measures_of(body) for body in bodies])


class SpanFollower:
    """One linked staff's spanners, matched with the full score's before an edit. Staves count from 0."""

    def __init__(self, view: View, leader: int, main: ScoreSpans, score: ScoreSpans) -> None:
        self._view, self._old = view, score
        staff = score.bodies.index(view.staff.body)
        unclaimed: dict[object, list[Span]] = defaultdict(list)
        for span, ends in score.ends.items():
            if ends[0].staff == staff:
                unclaimed[_likeness(span, ends)].append(span)
        # None for one that the staff does not show.
        self._twins = {
            span: alike.pop(0) if (alike := unclaimed[_likeness(span, ends)]) else None
            for span, ends in self._shown(leader, main, staff).items()
        }
        self._own = [span for alike in unclaimed.values() for span in alike]

    def follow(self, leader: int, main: ScoreSpans, score: ScoreSpans, links: Links) -> None:
        staff = score.bodies.index(self._view.staff.body)
        wanted: dict[Span, _Ends] = {}
        for span, ends in self._shown(leader, main, staff).items():
            twin = self._twins[span] if span in self._twins else _copy_of(span)
            if twin is not None:
                wanted[twin] = ends
                for pair in zip(span.start.findall(span.kind), twin.start.findall(span.kind), strict=False):
                    links.join_whole(*pair)
        wanted |= {span: moved for span in self._own if (moved := self._moved(span, score))}
        kept = {end: place for span, ends in wanted.items() for end, place in zip(span, ends, strict=True)}
        # The edit may have given a linked staff of the full score new ones of its own.
        new = [end for end, place in score.places.items() if place.staff == staff and end not in self._old.places]
        for end in (*new, *(end for span in (*filter(None, self._twins.values()), *self._own) for end in span)):
            if score.places.get(end, False) != kept.get(end):
                remove(end)
        present = {end for end, place in kept.items() if score.places.get(end) == place}
        for span, ends in wanted.items():
            attach(span, ends, present, score.measures)

    def _shown(self, leader: int, main: ScoreSpans, staff: int) -> dict[Span, _Ends]:
        shown, voices = {}, self._view.voices
        for span, (start, end) in main.ends.items():
            if is_system_line(span.start):
                if self._view.shows_system and not start.staff:
                    shown[span] = start._replace(staff=staff, voice=0), end._replace(staff=staff, voice=0)
            elif start.staff == leader and start.voice in voices and end.voice in voices:
                shown[span] = (
                    start._replace(staff=staff, voice=voices[start.voice]),
                    end._replace(staff=end.staff - leader + staff, voice=voices[end.voice]),
                )
        return shown

    def _moved(self, span: Span, score: ScoreSpans) -> _Ends | None:
        """The new ends of a spanner that only this staff has, if both of its bars are left."""
        ends = []
        for place in self._old.ends[span]:
            measure = self._old.measures[place.staff][place.bar]
            if (body := measure.getparent()) not in score.bodies:
                return None
            staff = score.bodies.index(body)
            ends.append(place._replace(staff=staff, bar=score.measures[staff].index(measure)))
        return ends[0], ends[1]


def _copy_of(span: Span) -> Span:
    return Span(unlinked_copy(span.start), unlinked_copy(span.end), span.holder)


def _likeness(span: Span, ends: _Ends) -> object:
    """A line's voice is left out: it says nothing, and MuseScore may save it in any."""
    return span.kind, *(end if span.holder else end._replace(voice=0) for end in ends)
