"""Each note's value and dots against its head, flags and beams, and the printed rests against the plan's."""

from collections.abc import Iterator
from math import inf

from scorewright.core.score.marks import find_mark
from scorewright.core.score.model import Event
from scorewright.omr.assemble.model import Chord
from scorewright.omr.verify import weighing
from scorewright.omr.verify.disputes import Dispute
from scorewright.omr.verify.note_alignment import Overlay

# A reading that the assembler ranks this near to its first is as good.
MAX_OTHER_COST = 0.6
# A rest this near to a note's column may sound with it.
SAME_COLUMN_SP = 1.6


def check_values(overlay: Overlay) -> Iterator[Dispute]:
    if overlay.cells[0].row.is_tablature:
        return
    disputes: dict[Event, Dispute | None] = {}
    for match in overlay.matches:
        chords = [(head, chord) for head in match.heads for chord in head.chords]
        readings = {reading for _, chord in chords for reading in _readings(chord)}
        # With fewer stems than voices, the head shows the value of only one of them.
        is_shared = len(chords) < len(match.notes) and any(
            (n.event.value, n.event.dots) in readings for n in match.notes
        )
        for note in match.notes:
            event = note.event
            is_spelt_out = any(find_mark(c.marks, "trem") for _, c in chords) and not find_mark(event.marks, "trem")
            if event.grace or is_shared or is_spelt_out or (event.value, event.dots) in readings:
                disputes[event] = None
            elif event not in disputes:
                head, chord = min(chords, key=lambda pair: (pair[1].value != event.value, pair[1].dots != event.dots))
                cause = "dot" if chord.value == event.value else "value"
                certainty = (weighing.other_dots if cause == "dot" else weighing.other_value)(head, chord, note)
                name = note.note.name
                text = f"the plan has {name}/{_value(event)}, the page {name}/{_value(chord)}"
                disputes[event] = Dispute(
                    *note.place, "notes", cause, text, certainty, note.label, [head.spot], [note.note]
                )
    yield from filter(None, disputes.values())


def _readings(chord: Chord) -> list[tuple[str, int]]:
    others = ((value, dots) for value, dots, cost in chord.other_values if cost <= MAX_OTHER_COST)
    return [(chord.value, chord.dots), *others]


def _value(of: Event | Chord) -> str:
    return f"{of.value}{'.' * of.dots}"


def check_rests(overlay: Overlay, near: list[Overlay]) -> Iterator[Dispute]:
    """A printed rest needs one in the plan between the same notes, on this staff or one `near` it."""
    if overlay.lone_notes or overlay.lone_heads or not overlay.matches or len(overlay.bars) > 1:
        return
    bar, staff = overlay.bars[0], overlay.staves[0]
    has_voices = len(overlay.staves) > 1 or len(bar.staves[staff].voices) > 1
    for cell in overlay.cells:
        columns = [(m.heads[0].x, m.notes[0].event) for m in overlay.matches if overlay.cell_of(m.heads[0]) is cell]
        for rest in cell.rests:
            low = max((e.onset for x, e in columns if x < rest.x - SAME_COLUMN_SP), default=-1)
            high = min((e.onset for x, e in columns if x > rest.x + SAME_COLUMN_SP), default=inf)
            is_inside = not cell.row.distance(rest.box.y)
            staves = [each for other in ([overlay] if is_inside and not has_voices else near) for each in other.staves]
            events = (event for each in staves for voice in bar.staves[each].voices for event in voice)
            if rest.value in ("1", "breve", "long") or any(not e.notes and low <= e.onset <= high for e in events):
                continue
            is_alone = is_inside and not has_voices and all(abs(x - rest.x) > SAME_COLUMN_SP for x, _ in columns)
            text = f"the page has a rest, r/{_value(rest)}, where the plan has none"
            certainty = weighing.unwritten_rest(cell, rest)
            spots = [cell.page.spot(rest.box)]
            yield Dispute(bar.number, staff, "notes" if is_alone else "marks", "rest", text, certainty, spots=spots)
