"""A score's slurs, ties, lines and endings as the spanners that an MSCX should have."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from scorewright.core.notation.marks import Mark
from scorewright.core.rules.boundaries import lines_on
from scorewright.core.rules.spans import SLUR_STARTS
from scorewright.core.score.model import Event, Note, Part, Score
from scorewright.editor.mscx.elements.spanners import Holder, Place, Span
from scorewright.editor.mscx.elements.walk import add, fill
from scorewright.editor.mscx.reading.context import StaffContext
from scorewright.editor.mscx.reading.spans import closed_end
from scorewright.editor.mscx.writing.chords import by_pitch
from scorewright.editor.mscx.writing.marks import write_line
from scorewright.editor.mscx.writing.voices import grace_numbers

_KINDS = {"slur": "Slur", "dashed-slur": "Slur", "tie": "Tie", "gliss": "Glissando", "slide": "Glissando"}
_KINDS |= {"trill-line": "Trill", "volta": "Volta"}
_HOLDERS: dict[str, Holder] = {"Slur": "chord", "Tie": "note", "Glissando": "note"}


class Wanted(NamedTuple):
    """A line's end is in the last bar that it covers. Besides marks there are the names "tie" and "volta"."""

    mark: Mark
    start: Place
    end: Place


def wanted_spans(score: Score, part: Part) -> set[Wanted]:
    places: dict[Event, Place] = {}
    for bar in score.busy_bars:
        for staff in part.staves:
            for voice, events in enumerate([] if bar.staves[staff].repeats_bar else bar.staves[staff].voices):
                graces = grace_numbers(events) if any(event.grace for event in events) else {}
                for event in events:
                    time, grace = graces.get(event, (event.onset, -1))
                    places[event] = Place(staff, voice, bar.number - 1, time, 0, grace)
    lines = (line for staff in part.staves for line in _lines(score, staff))
    return {
        *_slurs(places),
        *_ties(places),
        *_onward(places),
        *lines,
        *(_voltas(score) if part.first_staff == 0 else ()),
    }


def _slurs(places: dict[Event, Place]) -> Iterator[Wanted]:
    ends = {mark.value: place for event, place in places.items() for mark in event.marks if mark.name == "slur-end"}
    for event, place in places.items():
        slurs = [mark for mark in event.marks if mark.name in SLUR_STARTS and mark.value in ends]
        joins = [(mark.name, ends[mark.value]) for mark in slurs]
        for n, mark in enumerate(slurs):
            # Two slurs may join the same notes, one above and one below.
            yield Wanted(mark._replace(value=str(joins[:n].count(joins[n]))), place, ends[mark.value])


def _note_place(note: Note, event: Event, places: dict[Event, Place]) -> Place:
    return places[event]._replace(note=by_pitch(event).index(note))


def _ties(places: dict[Event, Place]) -> Iterator[Wanted]:
    owners = {note: event for event in places for note in event.notes if note.tie or note.tied_from}
    for note, event in owners.items():
        if (first := note.tied_from) and first.tie and first in owners:
            yield Wanted(Mark("tie"), _note_place(first, owners[first], places), _note_place(note, event, places))


def _onward(places: dict[Event, Place]) -> Iterator[Wanted]:
    """Glissandi reach the voice's next note; a trill line lasts until its end, or for its own note."""
    sliding: dict[tuple[int, int], list[tuple[Mark, Place]]] = {}
    trilling: dict[int, Wanted] = {}
    for event, place in places.items():
        if sliding and event.notes:
            for mark, start in sliding.pop(place[:2], ()):
                yield Wanted(mark, start, place._replace(note=min(start.note, len(event.notes) - 1)))
        own = [(mark, note) for note in event.notes for mark in note.marks] + [
            (m, n) for m in event.marks for n in event.notes[:1]
        ]
        for mark, note in own:
            if mark.name in ("gliss", "slide"):
                sliding.setdefault(place[:2], []).append((Mark(mark.name), _note_place(note, event, places)))
            elif mark.name == "trill-line" and not event.grace:
                yield from filter(None, [trilling.get(place.staff)])
                trilling[place.staff] = Wanted(
                    Mark(mark.name), place._replace(voice=0), place._replace(voice=0, time=event.end)
                )
            elif mark.name == "trill-end" and place.staff in trilling:
                yield trilling.pop(place.staff)._replace(end=Place(place.staff, 0, place.bar, event.end))
    yield from trilling.values()


def _lines(score: Score, staff: int) -> Iterator[Wanted]:
    for (first, start), (last, end) in lines_on(score, staff):
        closed = closed_end(score, Place(staff, 0, last - 1, end.onset))
        yield Wanted(start.mark, Place(staff, 0, first - 1, start.onset), closed)


def _voltas(score: Score) -> Iterator[Wanted]:
    first = 0
    for index, bar in enumerate(score.bars):
        if bar.repeat_times or index + 1 == len(score.bars) or score.bars[index + 1].volta != bar.volta:
            if bar.volta:
                ends_piece = bar is score.bars[-1] and bar.barline not in ("", "single")
                hook = "closed" if bar.repeat_times or ends_piece or bar.barline == "final" else ""
                yield Wanted(Mark("volta", bar.volta, hook), Place(0, 0, first, 0), Place(0, 0, index, bar.length))
            first = index + 1


def new_span(wanted: Wanted, context: StaffContext) -> Span:
    mark = wanted.mark
    body = etree.Element(_KINDS[mark.name]) if mark.name in _KINDS else write_line(mark, context)
    settings: dict[str, dict[str, object]] = {
        "dashed-slur": {"lineType": 2},
        "gliss": {"subtype": 1, "diagonal": 1, "anchor": 3},
        "slide": {"diagonal": 1, "anchor": 3},
        "trill-line": {"subtype": "trill"},
        "volta": {
            "endHookType": int(bool(mark.side)),
            "beginText": mark.value.replace(",", "., ") + ".",
            "endings": mark.value,
        },
    }
    fill(body, **settings.get(mark.name, {}))
    if mark.name in SLUR_STARTS and mark.side:
        add(body, "up", "up" if mark.side == "above" else "down")
    start, end = (etree.Element("Spanner", type=str(body.tag)) for _ in range(2))
    span = Span(start, end, _HOLDERS.get(str(body.tag), ""))
    span.start.append(body)
    return span
