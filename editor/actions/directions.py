"""What is written at a moment: dynamics, words, tempos and barlines."""

from collections.abc import Iterable

from scorewright.core.notation.marks import MARKS, Mark
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions import vocabulary
from scorewright.editor.actions.spans import place
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.edits.notes.timeline import Spot

DYNAMIC_NAMES = tuple(name for name, kind in MARKS.items() if kind.group == "dynamics")


def take_away(spot: Spot, names: Iterable[str]) -> list[Mark]:
    staff_bar = spot.bar.staves[spot.staff]
    found = [d for d in staff_bar.directions if d.onset == spot.onset and d.mark.name in names]
    staff_bar.directions = [direction for direction in staff_bar.directions if direction not in found]
    return [direction.mark for direction in found]


def _marks_at(spot: Spot) -> list[Mark]:
    return [mark for onset, mark in spot.bar.staves[spot.staff].directions if onset == spot.onset]


def _set(spot: Spot, mark: Mark, rivals: Iterable[str] = ()) -> bool:
    """Unless it is there already, put it in place of the marks named in `rivals`."""
    if mark in (other._replace(side="") for other in _marks_at(spot)):
        return False
    take_away(spot, rivals)
    place(spot, mark)
    return True


def add_dynamic(work: Workspace, params: p.AddDynamic) -> Reply:
    spot, mark = work.spot(params), vocabulary.DYNAMIC_TYPES[params.type]
    changes = [_set(spot._replace(staff=staff), mark, DYNAMIC_NAMES) for staff in work.region(params).staves]
    return {"changed": any(changes)}


def add_text(work: Workspace, params: p.AddText) -> Reply:
    spot = work.spot(params)
    is_there = any(mark.name in ("text", "tech") and mark.value == params.text for mark in _marks_at(spot))
    return {"changed": not is_there and _set(spot, Mark("tech", params.text))}


def add_chord_symbol(work: Workspace, params: p.AddChordSymbol) -> Reply:
    return {"changed": _set(work.spot(params), Mark("chord", params.text), ("chord",))}


def add_rehearsal_mark(work: Workspace, params: p.AddText) -> Reply:
    return _set_for_all_staves(work, work.spot(params), Mark("rehearsal", params.text))


def set_tempo(work: Workspace, params: p.SetTempo) -> Reply:
    unit = vocabulary.BEAT_UNITS[params.beat_unit]
    mark = Mark("tempo", f"{params.text or ''} {unit}={params.bpm:g}".strip())
    quarters = params.bpm * 4 / int(unit[0]) * (1.5 if unit.endswith(".") else 1)
    return _set_for_all_staves(work, work.spot(params), mark) | {"quarterBpm": quarters}


def _set_for_all_staves(work: Workspace, spot: Spot, mark: Mark) -> Reply:
    lower = [take_away(spot._replace(staff=staff), (mark.name,)) for staff in range(1, work.score.staff_count)]
    return {"changed": _set(spot._replace(staff=0), mark, (mark.name,)) or any(lower)}


def set_barline(work: Workspace, params: p.SetBarline) -> Reply:
    # Spare bars would hold the final barline.
    work.drop_spare_bars()
    bar = work.bar(params.measure)
    before = bar.repeat_start, bar.repeat_times, bar.barline
    if params.type == "startRepeat":
        bar.repeat_start = True
    elif params.type == "endRepeat":
        bar.repeat_times, bar.barline = bar.repeat_times or 2, ""
    else:
        is_last = bar is work.score.bars[-1]
        bar.repeat_times, bar.barline = 0, params.type if params.type != "normal" else "single" if is_last else ""
    return {"changed": (bar.repeat_start, bar.repeat_times, bar.barline) != before}
