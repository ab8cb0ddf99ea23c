"""The symbols and words that no step has taken."""

import textwrap

from scorewright.omr.assemble.findings import MAX_DISTANCE
from scorewright.omr.assemble.phrases import phrases_of
from scorewright.omr.assemble.plain_words import name_of
from scorewright.omr.assemble.sheet import Sheet
from scorewright.omr.symbols import ACCIDENTALS, FLAGS, HEADS, RESTS, UNKNOWN

MAX_QUOTED = 80
# This near to a staff, a symbol may be a note or bear on one.
UNKNOWN_REACH, NOTE_SYMBOL_REACH = 1, 2
_NOTE_SYMBOLS = {*HEADS, *RESTS, *FLAGS, *ACCIDENTALS}
_MEANINGLESS_ALONE = ("decoration", "dot", "paren-left", "paren-right")


def remark_on_leftovers(sheet: Sheet) -> None:
    for glyph in sheet.glyphs:
        box = glyph.box
        row = sheet.nearest_row(box.x, box.y)
        distance = row.distance(box.y)
        if distance >= MAX_DISTANCE or glyph.name in _MEANINGLESS_ALONE:
            continue
        if glyph.name == UNKNOWN:
            message, reach = "an unknown symbol is left out", UNKNOWN_REACH
        else:
            message = f"{name_of(glyph.name)} that belongs to no note is left out"
            reach = NOTE_SYMBOL_REACH if glyph.name in _NOTE_SYMBOLS else 0
        if distance < reach:
            sheet.remark(box, message, row, kind="ink")
        else:
            sheet.remark(box, message, kind="marks", severity="note")
    if phrases := [phrase for phrase in phrases_of(sheet.words) if not phrase.text.isdecimal()]:
        text = " / ".join(phrase.text for phrase in phrases)
        quoted = textwrap.shorten(text, MAX_QUOTED, placeholder="…")
        message = f"words apart from the music are left out: “{quoted}”"
        sheet.remark(phrases[0].box, message, kind="words", severity="note")
