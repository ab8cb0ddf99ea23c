"""Writing one staff's bar in the plan's language, such that reading it gives the same bar."""

from collections import defaultdict
from collections.abc import Callable

from scorewright.core.language.marks import format_mark
from scorewright.core.language.text import format_lyrics
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import Ticks, format_beat
from scorewright.core.score.model import Bar, Direction, Event, Note, StaffBar, Tuplet

_Group = Tuplet | str
_ENCLOSED = {"": "{}", "(": "({})", "[": "[{}]"}


def printed_pitch(note: Note) -> str:
    return f"{note.step}{_ENCLOSED[note.enclosure].format(note.accidental)}{note.octave - note.shift}"


def format_staff_bar(staff_bar: StaffBar, bar: Bar, pitch: Callable[[Note], str] = printed_pitch) -> list[str]:
    """One string a voice. Slurs whose value is "" become brackets."""
    voices = staff_bar.voices if any(staff_bar.voices) else [[Event(0, bar.length, "")]]
    before: dict[Event, list[Mark]] = defaultdict(list)
    after: dict[Event, list[Mark]] = defaultdict(list)
    loose: list[Direction] = []
    for direction in staff_bar.directions:
        is_sign = direction.mark.name in ("clef", "key")
        if host := _carrying_event(direction, voices[:1] if is_sign else voices, is_sign):
            (before if is_sign else after)[host].append(direction.mark)
        else:
            loose.append(direction)
    texts = [_VoicePrinter(bar.metre.beat, pitch).print(events, before, after) for events in voices]
    tail = [f"@{format_beat(onset, bar.metre.beat)} {format_mark(mark)}" for onset, mark in loose]
    if max(events[-1].end for events in voices if events) < bar.length:
        tail.append(f"@{format_beat(bar.length, bar.metre.beat)}")
    # A text of marks alone would not keep its voice's place.
    first = next(n for n, events in enumerate(voices) if events)
    texts[first] = " ".join([texts[first], *tail])
    return texts


def _carrying_event(direction: Direction, voices: list[list[Event]], is_sign: bool) -> Event | None:
    events = [event for events in voices for event in events if event.grace != "after" and (is_sign or not event.grace)]
    if direction.mark.ends_line:
        return next((event for event in events if event.end == direction.onset), None)
    return next((event for event in events if event.onset == direction.onset), None)


class _VoicePrinter:
    def __init__(self, beat: Ticks, pitch: Callable[[Note], str]) -> None:
        self.beat, self.pitch = beat, pitch
        # The value that a note with none would take, outside and inside a group of grace notes.
        self.values = {False: "", True: ""}

    def print(self, events: list[Event], before: dict[Event, list[Mark]], after: dict[Event, list[Mark]]) -> str:
        words: list[str] = []
        groups = [[], *(_groups(events, n) for n in range(len(events))), []]
        now = 0
        for n, event in enumerate(events):
            if event.onset != now:
                words.append(f"@{format_beat(event.onset, self.beat)}")
            words += map(format_mark, before.get(event, ()))
            has_gap = n + 1 < len(events) and events[n + 1].onset != event.end
            opened = groups[n + 1][0 if event.onset != now else _shared(groups[n], groups[n + 1]) :]
            closed = groups[n + 1][0 if has_gap else _shared(groups[n + 1], groups[n + 2]) :]
            if opened and event.grace:
                self.values[True] = ""
            body = self._event(event, [*event.marks, *after.get(event, ())])
            words.append("".join(map(_opening, opened)) + body + "}" * len(closed))
            now = event.end
        return " ".join(words)

    def _event(self, event: Event, marks: list[Mark]) -> str:
        starts, ends = marks.count(Mark("slur")), marks.count(Mark("slur-end"))
        marks = [mark for mark in marks if mark not in (Mark("slur"), Mark("slur-end"))]
        notes = event.notes
        all_tied, staves = bool(notes) and all(note.tie for note in notes), {note.staff for note in notes}
        if len(staves) == 1 and notes[0].staff:
            marks.append(Mark("staff", str(notes[0].staff)))
        if len(notes) > 1:
            head = f"[{' '.join(self._note(note, all_tied, len(staves) > 1) for note in notes)}]"
        elif notes:
            head, marks = self.pitch(notes[0]), notes[0].marks + marks
        elif event.value and Mark("hidden") in marks:
            head = "s"
            marks.remove(Mark("hidden"))
        else:
            head = "r" if event.value else "R"
        value = f"/{event.value}{'.' * event.dots}" if event.value else ""
        is_repeated, self.values[bool(event.grace)] = value == self.values[bool(event.grace)], value
        return "".join(
            [
                "<" if event.beam in ("begin", "none") else "",
                "(" * starts + head + ("" if is_repeated else value),
                "~" if all_tied else "",
                format_lyrics(event.lyrics) if event.lyrics else "",
                *map(format_mark, marks),
                ")" * ends + (">" if event.beam in ("end", "none") else ""),
            ]
        )

    def _note(self, note: Note, all_tied: bool, shows_staff: bool) -> str:
        marks = [*note.marks, *([Mark("staff", str(note.staff))] if shows_staff and note.staff else [])]
        return self.pitch(note) + ("~" if note.tie and not all_tied else "") + "".join(map(format_mark, marks))


def _groups(events: list[Event], n: int) -> list[_Group]:
    """Outermost first. Grace notes lie within the tuplets that both their neighbours are in."""
    event = events[n]
    tuplets: list[_Group] = list(event.tuplets)
    if event.grace:
        earlier = next((list[_Group](other.tuplets) for other in reversed(events[:n]) if not other.grace), [])
        later = next((list[_Group](other.tuplets) for other in events[n:] if not other.grace), [])
        tuplets = earlier[: _shared(earlier, later)]
    return [*tuplets, *(["cue"] if event.cue else []), *([event.grace] if event.grace else [])]


def _shared(first: list[_Group], second: list[_Group]) -> int:
    return next(
        (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )


def _opening(group: _Group) -> str:
    if isinstance(group, str):
        return group + "{"
    return f"trem{group.strokes}{{" if group.strokes else f"{group.actual}:{group.normal}{group.style}{{"
