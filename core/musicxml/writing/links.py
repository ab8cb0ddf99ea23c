"""What one note's MusicXML must say about others: slur numbers, and where ties, glissandi and trill lines arrive."""

from dataclasses import dataclass, field

from scorewright.core.notation.marks import MARKS
from scorewright.core.score.model import Event, Note, Part, Score

_SLUR_NUMBERS = [str(n) for n in range(1, 17)]


@dataclass
class Links:
    slur_numbers: dict[str, str] = field(default_factory=dict)
    tied: set[Note] = field(default_factory=set)
    # The tag of the glissando or slide that ends at an event.
    arrivals: dict[Event, str] = field(default_factory=dict)
    # Trill lines with no end of their own, which last for their note.
    short_trills: set[Event] = field(default_factory=set)


def find_links(score: Score, part: Part) -> Links:
    links = Links()
    open_slurs: dict[str, str] = {}
    sliding: dict[tuple[int, int], str] = {}
    trilling: dict[int, Event] = {}
    for _, staff, voice, event in score.events(part):
        if sliding and event.notes and (tag := sliding.pop((staff, voice), None)):
            links.arrivals[event] = tag
        marks = event.marks
        for note in event.notes:
            if note.tied_from:
                links.tied.add(note.tied_from)
            if note.marks:
                marks = marks + note.marks
        # A number is free again only after this note, since a reader may meet a stop before its start.
        closed = []
        for mark in marks:
            kind = MARKS[mark.name]
            if kind.tag == "slur" and mark.value in open_slurs:
                closed.append(mark.value)
            elif kind.tag == "slur":
                free = next((n for n in _SLUR_NUMBERS if n not in open_slurs.values()), "16") if open_slurs else "1"
                open_slurs[mark.value] = links.slur_numbers[mark.value] = free
            elif mark.name in ("gliss", "slide"):
                sliding[staff, voice] = kind.tag
            elif mark.name == "trill-line":
                links.short_trills.add(event)
                trilling[staff] = event
            elif mark.name == "trill-end" and staff in trilling:
                links.short_trills.discard(trilling.pop(staff))
        for label in closed:
            del open_slurs[label]
    return links
