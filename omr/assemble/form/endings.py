"""First and second endings: their brackets, and the passes that their labels name."""

import re
from collections.abc import Iterator
from itertools import pairwise

from scorewright.core.notation.jumps import volta_numbers
from scorewright.omr.assemble.common.model import PrintedBar, Row, System, WorkingPage
from scorewright.omr.assemble.common.numbers import numbers_on
from scorewright.omr.model.symbols import Box, Glyph, Point, Stroke, Word

MAX_HEIGHT_SP, MIN_LENGTH_SP, MIN_HOOK_SP = 12, 3, 1
# A program lifts a bracket over chord diagrams and rehearsal marks.
MAX_DRAWN_HEIGHT_SP = 18
# How far from the hook a label may start, and the widest space within it.
MAX_LABEL_OFFSET_SP, MAX_LABEL_GAP_SP = 4, 2
# A line in a heavy pen is as thick as a thin beam.
MAX_THICKNESS_SP = 0.4
MAX_PASS = 20
# A first ending's bracket may stop this many bars short of its repeat sign.
MAX_SHORTFALL = 8
# Stands for the label of a bracket that runs on from the line before.
_GOES_ON = "…"
_LABEL = re.compile(
    r"[\[(|]?[\d.,;&+/–—-]*\d(st|nd|rd|th|[ªºx])?[.,:;)–—-]*|[.,&+–—-]+|and|to|x|times?|volta|fois|mal", re.I
)


def read_endings(page: WorkingPage, system: System) -> None:
    """Runs before chord symbols, figures and fingerings, whose digits may stand beside a label."""
    # The tune's staff may have the brackets, where it is not the top one.
    brackets = (each for row in system.rows[: None if page.is_exact else 1] for each in _brackets(page, row))
    for line, pieces in brackets:
        left, right, y = line.start.x, line.end.x, line.start.y
        under = [m for m in system.bars if left - 1 < (max(m.left, system.header_right) + m.right) / 2 < right + 1]
        under = under or [system.bar_at(left + 2)]
        # Old plates centre the number.
        label = _label(page, Box(left - 0.3, y, left + MAX_LABEL_OFFSET_SP if page.is_exact else right, y + 3))
        numbers = [n for n in volta_numbers(" ".join(text for text, _ in label)) if n <= MAX_PASS]
        has_hook = _has_hook(page, line.start)
        is_apart = not 0 < system.box.top - y < MAX_HEIGHT_SP
        if is_apart and not (numbers and has_hook and _is_at_start(under[0], left) and "." in "".join(dict(label))):
            continue
        if has_hook and not page.is_exact:
            # A scan also gives tuplets' brackets and slurs over fingerings, and its small figures are often misread.
            numbers = numbers if _is_in_turn(under[0], numbers) else []
            beyond = (c for bar in under for c in bar.chords if c.box.right < left - 1 or (c.x > right and not numbers))
            if any(beyond):
                continue
        if numbers and has_hook:
            volta = ",".join(map(str, numbers))
            page.use(symbol for _, symbols in label for symbol in symbols)
        elif has_hook:
            volta = _by_place(page, line, under)
        else:
            is_opening = under[0] is system.bars[0] and left < system.header_right + 8
            volta = _GOES_ON if is_opening and not under[0].volta else ""
        for bar in under if volta else ():
            bar.volta, bar.ends_volta = volta, bar is under[-1] and (_has_hook(page, line.end) or right < bar.right - 3)
            # On a scan, the next ending's bracket may have run into this one.
            volta = _next_pass(volta) if bar.repeat_end and volta != _GOES_ON else volta
        if volta and volta != _GOES_ON:
            page.use(pieces)
        elif volta:
            system.open_bracket = pieces


def _is_at_start(bar: PrintedBar, x: float) -> bool:
    return bar.left - 1 < x < (bar.system.header_right + 8 if bar is bar.system.bars[0] else bar.left + 1)


def _is_in_turn(bar: PrintedBar, passes: list[int]) -> bool:
    """Whether an ending of these passes may start here: any but the first comes after another."""
    bars = [each for other in bar.system.page.systems for each in other.bars]
    return 1 in passes or all(each.volta or each.repeat_end for each in bars[: bars.index(bar)][-1:])


