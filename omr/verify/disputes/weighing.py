"""How certain a disagreement is. On an exported page it is certain; on a scan the detection is tested on the ink."""

from math import inf
from typing import TYPE_CHECKING

from scorewright.core.notation.marks import find_mark
from scorewright.core.notation.pitch import ACCIDENTALS
from scorewright.omr.assemble.common.model import Chord, Row
from scorewright.omr.assemble.doubts.chances import odds_ratio
from scorewright.omr.assemble.doubts.pitch_suspects import head_evidence, sign_evidence
from scorewright.omr.assemble.doubts.suspects import Evidence
from scorewright.omr.assemble.notes.accidentals import SIGNS
from scorewright.omr.assemble.staves.keys import height_of
from scorewright.omr.model.symbols import DYNAMIC, Box, Curve, Glyph, Point
from scorewright.omr.verify.evidence.printed import Cell, PrintedHead, PrintedPage
from scorewright.omr.verify.evidence.written import WrittenNote

if TYPE_CHECKING:
    from scorewright.omr.verify.evidence.ink import InkPatch

# The certainty of a dispute that a test on the ink has upheld, left open, or refuted.
UPHELD, OPEN, REFUTED = 0.9, 0.3, 0.1
# Shares of ink.
FILLED_CORE, HOLLOW_RIM, LEDGER, BARE_PAPER, SOME_SIGN = 0.88, 0.9, 0.6, 0.05, 0.12
SMALL_SIZE = 0.7
# A head that is pushed aside lies this far from its column.
ASIDE_SP = 1.4
# Heads do not overlap by more than this leaves between their middles.
MIN_HEAD_DISTANCE_SP = 0.75
# The strokes and wings of a repeat sign look like heads.
BARLINE_REACH_SP = 1.0
MAX_SIGN_GAP_SP, MAX_SIGN_RISE_SP = 3.5, 0.8
# Old engravers set a dot where its time falls.
MAX_DOT_GAP_SP = 9.0
# A dot or a dash further from its chord is likelier part of a word or a line.
MARK_REACH_SP, SNUG_MARK_REACH_SP = 6.0, 2.5
ABOVE_LYRICS_SP = 1.5
# A shorter hairpin may be an accent. Its narrow end opens no more than this share of its wide one.
MIN_HAIRPIN_SP, MAX_NARROW_END = 2.5, 0.65
# A curve ends this far past a head's middle or short of it, and this near to its chord.
CURVE_OVERHANG_SP, CURVE_GAP_SP, MAX_CURVE_DISTANCE_SP = 1.2, 2.2, 2.5
MIN_BOW_SP = 0.15
# Below this confidence a detection counts for nothing against a plan; above, it rises to full at 1.
LEAST_LONE_HEAD, LEAST_SIGN, LEAST_MARK = 0.8, 0.3, 0.8
# A slip in a plan is this many times likelier than the misreading of a head or an accidental that is quite clear.
SLIP_ODDS = 16
# The assembler's cost of another value at which that value is ruled out.
RULED_OUT_COST = 3.2


def _patch(page: PrintedPage, row: Row, box: Box) -> "InkPatch":
    # An exact page, or a scan with no dispute, needs no image library.
    from scorewright.omr.verify.evidence.ink import InkPatch

    return InkPatch(page, row, box.left - 4, box.right + 4, box.y)


def rescaled(confidence: float, least: float) -> float:
    """Rescale a confidence so that `least` becomes 0 and 1 stays 1."""
    return max(confidence - least, 0) / (1 - least)


def _read_rightly(kind: str, evidence: Evidence) -> float:
    """The chance that the reader is right and the plan wrong, where they differ, by the reader's fitted doubts."""
    return SLIP_ODDS / (SLIP_ODDS + odds_ratio(kind, evidence))


def _sure_head(head: PrintedHead) -> float:
    return _read_rightly("head", head_evidence(head.head, head.chords[0]))


