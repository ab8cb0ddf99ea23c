"""Giving a copy from another staff the pitches of its source, whatever the keys, transpositions and 8va lines."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.language.parser import parse_voice
from scorewright.core.notation.pitch import SIGN_FOR_ALTER
from scorewright.core.notation.signs import parse_key
from scorewright.core.plan.measuring import measure
from scorewright.core.plan.staff_texts import Copy, StaffTexts
from scorewright.core.rules.accidentals import add_needed_accidentals, courtesy_notes, resolve_pitches
from scorewright.core.rules.boundaries import opening_signs
from scorewright.core.rules.frets_and_drums import drop_tablature_accidentals
from scorewright.core.rules.instrument_changes import instrument_changes
from scorewright.core.rules.spans import REACH_BARS, direction_order
from scorewright.core.rules.ties import link_ties
from scorewright.core.rules.transposing import move_note, moved_mark
from scorewright.core.score.model import Direction, Event, Note, Part, Score

# Gives the transposition at a bar's number and a staff, which counts from 0.
TranspositionAt = Callable[[int, int], Transposition]
# A tie may carry a copy's accidental into a note that is copied in its turn.
_MOST_ROUNDS = 4


def with_sources(bars: Iterable[int], staff_texts: StaffTexts) -> set[int]:
    """`bars`, and the bars that the pitches of their copies depend on."""
    found = set(bars)
    for copy in reversed(staff_texts.copies):
        if copy.bar in found and copy.source_bar != copy.bar:
            found.update(range(copy.source_bar - REACH_BARS, copy.source_bar + REACH_BARS + 1))
    return found


def keep_copied_pitches(score: Score, staff_texts: StaffTexts, transposition_at: TranspositionAt | None = None) -> None:
    """Call this once every part's pitches are resolved. By default the score's instruments tell the transpositions."""
    copies = [copy for copy in staff_texts.copies if _is_built(score, copy)]
    parts = [part for part in score.parts for _ in part.staves]
    sources = {parts[copy.source_staff].id: parts[copy.source_staff] for copy in copies}
    targets = {parts[copy.staff].id: parts[copy.staff] for copy in copies}
    courtesies = {note for part in sources.values() for note in courtesy_notes(score, part)}
    notes: list[tuple[Note, Note, Transposition]] = []
    for copy, interval in _intervals(score, copies, transposition_at or _transpositions(score, parts)):
        _move_chord_symbols(score, copy, interval)
        tunings = {(parts[n].is_tablature(n), parts[n].instrument.strings) for n in (copy.staff, copy.source_staff)}
        for event, model in _copied_events(score, copy):
            notes += [(note, source, interval) for note, source in zip(event.notes, model.notes, strict=True)]
            if len(tunings) > 1:
                _drop_frets(event)
    asked_for = {note for note, source, _ in notes if note.enclosure or (source in courtesies and note.accidental)}
    _move_notes(score, notes, targets.values())
    for note, _, _ in notes:
        if note not in asked_for:
            note.accidental = ""
    for part in targets.values():
        add_needed_accidentals(score, part)
        drop_tablature_accidentals(part, score.events(part))


def _is_built(score: Score, copy: Copy) -> bool:
    places = (copy.bar, copy.staff), (copy.source_bar, copy.source_staff)
    return all(score.bars[number - 1].staves[staff].known for number, staff in places)


def _move_notes(score: Score, notes: list[tuple[Note, Note, Transposition]], targets: Iterable[Part]) -> None:
    """Each copied note gets an accidental, so that it keeps its pitch while the notes around it are read again."""
    for _ in range(_MOST_ROUNDS):
        taken = []
        for note, source, interval in notes:
            taken.append(source.alter)
            note.step, note.octave, note.alter = source.step, source.octave, source.alter
            move_note(note, interval)
            note.accidental = SIGN_FOR_ALTER[note.alter]
        for part in targets:
            events = score.events(part)
            for note in (note for placed in events for note in placed.event.notes):
                note.tied_from = None
            link_ties(score, part, events)
            resolve_pitches(score, part)
        if taken == [source.alter for _, source, _ in notes]:
            return


def _transpositions(score: Score, parts: list[Part]) -> TranspositionAt:
    changes = cache(lambda staff: instrument_changes(score, parts[staff]))

    def at(bar: int, staff: int) -> Transposition:
        earlier = [instrument for number, instrument in changes(staff).items() if number <= bar]
        return [parts[staff].instrument, *earlier][-1].transposition

    return at


def _intervals(
    score: Score, copies: list[Copy], transposition_at: TranspositionAt
) -> Iterator[tuple[Copy, Transposition]]:
    """Each copy, with the interval from its source's written pitch to its own."""
    keys = cache(lambda staff: [parse_key(key).fifths for _, key in opening_signs(score, staff)])
    for copy in copies:
        if not copy.transposes:
            yield copy, Transposition()
            continue
        source, own = transposition_at(copy.source_bar, copy.source_staff), transposition_at(copy.bar, copy.staff)
        steps, semitones = source.diatonic - own.diatonic, source.chromatic - own.chromatic
        moved_key = keys(copy.source_staff)[copy.source_bar - 1] + Transposition(steps, semitones).fifths
        # The copy's staff may have A flat major where the interval leads to G sharp major.
        steps += {12: 1, -12: -1}.get(moved_key - keys(copy.staff)[copy.bar - 1], 0)
        yield copy, Transposition(steps, semitones)


def _copied_events(score: Score, copy: Copy) -> Iterator[tuple[Event, Event]]:
    """Pairs each event of the copy with the event that it was copied from."""
    bar, source = score.bars[copy.bar - 1], score.bars[copy.source_bar - 1].staves[copy.source_staff]
    # A text of marks alone makes no voice.
    texts = (
        voice for voice in copy.voices if not voice.text.strip() or measure(voice.text, bar.metre.beat, {}).has_events
    )
    for voice, events, models in zip(texts, bar.staves[copy.staff].voices, source.voices, strict=False):
        if voice.takes_pitches:
            yield from zip(events, models, strict=True)


def _move_chord_symbols(score: Score, copy: Copy, interval: Transposition) -> None:
    bar, source = score.bars[copy.bar - 1], score.bars[copy.source_bar - 1].staves[copy.source_staff]
    names = ("chord", "diagram")
    texts = (v.text for v in copy.voices if not v.notes_only and any(f"!{name}" in v.text for name in names))
    marks = (direction for text in texts for direction in parse_voice(text, bar.metre.beat).directions)
    if typed := {(onset, mark.name) for onset, mark in marks if mark.name in names}:
        directions = bar.staves[copy.staff].directions
        directions[:] = [each for each in directions if (each.onset, each.mark.name) not in typed]
        directions += [Direction(onset, moved_mark(m, interval)) for onset, m in source.directions if m.name in names]
        directions.sort(key=direction_order)


def _drop_frets(event: Event) -> None:
    for marks in (event.marks, *(note.marks for note in event.notes)):
        marks[:] = [mark for mark in marks if mark.name not in ("string", "fret")]
