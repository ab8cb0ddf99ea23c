"""Bringing an MSCX's spanners into line with a changed score."""

from collections.abc import Callable

from scorewright.editor.mscx.read import Reading
from scorewright.editor.mscx.read_spans import closed_end
from scorewright.editor.mscx.spanners import ON_CHORDS, ON_NOTES, Place, Span, attach, find_spans, places_of
from scorewright.editor.mscx.walk import Element, remove
from scorewright.editor.mscx.write_spans import Wanted, new_span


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
                attach(span, ends, present, reading.measures)

    return relink


def _saved_as(wanted: Wanted, standing: dict[Span, tuple[Place, Place]], reading: Reading) -> Span | None:
    """Reading may have cut a line short or moved it to the part's other staff, so the closest is taken."""
    kind = new_span(wanted, reading.contexts[wanted.start.staff][wanted.start.bar]).kind
    kinds = ("TextLine", "HairPin", "GradualTempoChange") if wanted.mark.name == "dashes" else (kind,)
    staves = reading.contexts[wanted.start.staff][0].part.staves

    def likeness(span: Span) -> tuple[bool, ...]:
        start, end = standing[span]
        closed = end if span.kind in (*ON_CHORDS, *ON_NOTES) else closed_end(reading.score, end)
        return span.kind == kind, start.staff == wanted.start.staff, start == wanted.start, closed[2:] == wanted.end[2:]

    alike = [
        s
        for s, (start, _) in standing.items()
        if start[2:] == wanted.start[2:] and s.kind in kinds and start.staff in staves
    ]
    return max(alike, key=likeness, default=None)
