"""Remarks on the ink, symbols and words that no step has used."""

import re
import textwrap
from itertools import pairwise

from scorewright.omr.assemble.common.model import WorkingPage
from scorewright.omr.assemble.common.phrases import phrases_of
from scorewright.omr.assemble.doubts.findings import MAX_DISTANCE
from scorewright.omr.assemble.doubts.unexplained_ink import UNKNOWN_SYMBOL, unexplained_ink
from scorewright.omr.model.plain_words import name_of
from scorewright.omr.model.symbols import UNKNOWN, Box

MAX_QUOTED = 400
MAX_QUOTED_GUESSES = 60
_MAY_BE_WORD = r"([^\W\d_]|\ufffd){3}|[^\W\d_\x00-\x7f]"
_MEANINGLESS_ALONE = ("decoration", "dot", "paren-left", "paren-right")


def doubt_unexplained_ink(page: WorkingPage) -> None:
    """Doubt bars with unexplained ink. Runs before text is read, since a sign of an unknown font passes for a word."""
    found = unexplained_ink(page)
    for ink in found:
        for start, end in pairwise([0, *(bar.right for bar in ink.row.system.bars)]):
            if ink.reaches(start, end):
                left, right = (min(max(x, start), end) for x in (ink.box.left, ink.box.right))
                page.remark(ink.box._replace(left=left, right=right), ink.message, ink.row, kind="ink")
    page.use(ink.symbol for ink in found if ink.symbol)
    doubted = {ink.box for ink in found}
    for box in (box for box in page.unexplained if page.is_exact and box not in doubted):
        page.remark(box, "a picture or an annotation beside the staff is left out", kind="marks", severity="note")


def report_guessed_letters(page: WorkingPage) -> None:
    """Say so if an exported page does not say what its words are. Runs before any of them is used."""
    guessed = [word.text for word in page.words if word.confidence < 1 and re.search(_MAY_BE_WORD, word.text)]
    if page.is_exact and guessed:
        quoted = textwrap.shorten(" ".join(guessed), MAX_QUOTED_GUESSES, placeholder="…")
        message = f"the PDF does not say what some letters are, so they were read from their shapes: “{quoted}”"
        page.remark(Box(0, 0, page.width, 0), message, kind="words", severity="note")


def report_unused_symbols(page: WorkingPage) -> None:
    """List the glyphs and words that are still unused. None of them affects a note."""
    for glyph in page.glyphs:
        box = glyph.box
        if page.nearest_row(box.x, box.y).distance(box.y) < MAX_DISTANCE and glyph.name not in _MEANINGLESS_ALONE:
            message = f"{name_of(glyph.name)} that belongs to no note is left out"
            page.remark(box, UNKNOWN_SYMBOL if glyph.name == UNKNOWN else message, kind="marks", severity="note")
    if phrases := [phrase for phrase in phrases_of(page.words) if not phrase.text.isdecimal()]:
        text = " / ".join(phrase.text for phrase in phrases)
        quoted = textwrap.shorten(text, MAX_QUOTED, placeholder="…")
        message = f"words apart from the music are left out: “{quoted}”"
        page.remark(phrases[0].box, message, kind="words", severity="note")