def wrong_step(head: PrintedHead, steps_above: int, note: WrittenNote) -> float:
    """The certainty that the head is not on the note's step, which is `steps_above` its own."""
    if head.page.is_exact:
        return 1.0
    box, edge = head.box, head.row.lines - 1
    if abs(steps_above) == 1 and max(abs(head.step), abs(head.step + steps_above)) > edge + 1:
        # Off the staff, heights vary with the engraver; what counts is whether a ledger runs through the head.
        patch = _patch(head.page, head.row, box)
        xs, ys = (box.x - 0.2, box.x + 0.2), (box.y - 0.5, box.y + 0.5)
        _, x, y = patch.filled(xs, ys) if note.is_filled else patch.hollow(xs, ys)
        sides = [patch.line(x + way * 0.8 - 0.08, x + way * 0.8 + 0.08, y, 0.12) for way in (-1, 1)]
        is_on_line = (head.step + edge) % 2 == 0
        if max(sides) < 1 - LEDGER if is_on_line else min(sides) > LEDGER:
            return OPEN
    if note.is_filled and abs(steps_above) <= 2 and _is_better_inked(head, steps_above):
        return OPEN
    return max(_sure_head(head), OPEN)


def _is_better_inked(head: PrintedHead, steps_above: int) -> bool:
    """Whether the ink shows an undetected head on the note's step, and none where this head was detected."""
    box, y = head.box, head.box.y - steps_above * head.row.space / 2
    if any(abs(other.box.y - y) < 0.3 for other in head.page.heads[head.row].between(box.left, box.right)):
        return False
    patch, xs = _patch(head.page, head.row, box), (box.x - 0.2, box.x + 0.2)
    found, written = (patch.filled(xs, (at - 0.1, at + 0.1))[0] for at in (box.y, y))
    return written > FILLED_CORE > found


def no_head(cell: Cell, box: Box, note: WrittenNote, has_column: bool) -> float:
    """The certainty that no head lies in the box, or beside it if the box is the note's column."""
    if cell.page.is_exact:
        return 1.0
    patch, reach = _patch(cell.page, cell.row, box), ASIDE_SP if has_column else 0
    slack = 0.1 + 0.06 * max(abs(note.step) - cell.row.lines, 0)
    known = [head.box for head in cell.heads if abs(head.box.y - box.y) < 1]
    size = SMALL_SIZE if note.event.grace or note.event.cue else 1
    x = box.left + 0.5 - reach
    while x < max(box.right - 0.5, box.left + 0.6) + reach:
        xs, ys = (x, x + 0.4), (box.y - slack, box.y + slack)
        share, at, y = patch.filled(xs, ys, size) if note.is_filled else patch.hollow(xs, ys)
        is_free = all(abs(complex(at - other.x, y - other.y)) > MIN_HEAD_DISTANCE_SP * size for other in known)
        if is_free and share > (FILLED_CORE if note.is_filled else HOLLOW_RIM):
            return OPEN
        x += 0.5
    return UPHELD if note.is_filled else UPHELD - 0.3


def unwritten_head(cell: Cell, head: PrintedHead, is_in_chord: bool) -> float:
    """The certainty that a head which the plan lacks is real. `is_in_chord`: it is in line with a note of the plan."""
    if head.page.is_exact:
        return 1.0
    box, chord, row = head.box, head.chords[0], head.row
    walls = [x for bar in row.system.bars for x in (bar.left, bar.right)]
    if not is_in_chord and any(abs(x - box.x) < BARLINE_REACH_SP for x in walls):
        return REFUTED
    patch, xs, ys = _patch(head.page, row, box), (box.x - 0.3, box.x + 0.3), (box.y - 0.25, box.y + 0.25)
    if head.head.glyph.name == "head-black":
        is_inked = patch.filled(xs, ys, SMALL_SIZE if chord.is_small else 1)[0] > FILLED_CORE
    else:
        is_inked = patch.hollow(xs, ys)[0] > HOLLOW_RIM - 0.15
    if not is_inked or not _has_first_ledger(head):
        return REFUTED
    if is_in_chord and (len(chord.heads) > 1 or chord.stem):
        return max(_sure_head(head), OPEN)
    has_stem = chord.stem.confidence > 0.6 if chord.stem else chord.value == "1"
    return rescaled(head.confidence, LEAST_LONE_HEAD) * (1 if has_stem else OPEN)


def _has_first_ledger(head: PrintedHead) -> bool:
    """Whether a head off the staff has its first ledger line. The note of a metronome mark has none."""
    row, x = head.row, head.box.x
    if abs(head.step) < row.lines + 3:
        return True
    y = row.box.top - 1.05 * row.space if head.step > 0 else row.box.bottom + 1.05 * row.space
    return _patch(head.page, row, Box(x, y, x, y)).line(x - 0.5, x + 0.5, y, 0.3) > LEDGER


