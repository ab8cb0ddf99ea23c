"""Spanners that MuseScore 3's import drops: slurs and ties between voices, a trill on one note, some lines."""

from lxml import etree

from scorewright.core.score.model import Event, Note, Part, Score
from scorewright.core.score.spans import SLUR_STARTS
from scorewright.editor.building.mscx import paired_voices
from scorewright.editor.mscx.context import StaffContext
from scorewright.editor.mscx.spanners import Place, Span, join
from scorewright.editor.mscx.walk import Element, add, insert_at, remove
from scorewright.editor.mscx.write_chords import by_pitch
from scorewright.editor.mscx.write_spans import new_span, wanted_lines

# An element, and where MuseScore has put it.
_Anchor = tuple[Element, Place]


def restore_links(score: Score, part: Part, measures: list[list[Element]]) -> None:
    anchors: dict[Event, _Anchor] = {}
    for index, bar in enumerate(score.bars):
        for _, voice, paired in paired_voices(measures, part, bar):
            staff = next(staff for staff in part.staves if voice.getparent() is measures[staff][index])
            number = measures[staff][index].findall("voice").index(voice)
            anchors |= {event: (element, Place(staff, number, index, event.onset)) for event, element in paired.items()}
    _restore_slurs(anchors)
    _restore_ties(anchors)


def restore_lines(score: Score, part: Part, measures: list[list[Element]], saved: dict[Element, Place]) -> None:
    """`saved` has the places of the file's spanners. An 8va line is not added, as its notes would have to move."""
    starts = {
        (spanner.get("type"), place.staff, place.bar, place.time)
        for spanner, place in saved.items()
        if len(spanner) > 1
    }
    for wanted in sorted(wanted_lines(score, part)):
        span = new_span(wanted, StaffContext(3, part, wanted.start.staff, part.instrument.transposition))
        if span.kind != "Ottava" and (span.kind, wanted.start.staff, *wanted.start[2:4]) not in starts:
            for spanner, place in zip(span, wanted[1:], strict=True):
                insert_at(measures[place.staff][place.bar], place.time, spanner)
            join(span, wanted.start, wanted.end)


def _restore_slurs(anchors: dict[Event, _Anchor]) -> None:
    ends = {mark.value: anchor for event, anchor in anchors.items() for mark in event.marks if mark.name == "slur-end"}
    for event, start in anchors.items():
        labels = [mark.value for mark in event.marks if mark.name in SLUR_STARTS]
        crossing = [end for label in labels if (end := ends.get(label)) and end[1][:2] != start[1][:2]]
        for end in crossing[: max(0, len(labels) - len(start[0].findall("Spanner/Slur")))]:
            _link("Slur", start, end)


def _restore_ties(anchors: dict[Event, _Anchor]) -> None:
    owners = {note: event for event in anchors for note in event.notes}

    def head(note: Note) -> _Anchor:
        (chord, place), index = anchors[owners[note]], by_pitch(owners[note]).index(note)
        return chord.findall("Note")[index], place._replace(note=index)

    for note in owners:
        if note.tied_from is None or note.tied_from not in owners:
            continue
        start, end = head(note.tied_from), head(note)
        if start[0].find("Spanner[Tie]/next") is None and end[0].find("Spanner[@type='Tie']/prev") is None:
            for open_tie in start[0].findall("Spanner[Tie]"):
                remove(open_tie)
            _link("Tie", start, end)


def _link(kind: str, start: _Anchor, end: _Anchor) -> None:
    span = Span(etree.Element("Spanner", type=kind), etree.Element("Spanner", type=kind))
    add(span.start, kind)
    start[0].insert(0, span.start)
    end[0].insert(0, span.end)
    join(span, start[1], end[1])
