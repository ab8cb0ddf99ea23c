"""Each note's value and dots against its head, flags and beams, and the printed rests against the plan's."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from scorewright.core.notation.marks import find_mark
from scorewright.core.notation.time import Ticks, value_length
from scorewright.core.score.model import Event
from scorewright.omr.assemble.common.model import Chord
from scorewright.omr.model.plain_words import note_words, value_words, valued_note_words
from scorewright.omr.verify.alignment.notes import Match, Overlay
from scorewright.omr.verify.disputes import weighing
from scorewright.omr.verify.disputes.dispute import Dispute, Kind, note_dispute
from scorewright.omr.verify.evidence.printed import PrintedHead
from scorewright.omr.verify.evidence.written import WrittenNote

# A reading that the assembler ranks this near to its first is as good.
MAX_OTHER_COST = 0.6
# The certainty, on a scan, of printed values that differ from the plan's and still fill the same time.
BALANCED = 0.7
OTHER_STEM = 0.55
# A rest this near to a note's column may sound with it.
SAME_COLUMN_SP = 1.6
# In a tight bar, the dot of a note is also within reach of one this far before it.
SAME_DOT_SP = 2.0


class _Difference(NamedTuple):
    note: WrittenNote
    head: PrintedHead
    chord: Chord
    # The assembler thinks the plan's value nearly as likely as its own.
    is_slight: bool

    @property
    def surplus(self) -> Ticks:
        """How much longer the note is on the page than in the plan."""
        event = self.note.event
        return value_length(self.chord.value, self.chord.dots) - value_length(event.value, event.dots)


def check_values(overlay: Overlay) -> Iterator[Dispute]:
    # One head that agrees clears its chord.
    by_event: dict[Event, _Difference | None] = {}
    of_heads = []
    for match in overlay.matches:
        for note in match.notes:
            if (found := _difference(overlay, match, note)) is None or note.event not in by_event:
                by_event[note.event] = found
            if found:
                of_heads.append(found)
    yield from _on_other_stems(overlay, [each for each in of_heads if by_event[each.note.event] is None])
    differences = [each for each in by_event.values() if each]
    for each in differences:
        note, head, chord, is_slight = each
        own = [other for other in differences if _voice(other.note) is _voice(note)]
        if _is_balanced(each, own, _rest_surplus(overlay)):
            certainty = 1.0 if overlay.is_exact else BALANCED
        elif is_slight:
            continue
        elif overlay.is_exact or _has_room(each, overlay):
            certainty = weighing.other_value(head, chord, note)
        elif _is_miscounted_beam(each, own):
            certainty = weighing.REFUTED
        else:
            # The plan's voice adds up and the page's would not, so the detector is wrong at least once.
            certainty = weighing.OPEN if sum(not other.is_slight for other in own) > 1 else weighing.REFUTED
        name, cause = note.note.name, "dot" if chord.value == note.event.value else "value"
        text = f"the plan has {name}/{_value(note.event)}, the page {name}/{_value(chord)}"
        printed, written = (valued_note_words(note.note, of.value, of.dots) for of in (chord, note.event))
        account = f"the page has {printed}, the score {written}"
        yield note_dispute(note, head.spot, "notes", cause, certainty, text=text, account=account)


def _on_other_stems(overlay: Overlay, differences: list[_Difference]) -> Iterator[Dispute]:
    """Report heads that the plan gives to the wrong stem where two voices meet."""
    for note, head, chord, _ in differences:
        on_stem = (m for m in overlay.matches if any(chord in each.chords for each in m.heads))
        others = (other for match in on_stem for other in match.notes if other.event is not note.event)
        if mate := next((each for each in others if _value(each.event) == _value(chord)), None):
            text = f"the page has {note.note.name} on the stem of {mate.note.name}/{_value(chord)}, in the other voice"
            certainty = 1.0 if overlay.is_exact else OTHER_STEM
            stem = valued_note_words(mate.note, chord.value, chord.dots)
            account = f"the page has {note_words(note.note)} in the other voice, on the stem of {stem}"
            yield note_dispute(note, head.spot, "notes", "voice", certainty, text=text, account=account)


def _difference(overlay: Overlay, match: Match, note: WrittenNote) -> _Difference | None:
    event, written = note.event, (note.event.value, note.event.dots)
    chords = [(head, chord) for head in match.heads for chord in head.chords]
    # A fret shows no value without a stem, and a half note's stem is hardly told from a quarter's.
    frets = [chord for head, chord in chords if head.head.fret]
    if any(not chord.stem or {chord.value, event.value} == {"2", "4"} for chord in frets):
        return None
    if event.grace or any((chord.value, chord.dots) == written for _, chord in chords):
        return None
    head, chord = min(chords, key=lambda pair: (pair[1].value != event.value, pair[1].dots != event.dots))
    if find_mark(chord.marks, "trem") and not find_mark(event.marks, "trem"):
        return None
    # A dot beside two notes may be either's, but it must be somebody's.
    near = (each for each in overlay.matches if abs(each.heads[0].x - head.x) < SAME_DOT_SP)
    rivals = [*(other for other in overlay.notes if other.moment == note.moment), *(n for m in near for n in m.notes)]
    if chord.dots and not any(other.event.dots for other in rivals):
        is_another_voices = any(other.event.value == chord.value for other in match.notes if other is not note)
        return None if is_another_voices and chord.value != event.value else _Difference(note, head, chord, False)
    # With fewer stems than voices, the head shows the value of only one of them.
    values = {(other.event.value, other.event.dots) for other in match.notes}
    if len(chords) < len(match.notes) and (not overlay.is_exact or (chord.value, chord.dots) in values):
        return None
    others = (each for _, chord in chords for each in chord.other_values)
    return _Difference(note, head, chord, any(each[:2] == written and each[2] <= MAX_OTHER_COST for each in others))


def _voice(note: WrittenNote) -> list[Event]:
    return note.bar.staves[note.home].voices[note.voice]


def _rest_surplus(overlay: Overlay) -> Ticks:
    """How much longer the rests of a staff's only voice are on the page than in the plan."""
    voices = [voice for bar in overlay.bars for staff in overlay.staves for voice in bar.staves[staff].voices]
    if len(voices) != 1:
        return 0
    written = [event for event in voices[0] if not event.notes and event.value and not find_mark(event.marks, "hidden")]
    printed = [rest for cell in overlay.cells for rest in cell.rests]
    return sum(rest.printed_length for rest in printed) - sum(value_length(each.value, each.dots) for each in written)


