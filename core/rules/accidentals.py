"""Pitches from printed accidentals, and printed accidentals from pitches, by the rules of key, bar and tie."""

from collections.abc import Callable
from itertools import groupby
from operator import itemgetter

from scorewright.core.notation.pitch import ACCIDENTALS, SIGN_FOR_ALTER
from scorewright.core.notation.signs import Key, parse_key
from scorewright.core.score.model import Bar, Note, Part, Score

# The alteration in force on each line or space where the bar has printed an accidental.
_InForce = dict[tuple[str, int], float]


def resolve_pitches(score: Score, part: Part) -> None:
    """Give each note the alteration that a player would."""
    _walk(score, part, _resolve)


def add_needed_accidentals(score: Score, part: Part) -> None:
    """Print an accidental wherever a player would otherwise read another pitch."""
    _walk(score, part, _spell)


def courtesy_notes(score: Score, part: Part) -> set[Note]:
    """The notes whose printed accidental a player would not need."""
    found: set[Note] = set()

    def collect(notes: list[Note], in_force: _InForce, key: Key) -> None:
        if printed := [note for note in notes if note.accidental]:
            # Where two voices print the same one, either would do, so neither is needed.
            names = [note.name for note in printed]
            found.update(n for n in printed if _implied(n, in_force, key) == n.alter or names.count(n.name) > 1)
        in_force.update({(note.step, note.octave - note.shift): note.alter for note in notes if not note.tied_from})

    _walk(score, part, collect)
    return found


def drop_needed_accidentals(score: Score, part: Part) -> None:
    """Remove all but the courtesy accidentals, so that they can be worked out again in another key or place."""
    courtesies = courtesy_notes(score, part)
    for placed in score.events(part):
        for note in placed.event.notes:
            if note.accidental and not note.enclosure and note not in courtesies and len(set(note.accidental)) == 1:
                note.accidental = ""


def _resolve(notes: list[Note], in_force: _InForce, key: Key) -> None:
    for note in notes:
        if note.accidental:
            in_force[note.step, note.octave - note.shift] = note.alter = ACCIDENTALS[note.accidental][0]
            if note.tied_from and note.tied_from.alter != note.alter:
                note.tied_from = None
    for note in notes:
        if not note.accidental:
            note.alter = _implied(note, in_force, key)


def _spell(notes: list[Note], in_force: _InForce, key: Key) -> None:
    # An accidental also binds the other voices' notes at that moment, so adding one may call for another.
    while True:
        in_force.update({(note.step, note.octave - note.shift): note.alter for note in notes if note.accidental})
        misread = [note for note in notes if not note.accidental and _implied(note, in_force, key) != note.alter]
        if not misread:
            return
        misread[0].accidental = SIGN_FOR_ALTER[misread[0].alter]


def _implied(note: Note, in_force: _InForce, key: Key) -> float:
    if note.tied_from:
        return note.tied_from.alter
    return in_force.get((note.step, note.octave - note.shift), key.alters[note.step])


def _walk(score: Score, part: Part, settle: Callable[[list[Note], _InForce, Key], None]) -> None:
    keys = dict.fromkeys(part.staves, Key())
    for bar in score.busy_bars:
        if not any(bar.staves[staff].directions or bar.staves[staff].has_notes for staff in part.staves):
            continue
        changes = {staff: [d for d in bar.staves[staff].directions if d.mark.name == "key"] for staff in part.staves}
        in_force: dict[int, _InForce] = {staff: {} for staff in part.staves}
        for (onset, _, staff), together in groupby(_in_time_order(bar, part), key=itemgetter(0)):
            while changes[staff] and changes[staff][0].onset <= onset:
                keys[staff], in_force[staff] = parse_key(changes[staff].pop(0).mark.value), {}
            settle([note for _, note in together], in_force[staff], keys[staff])
        keys |= {staff: parse_key(rest[-1].mark.value) for staff, rest in changes.items() if rest}


def _in_time_order(bar: Bar, part: Part) -> list[tuple[tuple[int, int, int], Note]]:
    """Each note with its sort key: onset, place among that onset's grace notes, and the staff it is drawn on."""
    notes = []
    for home in part.staves:
        for events in bar.staves[home].voices:
            for position, event in enumerate(events):
                rank = position - len(events) if event.grace else 0
                for note in event.notes:
                    notes.append(((event.onset, rank, part.staff_of(note, home)), note))
    notes.sort(key=itemgetter(0))
    return notes
