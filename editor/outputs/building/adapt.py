"""Changing the notation that MuseScore cannot hold as a plan has it.

A change is reported only if the result looks or sounds different, which a split chord or a moved grace note does not.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from scorewright.core.comparing.losses import Loss
from scorewright.core.notation.marks import LINE_ENDS, Mark
from scorewright.core.notation.pitch import spell
from scorewright.core.notation.signs import Metre
from scorewright.core.notation.tempo import parse_tempo
from scorewright.core.rules.instrument_changes import instrument_changes
from scorewright.core.rules.spans import SLUR_STARTS, direction_order
from scorewright.core.rules.tuplets import anchoring_rests, complete_tuplets
from scorewright.core.score.model import MAX_VOICES, Bar, Direction, Event, Note, Part, Score, StaffBar
from scorewright.editor.mscx.writing.split_chords import Halves, split_chords
from scorewright.editor.mscx.writing.voices import tuplet_base
from scorewright.editor.outputs.building.graces import lean_graces

_PLAIN_SYMBOLS = {("common", 4, 4), ("cut", 2, 2)}
_NEAREST_MARKS = {"delayed-turn": "turn", "delayed-inverted-turn": "inverted-turn", "22ma": "15ma", "22mb": "15mb"}
_HIGHEST_PITCH = 127

# Takes what is no longer as the plan has it.
_Report = Callable[[str], None]


@dataclass(frozen=True)
class Adapted:
    # What will look or sound different.
    losses: list[Loss]
    halves: Halves


def adapt_for_musescore(score: Score) -> Adapted:
    """Change `score` in place, and return what was lost and which chords were split."""
    changed: dict[tuple[str, int | None], set[int]] = defaultdict(set)

    def reporter(part: int | None, bar: Bar) -> _Report:
        return lambda what: changed[what, part].add(bar.number)

    for bar, following in zip(score.bars, [*score.bars[1:], None], strict=True):
        _adapt_frame(bar, following, reporter(None, bar))
        _lift_system_marks(bar)
    halves: Halves = {}
    for index, part in enumerate(score.parts):
        instrument, changes = part.instrument, instrument_changes(score, part)
        for bar in score.bars:
            instrument = changes.get(bar.number, instrument)
            for staff in part.staves:
                _adapt_notes(bar.staves[staff], bar, instrument.transposition.chromatic, reporter(index, bar))
        _write_out_held_repeats(score, part)
        _let_open_ties_ring(score, part)
        halves |= split_chords(score, part)
    for bar in score.bars:
        for staff_bar in bar.staves:
            _anchor_lines(staff_bar, bar)
    losses = [Loss(what, None if n is None else score.parts[n], bars) for (what, n), bars in changed.items()]
    losses.sort(key=lambda loss: min(loss.bars))
    return Adapted(losses, halves)


def _adapt_frame(bar: Bar, following: Bar | None, report: _Report) -> None:
    if (metre := _plain_metre(bar.metre)) != bar.metre:
        bar.metre = metre
        if bar.shows_metre:
            report("the metre's sign, now plain numbers over one unit")
    if not bar.barline and (following is None or following.movement is not None):
        bar.barline = "final"
    if bar.repeat_times:
        bar.repeat_times = bar.times_played


def _lift_system_marks(bar: Bar) -> None:
    """MuseScore saves a tempo or a rehearsal mark only on the top staff. A lower staff keeps a tempo's words."""
    top = bar.staves[0].directions
    for staff_bar in bar.staves[1:]:
        for direction in list(staff_bar.directions):
            onset, mark = direction
            tempo = parse_tempo(mark.value) if mark.name == "tempo" else None
            if mark.name != "rehearsal" and not (tempo and tempo.quarters_per_minute):
                continue
            staff_bar.directions.remove(direction)
            if not any((other.onset, other.mark.name) == (onset, mark.name) for other in top):
                insort(top, direction, key=direction_order)
            elif words := tempo.words if tempo else "":
                insort(staff_bar.directions, Direction(onset, Mark("tech", words, "above")), key=direction_order)


