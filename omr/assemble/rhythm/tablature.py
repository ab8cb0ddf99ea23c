"""Frets on a tablature, and their rhythm: from the staff that it doubles, else from its stems, else from spacing."""

from collections import defaultdict

from scorewright.core.notation.time import VALUES, WHOLE, value_of
from scorewright.omr.assemble.common.model import Chord, Head, PrintedBar, Row, Upright, WorkingPage
from scorewright.omr.assemble.common.numbers import numbers_on
from scorewright.omr.assemble.rhythm.bar_rhythm import adopt, solve
from scorewright.omr.model.grouping import clusters
from scorewright.omr.model.symbols import Glyph, union

MAX_FRET = 36
MAX_COLUMN_MISS = 0.6
MAX_STEM_DISTANCE = 3.5
# A half note's stem is cut to about half the length of the others.
SHORT_STEM = 2.0


def find_frets(page: WorkingPage) -> list[Chord]:
    rows = [row for row in page.rows if row.is_tablature]
    heads: dict[Row, list[Head]] = defaultdict(list)
    for number in numbers_on(page) if rows else ():
        box = number.box
        row = min(rows, key=lambda row: row.distance(box.y))
        line = (box.y - row.box.top) / row.space
        is_on_line = abs(line - round(line)) < 0.35 and 0 <= round(line) < row.lines
        if is_on_line and row.box.left < box.x < row.box.right and number.value <= MAX_FRET:
            head = Head(Glyph("head-black", box), row, round(row.step_at(box.y)), fret=(round(line) + 1, number.value))
            heads[row].append(head)
            page.use(number.symbols)
    chords = []
    for row, frets in heads.items():
        columns = clusters(frets, lambda head: head.box.x, MAX_COLUMN_MISS)
        chords += [_chord(page, row, sorted(column, key=lambda head: head.box.y)) for column in columns]
    return chords


def _chord(page: WorkingPage, row: Row, heads: list[Head]) -> Chord:
    box = union(head.box for head in heads)
    chord = Chord(row, box, box.x - heads[0].box.width / 2, "1", heads)

    def is_stem(upright: Upright) -> bool:
        is_outside = max(row.distance(upright.top), row.distance(upright.bottom)) > 0.5
        is_near = min(row.distance(upright.top), row.distance(upright.bottom)) < MAX_STEM_DISTANCE
        return abs(upright.x - box.x) < MAX_COLUMN_MISS and is_outside and is_near

    if stems := [upright for upright in page.uprights if is_stem(upright)]:
        chord.stem = stem = max(stems, key=lambda upright: upright.bottom - upright.top)
        chord.lean = 1 if stem.top + stem.bottom < 2 * row.box.y else -1
        chord.value, other = ("2", "4") if stem.bottom - stem.top < SHORT_STEM else ("4", "2")
        chord.other_values.append((other, 0, 0.2))
        page.uprights = [upright for upright in page.uprights if upright not in stems]
        # Its dot stands by the stem, not by the fret.
        dots = [
            d for d in page.named({"dot"}) if 0 < d.box.x - stem.x < 1.4 and stem.top - 1 < d.box.y < stem.bottom + 0.5
        ]
        chord.dots = len(dots[:2])
        chord.other_values = [(value, chord.dots, cost) for value, _, cost in chord.other_values]
        page.use(dots)
    return chord


def doubled_row(row: Row) -> Row | None:
    """The ordinary staff whose notes the tablature repeats, if there is one."""
    rows = row.system.rows
    above = rows[rows.index(row) - 1] if row is not rows[0] else None
    if above is None or above.is_tablature:
        return None
    frets = [chord for chord in row.chords if chord.heads]
    matched = sum(any(other.heads and abs(other.middle - c.middle) < 1 for other in above.chords) for c in frets)
    return above if matched >= 0.9 * len(frets) else None


def time_tablature(bar: PrintedBar) -> None:
    for row in bar.system.rows:
        if row.is_tablature and (chords := [c for c in bar.chords if c.row is row and not c.rests_whole_bar]):
            above = doubled_row(row)
            if above and (models := [chord for chord in bar.chords if chord.row is above and chord.heads]):
                _copy_rhythm(bar, chords, models)
            elif any(chord.stem for chord in row.chords):
                _solve_alone(bar, chords)
            else:
                _by_spacing(bar, chords)


def _copy_rhythm(bar: PrintedBar, chords: list[Chord], models: list[Chord]) -> None:
    for chord in chords:
        if not chord.heads:
            bar.chords.remove(chord)
            continue
        model = min(models, key=lambda model: (abs(model.middle - chord.middle) // 0.8, model.length))
        chord.value, chord.dots, chord.onset, chord.length = model.value, model.dots, model.onset, model.length
        chord.tuplets, chord.grace = model.tuplets, model.grace


def _solve_alone(bar: PrintedBar, chords: list[Chord]) -> None:
    has_others = any(not chord.row.is_tablature and not chord.rests_whole_bar for chord in bar.chords)
    solution = solve([chords], bar.length if has_others else bar.metre.length or None)
    if not has_others and solution.cost > 2 and (free := solve([chords], None)).length < solution.length:
        solution = free
    adopt(bar, solution)


def _by_spacing(bar: PrintedBar, chords: list[Chord]) -> None:
    unit = next((unit for unit in VALUES.values() if unit <= WHOLE // 8 and bar.length // unit >= len(chords)), 1)
    units, left = bar.length // unit, chords[0].x
    starts: list[int] = []
    for n, chord in enumerate(chords):
        wanted = round(units * (chord.x - left) / (bar.right - left))
        starts.append(min(max(wanted, starts[-1] + 1 if starts else 0), units - len(chords) + n))
    for chord, start, end in zip(chords, starts, [*starts[1:], units], strict=True):
        count = next(count for count in range(end - start, 0, -1) if value_of(count * unit))
        chord.onset, chord.length = start * unit, count * unit
        chord.value, chord.dots = value_of(chord.length) or ("4", 0)
    bar.system.page.remark(
        chords[0].box, "the tablature prints no rhythm, so it is judged by spacing", chords[0].row, kind="rhythm"
    )
