"""The steps that need only one page: from its symbols to systems, bars and chords."""

from scorewright.omr.assemble.common.model import Sheet
from scorewright.omr.assemble.common.phrases import take_signs_into_words
from scorewright.omr.assemble.notes.accidentals import read_accidentals
from scorewright.omr.assemble.notes.alternatives import add_second_thoughts
from scorewright.omr.assemble.notes.beams import read_stems
from scorewright.omr.assemble.notes.chords import gather_chords
from scorewright.omr.assemble.notes.dots import read_dots
from scorewright.omr.assemble.notes.false_positives import weed, weed_chords
from scorewright.omr.assemble.notes.graces import mark_graces
from scorewright.omr.assemble.notes.heads import place_heads
from scorewright.omr.assemble.notes.rests import add_multirest_bars, count_multirests, find_bar_repeats, find_rests
from scorewright.omr.assemble.rhythm.tablature import find_frets
from scorewright.omr.assemble.staves.barlines import cut_measures
from scorewright.omr.assemble.staves.other_notation import NOT_READ, mark_other_notation, without_systems
from scorewright.omr.assemble.staves.signs import read_clefs, read_metres
from scorewright.omr.assemble.staves.staff_tracking import read_labels
from scorewright.omr.assemble.staves.systems import find_systems
from scorewright.omr.model.symbols import PageSymbols


def read_usual_notation(symbols: PageSymbols) -> Sheet | None:
    """Read the page without its systems in another notation, such as chant. None if it has only those."""
    sheet = read_page(symbols)
    if not (left_out := [sheet.on_page(box) for box in sheet.other_notation]):
        return sheet
    rest = without_systems(symbols, left_out)
    if not rest.staves or not (sheet := read_page(rest)).systems:
        return None
    for box in left_out:
        following = next((system for system in sheet.systems if system.box.y > box.y / sheet.scale), None)
        system = following or sheet.systems[-1]
        side, measure = ("before", system.measures[0]) if following else ("after", system.measures[-1])
        message = f"a line of music {side} this bar is left out: {NOT_READ}"
        sheet.remark(system.rows[0].box_in(measure), message, system.rows[0], kind="unread")
    return sheet


def read_page(symbols: PageSymbols) -> Sheet:
    sheet = Sheet(symbols)
    if not sheet.is_exact:
        weed(sheet)
    read_clefs(sheet)
    read_metres(sheet)
    notes = gather_chords(sheet, place_heads(sheet)) + find_frets(sheet)
    read_stems(sheet, notes)
    sheet.chords = sorted(notes + find_rests(sheet, notes) + add_multirest_bars(sheet), key=lambda chord: chord.x)
    for chord in sheet.chords:
        chord.row.chords.append(chord)
    find_systems(sheet)
    mark_other_notation(sheet)
    sheet.other_notation = [s.box for s in sheet.systems if all(row.is_other_notation for row in s.rows)]
    for system in sheet.systems:
        system.header_right = max([system.box.left, *(x + 1.5 for row in system.rows for x, _ in row.clefs[:1])])
        cut_measures(sheet, system)
    # Empty manuscript lines, and a lone rule that was taken for a staff.
    sheet.systems = [system for system in sheet.systems if system.measures]
    sheet.rows = [row for system in sheet.systems for row in system.rows]
    if not sheet.systems:
        return sheet
    if not sheet.is_exact:
        weed_chords(sheet)
    read_accidentals(sheet)
    read_dots(sheet)
    find_bar_repeats(sheet)
    take_signs_into_words(sheet)
    read_labels(sheet)
    for system in sheet.systems:
        count_multirests(sheet, system)
        for measure in system.measures:
            mark_graces(measure)
    if not sheet.is_exact:
        add_second_thoughts(sheet)
    return sheet