def _is_balanced(difference: _Difference, in_voice: list[_Difference], rest_surplus: Ticks) -> bool:
    """Whether the printed values fill the plan's time: all of them, this one and its neighbour, or with the rests."""
    neighbours = (other for other in in_voice if abs(other.note.number - difference.note.number) == 1)
    groups = [in_voice, *([difference, other] for other in neighbours)]
    return any(
        sum(each.surplus for each in group) in (0, -rest_surplus) and not all(each.is_slight for each in group)
        for group in groups
    )


def _is_miscounted_beam(difference: _Difference, in_voice: list[_Difference]) -> bool:
    """Whether the voice differs only in that whole beams have a stroke more, or all a stroke less."""
    alike = [each.chord for each in in_voice if each.surplus == difference.surplus and each.chord.beam]
    under_beams = {chord for each in alike for chord in each.beam if chord.value == each.value}
    return len(alike) == len(in_voice) > 1 and under_beams <= set(alike) and not difference.note.event.tuplets


def _has_room(difference: _Difference, overlay: Overlay) -> bool:
    """Whether the voice would still fit its bar with this one value as printed."""
    note, voice = difference.note, _voice(difference.note)
    after = next(iter(voice[voice.index(note.event) + 1 :]), None)
    if difference.surplus < 0:
        return not after and len(note.bar.staves[note.home].voices) > 1 and note.event.dots > 0
    if after and not after.notes:
        return sum(not event.notes for event in voice) > sum(len(cell.rests) for cell in overlay.cells)
    return note.event.end < (after.onset if after else note.bar.length)


def _value(of: Event | Chord) -> str:
    return f"{of.value}{'.' * of.dots}"


def check_rests(overlay: Overlay, near: Sequence[Overlay]) -> Iterator[Dispute]:
    """Report printed rests that the plan lacks between the same notes, on this staff and those `near` it."""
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
            account = f"the page has {value_words(rest.value, rest.dots, 'rest')} where the score has none"
            kind: Kind = "notes" if is_alone else "marks"
            yield Dispute(bar.number, staff, kind, "rest", text, certainty, spots=spots, account=account)
