"""MSCX spanners as a score's slurs, ties, lines and endings."""

from dataclasses import dataclass, field
from html import unescape

from scorewright.core.musicxml.reading.lines import LineEnd
from scorewright.core.notation.jumps import volta_numbers
from scorewright.core.notation.marks import LINE_ENDS, LONE_PEDAL, OCTAVE_SHIFTS, Mark
from scorewright.core.score.model import Event, Note, Score
from scorewright.editor.mscx.elements.spanners import Place, Span
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.reading.context import StaffContext
from scorewright.editor.mscx.reading.marks import with_side
from scorewright.editor.mscx.reading.unread import Unread

_SOLID = ("1", "solid")


@dataclass
class SpanReader:
    score: Score
    # By their `<Chord>`, `<Rest>` and `<Note>` elements.
    events: dict[Element, Event]
    notes: dict[Element, Note]
    unread: list[Unread]
    line_ends: list[LineEnd] = field(default_factory=list)
    count: int = 0

    def read(self, span: Span, start: Place, end: Place, context: StaffContext) -> None:
        self.count += 1
        body = span.start.find(span.kind)
        if body is None or not self._read(
            span, body, start, end if span.kind == "Slur" else closed_end(self.score, end), context
        ):
            self.unread.append(
                Unread(f"a {span.kind}", start.bar + 1, start.staff, span.start if body is None else body)
            )

    def _read(self, span: Span, body: Element, start: Place, end: Place, context: StaffContext) -> bool:
        owners = span.start.getparent(), span.end.getparent()
        if span.kind == "Slur":
            first, last = (self.events.get(owner) if owner is not None else None for owner in owners)
            if first and last and start.grace < 0 <= end.grace and last.grace != "after" and start[:4] == end[:4]:
                # Drawn from a note back to its own grace note.
                first, last = last, first
            if first and last:
                first.marks.append(
                    Mark("slur" if body.findtext("lineType", "0") == "0" else "dashed-slur", str(self.count))
                )
                last.marks.append(Mark("slur-end", str(self.count)))
            return bool(first and last)
        if span.kind in ("Tie", "Glissando"):
            return self._join_notes(span, body)
        if span.holder:
            return False
        if span.kind == "Volta":
            for bar in self.score.bars[start.bar : end.bar + 1]:
                bar.volta = ",".join(map(str, volta_numbers(body.findtext("endings", "")) or [1]))
            return True
        if span.kind == "Trill":
            return self._trill(start, end)
        if mark := _line(body, context):
            for place, end_mark in ((start, mark), (end, Mark(LINE_ENDS[mark.name]))):
                self.line_ends.append(LineEnd(place.bar + 1, place.time, start.staff, end_mark, str(self.count)))
        return mark is not None

    def _join_notes(self, span: Span, body: Element) -> bool:
        first, last = (self.notes.get(owner) if (owner := end.getparent()) is not None else None for end in span)
        if first and last and span.kind == "Tie":
            first.tie, last.tied_from = True, first
        elif first:
            first.marks.append(Mark("gliss" if body.findtext("subtype") == "1" else "slide"))
        return bool(first and last)

    def _trill(self, start: Place, end: Place) -> bool:
        def voice(place: Place) -> list[Event]:
            voices = self.score.bars[place.bar].staves[start.staff].voices
            return [event for event in (voices[start.voice] if start.voice < len(voices) else []) if not event.grace]

        first = next((event for event in voice(start) if event.onset == start.time), None)
        last = next((event for event in reversed(voice(end)) if event.onset < end.time), None)
        if first:
            first.marks.append(Mark("trill-line"))
        if first and last and last is not first:
            last.marks.append(Mark("trill-end"))
        return first is not None


def closed_end(score: Score, end: Place) -> Place:
    """A line that ends at a barline ends with the bar before it."""
    return end._replace(bar=end.bar - 1, time=score.bars[end.bar - 1].length) if end.bar and not end.time else end


def _line(body: Element, context: StaffContext) -> Mark | None:
    subtype, words = body.findtext("subtype", "0"), unescape(body.findtext("beginText", "")).strip()
    if body.tag == "HairPin" and subtype in ("0", "1"):
        return with_side(Mark("<>"[int(subtype)]), body, "below", context)
    if body.tag == "HairPin":
        return with_side(Mark("dashes", words or ("cresc." if subtype == "2" else "dim.")), body, "below", context)
    if body.tag in ("TextLine", "GradualTempoChange"):
        is_solid = body.tag == "TextLine" and body.findtext("lineStyle", "1") in _SOLID
        return with_side(Mark("bracket" if is_solid else "dashes", words), body, "above", context)
    if body.tag == "Ottava":
        return Mark(subtype if subtype in OCTAVE_SHIFTS else "8va")
    if body.tag != "Pedal":
        return None
    # Where the line is unseen, MuseScore 4 ends it with a star unasked.
    release = body.findtext("endText", "*" if context.version >= 4 else "")
    is_alone = body.findtext("lineVisible") == "0" and not release
    return Mark("ped", LONE_PEDAL if is_alone else "")
