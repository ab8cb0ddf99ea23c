"""Finding the note that each tie leads to."""

from collections.abc import Iterator

from scorewright.core.score.model import Bar, Event, Flaw, Part, Placed, Score


def link_ties(score: Score, part: Part, events: list[Placed]) -> None:
    """By letter and octave alone, because a tied note takes its accidental from the tie."""
    for placed in events:
        for note in placed.event.notes:
            if note.tie:
                followers = (other for event in _followers(score, part, placed) for other in event.notes)
                for other in followers:
                    if (other.step, other.octave) == (note.step, note.octave) and other.tied_from is None:
                        other.tied_from = note
                        break


def check_ties(score: Score, part: Part, events: list[Placed]) -> Iterator[Flaw]:
    """Once pitches are known: join ties between two spellings of one pitch, and report those that lead nowhere."""
    tied = [(placed, note) for placed in events for note in placed.event.notes if note.tie]
    for placed, note in tied:
        bar, staff, voice, event = placed
        followers = [other for follower in _followers(score, part, placed) for other in follower.notes]
        if any(other.tied_from is note for other in followers):
            continue
        if same := next((other for other in followers if other.midi == note.midi and not other.tied_from), None):
            same.tied_from = note
            continue
        following = score.bars[bar.number : bar.number + 1] if event is bar.staves[staff].voices[voice][-1] else []
        if all(other.staves[staff].known for other in following):
            message = f"the tied {note.name} is not followed by the same pitch; check both notes, or write a slur (…)"
            yield Flaw(bar.number, staff, message, voice, event.token)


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