def _signs_before(head: PrintedHead) -> list[Glyph]:
    """The accidentals before the head, nearest first, whichever head the assembler gave them to."""
    near = head.page.glyphs.between(head.box.left - MAX_SIGN_GAP_SP, head.box.left)
    signs = [sign for sign in near if sign.name in SIGNS and abs(height_of(sign) - head.box.y) < MAX_SIGN_RISE_SP]
    return sorted(signs, key=lambda sign: head.box.left - sign.box.x + 4 * abs(height_of(sign) - head.box.y))


def _accidental_probability(sign: Glyph, alter: float) -> float:
    """The probability that the glyph is the accidental for this alteration."""
    readings = ((sign.name, sign.confidence), *sign.alternatives)
    return max((sure for name, sure in readings if name in SIGNS and ACCIDENTALS[SIGNS[name]][0] == alter), default=0)


def other_sign(head: PrintedHead, note: WrittenNote, unsigned: list[WrittenNote]) -> float:
    """The certainty that the head has its detected accidental. `unsigned` are nearby notes whose own was not found."""
    if head.page.is_exact:
        return 1.0
    alter = ACCIDENTALS[head.head.accidental][0]
    sign = next((sign for sign in _signs_before(head) if _accidental_probability(sign, alter)), None)
    if sign is None or any(other.note.alter == alter for other in unsigned):
        return OPEN
    # A piece of an arpeggio's wavy line looks like a sharp or a natural.
    if alter >= 0 and find_mark(note.event.marks, "arp") and not find_mark(head.chords[0].marks, "arp"):
        return OPEN
    sure = _read_rightly("accidental", sign_evidence(head.head, head.chords[0]))
    if note.note.accidental:
        # Both see a sign, and a detector confuses worn ones more readily than a reader does.
        sure = rescaled(sign.confidence - _accidental_probability(sign, note.note.alter), LEAST_MARK)
        sure *= OPEN if alter * note.note.alter > 0 or note.event.grace or note.event.cue else 1
    # E sharp, B sharp, C flat and F flat are rare outside the keys that have them.
    is_rare = note.note.step in ("EB" if alter > 0 else "CF" if alter else "") and note.key.fifths * alter < 1
    return max(sure * (0.5 if is_rare else 1), OPEN)


def no_sign(head: PrintedHead, note: WrittenNote, neighbours: list[PrintedHead]) -> float:
    """The certainty that no accidental stands before the head or its `neighbours`, the heads of its column."""
    if head.page.is_exact:
        return 1.0
    y = head.box.y
    left = min(other.box.left for other in (head, *neighbours) if abs(other.box.y - y) < 1.3)
    before = head.page.heads[head.row].between(left - MAX_SIGN_GAP_SP - 1, left - 0.5)
    walls = [bar.left for bar in head.row.system.bars if bar.left < left]
    start = max([left - MAX_SIGN_GAP_SP, *walls, *(other.box.right for other in before)]) + 0.3
    if any(
        _accidental_probability(sign, note.note.alter) and sign.box.right > min(start, left - 1)
        for sign in _signs_before(head)
    ):
        return OPEN
    # A sign is about a space wide, and stands further off where a chord has several.
    patch = _patch(head.page, head.row, head.box)
    rights = [left - gap for gap in (0.25, 0.7, 1.2) if gap < 0.5 or left - gap - 0.85 > start]
    share = max(patch.share(right - 0.85, y - 0.6, right, y + 0.6) for right in rights)
    return UPHELD if share < BARE_PAPER else 0.55 if share < SOME_SIGN else OPEN


def other_value(head: PrintedHead, chord: Chord, note: WrittenNote) -> float:
    """The certainty that the printed chord's value or dots differ from the note's."""
    if head.page.is_exact:
        return 1.0
    wanted = note.event.value, note.event.dots
    cost = min((cost for *reading, cost in chord.other_values if tuple(reading) == wanted), default=RULED_OUT_COST)
    sure = min(cost / RULED_OUT_COST, 1)
    box = head.box
    if note.is_filled != (head.head.glyph.name == "head-black"):
        core = _patch(head.page, head.row, box).filled((box.x - 0.2, box.x + 0.2), (box.y - 0.2, box.y + 0.2))[0]
        return REFUTED if (core > FILLED_CORE) == note.is_filled or len(head.chords) > 1 else min(sure, 0.6)
    if chord.value == wanted[0] and chord.dots < wanted[1]:
        dots = head.page.glyphs.between(box.right, box.right + MAX_DOT_GAP_SP)
        if any(dot.name == "dot" and abs(dot.box.y - box.y) < 1.1 for dot in dots):
            return REFUTED
        patch = _patch(head.page, head.row, box)
        share = patch.share(chord.box.right + 0.25, box.y - 0.8, chord.box.right + 2, box.y + 0.8)
        return UPHELD if share < BARE_PAPER / 5 and not chord.dots else REFUTED
    return sure


