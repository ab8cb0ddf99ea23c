"""Transposition, whole or by range: notes, key signatures and chord symbols.

Where a key would pass seven sharps or flats, or a transposing instrument's six, key and notes are respelt. A tied note
follows the note that it is tied from, even over the edge of the range. A note of a tablature stays on its string if
that has the fret. Microtonal accidentals move by octaves only.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scorewright.core.errors import UsageError
from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.signs import Key
from scorewright.core.notation.time import Ticks
from scorewright.core.ranges import name_bars
from scorewright.editor.mscx.elements import pitches
from scorewright.editor.mscx.elements.harmony import move_diagram
from scorewright.editor.mscx.elements.keys import (
    MAX_SHOWN_FIFTHS,
    MAX_TRANSPOSED_FIFTHS,
    concert_key,
    is_custom,
    key_for_player,
    key_reference,
    printable,
    shown_key,
    write_key,
)
from scorewright.editor.mscx.elements.spanners import Span, find_spans, join, places_of
from scorewright.editor.mscx.elements.staves import Signs, Staff, check_number, chosen, staves_of
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.scores import every_staff
from scorewright.editor.mscx.structure import intervals
from scorewright.editor.mscx.structure.remarks import AboutStaff, Remark, StaffError
from scorewright.editor.mscx.structure.signs import key_signature_at
from scorewright.editor.mscx.structure.stems import FixedStems

Direction = Literal["nearest", "up", "down"]
_MIDI_PITCHES = range(128)
_NOT_MOVED = {"FiguredBass": "the accidentals of figured bass", "Ambitus": "ambitus"}


class _Shift(NamedTuple):
    semitones: int
    # In fifths: of concert spellings, and of those that the staff shows.
    concert: int
    shown: int


@dataclass
class _Move:
    """One transposition: by `interval`, or else by `steps` of the scale."""

    interval: Transposition | None
    steps: int
    bars: range
    moves_keys: bool
    # The signatures of the staff that tells the concert keys, as they were.
    concert_keys: list[tuple[tuple[int, Ticks], int]]
    stems: FixedStems
    # The bars where a note of a tablature had to leave its string.
    restrung: set[int] = field(default_factory=set)
    # The bars with a chord diagram that stayed as it was.
    kept_diagrams: set[int] = field(default_factory=set)

    def shift(self, staff: Staff, key: int, spelling: int, bar: int, onset: Ticks) -> _Shift:
        """`key` and `spelling` are as the staff shows them. Where a key would pass seven signs, all is respelt."""
        interval = self.interval or intervals.along_scale(spelling, key, self.steps)
        fifths = interval.fifths
        if not self.moves_keys or not fifths:
            return _Shift(interval.chromatic, fifths, fifths)
        transposes = bool(staff.shown_above_concert(bar, onset))
        concert = self.concert_key(bar, onset) if transposes else key
        fifths = printable(concert + fifths) - concert
        limit = MAX_TRANSPOSED_FIFTHS if transposes else MAX_SHOWN_FIFTHS
        return _Shift(interval.chromatic, fifths, printable(key + fifths, limit) - key)

    def concert_key(self, bar: int, onset: Ticks) -> int:
        return next(key for place, key in reversed(self.concert_keys) if place <= (bar, onset))


def transpose(
    file: ScoreFile,
    *,
    interval: Transposition | None = None,
    semitones: int | None = None,
    steps: int | None = None,
    to_key: Key | None = None,
    direction: Direction = "nearest",
    bars: tuple[int, int] | None = None,
    staves: Collection[int] | None = None,
    keys: bool | None = None,
) -> list[Remark]:
    """Give one of `interval`, `semitones`, `steps` (within the key) and `to_key` (the first bar's new concert key).

    Key signatures move if `keys`; by default they do for the whole score and for `to_key`.
    """
    if sum(way is not None for way in (interval, semitones, steps, to_key)) != 1:
        raise UsageError("say how far to transpose with exactly one of interval, semitones, steps and to_key")
    if to_key and (to_key.custom or abs(to_key.fifths) > MAX_SHOWN_FIFTHS):
        raise UsageError(f"the key {to_key} has no usual signature; give one of at most 7 sharps or flats")
    with every_staff(file) as every:
        count = len(every[0].measures)
        first, last = (check_number(bar, count, "bar") for bar in bars or (1, count))
        pitched = [staff for staff in chosen(every, staves) if staff.is_pitched]
        if not pitched:
            raise UsageError("percussion is not transposed; name a pitched staff")
        main = staves_of(file)
        if keys is None:
            is_whole = (first, last) == (1, count) and len(pitched) == sum(staff.is_pitched for staff in every)
            keys = is_whole or to_key is not None
        move = _Move(
            interval, steps or 0, range(first, last + 1), keys and steps is None, _concert_keys(main), FixedStems(file)
        )
        key = move.concert_key(first, 0)
        if to_key:
            move.interval = intervals.of_fifths(to_key.fifths - key, direction)
        elif semitones is not None:
            move.interval = intervals.of_semitones(semitones, key)
        remarks = _apply(move, pitched)
    remarks += range_remarks([staff for staff in chosen(main, staves) if staff.is_pitched], move.bars)
    if not move.interval:
        return remarks
    summary = intervals.name_interval(move.interval)
    if move.moves_keys:
        summary += f", from {_name_key(key)} to {_name_key(printable(key + move.interval.fifths))}"
    return [summary, *remarks]


def range_remarks(staves: list[Staff], bars: range) -> list[Remark]:
    remarks: list[Remark] = []
    for staff in {staff.origin: staff for staff in staves}.values():
        outside = set()
        for bar in bars:
            instrument = staff.instrument_at(bar)
            low, high = int(instrument.findtext("minPitchP") or 0), int(instrument.findtext("maxPitchP") or 127)
            if any(not low <= pitches.pitch_of(note) <= high for note in staff.measures[bar - 1].iter("Note")):
                outside.add(bar)
        if outside:
            remarks.append(AboutStaff("", staff.origin, f" is beyond its instrument's range in {name_bars(outside)}"))
    return remarks


def _name_key(fifths: int) -> str:
    return f"{Key(fifths, 'major')}/{Key(fifths, 'minor')}"


def _concert_keys(staves: list[Staff]) -> list[tuple[tuple[int, Ticks], int]]:
    reference = key_reference(staves)
    assert reference
    signs = reference.changes("KeySig")
    found = [((sign.bar, sign.onset), concert_key(reference, sign.element, sign.bar, sign.onset)) for sign in signs]
    return [((1, 0), concert_key(reference, None, 1)), *found]


def _apply(move: _Move, staves: list[Staff]) -> list[Remark]:
    scores = {score for staff in staves if (score := staff.body.getparent()) is not None}
    spans = {score: find_spans(places_of(score)) for score in scores}
    tied = _tied_notes([span for own in spans.values() for span in own])
    held = set(tied.values())
    for staff in staves:
        signs = staff.changes("KeySig")
        _move_notes(move, staff, signs, tied, held)
        if move.moves_keys:
            _move_keys(move, staff, signs)
    # A spanner knows its note by its place in the chord, which may have changed.
    for score, own in spans.items():
        places = places_of(score)
        for span in own:
            join(span, places[span.start], places[span.end])
    return list(_remarks(move, staves, tied))


def _tied_notes(spans: list[Span]) -> dict[Element, Element]:
    ends = ((span.start.getparent(), span.end.getparent()) for span in spans if span.kind == "Tie")
    return {start: end for start, end in ends if start is not None and end is not None and start is not end}


def _move_notes(move: _Move, staff: Staff, signs: Signs, tied: dict[Element, Element], held: set[Element]) -> None:
    """A tied note goes with the one that it is tied from."""
    for bar in move.bars:
        for _, onset, element in staff.children(bar, "Chord", "Harmony", "FretDiagram"):
            key = shown_key(signs.in_force(bar, onset))
            # Moving along the scale changes a chord's root and keeps its quality, by no one interval.
            if element.tag == "FretDiagram" and not (move.interval and move_diagram(element, move.interval.chromatic)):
                move.kept_diagrams.add(bar)
            for letter in pitches.chord_letters(element):
                pitches.move_letter(letter, move.shift(staff, key, int(letter.text or 0), bar, onset).shown)
            for first in (note for note in element.iterchildren("Note") if note not in held):
                spelling = pitches.spellings_of(first)[0 if staff.at_concert_pitch else 1]
                shift = move.shift(staff, key, spelling, bar, onset)
                _check(first, shift, staff, bar)
                note: Element | None = first
                while note is not None:
                    concert, written = pitches.spellings_of(note)
                    pitch = pitches.pitch_of(note) + shift.semitones
                    has_string = staff.group == "tablature" and note.find("string") is not None
                    pitches.set_pitch(note, staff, pitch, concert + shift.concert, written + shift.shown)
                    if has_string and note.find("string") is None:
                        move.restrung.add(bar)
                    note = tied.get(note)
        if move.steps or (move.interval and move.interval.diatonic):
            move.stems.free(staff, bar)


def _check(note: Element, shift: _Shift, staff: Staff, bar: int) -> None:
    if pitches.pitch_of(note) + shift.semitones not in _MIDI_PITCHES:
        cause = "a note would go beyond the pitches that MuseScore has; transpose less far"
    elif shift.shown and pitches.is_microtone(note):
        cause = "a microtonal accidental can only move by octaves; leave that bar out"
    else:
        return
    raise StaffError(f"bar {bar}, ", staff.origin, f": {cause}")


def _move_keys(move: _Move, staff: Staff, signs: Signs) -> None:
    def moved(signature: Element | None, bar: int, onset: Ticks) -> tuple[int, int]:
        key, above = shown_key(signature), staff.shown_above_concert(bar, onset)
        shift = move.shift(staff, key, 0, bar, onset)
        concert = move.concert_key(bar, onset) + shift.concert
        shown = key + shift.shown
        return shown, concert if above and (concert + above - shown) % 12 == 0 else key_for_player(shown, -above)

    first, after = move.bars.start, move.bars.stop
    opening, closing = signs.in_force(first), signs.in_force(after)
    edges = [] if signs.at(first) or is_custom(opening) else [(first, moved(opening, first, 0))]
    if after <= len(staff.measures) and not signs.at(after) and not is_custom(closing):
        edges.append((after, (shown_key(closing), concert_key(staff, closing, after))))
    for bar, onset, signature in signs:
        if bar in move.bars and not is_custom(signature):
            write_key(signature, staff, *moved(signature, bar, onset))
    for bar, (shown, concert) in edges:
        if (shown or concert or bar > 1) and (edge := key_signature_at(staff, bar, shown)) is not None:
            write_key(edge, staff, shown, concert)


def _remarks(move: _Move, staves: list[Staff], tied: dict[Element, Element]) -> Iterator[str]:
    inside = {staff.measures[bar - 1]: bar for staff in staves for bar in move.bars}
    bars = ([next(note.iterancestors("Measure")) in inside for note in pair] for pair in tied.items())
    if any(start != end for start, end in bars):
        yield "notes tied across an edge of the range have the pitch of the note that they are tied from"
    yield from move.stems.remarks()
    if move.restrung:
        yield f"notes that no longer lie on their strings are fretted again by MuseScore: {name_bars(move.restrung)}"
    if move.interval and not move.interval.fifths:
        return
    if move.kept_diagrams:
        yield f"chord diagrams did not move: {name_bars(move.kept_diagrams)}"
    for tag, what in _NOT_MOVED.items():
        if found := {bar for measure, bar in inside.items() if measure.find(f"voice/{tag}") is not None}:
            yield f"{what} did not move: {name_bars(found)}"
    custom = {bar for measure, bar in inside.items() if measure.xpath("voice/KeySig[KeySym or CustDef]")}
    if custom and move.moves_keys:
        yield f"custom key signatures did not move: {name_bars(custom)}"
