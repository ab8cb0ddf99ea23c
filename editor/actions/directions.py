"""What is written at a moment: dynamics, words, tempos and barlines."""

from typing import Annotated

from pydantic import Field

from scorewright.core.notation.marks import MARKS, Mark
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions import vocabulary
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.directions import marks_at, remove_directions, set_direction
from scorewright.editor.edits.notes.timeline import Spot

DYNAMIC_NAMES = tuple(name for name, kind in MARKS.items() if kind.group == "dynamics")


def add_dynamic(work: Workspace, params: p.Position, type: Annotated[str, p.one_of(vocabulary.DYNAMIC_TYPES)]) -> Reply:
    spot, mark = work.spot(params), vocabulary.DYNAMIC_TYPES[type]
    changes = [set_direction(spot._replace(staff=staff), mark, DYNAMIC_NAMES) for staff in work.region(params).staves]
    return {"changed": any(changes)}


def add_text(work: Workspace, params: p.AddText) -> Reply:
    spot = work.spot(params)
    is_there = any(mark.name in ("text", "tech") and mark.value == params.text for mark in marks_at(spot))
    return {"changed": not is_there and set_direction(spot, Mark("tech", params.text))}


def add_chord_symbol(work: Workspace, params: p.Position, text: p.ChordSymbol) -> Reply:
    return {"changed": set_direction(work.spot(params), Mark("chord", text), ("chord",))}


def add_rehearsal_mark(work: Workspace, params: p.AddText) -> Reply:
    return _set_for_all_staves(work, work.spot(params), Mark("rehearsal", params.text))


def set_tempo(
    work: Workspace,
    params: p.Position,
    bpm: Annotated[float, Field(ge=5, le=999)],
    beat_unit: Annotated[str, p.one_of(vocabulary.BEAT_UNITS)] = "quarter",
    text: p.Words | None = None,
) -> Reply:
    unit = vocabulary.BEAT_UNITS[beat_unit]
    mark = Mark("tempo", f"{text or ''} {unit}={bpm:g}".strip())
    quarters = bpm * 4 / int(unit[0]) * (1.5 if unit.endswith(".") else 1)
    return _set_for_all_staves(work, work.spot(params), mark) | {"quarterBpm": quarters}


def _set_for_all_staves(work: Workspace, spot: Spot, mark: Mark) -> Reply:
    lower = [remove_directions(spot._replace(staff=staff), (mark.name,)) for staff in range(1, work.score.staff_count)]
    return {"changed": set_direction(spot._replace(staff=0), mark, (mark.name,)) or any(lower)}


def set_barline(work: Workspace, params: p.AtBar, type: Annotated[str, p.one_of(vocabulary.BARLINE_TYPES)]) -> Reply:
    # Spare bars would hold the final barline.
    work.drop_spare_bars()
    bar = work.bar(params.measure)
    before = bar.repeat_start, bar.repeat_times, bar.barline
    if type == "startRepeat":
        bar.repeat_start = True
    elif type == "endRepeat":
        bar.repeat_times, bar.barline = bar.repeat_times or 2, ""
    else:
        is_last = bar is work.score.bars[-1]
        bar.repeat_times, bar.barline = 0, type if type != "normal" else "single" if is_last else ""
    return {"changed": (bar.repeat_start, bar.repeat_times, bar.barline) != before}
