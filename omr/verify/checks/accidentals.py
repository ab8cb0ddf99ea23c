"""Accidentals that only one side has. A pitch that merely follows from one of them is not reported again."""

from collections.abc import Container, Iterator

from scorewright.core.notation.pitch import ACCIDENTALS, pitch_name
from scorewright.core.notation.signs import Key
from scorewright.omr.model.plain_words import pitch_words
from scorewright.omr.verify.alignment.notes import Match, Overlay
from scorewright.omr.verify.checks.heads import printed_alter
from scorewright.omr.verify.disputes import weighing
from scorewright.omr.verify.disputes.dispute import Dispute, note_dispute
from scorewright.omr.verify.evidence.printed import PrintedHead
from scorewright.omr.verify.evidence.written import Place, WrittenNote


def check_accidentals(overlay: Overlay, in_other_key: Container[Place]) -> Iterator[Dispute]:
    """Compare accidentals. Where the plan is `in_other_key` than the page, a pitch that suits the page's key passes."""
    if overlay.cells[0].row.is_tablature:
        return
    matches = {note: match for match in overlay.matches for note in match.notes}
    # By bar and height. A tie that brings an accidental into a bar carries it on, in older prints.
    in_force: dict[tuple[int, int], set[float]] = {}
    for note in overlay.notes:
        implied = in_force.get(line := (note.bar.number, note.height), {note.key.alters[note.note.step]})
        if note.note.accidental or note.note.tied_from:
            in_force[line] = {note.note.alter, *(implied if note.note.tied_from else ())}
        if (match := matches.get(note)) and not note.note.drum:
            is_needed = bool(note.note.accidental) and note.note.alter not in implied and not note.note.tied_from
            yield from _check(overlay, match, note, is_needed, note.place in in_other_key)


def _check(overlay: Overlay, match: Match, note: WrittenNote, is_needed: bool, in_other_key: bool) -> Iterator[Dispute]:
    signed = [head for head in match.heads if head.head.accidental]
    alters = {each.note.alter for each in match.notes}
    # Voices that share one head share its accidental.
    if is_shared := len(match.heads) == 1 and len(alters) > 1:
        alters = {note.note.alter}
    for head in signed if is_shared or note is match.notes[0] else ():
        if (alter := ACCIDENTALS[head.head.accidental][0]) not in alters:
            yield _dispute(note, head, alter, "", weighing.other_sign(head, note, _unsigned_beside(overlay, note)))
    if is_needed and not any(ACCIDENTALS[head.head.accidental][0] == note.note.alter for head in signed):
        head = match.heads[0]
        key = Key(head.fifths or 0) if in_other_key else note.key
        alter = printed_alter(overlay, head, note.note.step, key)
        if alter != note.note.alter and (not signed or alter in alters):
            certainty = weighing.no_sign(head, note, overlay.beside[note.moment])
            yield _dispute(note, head, alter, " (it prints no accidental there)", certainty)


def _unsigned_beside(overlay: Overlay, note: WrittenNote) -> list[WrittenNote]:
    """The notes a second from this one that have an accidental in the plan and none on their heads."""
    bare = (match for match in overlay.matches if not any(head.head.accidental for head in match.heads))
    others = (other for match in bare for other in match.notes if other.note.accidental)
    return [other for other in others if other.moment == note.moment and abs(other.height - note.height) == 1]


def _dispute(note: WrittenNote, head: PrintedHead, alter: float, remark: str, certainty: float) -> Dispute:
    text = f"the plan has {note.note.name}, the page {pitch_name(note.note.step, alter, note.note.octave)}{remark}"
    printed, written = (
        pitch_words(note.note.step, each) if each else f"{note.note.step} natural" for each in (alter, note.note.alter)
    )
    account = f"the page has {printed}{remark}, the score {written}"
    return note_dispute(note, head.spot, "notes", "accidental", certainty, text=text, account=account)
