"""Pairing the two ends of slurs and of lines (hairpins, pedal, 8va), so that every one that starts also ends."""

from collections.abc import Iterator
from dataclasses import dataclass

from scorewright.core.notation.marks import LINE_ENDS, LONE_PEDAL, MARKS, OCTAVE_SHIFTS, Mark
from scorewright.core.rules.open_ends import OpenEnds
from scorewright.core.score.model import Bar, Direction, Flaw, Part, Placed, Score

# A slur or line with one end is no flaw while an unwritten bar this near may hold the other.
REACH_BARS = 8
SLUR_STARTS = ("slur", "dashed-slur")


def may_lie_in_unknown_bars(score: Score, staff: int, first: int, last: int) -> bool:
    return not all(bar.staves[staff].known for bar in score.bars[max(first, 1) - 1 : last])


def time_order(placed: Placed) -> tuple[int, int, bool]:
    return placed.bar.number, placed.event.onset, not placed.event.grace


@dataclass(eq=False)
class _OpenSlur:
    start: Placed
    label: str
    mark: Mark


def pair_slurs(score: Score, events: list[Placed], open_ends: OpenEnds | None = None) -> Iterator[Flaw]:
    """Give the two ends of each slur in one part's `events` a value that no other slur there has."""
    slurred = [placed for placed in events if placed.event.marks]
    open_slurs: list[_OpenSlur] = []
    latest: dict[tuple[int, int], Placed] = {}
    count = 0
    for placed in sorted(slurred, key=time_order):
        bar, staff, voice, event = placed
        ends = [mark for mark in event.marks if mark.name == "slur-end"]
        starts = [mark for mark in event.marks if mark.name in SLUR_STARTS]
        if not ends and not starts:
            continue
        event.marks = [mark for mark in event.marks if not mark.is_slur]
        for end in ends:
            if slur := _slur_ended_by(placed, [slur for slur in open_slurs if slur.label == end.value]):
                open_slurs.remove(slur)
                event.marks.append(Mark("slur-end", slur.mark.value))
            elif not may_lie_in_unknown_bars(score, staff, bar.number - REACH_BARS, bar.number):
                yield Flaw(
                    bar.number, staff, "ends a slur that never began; put ( before its first note", voice, event.token
                )
        for start in starts:
            count += 1
            latest[staff, voice] = placed
            open_slurs.append(_OpenSlur(placed, start.value, start._replace(value=str(count))))
            event.marks.append(open_slurs[-1].mark)
    for slur in open_slurs:
        bar, staff, voice, _ = slur.start
        # A later slur in its voice shows that it had ended.
        if open_ends and latest[staff, voice] is slur.start and open_ends.may_run_off(bar, staff):
            _end_at_last_note(slur, events, open_ends)
        else:
            yield from _end_in_its_bar(score, slur)


def _end_at_last_note(slur: _OpenSlur, events: list[Placed], open_ends: OpenEnds) -> None:
    bar, staff, voice, event = slur.start
    last = [placed for placed in events if (placed.staff, placed.voice) == (staff, voice) and placed.event.notes][-1:]
    if last and time_order(last[0]) > time_order(slur.start):
        last[0].event.marks.append(Mark("slur-end", slur.mark.value))
        open_ends.add("a slur, drawn to the last note", bar.number, staff)
    else:
        event.marks.remove(slur.mark)
        open_ends.add("a slur from the last note, not drawn", bar.number, staff)


def _slur_ended_by(end: Placed, candidates: list[_OpenSlur]) -> _OpenSlur | None:
    """The latest open slur in the same voice, else in the staff, else in the part, since voices renumber by bar."""
    if len(candidates) == 1:
        return candidates[0]
    return max(
        reversed(candidates),
        key=lambda slur: (slur.start.staff == end.staff, slur.start.voice == end.voice),
        default=None,
    )


def _end_in_its_bar(score: Score, slur: _OpenSlur) -> Iterator[Flaw]:
    bar, staff, voice, event = slur.start
    last = next((other for other in reversed(bar.staves[staff].voices[voice]) if other.notes), event)
    if last is not event and last.onset >= event.onset:
        last.marks.append(Mark("slur-end", slur.mark.value))
    else:
        event.marks.remove(slur.mark)
    if not may_lie_in_unknown_bars(score, staff, bar.number, bar.number + REACH_BARS):
        yield Flaw(bar.number, staff, "starts a slur that never ends; put ) after its last note", voice, event.token)


def direction_order(direction: Direction) -> tuple[int, bool]:
    """A sort key that puts a line's end before whatever starts at the same time."""
    return direction.onset, not direction.mark.ends_line


@dataclass
class _OpenLine:
    bar: Bar
    mark: Mark
    onset: int
    # The first dynamic after a hairpin, where it ends if nothing says otherwise.
    dynamic: tuple[Bar, int] | None = None


