"""Multi-bar rests: a thick bar on the middle line, or the older upright blocks, under a number."""

from collections import Counter
from itertools import pairwise

import numpy as np

from scorewright.ingest.arrays import Gray, Mask, PixelBox, Span, boxes, longest_run, opened, runs
from scorewright.ingest.layout.band import ROWS_PER_SPACE, TOP_ROW, Band
from scorewright.ingest.layout.digits import read_digit
from scorewright.ingest.layout.doubts import ordinal
from scorewright.ingest.layout.model import System
from scorewright.ingest.layout.systems import SystemBands

MIN_BEAM_SP = 2.2
# The least share of the bar's width, without its signature, that the thick bar spans.
MIN_BEAM_SHARE = 0.3
BLOCK_WIDTH_SP = (0.35, 1.1)
DIGIT_HEIGHT_SP = (1.1, 3.2)
DIGIT_ASPECT = 0.76
MAX_NUMBER_HEIGHT_SP = 5.5
MAX_DIGIT_GAP_SP = 0.8
MAX_OFF_CENTRE_SP = 2.5
MIN_LIKENESS = 0.55
SURE_LIKENESS = 0.75


def count_multi_bar_rests(darkness: Gray, bands: SystemBands, system: System) -> list[str]:
    """Set the count of each bar that is a multi-bar rest on every staff. Returns doubts."""
    doubts = []
    staves = bands.full_staves
    for place, bar in enumerate(system.bars, 1):
        left = round(max(bar.left, system.header_right) + 0.4 * bands.space)
        right = round(bar.right - 0.4 * bands.space)
        signs = []
        for staff in staves:
            beam = _beam(staff, left, right)
            if not (sign := beam or _blocks(staff, left, right)):
                break
            signs.append(sign)
        else:
            numbers = [
                number for staff, sign in zip(staves, signs, strict=True) if (number := _number(darkness, staff, sign))
            ]
            if numbers:
                bar.count = Counter(count for count, _ in numbers).most_common(1)[0][0]
                if max(likeness for count, likeness in numbers if count == bar.count) < SURE_LIKENESS:
                    doubts.append(
                        f"its {ordinal(place)} bar is a multi-bar rest whose number is unclear; read as {bar.count}"
                    )
            elif beam:
                doubts.append(f"its {ordinal(place)} bar looks like a multi-bar rest, but no number could be read")
    return doubts


def _beam(staff: Band, left: int, right: int) -> Span | None:
    middle = (TOP_ROW + staff.bottom_row) // 2
    ink = staff.symbols[:, left:right]
    thick = ink[middle - 3 : middle + 4].all(0)
    # A beam of notes has stems and heads above or below it.
    alone = ink[middle - 30 : middle - 11].sum(0) + ink[middle + 12 : middle + 31].sum(0) < 4
    start, stop = longest_run(thick & alone, 2)
    if stop - start < max(MIN_BEAM_SP * staff.space, MIN_BEAM_SHARE * (right - left)):
        return None
    # Its ends are bare or have serifs, where a stem would reach far to one side.
    reach = staff.pixels(0.5)
    ends = ink[:, max(0, start - reach) : stop + reach]
    above, below = ends[middle - 30 : middle - 11].any(1).sum(), ends[middle + 12 : middle + 31].any(1).sum()
    return (left + start, left + stop) if abs(int(above) - int(below)) < 9 else None


def _blocks(staff: Band, left: int, right: int) -> Span | None:
    """The extent of old-style rests: blocks one or two spaces high, with nothing else after them."""
    if staff.lines != 5 or right - left < staff.space:
        return None
    ink = staff.symbols[TOP_ROW - 6 : staff.bottom_row + 7, left:right]
    upper = ink[6 + ROWS_PER_SPACE + 2 : 6 + 2 * ROWS_PER_SPACE - 1].min(0)
    if not any(BLOCK_WIDTH_SP[0] < (stop - start) / staff.space < BLOCK_WIDTH_SP[1] for start, stop in runs(upper)):
        return None
    marks = [box for box in boxes(opened(ink, np.ones((3, 3), np.uint8))) if box.height > 5]
    blocks = [box for box in marks if _is_block(ink, box)]
    if not blocks or any(box.left > blocks[0].left - staff.space and box not in blocks for box in marks):
        return None
    return (left + blocks[0].left, left + blocks[-1].right) if blocks[0].height > 0.9 * ROWS_PER_SPACE else None


def _is_block(ink: Mask, box: PixelBox) -> bool:
    within = box.top > ROWS_PER_SPACE and box.bottom < len(ink) - ROWS_PER_SPACE
    return within and bool(ink[box.top : box.bottom, box.left : box.right].mean() > 0.8)


def _number(darkness: Gray, staff: Band, sign: Span) -> tuple[int, float] | None:
    """The number over the middle of the sign, and the likeness of its least clear digit."""
    x, space = sum(sign) / 2, staff.space
    line = staff.top(x) if staff.lines > 1 else staff.top(x) - 0.8 * space
    left, top = max(0, round(x - 5 * space)), max(0, round(line - MAX_NUMBER_HEIGHT_SP * space))
    patch = darkness[top : max(top + 1, round(line - 0.15 * space)), left : round(x + 5 * space)]
    ink = patch > max(staff.threshold, 0.5 * float(patch.max()))
    marks = [
        piece
        for box in boxes(ink)
        if DIGIT_HEIGHT_SP[0] * space < box.height < DIGIT_HEIGHT_SP[1] * space
        for piece in _split_touching(ink, box)
    ]
    central = [box for box in marks if abs(left + (box.left + box.right) / 2 - x) < MAX_OFF_CENTRE_SP * space]
    if not central:
        return None
    lowest = max(central, key=lambda box: box.bottom)
    row = [box for box in marks if abs(box.top - lowest.top) + abs(box.bottom - lowest.bottom) < 0.6 * space]
    words: list[list[PixelBox]] = []
    for box in row:
        if words and box.left - words[-1][-1].right < MAX_DIGIT_GAP_SP * space:
            words[-1].append(box)
        else:
            words.append([box])
    word = min(words, key=lambda word: abs(left + (word[0].left + word[-1].right) / 2 - x))
    digits = [read_digit(ink[box.top : box.bottom, box.left : box.right]) for box in word]
    count, likeness = int("".join(str(digit) for digit, _ in digits)), min(likeness for _, likeness in digits)
    return (count, likeness) if likeness > MIN_LIKENESS and count > 0 and len(digits) <= 3 else None


def _split_touching(ink: Mask, box: PixelBox) -> list[PixelBox]:
    """Split touching digits at the columns with least ink near evenly spaced cuts."""
    count = round(box.width / (DIGIT_ASPECT * box.height))
    if count < 2:
        return [box]
    heights = ink[box.top : box.bottom].sum(0)
    slack = max(1, box.height // 6)
    starts = (box.left + box.width * n // count - slack for n in range(1, count))
    cuts = [start + int(heights[start : start + 2 * slack + 1].argmin()) for start in starts]
    return [box._replace(left=left, right=right) for left, right in pairwise([box.left, *cuts, box.right])]
