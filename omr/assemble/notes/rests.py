"""Rests, multi-bar rests and bar repeat signs."""

from statistics import mode

from scorewright.omr.assemble.common.model import Chord, Row, System, WorkingPage
from scorewright.omr.assemble.common.numbers import multirest_figure
from scorewright.omr.model.symbols import RESTS, Box, Glyph

MAX_REST_DISTANCE = 7
MIN_MULTIREST_WIDTH = 2.0


def find_rests(page: WorkingPage, notes: list[Chord]) -> list[Chord]:
    rests = []
    for glyph in page.take(RESTS):
        box = glyph.box
        row = _row_of(page, box, notes)
        if row.distance(box.y) > MAX_REST_DISTANCE or box.x < row.box.left:
            page.glyphs.append(glyph)
            continue
        height = row.step_at(box.y)
        rest = Chord(row, box, box.left, _value(glyph, row), lean=(height > 1.9) - (height < -1.9))
        rest.confidence = glyph.confidence
        others = ((name.removeprefix("rest-"), sure) for name, sure in glyph.alternatives if name in RESTS[1:])
        rest.other_values = [(value, 0, 2 - 2 * sure) for value, sure in others if glyph.confidence < 0.9]
        if glyph.name == "rest-block" and row.distance(box.y):
            rest.other_values.append(("2" if rest.value == "1" else "1", 0, 1))
        rests.append(rest)
    return rests


def _row_of(page: WorkingPage, box: Box, notes: list[Chord]) -> Row:
    """The row of a rest. One between two staves was pushed there by a note of its own staff."""
    nearest = page.nearest_row(box.x, box.y)
    if nearest.distance(box.y) < 1:
        return nearest

    def miss(row: Row) -> float:
        pushes = (c.distance(box.y) for c in notes if c.row is row and abs(c.x - box.left) < 6)
        return row.distance(box.y) + min(min(pushes, default=4), 4) / 2

    return min(filter(None, page.rows_around(box.x, box.y)), key=miss)


def _value(glyph: Glyph, row: Row) -> str:
    if glyph.name != "rest-block":
        return glyph.name.removeprefix("rest-")

    def off_line(y: float) -> float:
        lines = (y - row.box.top) / row.space
        return abs(lines - round(lines))

    return "1" if off_line(glyph.box.top) < off_line(glyph.box.bottom) else "2"


def add_multirest_bars(page: WorkingPage) -> list[Chord]:
    """A whole rest for the thick bar of each multi-bar rest, to stand in until its count is read."""
    rests = []
    for beam in page.beams:
        row = page.nearest_row(beam.start.x, beam.start.y)
        is_level = abs(beam.start.y - beam.end.y) < 0.1 and abs(row.step_at(beam.start.y)) < 1.2
        if is_level and beam.end.x - beam.start.x > MIN_MULTIREST_WIDTH:
            box = Box(beam.start.x, beam.start.y - 0.5, beam.end.x, beam.end.y + 0.5)
            rests.append(Chord(row, box, box.left, "1"))
    return rests


def count_multirests(page: WorkingPage, system: System) -> None:
    """Set the count of each bar that holds only long rests and has a number centred over it."""
    silent = [m for m in system.bars if all(not c.heads and c.value in ("1", "breve", "long") for c in m.chords)]
    for bar in silent:
        if not bar.chords:
            continue
        left, right = min(c.box.left for c in bar.chords), max(c.box.right for c in bar.chords)
        is_plain = right - left <= MIN_MULTIREST_WIDTH and all(chord.value == "1" for chord in bar.chords)
        found = (multirest_figure(page, row, (left + right) / 2, is_plain) for row in system.rows)
        if figures := [figure for figure in found if figure]:
            bar.count = mode(figure.value for figure in figures)
            page.use(symbol for figure in figures if figure.value == bar.count for symbol in figure.symbols)
        if bar.count > 1:
            for row in system.rows:
                row.chords = [chord for chord in row.chords if chord not in bar.chords]
            page.chords = [chord for chord in page.chords if chord not in bar.chords]
            bar.chords = []


def find_bar_repeats(page: WorkingPage) -> None:
    for glyph in page.take({"bar-repeat"}):
        row = page.nearest_row(glyph.box.x, glyph.box.y)
        row.system.bar_at(glyph.box.x).repeated_rows.append(row)
