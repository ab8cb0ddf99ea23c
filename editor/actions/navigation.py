"""Moving the cursor, and selecting."""

from itertools import islice

from scorewright.core.errors import UsageError
from scorewright.core.score.model import Bar
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.cursor import Cursor, to_wire
from scorewright.editor.actions.workspace import Reply, Workspace


def go_to_bar(work: Workspace, measure: p.Count, staff: p.Index | None = None, voice: p.Voice | None = None) -> Reply:
    spot = work.spot(p.Position(staff=staff, voice=voice, measure=measure))
    return _select(work, spot.bar, spot.staff, spot.voice)


def go_to_last_bar(work: Workspace) -> Reply:
    return _select(work, work.score.bars[-1], work.staff(None), work.cursor.voice)


def select_bar(work: Workspace) -> Reply:
    return _select(work, work.bar(None), work.staff(None), work.cursor.voice)


def _select(work: Workspace, bar: Bar, staff: int, voice: int) -> Reply:
    work.move(staff, voice, work.timeline.time_of(bar), work.timeline.time_of(bar, bar.length))
    return {}


def go_to_start(work: Workspace) -> Reply:
    work.cursor = Cursor()
    return {}


def go_to_staff(work: Workspace, staff: p.Index, voice: p.Voice | None = None) -> Reply:
    work.cursor = Cursor(work.staff(staff), voice or 0, work.cursor.tick, work.cursor.ticks)
    return {}


def next_staff(work: Workspace) -> Reply:
    return go_to_staff(work, work.cursor.staff + 1)


def previous_staff(work: Workspace) -> Reply:
    if not work.cursor.staff:
        raise UsageError("the cursor is on the first staff already")
    return go_to_staff(work, work.cursor.staff - 1)


def next_element(work: Workspace, num_elements: p.StepCount = 1) -> Reply:
    return _step(work, num_elements, forward=True)


def previous_element(work: Workspace, num_elements: p.StepCount = 1) -> Reply:
    return _step(work, num_elements, forward=False)


def _step(work: Workspace, count: int, *, forward: bool) -> Reply:
    timeline, spot = work.timeline, work.spot(p.Position(), or_end=True)
    now = timeline.time_of(spot.bar, spot.onset)
    if forward:
        passed = list(islice(timeline.events(spot.staff, spot.voice, now + 1), count))
    else:
        passed = list(timeline.events(spot.staff, spot.voice, 0, now))[::-1]
    if len(passed) < count:
        side = "after" if forward else "before"
        raise UsageError(f"{spot}: only {len(passed)} notes and rests lie {side} the cursor; ask for no more")
    bar, staff, voice, event = passed[count - 1]
    work.move(staff, voice, timeline.time_of(bar, event.onset))
    return {}


def select_range(work: Workspace, params: p.Range) -> Reply:
    # An empty range of staves means its one staff, as scripts for the extended fork have it.
    staves = max(1, params.end_staff - params.start_staff)
    work.staff(params.start_staff + staves - 1)
    if params.end_tick > (end := to_wire(work.timeline.end)):
        raise UsageError(f"endTick {params.end_tick} lies past the end of the score; give at most {end}")
    work.cursor = Cursor(params.start_staff, 0, params.start_tick, params.end_tick - params.start_tick, staves)
    return {}
