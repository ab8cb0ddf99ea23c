"""Taking out of an imported score what the defaults would give anyway, so that its plan stays short."""

from scorewright.core.notation.marks import find_mark
from scorewright.core.notation.pitch import staff_step
from scorewright.core.notation.signs import Clef
from scorewright.core.rules.beams import default_beams
from scorewright.core.rules.boundaries import clefs_by_bar
from scorewright.core.score.model import Bar, Beam, Event, Part, Score

# Nearer the middle line than this, engravers differ on the stem's direction, and either will do.
_CLEAR_STEPS = 2
_STEMLESS = ("1", "breve")
_SHARED_BY_HEADS = ("hidden", "small", "head", "paren")


def drop_defaults(score: Score, part: Part, may_beam_manually: bool = True) -> None:
    voices = []
    for staff in part.staves:
        for bar, clefs in zip(score.bars, clefs_by_bar(score, part, staff), strict=True):
            staff_bar = bar.staves[staff]
            for index, events in enumerate(staff_bar.voices):
                groups = _tidy_beams(events)
                _drop_usual_stems(groups, clefs, None if len(staff_bar.voices) == 1 else index)
                voices.append((bar, events))
                for event in events:
                    _share_marks(event)
    choices = {manual: [_needed_beams(events, bar, manual) for bar, events in voices] for manual in (False, True)}
    cost = {
        manual: sum(beam in ("begin", "none") for beams in found for beam in beams) for manual, found in choices.items()
    }
    part.manual_beams = may_beam_manually and cost[True] < cost[False]
    for (_, events), beams in zip(voices, choices[part.manual_beams], strict=True):
        for event, beam in zip(events, beams, strict=True):
            event.beam = beam


def _share_marks(event: Event) -> None:
    for mark in list(event.notes[0].marks) if event.notes else []:
        if mark.name in _SHARED_BY_HEADS and all(mark in note.marks for note in event.notes):
            event.marks.append(mark)
            for note in event.notes:
                note.marks.remove(mark)


def _tidy_beams(events: list[Event]) -> list[list[Event]]:
    """Make every beam whole, unless it runs over a barline, and return the events by beam."""
    main = [event for event in events if not event.grace]
    groups: list[list[Event]] = []
    is_open = False
    for n, event in enumerate(main):
        following = next((other for other in main[n:] if other.notes), event)
        bridges = not event.notes and following.beam in ("continue", "end")
        if is_open and (event.beam in ("continue", "end") or bridges):
            groups[-1].append(event)
        else:
            groups.append([event])
            is_open = event.beam in ("begin", "continue")
        is_open = is_open and event.beam != "end"
    for group in groups:
        if not group[0].beam:
            continue
        begins = group[0] is not events[0] or group[0].beam not in ("continue", "end")
        ends = group[-1] is not events[-1] or group[-1].beam not in ("continue", "begin") or not begins
        for event in group:
            event.beam = "continue"
        group[0].beam = "begin" if begins else "continue"
        if ends:
            group[-1].beam = "none" if begins and len(group) == 1 else "end"
    return groups + [[event] for event in events if event.grace]


def _drop_usual_stems(groups: list[list[Event]], clefs: list[tuple[int, Clef]], voice: int | None) -> None:
    for group in groups:
        usual = usual_stems(group, clefs, voice)
        for event in group if usual else ():
            if (stem := find_mark(event.marks, "stem")) and (stem.value in usual or event.value in _STEMLESS):
                event.marks.remove(stem)


def usual_stems(group: list[Event], clefs: list[tuple[int, Clef]], voice: int | None) -> tuple[str, ...]:
    """The stem directions that a beam or a note may have by default. `voice` is None for a staff's only one."""
    notes = [note for event in group for note in event.notes]
    if not notes or any(note.staff for note in notes):
        return ()
    if voice is not None:
        return ("down",) if voice % 2 else ("up",)
    middle = [clef for onset, clef in clefs if onset <= group[0].onset][-1].middle_step
    heights = [staff_step(note.step, note.octave - note.shift) - middle for note in notes]
    lean = max(heights) + min(heights)
    if group[0].grace or abs(lean) <= _CLEAR_STEPS:
        return "up", "down"
    return ("down",) if lean > 0 else ("up",)


def _needed_beams(events: list[Event], bar: Bar, manual: bool) -> list[Beam]:
    """The fewest beams that a plan must state. Each round states one that the default beaming gets wrong."""
    wanted = [event.beam for event in events]
    stated: list[Beam] = [""] * len(events)
    while True:
        found = default_beams(events, stated, bar, manual)
        wrong = [n for n, beam in enumerate(wanted) if beam and beam != found[n]]
        if not wrong:
            return stated
        # A whole beam first, since stating it may leave the single notes beside it right.
        first = last = next((n for n in wrong if wanted[n] != "none"), wrong[0])
        while first > 0 and wanted[first] not in ("begin", "none"):
            first -= 1
        while last + 1 < len(events) and wanted[last] not in ("end", "none"):
            last += 1
        stated[first : last + 1] = wanted[first : last + 1]
