"""Notes with no head, heads with no note, and notes on the wrong step."""

from collections.abc import Iterator

from scorewright.core.notation.marks import find_mark
from scorewright.core.notation.pitch import ACCIDENTALS, STEPS, pitch_name, spell
from scorewright.core.notation.signs import Clef, Key
from scorewright.omr.model.plain_words import note_words, pitch_words
from scorewright.omr.model.symbols import Box
from scorewright.omr.verify.alignment.notes import Overlay, fretted_pitch
from scorewright.omr.verify.alignment.strays import MAX_CHORD_SPREAD_SP, is_under_octave_line
from scorewright.omr.verify.disputes import weighing
from scorewright.omr.verify.disputes.dispute import Dispute, note_dispute
from scorewright.omr.verify.evidence.printed import Cell, PrintedHead
from scorewright.omr.verify.evidence.written import WrittenNote

# Further apart, a lone note and a lone head in one chord are two faults.
MAX_MISREAD_STEPS = 9


def check_heads(overlay: Overlay) -> Iterator[Dispute]:
    heads = list(overlay.lone_heads)
    notes = [note for note in overlay.lone_notes if not _is_written_out_tremolo(overlay, note)]
    # A note that only shares another's head may be the one that was meant for a lone head.
    spare = [note for match in overlay.matches for note in match.notes[_stems(match.heads) :]]
    rivals = [
        (note in spare, abs(overlay.steps_above(note, head)), n, head, note)
        for n, note in enumerate(notes + spare)
        for head in overlay.beside[note.moment]
        if head in heads
    ]
    for is_spare, distance, _, head, note in sorted(rivals, key=lambda rival: rival[:3]):
        if head in heads and note in (*notes, *spare) and (distance <= MAX_MISREAD_STEPS or head.head.fret):
            heads.remove(head)
            (spare if is_spare else notes).remove(note)
            if is_spare:
                certainty = weighing.unwritten_head(overlay.cell_of(head), head, is_in_chord=True)
            else:
                certainty = weighing.wrong_step(head, overlay.steps_above(note, head), note)
            text = f"the plan has {note.note.name}, the page {printed_name(overlay, head, note)}"
            account = _other_step_words(overlay, head, note)
            yield note_dispute(note, head.spot, "notes", "step", certainty, text=text, account=account)
    for note in notes:
        cell, box = expected_box(overlay, note)
        text = f"the plan has {note.note.name}, which is not on the page"
        certainty = weighing.no_head(cell, box, note, has_column=bool(overlay.beside[note.moment]))
        account = f"the score has {note_words(note.note)}, which is not on the page"
        yield note_dispute(note, cell.page.spot(box), "notes", "extra", certainty, text=text, account=account)
    yield from (_unwritten(overlay, head) for head in heads)
    if overlay.is_exact:
        yield from _lost_voices(overlay)


def _other_step_words(overlay: Overlay, head: PrintedHead, note: WrittenNote) -> str:
    steps = overlay.steps_above(note, head)
    way = "lower" if steps > 0 else "higher"
    if note.note.drum:
        return f"the page has a note {way} on the staff than the score's {note.note.drum.name}"
    if abs(steps) == 7 and not head.head.fret:
        return f"the page has {_printed_words(overlay, head, note)} an octave {way} than the score"
    return f"the page has {_printed_words(overlay, head, note)}, the score {note_words(note.note)}"


def _stems(heads: list[PrintedHead]) -> int:
    return sum(len(head.chords) for head in heads)


def _is_written_out_tremolo(overlay: Overlay, note: WrittenNote) -> bool:
    return any(
        other.height == note.height
        and (other.home, other.voice) == (note.home, note.voice)
        and other.event.onset < note.event.onset < other.event.onset + chord.printed_length
        and find_mark(chord.marks, "trem")
        for match in overlay.matches
        for other in match.notes
        for chord in match.heads[0].chords
    )


def _unwritten(overlay: Overlay, head: PrintedHead) -> Dispute:
    x = overlay.along(head)
    near = min(overlay.matches, key=lambda match: abs(overlay.along(match.heads[0]) - x), default=None)
    note = near.notes[0] if near else next(iter(overlay.notes), None)
    label, place = "", ""
    if near and note:
        side = "after" if x > overlay.along(near.heads[0]) else "before"
        label = f"{'with' if head in overlay.beside[note.moment] else side} {note.label}"
        place = f"{note.place_words}: " if head in overlay.beside[note.moment] else f"{side} {note.place_words}: "
    bar, staff = note.place if note else (overlay.bars[0].number, overlay.staves[0])
    text = f"the page has {printed_name(overlay, head, note)}, which the plan lacks"
    is_in_chord = any(abs(match.heads[0].x - head.x) < MAX_CHORD_SPREAD_SP for match in overlay.matches)
    certainty = weighing.unwritten_head(overlay.cell_of(head), head, is_in_chord)
    if not overlay.is_exact and not is_in_chord and not _has_time_for(overlay, head):
        certainty = min(certainty, weighing.OPEN)
    account = f"{place}the page has {_printed_words(overlay, head, note)}, which the score lacks"
    return Dispute(bar, staff, "notes", "missing", text, certainty, label, [head.spot], account=account)


