"""Bringing an MSCX's spanners into line with a changed score."""

from collections.abc import Callable

from scorewright.editor.mscx.read import Reading
from scorewright.editor.mscx.read_spans import closed_end
from scorewright.editor.mscx.spanners import Place, Span, find_spans, join, places_of
from scorewright.editor.mscx.walk import Element, insert_at, remove, timed
from scorewright.editor.mscx.write_spans import Wanted, new_span

_ON_CHORDS, _ON_NOTES = ("Slur",), ("Tie", "Glissando", "GuitarBend")


def prepare_relinking(
    reading: Reading, score_element: Element, gone: set[Wanted], new: set[Wanted]
) -> Callable[[], None]:
    """Call this before bars are spliced, and what it returns afterwards.

    A spanner that the score does not know of, or has not changed, is put back where it was.
    """
    places = places_of(score_element, reading.loaded)
    standing = {span: (places[span.start], places[span.end]) for span in find_spans(places)}
    # One that only moves its end keeps its element, and so its looks.
    freed: dict[tuple[object, ...], Span] = {}
    for wanted in sorted(gone):
        if span := _saved_as(wanted, standing, reading):
            del standing[span]
            freed[wanted.mark, wanted.start] = span
            remove(span.start)
            remove(span.end)
    for wanted in sorted(new):
        span = freed.pop((wanted.mark, wanted.start), None) or new_span(
            wanted, reading.contexts[wanted.start.staff][wanted.start.bar]
        )
        standing[span] = wanted.start, wanted.end

    def relink() -> None:
        present = set(score_element.iter("Spanner"))
        for span, ends in standing.items():
            if span.start not in present or span.end not in present:
                _attach(span, ends, present, reading)

    return relink


def _saved_as(wanted: Wanted, standing: dict[Span, tuple[Place, Place]], reading: Reading) -> Span | None:
    """Reading may have cut a line short or moved it to the part's other staff, so the closest is taken."""
    kind = new_span(wanted, reading.contexts[wanted.start.staff][wanted.start.bar]).kind
    kinds = ("TextLine", "HairPin", "GradualTempoChange") if wanted.mark.name == "dashes" else (kind,)
    staves = reading.contexts[wanted.start.staff][0].part.staves

    def likeness(span: Span) -> tuple[bool, ...]:
        start, end = standing[span]
        closed = end if span.kind in (*_ON_CHORDS, *_ON_NOTES) else closed_end(reading.score, end)
        return span.kind == kind, start.staff == wanted.start.staff, start == wanted.start, closed[2:] == wanted.end[2:]

    alike = [
        s
        for s, (start, _) in standing.items()
        if start[2:] == wanted.start[2:] and s.kind in kinds and start.staff in staves
    ]
    return max(alike, key=likeness, default=None)


def _attach(span: Span, ends: tuple[Place, Place], present: set[Element], reading: Reading) -> None:
    placed = []
    for spanner, place in zip(span, ends, strict=True):
        if spanner in present:
            placed.append(place)
        elif span.kind not in (*_ON_CHORDS, *_ON_NOTES):
            insert_at(reading.measures[place.staff][place.bar], place.time, spanner)
            placed.append(place._replace(voice=0))
        elif (owner := _owner(place, span.kind, reading)) is not None:
            owner.insert(0, spanner)
            placed.append(place)
    if len(placed) == len(span):
        join(span, *placed)
    else:
        remove(span.start)
        remove(span.end)


def _owner(place: Place, kind: str, reading: Reading) -> Element | None:
    voices = reading.measures[place.staff][place.bar].findall("voice")[place.voice : place.voice + 1]
    # The grace notes, and then their main note.
    there = [
        i.element
        for voice in voices
        for i in timed(voice)
        if i.onset == place.time and i.element.tag in ("Chord", "Rest")
    ]
    if not there or place.grace >= len(there) - 1:
        return None
    if kind in _ON_CHORDS:
        return there[place.grace]
    notes = sorted(there[place.grace].iterchildren("Note"), key=lambda note: int(note.findtext("pitch") or 0))
    return notes[place.note] if place.note < len(notes) else None
