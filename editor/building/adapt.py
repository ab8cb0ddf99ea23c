"""Rewording a score, with no change to what is played, where MuseScore's import would otherwise lose part of it."""

from scorewright.core.score.compare import Loss
from scorewright.core.score.marks import MARKS, Mark
from scorewright.core.score.model import MAX_VOICES, Bar, Direction, Event, Score, StaffBar
from scorewright.core.score.signs import Metre
from scorewright.core.score.tuplets import anchoring_rests, complete_tuplets

_PLAIN_SYMBOLS = {("common", 4, 4), ("cut", 2, 2)}


def adapt_for_musescore(score: Score) -> list[Loss]:
    """Changes `score`, and returns what will look different."""
    reworded = set()
    for bar in score.bars:
        if (metre := _plain_metre(bar.metre)) != bar.metre:
            bar.metre = metre
            reworded.update([bar.number] * bar.shows_metre)
        for staff_bar in bar.staves:
            for events in staff_bar.voices:
                if any(event.tuplets for event in events):
                    complete_tuplets(events, bar.length)
            _anchor_lines(staff_bar, bar)
    _let_last_ties_ring(score.bars[-1])
    return [Loss("the metre's sign, now plain numbers over one unit", None, reworded)] if reworded else []


def _let_last_ties_ring(last: Bar) -> None:
    """MuseScore drops a tie that has no second note; its let-ring sign is the same open curve."""
    for event in (event for staff_bar in last.staves for events in staff_bar.voices for event in events):
        if event.end == last.length and not event.grace and any(note.tie for note in event.notes):
            event.marks += [Mark("lv")] * (Mark("lv") not in event.marks)
            for note in event.notes:
                note.tie = False


def _plain_metre(metre: Metre) -> Metre:
    if not metre.terms:
        return metre
    unit = max(unit for _, unit in metre.terms)
    counts = tuple(count * unit // own for counts, own in metre.terms for count in counts)
    return Metre(
        ((counts, unit),), metre.symbol if (metre.symbol, *counts, unit) in _PLAIN_SYMBOLS else "", metre.hidden
    )


def _anchor_lines(staff_bar: StaffBar, bar: Bar) -> None:
    """With no room for hidden rests, a line's end moves to the nearest note that keeps the order of the marks."""
    if (rests := anchoring_rests(staff_bar, bar.length)) and len(staff_bar.voices) < MAX_VOICES:
        staff_bar.voices = [*(staff_bar.voices or [[Event(0, bar.length, "")]]), rests]
        return
    onsets = {0, bar.length} | {event.onset for events in staff_bar.voices for event in events}
    directions = staff_bar.directions
    for n, (onset, mark) in enumerate(directions):
        if onset not in onsets and MARKS[mark.name].group in ("line", "line-end"):
            earliest = directions[n - 1].onset + (MARKS[mark.name].group == "line-end") if n else 0
            latest = (
                directions[n + 1].onset - (MARKS[mark.name].group == "line") if n + 1 < len(directions) else bar.length
            )
            near = [time for time in onsets if earliest <= time <= latest]
            directions[n] = Direction(min(near, key=lambda time: abs(time - onset), default=onset), mark)