def _plain_metre(metre: Metre) -> Metre:
    if not metre.terms:
        return metre
    unit = max(unit for _, unit in metre.terms)
    counts = tuple(count * unit // own for counts, own in metre.terms for count in counts)
    return Metre(
        ((counts, unit),), metre.symbol if (metre.symbol, *counts, unit) in _PLAIN_SYMBOLS else "", metre.hidden
    )


def _let_open_ties_ring(score: Score, part: Part) -> None:
    """MuseScore has no tie without a second note; its let-ring sign is the same open curve."""
    events = [placed.event for placed in score.events(part)]
    closed = {note.tied_from for event in events for note in event.notes}
    for event in events:
        for note in (note for note in event.notes if note.tie and note not in closed):
            note.tie = False
            if Mark("lv") not in event.marks:
                event.marks.append(Mark("lv"))


def _adapt_notes(staff_bar: StaffBar, bar: Bar, semitones_to_concert: int, report: _Report) -> None:
    staff_bar.directions = [Direction(onset, _nearest(mark, report)) for onset, mark in staff_bar.directions]
    for events in staff_bar.voices:
        for event in list(events):
            if event.marks:
                event.marks = [_nearest(mark, report) for mark in event.marks]
            for note in event.notes:
                _bring_within_reach(note, semitones_to_concert, report)
            if event.value == "maxima":
                report("a maxima, now tied longs")
                events.insert(events.index(event) + 1, _second_long(event))
        if any(event.tuplets for event in events):
            complete_tuplets(events, bar.length)
            _dissolve_partial_tuplets(events, report)
    lean_graces(staff_bar, bar, report)


def _dissolve_partial_tuplets(events: list[Event], report: _Report) -> None:
    """Remove a tuplet that had no room to be filled up. Its notes keep their lengths."""
    main = [event for event in events if not event.grace]
    for tuplet in dict.fromkeys(tuplet for event in main for tuplet in event.tuplets if not tuplet.strokes):
        if tuplet_base(tuplet, main) is None:
            report("a tuplet that is not whole")
            for event in events:
                event.tuplets = tuple(other for other in event.tuplets if other is not tuplet)


def _nearest(mark: Mark, report: _Report) -> Mark:
    if mark.name not in _NEAREST_MARKS:
        return mark
    report(f"!{mark.name}")
    return mark._replace(name=_NEAREST_MARKS[mark.name])


def _bring_within_reach(note: Note, semitones_to_concert: int, report: _Report) -> None:
    """MuseScore has 128 pitches, no triple accidentals and no line of three octaves."""
    note.shift = max(-2, min(note.shift, 2))
    if abs(note.alter) > 2:
        note.step, note.alter, note.octave = spell(round(note.midi))
        note.accidental = ""
        report("the spelling of a note")
    while not note.drum and not 0 <= (pitch := note.midi - 12 * note.shift + semitones_to_concert) <= _HIGHEST_PITCH:
        note.octave += 1 if pitch < 0 else -1
        report("the octave of a note beyond its range")


def _second_long(maxima: Event) -> Event:
    """Turn `maxima` into a long, and return a second long that is tied from it."""
    maxima.value, maxima.length = "long", maxima.length // 2
    second = Event(maxima.end, maxima.length, "long", maxima.dots, cue=maxima.cue, tuplets=maxima.tuplets)
    for index, note in enumerate(list(maxima.notes)):
        # A tie that leads on from the maxima names this very note, so it moves to the second.
        maxima.notes[index] = first = replace(note, tie=True)
        note.tied_from, note.accidental, note.marks = first, "", []
        second.notes.append(note)
    return second


def _write_out_held_repeats(score: Score, part: Part) -> None:
    """A repeat sign has no notes for a tie, a slur, a syllable or the end of a line to hold on to."""
    for staff in part.staves:
        for bar in (bar for bar in score.bars if bar.staves[staff].repeats_bar):
            staff_bar = bar.staves[staff]
            events = staff_bar.events
            notes = [note for event in events for note in event.notes]
            marks = [mark for event in events for mark in event.marks]
            starts = {mark.value for mark in marks if mark.name in SLUR_STARTS}
            ends = {mark.value for mark in marks if mark.name == "slur-end"}
            lines = (onset for onset, mark in staff_bar.directions if mark.is_line)
            if (
                starts != ends
                or {note for note in notes if note.tie} != {note.tied_from for note in notes if note.tied_from}
                or any(0 < onset < bar.length for onset in lines)
                or any(event.lyrics for event in events)
            ):
                staff_bar.repeats_bar = False


def _anchor_lines(staff_bar: StaffBar, bar: Bar) -> None:
    """With no room for hidden rests, a line's end moves to the nearest note that keeps the order of the marks."""
    if not staff_bar.directions:
        return
    if (rests := anchoring_rests(staff_bar, bar.length)) and len(staff_bar.voices) < MAX_VOICES:
        staff_bar.voices = [*(staff_bar.voices or [[bar.whole_rest()]]), rests]
        return
    onsets = {0, bar.length} | {event.onset for event in staff_bar.events}
    directions = staff_bar.directions
    for n, (onset, mark) in enumerate(directions):
        if onset not in onsets and mark.is_line:
            earliest = directions[n - 1].onset + (mark.ends_line) if n else 0
            latest = directions[n + 1].onset - (mark.name in LINE_ENDS) if n + 1 < len(directions) else bar.length
            near = [time for time in onsets if earliest <= time <= latest]
            directions[n] = Direction(min(near, key=lambda time: abs(time - onset), default=onset), mark)
