"""Remarks on the ink, symbols and words that no step has used."""

import textwrap
from itertools import pairwise

from scorewright.omr.assemble.common.model import Sheet
from scorewright.omr.assemble.common.phrases import phrases_of
from scorewright.omr.assemble.doubts.findings import MAX_DISTANCE
from scorewright.omr.assemble.doubts.unexplained_ink import UNKNOWN_SYMBOL, unexplained_ink
from scorewright.omr.model.plain_words import name_of
from scorewright.omr.model.symbols import UNKNOWN

MAX_QUOTED = 80
_MEANINGLESS_ALONE = ("decoration", "dot", "paren-left", "paren-right")


def doubt_unexplained_ink(sheet: Sheet) -> None:
    """Doubt bars with unexplained ink. Runs before text is read, since a sign of an unknown font passes for a word."""
    found = unexplained_ink(sheet)
    for ink in found:
        for start, end in pairwise([0, *(measure.right for measure in ink.row.system.measures)]):
            if ink.reaches(start, end):
                left, right = (min(max(x, start), end) for x in (ink.box.left, ink.box.right))
                sheet.remark(ink.box._replace(left=left, right=right), ink.message, ink.row, kind="ink")
    sheet.use(ink.symbol for ink in found if ink.symbol)
    doubted = {ink.box for ink in found}
    for box in (box for box in sheet.unexplained if sheet.is_exact and box not in doubted):
        sheet.remark(box, "a picture or an annotation beside the staff is left out", kind="marks", severity="note")


def remark_on_leftovers(sheet: Sheet) -> None:
    """List the glyphs and words that are still unused. None of them affects a note."""
    for glyph in sheet.glyphs:
        box = glyph.box
        if sheet.nearest_row(box.x, box.y).distance(box.y) < MAX_DISTANCE and glyph.name not in _MEANINGLESS_ALONE:
            message = f"{name_of(glyph.name)} that belongs to no note is left out"
            sheet.remark(box, UNKNOWN_SYMBOL if glyph.name == UNKNOWN else message, kind="marks", severity="note")
    if phrases := [phrase for phrase in phrases_of(sheet.words) if not phrase.text.isdecimal()]:
        text = " / ".join(phrase.text for phrase in phrases)
        quoted = textwrap.shorten(text, MAX_QUOTED, placeholder="…")
        message = f"words apart from the music are left out: “{quoted}”"
        sheet.remark(phrases[0].box, message, kind="words", severity="note")
