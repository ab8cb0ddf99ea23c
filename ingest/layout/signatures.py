"""Telling clefs, keys and metres from notes and rests, as far as counting bars needs. Nothing here reads them."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from scorewright.ingest.arrays import Mask, boxes, grown, odd, opened, runs
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band

CLEF_WIDTH_SP = (2.2, 3.4)
MAX_SIGNATURE_SP = 22
# Before the first accidental of a key, between two of them, and before a metre.
MAX_KEY_OFFSET_SP = 2.2
MAX_KEY_GAP_SP = 0.95
MAX_METRE_OFFSET_SP = 3.2
# An accidental this close before a note is the note's own.
OWN_ACCIDENTAL_SP = 0.6
TOUCHING_SP = 0.5
MAX_KEY_SP = 9
MAX_ACCIDENTAL_WIDTH_SP = 1.2
# The dots of a wide bass clef or of a repeat sign end within this of it.
MAX_LEFTOVER_SP = 1.3
ACCIDENTAL_STROKE_SP = (1.4, 3.3)
# Taking out the staff lines cuts thin curves, as of a flat or a C.
MAX_CRACK_SP = 0.35
C_WIDTH_SP = (1.3, 2.3)
HEAD_SP = (0.9, 0.75)

Kind = Literal["accidentals", "metre", "note", "other"]


@dataclass
class Glyph:
    """A stretch of inked columns: one symbol, or several that touch."""

    left: int
    right: int
    kind: Kind


@dataclass
class Signature:
    key_end: int
    # Where the metre ends, or the key if there is no metre.
    end: int
    following: list[Glyph]

    @property
    def has_metre(self) -> bool:
        return self.end > self.key_end

    @property
    def has_note(self) -> bool:
        return any(glyph.kind == "note" for glyph in self.following)


def opening(staff: Band, stop: float) -> Signature:
    """The clef, key and metre that begin a staff."""
    start = staff.left + staff.pixels(0.5)
    ink = staff.symbols[TOP_ROW - 8 : staff.bottom_row + 9, start : start + staff.pixels(7)].sum(0)
    first = next((low for low, high in runs(ink > 2, 1) if high - low > 0.5 * staff.space), len(ink))
    if first > 3 * staff.space:
        return signature(staff, start, stop)
    low, high = (first + staff.pixels(width) for width in CLEF_WIDTH_SP)
    clef_end = low + int(ink[low:high].argmin()) if low < len(ink) else len(ink)
    return signature(staff, start + clef_end, stop, after_clef=True)


def signature(staff: Band, start: float, stop: float, after_clef: bool = False) -> Signature:
    """The key and metre, if any, that stand first between two columns."""
    key_end = end = round(start)
    glyphs = _glyphs(staff, end, round(min(stop, start + MAX_SIGNATURE_SP * staff.space)))
    if glyphs and glyphs[0].kind == "other" and glyphs[0].right - end < MAX_LEFTOVER_SP * staff.space:
        key_end = end = glyphs.pop(0).right
    # Whatever touches the clef is the key, even if blotted: no note stands so close.
    while after_clef and glyphs and glyphs[0].kind != "metre" and glyphs[0].left - end < TOUCHING_SP * staff.space:
        if glyphs[0].right - start > MAX_KEY_SP * staff.space:
            break
        key_end = end = glyphs.pop(0).right
    reach = MAX_KEY_OFFSET_SP
    while glyphs and glyphs[0].kind == "accidentals" and glyphs[0].left - end < reach * staff.space:
        precedes_note = len(glyphs) > 1 and glyphs[1].kind == "note"
        if precedes_note and glyphs[1].left - glyphs[0].right < OWN_ACCIDENTAL_SP * staff.space:
            break
        key_end = end = glyphs.pop(0).right
        reach = MAX_KEY_GAP_SP
    reach = MAX_METRE_OFFSET_SP
    while glyphs and glyphs[0].kind == "metre" and glyphs[0].left - end < reach * staff.space:
        end, reach = glyphs.pop(0).right, 0.5
    return Signature(key_end, end, glyphs)


def _glyphs(staff: Band, start: int, stop: int) -> list[Glyph]:
    if stop - start < 2:
        return []
    ink = np.ascontiguousarray(staff.symbols[:, start:stop])
    reach = ROWS_PER_SPACE if staff.lines == 1 else 6
    occupied = ink[TOP_ROW - reach : staff.bottom_row + reach + 1].sum(0) > 2
    width, height = HEAD_SP
    head = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (odd(width * staff.space), odd(height * ROWS_PER_SPACE - 1)))
    heads = opened(ink, np.asarray(head, np.uint8))
    uprights = opened(grown(ink, columns=1), np.ones((odd(ACCIDENTAL_STROKE_SP[0] * ROWS_PER_SPACE), 1), np.uint8))

    def kind_of(left: int, right: int) -> Kind | None:
        return _kind(staff, ink[:, left:right], heads[:, left:right], uprights[:, left:right])

    glyphs = []
    pieces = runs(occupied, MAX_CRACK_SP * staff.space)
    while pieces:
        left, right = pieces.pop(0)
        # The thin arms of a C may vanish with the lines they lie on, and leave its back and its tips.
        in_reach = pieces and pieces[0][1] - left < C_WIDTH_SP[1] * staff.space and right - left < 1.3 * staff.space
        if in_reach and kind_of(left, pieces[0][1]) == "metre":
            right = pieces.pop(0)[1]
        if kind := kind_of(left, right):
            glyphs.append(Glyph(start + left, start + right, kind))
    return glyphs


def _kind(staff: Band, ink: Mask, heads: Mask, uprights: Mask) -> Kind | None:
    """Classify a glyph. Returns None for dots, specks and the ends of ties."""
    middle = (TOP_ROW + staff.bottom_row) // 2
    inked = ink.max(1)
    # Words and bar numbers above or below the staff are no part of the symbol.
    own = [(top, bottom) for top, bottom in runs(inked, 3) if bottom > TOP_ROW - 6 and top < staff.bottom_row + 6]
    if not own:
        return None
    top, bottom = own[0][0], own[-1][1]
    width, height = ink.shape[1] / staff.space, max(high - low for low, high in own) / ROWS_PER_SPACE
    area = np.count_nonzero(ink[top:bottom]) / staff.space / ROWS_PER_SPACE
    if area < 0.25 or (height < 0.8 and width < 0.8) or area / width < 0.25:
        return None
    strokes = [box.height / ROWS_PER_SPACE for box in boxes(uprights[top:bottom])]
    above, below = (middle - top) / ROWS_PER_SPACE, (bottom - middle) / ROWS_PER_SPACE
    rows = ink[top:bottom].sum(1) / staff.space
    bare_stem = np.count_nonzero((rows > 0) & (rows < 0.3)) / ROWS_PER_SPACE
    has_head = bool(heads[top:bottom].any())
    fills_staff = min(above, below) > 1.5 and max(above, below) < 3.6 and abs(above - below) < 0.8
    is_digits = fills_staff and 1.05 < width < 4.2 and bare_stem < 0.8 and area > max(2, 1.2 * width)
    is_centred = abs(above - below) < 0.5 and 0.8 < above < 1.9
    is_common_time = is_centred and C_WIDTH_SP[0] < width < C_WIDTH_SP[1] and area > 0.7 and not has_head
    if is_digits or is_common_time:
        return "metre"
    if width <= MAX_ACCIDENTAL_WIDTH_SP and not has_head:
        return "accidentals" if (strokes or height > 2) and height < 3.6 else "other"
    longest = max(strokes, default=0)
    # The strokes of neighbouring accidentals may run into each other.
    limit = ACCIDENTAL_STROKE_SP[1] + (1 if len(strokes) > 2 and not has_head else 0)
    if len(strokes) >= max(2, width + 1 if has_head else 0.5 * width) and longest < limit:
        return "accidentals"
    return "note" if has_head or longest > 2.2 else "other"