def unwritten_rest(cell: Cell, rest: Chord) -> float:
    return 1.0 if cell.page.is_exact else rescaled(rest.confidence, LEAST_MARK)


def unwritten_mark(cell: Cell, name: str, near: Box, is_sung: bool) -> float:
    """The certainty of a mark, from the best such glyph near the box. Under a sung staff it may be a letter."""
    page = cell.page
    if page.is_exact:
        return 1.0
    reach = SNUG_MARK_REACH_SP if name in ("stacc", "tenuto") else MARK_REACH_SP
    bottom = min(near.bottom + reach, cell.row.box.bottom + ABOVE_LYRICS_SP if is_sung else inf)
    around = Box(near.left - 1, near.top - reach, near.right + 1, bottom)
    glyphs = (g for g in page.glyphs.between(around.left, around.right) if around.top < g.box.y < around.bottom)
    names = ("dot",) if name == "stacc" else (name, DYNAMIC + name, DYNAMIC + name[0])
    named = (g for g in glyphs if g.name in names and not _is_part_of_a_note(cell, g))
    return rescaled(max((glyph.confidence for glyph in named), default=0), LEAST_MARK)


def _is_part_of_a_note(cell: Cell, glyph: Glyph) -> bool:
    """Whether a detected dot is really a head's rim, or a detected tenuto a ledger line."""
    x, y, staff = glyph.box.x, glyph.box.y, cell.row.box
    column = [head.box for head in cell.heads if head.box.left < x < head.box.right]
    if glyph.name == "dot":
        return any(head.top < glyph.box.bottom and glyph.box.top < head.bottom for head in column)
    return glyph.name == "tenuto" and any(head.top < y < staff.top or staff.bottom < y < head.bottom for head in column)


def unwritten_hairpin(cell: Cell, x: float) -> float:
    """The certainty that the hairpin which starts at `x` is a wedge, and not two parallel lines."""
    if cell.page.is_exact:
        return 1.0
    starting = (each for each in cell.page.assembled.hairpins if abs(each.box.left - x) < 1)
    hairpin = min(starting, key=lambda each: cell.row.distance(each.box.y), default=None)
    if not hairpin or (box := hairpin.box).width < MIN_HAIRPIN_SP:
        return REFUTED
    patch, quarter = _patch(cell.page, cell.row, box), box.width / 4
    ends = [
        patch.spans(left, box.top - 0.3, left + quarter, box.bottom + 0.3) for left in (box.left, box.right - quarter)
    ]
    narrow, wide = (sorted(spans) for spans in (ends if hairpin.grows else ends[::-1]))
    # Stems and letters that reach in only widen a column, so a low rank is taken.
    is_wedge = narrow and wide and narrow[len(narrow) // 4] < MAX_NARROW_END * wide[len(wide) // 4]
    return hairpin.confidence * UPHELD if is_wedge else REFUTED


def unwritten_curve(head: PrintedHead, curve: Curve) -> float:
    """The certainty of a curve. One that bows from note to note is believed even at low confidence."""
    if head.page.is_exact:
        return 1.0
    heads = [each for row in head.row.system.rows for each in head.page.heads[row].items]

    def is_at_a_note(end: Point, inwards: int) -> bool:
        near = (each for each in heads if -CURVE_OVERHANG_SP < inwards * (end.x - each.box.x) < CURVE_GAP_SP)
        return any(each.chords[0].distance(end.y) < MAX_CURVE_DISTANCE_SP for each in near)

    is_bowed = abs(curve.middle.y - (curve.start.y + curve.end.y) / 2) > MIN_BOW_SP
    ends_well = is_at_a_note(curve.end, -1) or curve.end.x > head.row.box.right - CURVE_GAP_SP
    least = LEAST_SIGN if is_bowed and ends_well and is_at_a_note(curve.start, 1) else LEAST_MARK
    return rescaled(curve.confidence, least)