def _has_time_for(overlay: Overlay, head: PrintedHead) -> bool:
    """Whether the bar has room for an extra head. If the rest is as printed and fills it, the head is a false one."""
    events = [e for bar in overlay.bars for s in overlay.staves for voice in bar.staves[s].voices for e in voice]
    differs = any(
        all(chord.printed_length < note.event.length for each in match.heads for chord in each.chords)
        for match in overlay.matches
        for note in match.notes
    )
    more_rests = sum(not event.notes for event in events) > sum(len(cell.rests) for cell in overlay.cells)
    is_alone = len(overlay.lone_heads) == 1 and not overlay.lone_notes and bool(overlay.matches)
    return differs or more_rests or not is_alone or head.chords[0].is_small


def _lost_voices(overlay: Overlay) -> Iterator[Dispute]:
    for match in overlay.matches:
        note, head = match.notes[0], match.heads[0]
        leans = {chord.lean for chord in head.chords}
        if len(match.notes) == 1 and leans >= {1, -1} and not overlay.lone_notes:
            text = f"{note.note.name} has two stems on the page, and the plan has it in one voice"
            account = f"{note_words(note.note)} has two stems on the page, and the score has it in one voice"
            yield note_dispute(note, head.spot, "notes", "voice", 1.0, text=text, account=account)


def printed_alter(overlay: Overlay, head: PrintedHead, letter: str, key: Key) -> float:
    """The head's alteration, by its own accidental, the earlier ones in the bar, or the key."""
    x = overlay.along(head)
    before = [
        other
        for cell in overlay.cells
        for other in cell.heads
        if other.step == head.step and other.head.accidental and overlay.along(other) <= x
    ]
    sign = head.head.accidental or (before[-1].head.accidental if before else "")
    return ACCIDENTALS[sign][0] if sign else key.alters[letter]


def printed_name(overlay: Overlay, head: PrintedHead, like: WrittenNote | None) -> str:
    if head.head.fret:
        string, fret = head.head.fret
        pitch = f" ({pitch_name(*spell(fretted_pitch(overlay.notes, head)))})" if like else ""
        return f"fret {fret} of string {string}{pitch}"
    return pitch_name(*_printed_pitch(overlay, head, like))


def _printed_words(overlay: Overlay, head: PrintedHead, like: WrittenNote | None) -> str:
    if head.head.fret:
        string, fret = head.head.fret
        return f"fret {fret} of string {string}"
    if like and like.note.drum:
        return "a note"
    step, alter, _ = _printed_pitch(overlay, head, like)
    return pitch_words(step, alter)


def _printed_pitch(overlay: Overlay, head: PrintedHead, like: WrittenNote | None) -> tuple[str, float, int]:
    """The head's letter, alteration and octave, under the clef and key of the note `like`."""
    clef = (head.clef if overlay.follows_page_clef or not like else like.clef) or Clef("G", 2)
    octave, letter = divmod(clef.middle_step + head.step, 7)
    alter = printed_alter(overlay, head, STEPS[letter], like.key if like else Key(head.fifths or 0))
    return STEPS[letter], alter, octave + (like.note.shift if like else is_under_octave_line(head))


def expected_box(overlay: Overlay, note: WrittenNote) -> tuple[Cell, Box]:
    """The stretch of the note's step in which its head should lie."""
    if heads := overlay.beside[note.moment]:
        cell = overlay.cell_of(heads[0])
        left, right = min(head.box.left for head in heads), max(head.box.right for head in heads)
    else:
        earlier = [head for moment, each in overlay.beside.items() if moment < note.moment for head in each]
        later = [head for moment, each in overlay.beside.items() if moment > note.moment for head in each]
        cell = overlay.cell_of(earlier[-1]) if earlier else overlay.cells[0]
        left = earlier[-1].box.right if earlier else max(cell.left, cell.row.system.header_right)
        right = later[0].box.left if later and overlay.cell_of(later[0]) is cell else cell.right
    y = cell.row.box.y - note.step * cell.row.space / 2 if not cell.row.is_tablature else cell.row.box.y
    return cell, Box(min(left, right), y - 0.5, max(left, right), y + 0.5)
