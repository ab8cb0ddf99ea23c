"""Placing hairpins and other lines on staves. In MusicXML they pair by number and may overlap; here they may not."""

from dataclasses import dataclass
from itertools import groupby

from scorewright.core.musicxml.reading.losses import Losses
from scorewright.core.notation.marks import LINE_ENDS, LONE_PEDAL, Mark
from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import Bar, Direction, Part

# A bar's number and a time within it.
_Moment = tuple[int, Ticks]
_NAMES = {
    "end": "a hairpin",
    "ped-end": "a pedal line",
    "8-end": "an 8va line",
    "dashes-end": "a dashed line",
    "bracket-end": "a bracket",
}


@dataclass
class LineEnd:
    bar: int
    onset: Ticks
    staff: int
    mark: Mark
    number: str

    @property
    def kind(self) -> str:
        return LINE_ENDS.get(self.mark.name, self.mark.name)

    @property
    def moment(self) -> _Moment:
        return self.bar, self.onset


@dataclass
class _Line:
    start: LineEnd
    end: _Moment | None = None


def place_lines(ends: list[LineEnd], bars: list[Bar], part: Part, losses: Losses) -> None:
    last_on_staff: dict[tuple[int, str], _Line] = {}
    lines = []
    for line in _paired(ends, losses):
        start = line.start
        if line.end is None:
            losses.add(f"{_NAMES[start.kind]} that never ends, which now ends with its bar", start.bar)
        if line.end is None or line.end <= start.moment:
            _give_length(line, bars)
        staves = (start.staff, *(part.staves if start.kind != "8-end" else ()))
        free = (
            s
            for s in staves
            if (s, start.kind) not in last_on_staff
            or (last_on_staff[s, start.kind].end or start.moment) <= start.moment
        )
        start.staff = next(free, start.staff)
        earlier = last_on_staff.get((start.staff, start.kind))
        if (line.end or start.moment) <= start.moment or (earlier and earlier.start.moment >= start.moment):
            losses.add(f"{_NAMES[start.kind]} that has no room of its own", start.bar)
            continue
        if earlier and earlier.end and earlier.end > start.moment:
            losses.add(f"the end of {_NAMES[start.kind]} that overlaps the next", start.bar)
            earlier.end = start.moment
        last_on_staff[start.staff, start.kind] = line
        lines.append(line)
    for line in lines:
        start, (bar, onset) = line.start, line.end or line.start.moment
        if not onset:
            bar, onset = bar - 1, bars[bar - 2].length
        bars[start.bar - 1].staves[start.staff].directions.append(Direction(start.onset, start.mark))
        bars[bar - 1].staves[start.staff].directions.append(Direction(onset, Mark(start.kind)))


def _paired(ends: list[LineEnd], losses: Losses) -> list[_Line]:
    lines: list[_Line] = []
    opened: dict[tuple[str, str], _Line] = {}
    for _, together in groupby(sorted(ends, key=lambda end: end.moment), lambda end: end.moment):
        # Whatever their order in the file: first the stops of earlier lines, then starts, then stops of those.
        stopping = set(opened)

        def turn(end: LineEnd, stopping: set[tuple[str, str]] = stopping) -> int:
            if end.mark.name in LINE_ENDS:
                return 1
            is_first = (end.kind, end.number) in stopping
            stopping.discard((end.kind, end.number))
            return 0 if is_first else 2

        for end in sorted(together, key=turn):
            line = opened.pop((end.kind, end.number), None)
            if line and (end.mark.name not in LINE_ENDS or end.kind == "ped-end"):
                line.end = end.moment
                if end.mark.name == "ped-end" and end.mark.value == LONE_PEDAL:
                    # Its release is not printed.
                    line.start.mark = line.start.mark._replace(value=LONE_PEDAL)
            if end.mark.name in LINE_ENDS:
                lines.append(opened.setdefault((end.kind, end.number), _Line(end)))
            elif line is None:
                losses.add(f"the end of {_NAMES[end.kind]} that never began", end.bar)
    return lines


def _give_length(line: _Line, bars: list[Bar]) -> None:
    start = line.start
    bar = bars[start.bar - 1]
    ends = [event.end for event in bar.staves[start.staff].events if event.end > start.onset]
    line.end = start.bar, min(ends, default=bar.length) if line.end else bar.length
