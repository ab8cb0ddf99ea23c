"""Doubts on notes that fit their bar but were detected with low confidence."""

from scorewright.core.notation.time import beam_count, value_length
from scorewright.omr.assemble.common.model import Chord
from scorewright.omr.assemble.common.working_page import WorkingPage
from scorewright.omr.assemble.staves.other_notation import NOT_READ

LEAST_HEAD, LEAST_ACCIDENTAL, LEAST_DOT, LEAST_HOOKS = 0.75, 0.85, 0.7, 0.8
LEAST_DRAWN_HEAD = 0.5
# A value that costs less than this and would fill its voice's gap is a likely one.
LIKELY_VALUE = 2.5


def doubt_unclear_notes(page: WorkingPage) -> None:
    followed = {chord.follows for chord in page.chords}
    for chord in page.chords:
        if any(head.glyph.confidence < (LEAST_DRAWN_HEAD if page.is_exact else LEAST_HEAD) for head in chord.heads):
            page.remark(chord.box, "a notehead is unclear", chord.row, kind="unclear")
        elif not page.is_exact and (doubt := _doubt(chord, chord in followed)):
            page.remark(chord.box, doubt, chord.row, kind="unclear")
    for row in page.rows:
        if row.is_tablature and not page.is_exact:
            page.remark(row.box, "a scanned tablature is not read, so this line of it is empty", row, kind="unread")
        elif row.is_other_notation:
            for bar in row.system.bars:
                page.remark(row.box_in(bar), f"this staff is not to be trusted: {NOT_READ}", row, kind="unread")
    if not page.is_exact:
        _doubt_blank_bars(page)


def _doubt_blank_bars(page: WorkingPage) -> None:
    """Doubt a staff's bar that is empty while others play, since a silent staff prints a rest."""
    for system in page.systems:
        for bar in (each for each in system.bars if any(chord.heads for chord in each.chords)):
            filled = {*bar.repeated_rows, *(chord.row for chord in bar.chords)}
            for row in system.rows:
                if not (row.is_tablature or bar.offset or filled.intersection(system.braced_rows(row))):
                    page.remark(row.box_in(bar), "neither a note nor a rest was found", row, kind="unclear")


def _doubt(chord: Chord, is_followed: bool) -> str:
    if any(head.accidental and head.accidental_confidence < LEAST_ACCIDENTAL for head in chord.heads):
        return "an accidental is unclear"
    if chord.grace or chord.rests_whole_bar or not chord.heads:
        return ""
    # Where a voice goes on, or ends with its bar, the bar's length has confirmed the value.
    if is_followed or chord.end == chord.bar.length:
        return ""
    if chord.dots and max((dot.confidence for dot in chord.dot_glyphs), default=1) < LEAST_DOT:
        return "a dot is unclear"
    hooks = chord.stem.hooks if chord.stem else ()
    if beam_count(chord.value) < len(hooks) and hooks[beam_count(chord.value)] < LEAST_HOOKS:
        return "a flag or a beam is unclear"
    fillers = (value_length(value, dots) for value, dots, cost in chord.other_values if cost < LIKELY_VALUE)
    if chord.bar.length - chord.onset in fillers:
        return "a voice stops short of the barline, so a dot may be missing or a flag too many"
    return ""
