"""Thin lines outside the staves: voltas, the dashes of an 8va, and tuplets' brackets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorewright.omr.model.symbols import Box, PageSymbols, Point, Stroke, Word, height_at
from scorewright.omr.scan.measuring.dashes import dashed_lines, is_regular
from scorewright.omr.scan.measuring.ink import PALE, Ink
from scorewright.omr.scan.measuring.straighten import TracedStaff, nearest_staff
from scorewright.omr.scan.measuring.tracing import trace
from scorewright.omr.scan.network.detections import CELLS_A_SPACE, Detections

LEAST_LENGTH_SP, LEAST_STRENGTH = 1.7, 0.4
LINE_WIDTH_SP = 0.12
# A line with ink along less of its length is dashed.
SOLID_SHARE = 0.8
LEVEL_SLOPE = 0.04
HOOK_SP = 1.2
# How far a piece of a line may lie off the line's course, and how far beyond the piece before it.
ASIDE_SP, LONGEST_BREAK_SP = 0.6, 3.0


def add_lines(ink: Ink, detections: Detections, staves: Sequence[TracedStaff], symbols: PageSymbols) -> None:
    hairlines = Ink(ink.image, ink.space, PALE)
    rows = {_through(row): row for row in dashed_lines(ink, staves)}
    traced = list(_traced(hairlines, detections, staves, symbols.words))
    figures = [word.box for word in symbols.words if word.text in ("8", "8va")]
    lines = [line for figure in figures if (line := _octave_line(figure, [*rows, *traced], hairlines))]
    for line in (*(line for line, row in rows.items() if is_regular(row)), *traced):
        if not any(_lies_on(line, known) for known in lines if known.dashed):
            lines.append(line)
    symbols.strokes += lines
    for line in lines:
        ends = (line.end,) if line.dashed else (line.start, line.end)
        symbols.strokes += [hook for end in ends if (hook := _hook(end, hairlines, line.dashed))]


def _through(dashes: list[Box]) -> Stroke:
    return Stroke(Point(dashes[0].left, dashes[0].y), Point(dashes[-1].right, dashes[-1].y), LINE_WIDTH_SP, True)


def _traced(ink: Ink, detections: Detections, staves: Sequence[TracedStaff], words: list[Word]) -> Iterator[Stroke]:
    for path in trace(detections.masks["line"]):
        if len(path) < LEAST_LENGTH_SP * CELLS_A_SPACE or path[:, 2].mean() < LEAST_STRENGTH:
            continue
        (left, start, _), (x, y, strength), (right, end, _) = path[0].tolist(), path.mean(axis=0), path[-1].tolist()
        if abs(end - start) < LEVEL_SLOPE * (right - left) + 0.2:
            start = end = float(y)
        if nearest_staff(staves, x, y).distance(y) > 0.4:
            # A tuplet's bracket is broken by its number.
            is_numbered = any(left + 1 < w.box.x < right - 1 and abs(w.box.y - y) < ASIDE_SP for w in words)
            is_dashed = start == end and not is_numbered and ink.across(left, right, y, 0.3).mean() < SOLID_SHARE
            yield Stroke(Point(left, start), Point(right, end), LINE_WIDTH_SP, bool(is_dashed), strength)


def _octave_line(figure: Box, pieces: list[Stroke], ink: Ink) -> Stroke | None:
    """The line that starts beside an 8, and runs to its hook. Where blur joins its dashes, the network has it."""
    beside = (p for p in pieces if figure.top - ASIDE_SP < p.start.y < figure.bottom + ASIDE_SP)
    line = next((p for p in beside if figure.left < p.start.x < figure.right + LONGEST_BREAK_SP), None)
    if line is None:
        return None
    end = line.end
    for piece in sorted(pieces, key=lambda piece: piece.start.x):
        is_in_line = abs(height_at(piece.start, piece.end, end.x) - end.y) < ASIDE_SP / 2
        reach = LONGEST_BREAK_SP if piece.dashed else 0
        if is_in_line and piece.start.x - reach < end.x < piece.end.x - ASIDE_SP and not _hook(end, ink, True):
            end = piece.end
    return replace(line, start=Point(figure.right, line.start.y), end=end, dashed=True)


def _lies_on(line: Stroke, known: Stroke) -> bool:
    x, y = (line.start.x + line.end.x) / 2, (line.start.y + line.end.y) / 2
    return known.start.x < x < known.end.x and abs(height_at(known.start, known.end, x) - y) < 2 * ASIDE_SP


def _hook(end: Point, ink: Ink, is_dashed: bool) -> Stroke | None:
    """A dashed line's hook is dashed too, and is known from a note or a slur by the bare paper before it."""
    hooks = []
    for top in (end.y, end.y - HOOK_SP):
        rows = ink.down(top, top + HOOK_SP, end.x, ASIDE_SP if is_dashed else 0.4)
        before = ink.down(top, top + HOOK_SP, end.x - ASIDE_SP, 0)
        if rows.size and rows.shape == before.shape:
            hooks.append((float((rows & ~before if is_dashed else rows).mean()), top))
    share, top = max(hooks, default=(0, 0))
    if share < SOLID_SHARE / (2 if is_dashed else 1):
        return None
    return Stroke(Point(end.x, top), Point(end.x, top + HOOK_SP), LINE_WIDTH_SP)