def _brackets(page: WorkingPage, under: Row) -> Iterator[tuple[Stroke, list[Stroke]]]:
    """The level lines over a staff, each with the pieces that it is drawn in."""
    top, height = under.box.top, MAX_DRAWN_HEIGHT_SP if page.is_exact else MAX_HEIGHT_SP
    ceiling = max([top - height, *(row.box.bottom + 1 for row in page.rows if row.box.bottom < top)])
    heavy = [
        Stroke(b.start, b.end, b.thickness) for b in page.beams if b.thickness < MAX_THICKNESS_SP and page.is_exact
    ]
    level = (s for s in (*page.lines, *heavy) if ceiling < s.start.y < top - 0.8 and abs(s.start.y - s.end.y) < 0.1)
    runs: list[list[Stroke]] = []
    for line in sorted((line for line in level if not line.dashed), key=lambda line: line.start.x):
        touching = (run for run in runs if abs(complex(*run[-1].end) - complex(*line.start)) < 0.15)
        if (run := next(touching, None)) and not _has_hook(page, line.start):
            run.append(line)
        else:
            runs.append([line])
    for run in runs:
        if run[-1].end.x - run[0].start.x >= MIN_LENGTH_SP:
            yield Stroke(run[0].start, run[-1].end, run[0].width), run


def _has_hook(page: WorkingPage, end: Point) -> bool:
    return any(
        abs(u.x - end.x) < 0.3 and abs(u.top - end.y) < 0.3 and u.bottom - end.y > MIN_HOOK_SP for u in page.uprights
    )


def _label(page: WorkingPage, area: Box) -> list[tuple[str, list[Glyph | Word]]]:
    def is_level(box: Box) -> bool:
        # A tuplet's number stands across its bracket, and an ending's under it.
        return area.left < box.left and area.top + box.height / 5 < box.y < area.bottom

    pieces = [(n.box, n.text, n.symbols) for n in numbers_on(page) if not n.is_text and is_level(n.box)]
    pieces += [(w.box, w.text, [w]) for w in page.words if is_level(w.box) and _LABEL.fullmatch(w.text)]
    pieces += [
        (g.box, "-" if g.name == "tenuto" else ".", [g]) for g in page.named({"dot", "tenuto"}) if is_level(g.box)
    ]
    pieces.sort(key=lambda piece: piece[0].left)
    first = next((n for n, piece in enumerate(pieces) if re.search(r"\d", piece[1])), None)
    if first is None or pieces[first][0].left > area.right:
        return []
    label = [pieces[first]]
    for piece in pieces[first + 1 :]:
        box, last = piece[0], label[-1][0]
        if box.left - last.right > MAX_LABEL_GAP_SP:
            break
        # A high note's dot may stand just after the label's own.
        if piece[1] == "." and label[-1][1].endswith("."):
            continue
        # A chord's raised figure or a fingering is on another line.
        if not re.search(r"\d", piece[1]) or abs(box.top - label[0][0].top) < 0.4:
            label.append(piece)
    return [(text, symbols) for _, text, symbols in label]


def _by_place(page: WorkingPage, line: Stroke, under: list[PrintedBar]) -> str:
    """Number a bracket from the repeat signs around it, where its label is words or was not read."""
    system = under[0].system
    if page.is_exact and under[0] is not system.bars[0] and abs(line.start.x - under[0].left) > 1:
        return ""
    bars = [bar for each in page.systems for bar in each.bars]
    earlier = bars[: bars.index(under[0])][-1:]
    if earlier and earlier[0].repeat_end and earlier[0].volta not in ("", _GOES_ON):
        return _next_pass(earlier[0].volta)
    if page.is_exact:
        is_whole_bars = abs(line.start.x - under[0].left) < 1 and abs(line.end.x - under[-1].right) < 2
        return "1" if under[-1].repeat_end and is_whole_bars else ""
    runs_on = under[-1] is system.bars[-1] and len(under) > 1
    return "1" if under[-1].repeat_end or runs_on else ""


def _next_pass(volta: str) -> str:
    return str(max(volta_numbers(volta)) + 1)


def join_endings(systems: list[System]) -> None:
    """Carry endings over line breaks, and a first ending on to its repeat sign."""
    bars = [bar for system in systems for bar in system.bars]
    for before, bar in pairwise([None, *bars]):
        if bar and bar.volta == _GOES_ON:
            is_open = before and not before.ends_volta and not (before.repeat_end and before.system is not bar.system)
            bar.volta = before.volta if before and is_open else ""
            if before and bar.volta and before.repeat_end:
                bar.volta = _next_pass(bar.volta)
            if bar.volta:
                bar.system.page.use(bar.system.open_bracket)
    for index, bar in enumerate(bars[:-1]):
        if bar.volta and not bar.repeat_end and not bars[index + 1].volta:
            _reach_repeat_sign(bar.volta, bars[index + 1 : index + MAX_SHORTFALL + 2])


def _reach_repeat_sign(volta: str, later: list[PrintedBar]) -> None:
    for count, (bar, following) in enumerate(pairwise(later), 1):
        if bar.volta or bar.repeat_start:
            return
        if bar.repeat_end:
            for each in later[:count] if following.volta == _next_pass(volta) else ():
                each.volta = volta
            return
