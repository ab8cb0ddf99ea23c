"""Giving each grace note a main note in its own voice and bar, as MuseScore requires."""

from collections.abc import Callable
from itertools import groupby

from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import VALUES, Ticks
from scorewright.core.rules.tuplets import FINEST
from scorewright.core.score.model import MAX_VOICES, Bar, Event, Note, StaffBar
from scorewright.editor.mscx.writing.split_chords import add_voice


def lean_graces(staff_bar: StaffBar, bar: Bar, report: Callable[[str], None]) -> None:
    """Grace notes that end a bar or come before a rest follow the note before them, or else an unseen, silent one."""
    for events in list(staff_bar.voices):
        if not any(event.grace for event in events):
            continue
        events[:] = [event for event in events if event.notes or not event.grace]
        for graces in [list(run) for is_grace, run in groupby(events, lambda event: bool(event.grace)) if is_grace]:
            first, last = events.index(graces[0]), events.index(graces[-1])
            before = events[first - 1] if first else None
            after = events[last + 1] if last + 1 < len(events) else None
            can_follow = before is not None and bool(before.notes) and before.end == graces[0].onset
            can_lead = after is not None and bool(after.notes) and after.onset == graces[-1].onset
            if can_lead and not can_follow:
                _put_before(graces)
            elif can_follow and not can_lead:
                if any(grace.grace == "slash" for grace in graces):
                    report("the slash of a grace note")
                for grace in graces:
                    grace.grace, grace.onset = "after", graces[0].onset
            elif not can_lead:
                del events[first : last + 1]
                if len(staff_bar.voices) < MAX_VOICES or not all(staff_bar.voices[1:]):
                    add_voice(staff_bar, _with_unseen_note(graces, bar.length))
                else:
                    report("grace notes beside a rest, for want of a free voice")


def _put_before(graces: list[Event]) -> None:
    for grace in graces:
        if grace.grace == "after":
            grace.grace = "grace"


def _with_unseen_note(graces: list[Event], bar_length: Ticks) -> list[Event]:
    onset, heard = graces[0].onset, graces[-1].notes[0]
    ends_bar = onset + FINEST > bar_length
    room = bar_length if ends_bar else bar_length - onset
    value = next((value for value in ("8", "16", "32", "64") if VALUES[value] <= room), "128")
    start = bar_length - VALUES[value] if ends_bar else onset
    note = Note(heard.step, heard.octave, heard.alter, shift=heard.shift, staff=heard.staff, drum=heard.drum)
    holder = Event(start, VALUES[value], value, notes=[note], cue=True, marks=[Mark("hidden"), Mark("stem", "none")])
    _put_before(graces)
    for grace in graces:
        grace.onset, grace.tuplets = holder.end if ends_bar else onset, ()
        if ends_bar:
            grace.grace = "after"
        if not any(mark.name == "stem" for mark in grace.marks):
            grace.marks.append(Mark("stem", "up"))
    return [holder, *graces] if ends_bar else [*graces, holder]