def pair_lines(score: Score, staff: int, open_ends: OpenEnds | None = None) -> Iterator[Flaw]:
    """Sort each bar's directions, and make the starts and ends of each kind of line alternate."""
    lines: dict[str, _OpenLine] = {}
    added: list[tuple[Bar, Direction]] = []
    for bar in score.busy_bars:
        staff_bar = bar.staves[staff]
        for direction in sorted(staff_bar.directions, key=direction_order):
            onset, mark = direction
            group = MARKS[mark.name].group
            if (
                group == "dynamics"
                and (hairpin := lines.get("end"))
                and (hairpin.bar.number, hairpin.onset) != (bar.number, onset)
            ):
                hairpin.dynamic = hairpin.dynamic or (bar, onset)
            elif group == "line-end" and lines.pop(mark.name, None) is None:
                staff_bar.directions.remove(direction)
                if not may_lie_in_unknown_bars(score, staff, bar.number - REACH_BARS, bar.number):
                    yield Flaw(
                        bar.number, staff, f"!{mark.name} ends nothing on this staff; start its line, or remove it"
                    )
            elif group == "line":
                if earlier := lines.get(LINE_ENDS[mark.name]):
                    yield from _add_missing_end(score, staff, earlier, (bar, onset), added)
                lines[LINE_ENDS[mark.name]] = _OpenLine(bar, mark, onset)
    for end_name, line in lines.items():
        has_room = line.bar is not score.bars[-1] or line.onset < line.bar.length
        is_open = has_room and not line.dynamic and not _is_lone_pedal(line.mark)
        if open_ends and is_open and open_ends.may_run_off(line.bar, staff, is_held=line.mark.name == "ped"):
            added.append((score.bars[-1], Direction(score.bars[-1].length, Mark(end_name))))
            open_ends.add(f"!{line.mark.name}, drawn to the last barline", line.bar.number, staff)
        else:
            yield from _add_missing_end(score, staff, line, None, added)
    for bar, direction in added:
        bar.staves[staff].directions.append(direction)
    for bar in score.busy_bars:
        if len(bar.staves[staff].directions) > 1:
            bar.staves[staff].directions.sort(key=direction_order)


def _add_missing_end(
    score: Score, staff: int, line: _OpenLine, successor: tuple[Bar, int] | None, added: list[tuple[Bar, Direction]]
) -> Iterator[Flaw]:
    first, name = line.bar.number, line.mark.name
    end = line.dynamic or successor
    if end and (end[0] is line.bar and end[1] == line.onset):
        line.bar.staves[staff].directions.remove(Direction(line.onset, line.mark))
        yield Flaw(first, staff, f"!{name} starts together with another line of its kind; keep one")
        return
    if _is_lone_pedal(line.mark):
        # Nothing says how long it is held: to the next one, or to the barline if that comes first.
        onset = end[1] if end and end[0] is line.bar else line.bar.length
        added.append((line.bar, Direction(onset, Mark("ped-end"))))
        return
    is_near = end is not None and end[0].number <= first + 1
    if not (end and (is_near or name == "ped")):
        unknown = (bar for bar in score.bars[first : first + REACH_BARS] if not bar.staves[staff].known)
        if gap := next(unknown, None):
            last = score.bars[gap.number - 2]
            end = end if end and end[0].number < gap.number else (last, last.length)
        else:
            end = line.bar, line.bar.length
            yield Flaw(
                first, staff, f"!{name} never ends, so it covers this bar only; put !{LINE_ENDS[name]} on its last note"
            )
    added.append((end[0], Direction(end[1], Mark(LINE_ENDS[name]))))


def _is_lone_pedal(mark: Mark) -> bool:
    return mark.name == "ped" and mark.value == LONE_PEDAL


def mark_octave_shifts(score: Score, part: Part) -> bool:
    """Set `shift` on each note under an 8va line, and say whether there is such a line. Lines must be paired."""
    if not any(_is_octave(d) for bar in score.busy_bars for staff in part.staves for d in bar.staves[staff].directions):
        return False
    shifts = dict.fromkeys(part.staves, 0)
    for bar in score.busy_bars:
        changes = {
            staff: [(d.onset, OCTAVE_SHIFTS.get(d.mark.name, 0)) for d in bar.staves[staff].directions if _is_octave(d)]
            for staff in part.staves
        }
        if not any(shifts.values()) and not any(changes.values()):
            continue
        for home in part.staves:
            for event in bar.staves[home].events:
                moment = event.onset - (event.grace == "after")
                for note in event.notes:
                    staff = part.staff_of(note, home)
                    note.shift = [shifts[staff], *(shift for onset, shift in changes[staff] if onset <= moment)][-1]
        shifts |= {staff: found[-1][1] for staff, found in changes.items() if found}
    return True


def _is_octave(direction: Direction) -> bool:
    return direction.mark.name in OCTAVE_SHIFTS or direction.mark.name == "8-end"


def unlabel_slurs(score: Score, part: Part) -> None:
    """Take the values off the slurs that `pair_slurs` would pair rightly without them."""
    slurred = sorted((placed for placed in score.events(part) if placed.event.marks), key=time_order)
    open_slurs: list[_OpenSlur] = []
    plain: set[str] = set()
    # Of slurs from one note, the longest opens first.
    ends = {mark.value: n for n, placed in enumerate(slurred) for mark in placed.event.marks if mark.name == "slur-end"}
    for placed in slurred:
        ending = {mark.value for mark in placed.event.marks if mark.name == "slur-end"}
        while (slur := _slur_ended_by(placed, open_slurs)) and slur.label in ending:
            open_slurs.remove(slur)
            plain.add(slur.label)
        open_slurs = [slur for slur in open_slurs if slur.label not in ending]
        starts = sorted((m for m in placed.event.marks if m.name in SLUR_STARTS), key=lambda m: -ends.get(m.value, 0))
        open_slurs += [_OpenSlur(placed, mark.value, mark) for mark in starts]
    for *_, event in slurred:
        event.marks = [m._replace(value="") if m.is_slur and m.value in plain else m for m in event.marks]
