"""Each note's value and dots against its head, flags and beams, and the printed rests against the plan's."""

from collections.abc import Iterator
from math import inf

from scorewright.core.score.marks import find_mark
from scorewright.core.score.model import Event
from scorewright.core.score.time import Ticks, value_length
from scorewright.omr.assemble.model import Chord
from scorewright.omr.verify import weighing
from scorewright.omr.verify.disputes import Dispute
from scorewright.omr.verify.note_alignment import Overlay
from scorewright.omr.verify.written import WrittenNote

# A reading that the assembler ranks this near to its first is as good.
MAX_OTHER_COST = 0.6
# On a scan, of values that differ from the plan's and still fill the same time.
BALANCED = 0.7
# A rest this near to a note's column may sound with it.
SAME_COLUMN_SP = 1.6


def check_values(overlay: Overlay) -> Iterator[Dispute]:
    if overlay.cells[0].row.is_tablature:
        return
    disputes: dict[Event, Dispute | None] = {}
    # By how much each disputed note is printed longer.
    surplus: dict[WrittenNote, Ticks] = {}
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
                certainty = weighing.other_value(head, chord, note)
                surplus[note] = value_length(chord.value, chord.dots) - value_length(event.value, event.dots)
                name = note.note.name
                text = f"the plan has {name}/{_value(event)}, the page {name}/{_value(chord)}"
                disputes[event] = Dispute(
                    *note.place, "notes", cause, text, certainty, note.label, [head.spot], [note.note]
                )
    for note in surplus:
        if dispute := disputes[note.event]:
            if not overlay.is_exact:
                own = {n: ticks for n, ticks in surplus.items() if disputes[n.event] and _voice(n) is _voice(note)}
                dispute.certainty = _by_the_bar(dispute.certainty, note, own, overlay)
            yield dispute


def _voice(note: WrittenNote) -> list[Event]:
    return note.bar.staves[note.home].voices[note.voice]


def _by_the_bar(certainty: float, note: WrittenNote, surplus: dict[WrittenNote, Ticks], overlay: Overlay) -> float:
    """The plan's voice adds up, so a true difference leaves room for itself: a detector's slip seldom does."""
    if len(surplus) > 1 and not sum(surplus.values()):
        return max(certainty, BALANCED)
    voice, event = _voice(note), note.event
    after = voice[voice.index(event) + 1 :][:1]
    if surplus[note] > 0:
        has_room = not after[0].notes or after[0].onset > event.end if after else event.end < note.bar.length
        rests = [rest for cell in overlay.cells for rest in cell.rests]
        has_room &= not after or sum(not each.notes for each in voice) > len(rests) or bool(after[0].notes)
    else:
        has_room = not after and len(note.bar.staves[note.home].voices) > 1 and event.dots > 0
    return certainty if has_room else min(certainty, weighing.REFUTED)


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
