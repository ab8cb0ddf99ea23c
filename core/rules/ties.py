"""Finding the note that each tie leads to."""

from collections.abc import Iterable, Iterator

from scorewright.core.rules.open_ends import OpenEnds
from scorewright.core.score.model import Bar, Event, Flaw, Note, Part, Placed, Score

# The most notes that a tie may pass over, as when a chord is built up note by note.
MAX_NOTES_PASSED = 3


def link_ties(score: Score, part: Part, events: list[Placed]) -> None:
    """Set `tied_from`, matching by letter and octave alone, because a tied note takes its accidental from the tie."""
    tied = [(placed, note) for placed in events for note in placed.event.notes if note.tie]
    # Every near tie first, so that a far one takes no note from it.
    loose = [(placed, note) for placed, note in tied if not _link(note, _followers(score, part, placed))]
    for placed, note in loose:
        _link(note, _far_followers(score, part, placed))


def _link(note: Note, followers: Iterable[Event]) -> bool:
    for other in (other for event in followers for other in event.notes):
        if (other.step, other.octave) == (note.step, note.octave) and other.tied_from in (None, note):
            other.tied_from = note
            return True
    return False


def check_ties(score: Score, part: Part, events: list[Placed], open_ends: OpenEnds | None = None) -> Iterator[Flaw]:
    """Once pitches are known: join ties between two spellings of one pitch, and report those that lead nowhere."""
    tied = [(placed, note) for placed in events for note in placed.event.notes if note.tie]
    for placed, note in tied:
        bar, staff, voice, event = placed
        followers = [other for follower in _followers(score, part, placed) for other in follower.notes]
        if any(other.tied_from is note for other in followers):
            continue
        if any(other.tied_from is note for far in _far_followers(score, part, placed) for other in far.notes):
            continue
        if same := next((other for other in followers if other.midi == note.midi and not other.tied_from), None):
            same.tied_from = note
            continue
        if open_ends and bar is score.bars[-1] and event.end == bar.length and not event.grace:
            open_ends.add("a tie, let ring", bar.number, staff)
            continue
        following = score.bars[bar.number : bar.number + 1] if event is bar.staves[staff].voices[voice][-1] else []
        if all(other.staves[staff].known for other in following):
            message = f"the tied {note.name} is not followed by the same pitch; {_remedy(note, placed, part)}"
            yield Flaw(bar.number, staff, message, voice, event.token)


def _remedy(note: Note, placed: Placed, part: Part) -> str:
    voices = (events for staff in part.staves for events in placed.bar.staves[staff].voices)
    later = (other for events in voices for event in events if event.onset > placed.event.end for other in event.notes)
    if any(other.midi == note.midi for other in later):
        return (
            f"a tie passes over no rest and at most {MAX_NOTES_PASSED} notes, and only to a chord or another voice; "
            "check both notes, or hold the first in a voice of its own"
        )
    return "check both notes, or write a slur (…)"


def _far_followers(score: Score, part: Part, placed: Placed) -> Iterator[Event]:
    """Past the next notes of its own voice, a tie may reach the chord that they build, or another voice."""
    bar, staff, voice, event = placed
    own = bar.staves[staff].voices[voice]
    end = event.end
    for passed in [other for other in own[own.index(event) + 1 :] if not other.grace][:MAX_NOTES_PASSED]:
        if passed.onset != end or not passed.notes:
            return
        end = passed.end
        for there, onset in (
            [(bar, end)] if end < bar.length else [(b, 0) for b in score.bars[bar.number : bar.number + 1]]
        ):
            same_voice = [other for events in there.staves[staff].voices[voice : voice + 1] for other in events]
            starting = _starting(there, part, staff, voice, onset, event)
            yield from (other for other in starting if len(other.notes) > 1 or other not in same_voice)


def _followers(score: Score, part: Part, placed: Placed) -> Iterator[Event]:
    """The events that a tie could reach, likeliest first."""
    bar, staff, voice, event = placed
    own = bar.staves[staff].voices[voice]
    later = own[own.index(event) + 1 :]
    end = event.end
    # Notes of a written-out arpeggio are all tied to the chord that it builds.
    while True:
        if end < bar.length:
            yield from _starting(bar, part, staff, voice, end, event)
        elif bar.number < len(score.bars):
            yield from _starting(score.bars[bar.number], part, staff, voice, 0, event)
        later = [other for other in later if not other.grace]
        if not later and end < bar.length and bar.number < len(score.bars):
            # A voice that ends early may still be tied over the barline.
            end = bar.length
            continue
        if not later or later[0].onset != end:
            return
        # One note of a chord may be held over the next chord, to the one after.
        is_held_over = len(event.notes) > 1 and end == event.end and len(later[0].notes) > 1
        if not is_held_over and not any(note.tie for note in later[0].notes):
            return
        end = later.pop(0).end


def _starting(bar: Bar, part: Part, staff: int, voice: int, onset: int, source: Event) -> list[Event]:
    found = [
        ((bool(event.grace), other_staff != staff, other_voice != voice), event)
        for other_staff in part.staves
        for other_voice, events in enumerate(bar.staves[other_staff].voices)
        for event in (events[events.index(source) + 1 :] if source.grace and source in events else events)
        if event.onset == onset and event is not source
    ]
    return [event for _, event in sorted(found, key=lambda pair: pair[0])]
