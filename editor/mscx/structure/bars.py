"""Adding and deleting bars."""

from collections.abc import Collection

from scorewright.core.errors import UsageError
from scorewright.core.ranges import name_bars, runs_of
from scorewright.core.score.model import MAX_BARS
from scorewright.editor.mscx.elements.measures import empty_bar, length_of, open_with
from scorewright.editor.mscx.elements.spanners import keeping_spanners
from scorewright.editor.mscx.elements.staves import Signs, Staff, check_number, staves_of
from scorewright.editor.mscx.elements.walk import Element, insert_at, remove, unlinked_copy
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.following import reshaping
from scorewright.editor.mscx.reading.score import bar_count

# What stays in force after its bar.
_LASTING = ("TimeSig", "KeySig", "Clef", "Tempo", "InstrumentChange")
_FORM = {
    "startRepeat": "a repeat sign",
    "endRepeat": "a repeat sign",
    "Marker": "a segno, coda or Fine",
    "Jump": "a D.C. or D.S.",
    "StaffTypeChange": "a change of staff type",
}


def append_bars(file: ScoreFile, count: int = 1) -> list[str]:
    return insert_bars(file, bar_count(file) + 1, count)


def insert_bars(file: ScoreFile, before: int, count: int = 1) -> list[str]:
    """Insert empty bars, in the key and metre of the bar that they are put before, as MuseScore does."""
    with reshaping(file) as staves:
        last = len(staves[0].measures)
        check_number(before, last + 1, "bar")
        if not 1 <= count <= MAX_BARS - last:
            raise UsageError(f"cannot add {count} bars to {last}; a score has at most {MAX_BARS:,}")
        remarks = _check_edge(staves, before)
        ties = _tie_count(file)
        with keeping_spanners(file.score):
            for staff in staves:
                length = length_of(staff.time_signatures()[min(before, last) - 1])
                new = [empty_bar(length) for _ in range(count)]
                if before > last:
                    for measure in reversed(new):
                        staff.measures[-1].addnext(measure)
                    _pass_final_barline(staff.measures[-1], new[-1], length)
                    continue
                for measure in new:
                    staff.measures[before - 1].addprevious(measure)
                _pass_opening(staff, before, new[0])
        if cut := ties - _tie_count(file):
            remarks.append(f"{cut} tie(s) across that barline were cut")
        return remarks


def delete_bars(file: ScoreFile, bars: Collection[int]) -> list[str]:
    """Changes of key, metre, clef, tempo and instrument in them still hold for the music that follows."""
    with reshaping(file) as staves:
        last = len(staves[0].measures)
        numbers = sorted({check_number(bar, last, "bar") for bar in bars})
        if len(numbers) == last:
            raise UsageError("a score needs one bar at least; append a bar first")
        remarks = _lost_form(staves, numbers)
        for run in reversed(runs_of(numbers)):
            staves = staves_of(file)
            _check_edge(staves, run[0])
            remarks += _check_edge(staves, run[-1] + 1)
            with keeping_spanners(file.score):
                for staff in staves:
                    _delete_run(staff, run[0], run[-1])
        drop_stale_locks(file)
        return remarks


def _lost_form(staves: list[Staff], bars: list[int]) -> list[str]:
    return [
        f"{what} went with {name_bars(where)}; check the form"
        for what in dict.fromkeys(_FORM.values())
        if (where := {n for n in bars for s in staves for e in s.measures[n - 1] if _FORM.get(str(e.tag)) == what})
    ]


def drop_stale_locks(file: ScoreFile) -> None:
    """Remove the system locks (from 4.5) whose first or last bar is gone."""
    if locks := file.root.findall("Score/SystemLocks/systemLock"):
        present = {name.text for name in file.root.findall("Score/Staff/*/eid")}
        for lock in locks:
            if not {lock.findtext("startMeasure"), lock.findtext("endMeasure")} <= present:
                remove(lock)


def _delete_run(staff: Staff, first: int, last: int) -> None:
    gone, has_next = staff.measures[first - 1 : last], last < len(staff.measures)
    carried = [sign for tag in _LASTING if has_next for sign in _carried(staff, tag, first, last)]
    if first > 1:
        before = staff.measures[first - 2]
        if not has_next:
            _pass_final_barline(gone[-1], before, staff.bar_lengths()[first - 2])
        elif (ending := gone[-1].find("LayoutBreak[subtype='section']")) is not None:
            remove(*before.findall("LayoutBreak"))
            before.insert(0, ending)
    remove(*gone)
    del staff.measures[first - 1 : last]
    for sign in carried:
        staff.place(sign, first)


def _carried(staff: Staff, tag: str, first: int, last: int) -> list[Element]:
    """The signs that the bar after `last` needs once these bars are gone."""
    signs = staff.changes(tag)
    gone = set(staff.measures[first - 1 : last])
    kept = Signs(sign for sign in signs if next(sign.element.iterancestors("Measure")) not in gone)
    needed = signs.in_force(last + 1)
    if needed is None or any(sign.element is needed and sign.bar > last for sign in kept):
        return []
    # A clef that opened the deleted bars stands at the end of the bar before them.
    for opening in kept.at(first):
        if opening is not needed:
            remove(opening)
    earlier = Signs(sign for sign in kept if sign.bar < first or sign.element is needed).in_force(first)
    if earlier is not None and _content(earlier) == _content(needed):
        return []
    # A tempo is often two marks: words, and a hidden speed.
    return signs.at(*next(sign[:2] for sign in signs if sign.element is needed))


def _content(sign: Element) -> list[tuple[object, str]]:
    return [(child.tag, (child.text or "").strip()) for child in unlinked_copy(sign).iter()]


def _pass_opening(staff: Staff, bar: int, new: Element) -> None:
    for sign in list(staff.children(bar, "Clef", "KeySig", "TimeSig", *(["Tempo"] if bar == 1 else []))):
        if sign.onset:
            continue
        if sign.element.tag == "Tempo":
            insert_at(new, 0, sign.element)
        else:
            open_with(new, sign.element)


def _pass_final_barline(old: Element, new: Element, length: int) -> None:
    for barline in old.findall("voice/BarLine[subtype='end']")[-1:]:
        if new.find("endRepeat") is None and new.find("voice/BarLine") is None:
            insert_at(new, length, barline)


def _check_edge(staves: list[Staff], bar: int) -> list[str]:
    """Refuse, or remark, if a bar repeat sign in `bar` depends on the bars before it, which are about to change."""
    measures = [measure for staff in staves for measure in staff.measures[bar - 1 : bar]]
    if any(int(measure.findtext("measureRepeatCount") or 0) > 1 for measure in measures):
        raise UsageError(f"bar {bar} is inside a sign that repeats several bars; take the whole group, or write it out")
    if any(next(measure.iter("RepeatMeasure", "MeasureRepeat"), None) is not None for measure in measures):
        return [f"what was bar {bar} has a bar repeat sign, and now repeats another bar"]
    return []


def _tie_count(file: ScoreFile) -> int:
    return len(file.root.findall("Score/Staff//Tie"))
