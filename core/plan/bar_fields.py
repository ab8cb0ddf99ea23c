"""What a plan says of each bar as a whole: metre, repeats, jumps and breaks."""

import re
from collections.abc import Iterator
from fractions import Fraction

from scorewright.core.findings import Finding
from scorewright.core.notation.jumps import JUMPS, SIGNS, find_jump, volta_numbers
from scorewright.core.notation.signs import Metre, parse_metre
from scorewright.core.notation.time import Ticks, to_ticks
from scorewright.core.plan.schema import Plan, PlanBar
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.score.model import BARLINES, Bar
from scorewright.core.score.source_layout import SourceLayout

# The length of a pickup or a free bar until its notes are measured.
UNMEASURED: Ticks = 0


def bar_count(plan: Plan, source: SourceLayout | None) -> int:
    written = max((entry.bar + (entry.multirest or 1) - 1 for entry in plan.bars), default=0)
    return max(written, plan.bar_count or (source.bar_count if source else 0))


def empty_bars(plan: Plan, source: SourceLayout | None, problems: list[Finding]) -> list[Bar]:
    """Every bar of the piece, written or not, with no staves yet."""
    entries = {entry.bar: entry for entry in plan.bars}
    bars: list[Bar] = []
    metre = Metre()
    for number in range(1, bar_count(plan, source) + 1):
        bar = Bar(number, metre, metre.length)
        if entry := entries.get(number):
            problems += [Finding(message, number) for message in _read_entry(entry, bar)]
        metre = bar.metre
        bars.append(bar)
    if 1 in entries and entries[1].time is None:
        problems.append(Finding('has no metre; add "time", such as "3/4", or "free"', 1))
    if source:
        _follow_source(bars, source)
    return bars


def _read_entry(entry: PlanBar, bar: Bar) -> Iterator[str]:
    if entry.time is not None:
        try:
            bar.metre = parse_metre(entry.time)
        except ValueError as error:
            bar.metre = Metre()
            yield f"time: {error}"
        bar.shows_metre, bar.length = True, bar.metre.length
    if entry.length is not None:
        found = re.fullmatch(r"(pickup|free|) ?([1-9]\d{0,5}/[1-9]\d{0,5})?", entry.length.strip().lower())
        if found and found[0]:
            bar.pickup, bar.length = found[1] == "pickup", to_ticks(Fraction(found[2] or UNMEASURED))
        else:
            bar.length = UNMEASURED
            yield f"length: {entry.length!r} is none of pickup, free, a length such as 3/8, or 'pickup 1/4'"
    bar.repeat_start = entry.repeat in ("start", "both")
    bar.repeat_times = (entry.times or 2) if entry.repeat in ("end", "both") else 0
    if entry.times and not bar.repeat_times:
        yield 'times: belongs with "repeat": "end"; add that, or remove it'
    if entry.volta:
        bar.volta = ",".join(map(str, volta_numbers(entry.volta)))
    if entry.barline is not None and entry.barline not in BARLINES:
        yield f'barline: {entry.barline!r} is unknown (repeat signs go in "repeat"); {suggest(entry.barline, BARLINES)}'
    else:
        bar.barline = entry.barline or ""
    signs, jumps = entry.sign or [], entry.jump or []
    yield from (f"sign: {sign!r} is unknown; use segno or coda" for sign in signs if sign.lower() not in SIGNS)
    yield from (f"jump: {jump!r} is unknown; use one of {', '.join(JUMPS)}" for jump in jumps if not find_jump(jump))
    bar.signs = tuple(sign.lower() for sign in signs if sign.lower() in SIGNS)
    bar.jumps = tuple(filter(None, map(find_jump, jumps)))
    bar.starts, bar.movement, bar.multirest = entry.starts or "", entry.movement, entry.multirest or 0
    bar.text_below = tuple(filter(None, map(str.strip, entry.text_below or ())))


def _follow_source(bars: list[Bar], source: SourceLayout) -> None:
    """Takes the source's system and page breaks, unless the plan has its own, and its movements."""
    if not any(bar.starts for bar in bars):
        for number in source.system_starts:
            if 1 < number <= len(bars):
                bars[number - 1].starts = "page" if number in source.page_starts else "line"
    for number in source.movement_starts:
        if number <= len(bars) and bars[number - 1].movement is None:
            bars[number - 1].movement = ""
