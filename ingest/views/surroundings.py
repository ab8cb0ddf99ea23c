"""Deciding which ink around a staff belongs to it. Uncertain ink is kept: a stray mark costs less than a lost one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.arrays import INK_BELOW, Box, Gray, Mask, cut_out, grown
from scorewright.ingest.layout.model import Staff
from scorewright.ingest.numbered.piece import PiecePage, PieceSystem
from scorewright.ingest.views.neighbours import (
    blobs_of,
    joined_to_ours,
    marks_of_staff_above,
    their_slurs_and_dots,
)

# Ink this near a staff's outer line hangs on that staff.
TOUCH_SP = 0.3
# Letters this close make one word, which is shown whole or not at all.
WORD_GAP_SP = 0.6
# Words fill this much of their box, once those gaps are closed; slurs and hairpins fill less, or are flatter.
WORD_FILL = 0.45
LEAST_WORD_HEIGHT_SP = 0.7
SPECK_SP = 0.25
# With the room that joins letters.
DOT_SP = 1.2
# Marks may start this far from their staff. Lines of words go on from there while no wider white parts them.
NEAR_SP = 8.0
LINE_GAP_SP = 2.5
FARTHEST_ABOVE_SP = 16.0
FARTHEST_BELOW_SP = 28.0
# Past the widest white between two staves, a mark is the other staff's if it also starts beyond this share of the gap.
OUR_SHARE = 0.6
# A mark centred beyond this share may be either staff's, so the other's edge is shown for the reader to judge by.
DOUBTFUL_SHARE = 0.42
NEIGHBOUR_SHOWN_SP = 1.0
# Where a stem crosses to a brace's other staff, that staff is shown this far in, and black this far to each side.
CROSSING_DEPTH_SP, CROSSING_SIDE_SP = 5.0, 2.5
# A stroke this near to a bar's end is its barline.
BARLINE_SP = 1.5
LEAST_ROOM_SP = 2.0
PADDING_SP = 0.5
# A syllable or a dynamic may overhang its bar by this much, and a word such as "espressivo" may run on farther.
OVERHANG_SP = 4.0
RUN_ON_SP = 9.0
# Printed part names end at a white gap this wide.
NAME_GAP_SP = 3.5
LONGEST_NAME_SP = 22.0
# Where the end of the key signature is not known, it is sought from here: past the clef and any first sign.
CLEF_SP = 5.5
# The signs of a key signature stand closer than this.
KEY_GAP_SP = 0.6
LONGEST_KEY_SP, MISSED_KEY_SP = 8.0, 3.5
THICKER_THAN_LINES_SP = 0.6
# How much of its darkness a neighbour's ink keeps.
PALE = 0.35


@dataclass(frozen=True)
class _Side:
    """The ink above or below one staff."""

    # Left, right, and distance from the staff to the far edge, of each mark that must be shown.
    marks: NDArray[np.float64]
    # Left and right of those that are text.
    words: NDArray[np.float64]
    # The neighbour's ink, in rows of the page from `top`. All beyond these rows is the neighbour's too.
    foreign: Mask
    top: int
    # Left and right of the stems and beams that cross to the other staff, whose notes there may be ours.
    crossings: NDArray[np.float64]


class Surroundings:
    def __init__(self, image: Gray, page: PiecePage, system: PieceSystem) -> None:
        self.image, self.page, self.system = image, page, system
        self._sides: dict[tuple[int, bool], _Side] = {}

    def rows(self, staves: range, left: float, right: float) -> tuple[float, float]:
        """The top and bottom of a crop of these neighbouring staves."""
        above, below = self._room(staves[0], False, left, right), self._room(staves[-1], True, left, right)
        return self.system.staves[staves[0]].top - above, self.system.staves[staves[-1]].bottom + below

    def columns(self, staves: range, left: float, right: float) -> tuple[float, float]:
        """`left` and `right`, moved out past the words that straddle them."""
        sides = [self._side(staves[0], False), *(self._side(index, True) for index in staves)]
        words = np.concatenate([side.words for side in sides])
        words = words[(words[:, 1] > left) & (words[:, 0] < right)]
        space = self.system.space
        starts = words[words[:, 0] > left - OVERHANG_SP * space, 0]
        ends, padding = words[words[:, 1] < right + RUN_ON_SP * space, 1], PADDING_SP * space / 2
        return float(np.min(starts - padding, initial=left)), float(np.max(ends + padding, initial=right))

    def crop(self, staves: range, box: Box) -> Gray:
        """The box, with the ink of the staves above and below made pale."""
        gray = cut_out(self.image, box)
        left, top, right, bottom = (round(edge) for edge in box)
        above, below = self._side(staves[0], False), self._side(staves[-1], True)
        make_pale(gray, np.s_[: max(above.top - top, 0), :])
        make_pale(gray, np.s_[max(below.top + len(below.foreign) - top, 0) :, :])
        for side in (above, below):
            ours = np.invert(side.foreign).astype(np.uint8)
            make_pale(gray, cut_out(ours, (left, top - side.top, right, bottom - side.top)) == 0)
        plain, middle = cut_out(self.image, box), max(round(self.system.staves[staves[0]].top) - top, 0)
        for side, rows in ((above, np.s_[:middle]), (below, np.s_[middle:])):
            for start, end in (side.crossings - left).clip(0).astype(int):
                gray[rows, start:end] = plain[rows, start:end]
        return gray

    @cached_property
    def names_left(self) -> float:
        """Where the brackets and part names printed before the system begin."""
        system, space = self.system, self.system.space
        beside = [other.right for other in self._level_systems() if other.right < system.left]
        limit = max([0.0, system.left - LONGEST_NAME_SP * space, *beside])
        margin = cut_out(self.image, (limit, system.top - space, system.left, system.bottom + space))
        start = float(margin.shape[1])
        for column in np.flatnonzero((margin < INK_BELOW).sum(axis=0) > SPECK_SP * space)[::-1]:
            if start - column > NAME_GAP_SP * space:
                break
            start = float(column)
        return limit + start - PADDING_SP * space

    @cached_property
    def opening_right(self) -> float:
        """Where the system's clefs and keys end, moved on to a gap in every staff so that no key loses a sign."""
        system, space = self.system, self.system.space
        end = system.header_right if system.header_right > system.left else system.left + CLEF_SP * space
        # A faint key is missed, so a line is shown as far as the page's second longest opening, within reason.
        others = sorted(other.header_right - other.left for other in self.page.systems)[-2:-1]
        end = max([end, *(min(system.left + width, end + MISSED_KEY_SP * space) for width in others)])
        start, gap = end - KEY_GAP_SP * space / 2, round(KEY_GAP_SP * space)
        busy = []
        for staff in system.staves:
            box = (start, staff.top - space, start + LONGEST_KEY_SP * space, staff.bottom + space)
            ink = (cut_out(self.image, box) < INK_BELOW).sum(axis=0)
            busy.append(ink > np.percentile(ink, 5) + THICKER_THAN_LINES_SP * space)
        crowding = np.convolve(np.sum(busy, axis=0), np.ones(gap), "valid")
        return start + int(crowding.argmin()) + gap / 2

    def quietest_column(self, left: float, right: float) -> float:
        """Where a cut through the system crosses least ink."""
        space = self.system.space
        box = (left, self.system.top - NEAR_SP * space / 2, right, self.system.bottom + NEAR_SP * space / 2)
        ink = (cut_out(self.image, box) < INK_BELOW).sum(axis=0)
        window = min(round(space), len(ink))
        return left + window / 2 + int(np.convolve(ink, np.ones(window), "valid").argmin())

    def _level_systems(self) -> list[PieceSystem]:
        return [
            other for other in self.page.systems if other.top <= self.system.bottom and other.bottom >= self.system.top
        ]

    def _room(self, index: int, below: bool, left: float, right: float) -> float:
        side, space = self._side(index, below), self.system.space
        reach = side.marks[(side.marks[:, 1] > left) & (side.marks[:, 0] < right), 2]
        least = LEAST_ROOM_SP + 1 if self.system.staves[index].lines == 1 else LEAST_ROOM_SP
        return max(float(reach.max(initial=0)) + PADDING_SP * space, least * space)

    def _side(self, index: int, below: bool) -> _Side:
        if (index, below) not in self._sides:
            self._sides[index, below] = self._measure(index, below)
        return self._sides[index, below]

    def _gap(self, staff: Staff, below: bool) -> float:
        """The distance to the next staff above or below."""
        others = [other for system in self.page.systems for other in system.staves]
        facing = [other for other in others if other.left < staff.right and staff.left < other.right]
        gaps = [other.top - staff.bottom if below else staff.top - other.bottom for other in facing]
        return min((gap for gap in gaps if gap > 0), default=np.inf)

    def _measure(self, index: int, below: bool) -> _Side:
        staff, space = self.system.staves[index], self.system.space
        touch, farthest = TOUCH_SP * space, (FARTHEST_BELOW_SP if below else FARTHEST_ABOVE_SP) * space
        gap = self._gap(staff, below)
        depth = max(min(gap - touch, farthest), touch + 2)
        top, bottom = (staff.bottom + touch, staff.bottom + depth) if below else (staff.top - depth, staff.top - touch)
        outward = slice(None, None, 1 if below else -1)
        ink = cut_out(self.image, (0, top, self.image.shape[1], bottom))[outward] < INK_BELOW
        ink[:, : max(round(self.system.left - OVERHANG_SP * space), 0)] = False
        ink[:, round(self.system.right + RUN_ON_SP * space) :] = False
        inner = index < len(self.system.staves) - 1 if below else index > 0
        is_braced, through = inner and self._is_braced(index if below else index - 1), np.zeros(ink.shape[1], np.bool_)
        if inner:
            # Brackets and barlines join the staves, and would make one mark of everything they cross.
            ink[:, : max(round(self.system.left + touch), 0)] = False
            through = grown(ink, columns=round(touch) // 2).mean(axis=0) > 0.9
            ink[:, through] = False
        marks, words, foreign, joined = _assign_ink(ink, space, faces_staff=gap < farthest, below=below, inner=inner)
        crossings = np.concatenate([joined, self._stems_among(through)]) if is_braced else joined[:0]
        marks = np.concatenate([marks, np.c_[crossings, np.full(len(crossings), depth + CROSSING_DEPTH_SP * space)]])
        marks[:, 2] += touch
        crossings = crossings + np.array([-1, 1]) * CROSSING_SIDE_SP * space
        return _Side(marks, words, foreign[outward], round(top), crossings)

    def _is_braced(self, upper: int) -> bool:
        return any(group.symbol == "brace" and group.first <= upper + 1 < group.last for group in self.system.groups)

    def _stems_among(self, columns: Mask) -> NDArray[np.float64]:
        """Left and right of those runs of columns that lie inside a bar."""
        strokes, room = blobs_of(columns[None])[1][1:, :2], BARLINE_SP * self.system.space
        inside = [any(bar.left + room < a and b < bar.right - room for bar in self.system.bars) for a, b in strokes]
        return strokes[np.array(inside, np.bool_)]


def make_pale(gray: Gray, where: Mask | tuple[slice, slice]) -> None:
    gray[where] = np.maximum(gray[where], 255 - ((255 - gray[where]) * PALE).astype(np.uint8))


def _assign_ink(
    ink: Mask, space: float, *, faces_staff: bool, below: bool, inner: bool
) -> tuple[NDArray[np.float64], NDArray[np.float64], Mask, NDArray[np.float64]]:
    """Our marks, our words, the neighbour's ink, and the columns of ink that joins both. Rows run outward."""
    depth = len(ink)
    labels, blobs = blobs_of(ink)
    real = np.maximum(blobs[:, 1] - blobs[:, 0], blobs[:, 3] - blobs[:, 2]) >= SPECK_SP * space
    real[0] = False
    attached = real & (blobs[:, 2] == 0)
    theirs = real & ~attached & (blobs[:, 3] == depth) & faces_staff
    unattached = real & ~attached & ~theirs
    # Only within a system may a stem cross.
    joined = (joined_to_ours(labels, attached, theirs, space) | (attached & (blobs[:, 3] == depth))) & inner
    attached, theirs = attached | joined, theirs & ~joined
    their_marks = their_slurs_and_dots(labels, blobs, unattached, attached, theirs, space)
    loose = (unattached & ~their_marks)[labels]

    word_labels, words = blobs_of(grown(loose, columns=round(WORD_GAP_SP * space) // 2))
    words[:, :2] += np.array([1, -1]) * WORD_GAP_SP * space / 2
    ours = np.ones(len(words), np.bool_)
    # Within a system, lyrics and dynamics stand below their staff however near the next one is.
    if not (inner and below):
        inked_rows = np.asarray(real[labels].any(axis=1))
        ours = words[:, 2] <= _end_of_lines(inked_rows, space)
        if faces_staff:
            ours &= words[:, 2] < max(_widest_white(inked_rows), OUR_SHARE * depth)
        else:
            ours &= words[:, 3] < depth
    ours[0] = False
    if faces_staff and not below:
        # Within a system, a line of dynamics may be for both staves.
        ours[1:] &= ~marks_of_staff_above(ink, words[1:], space, in_lines=not inner)
    width, height = words[:, 1] - words[:, 0] + WORD_GAP_SP * space, words[:, 3] - words[:, 2]
    text = (np.bincount(word_labels[word_labels > 0], minlength=len(words)) > WORD_FILL * width * height) & (
        height > LEAST_WORD_HEIGHT_SP * space
    )

    # A mark of ours may touch the neighbour's ink, so our side of the gap is shown in full whoever has ink in it.
    intruding = blobs[theirs & (blobs[:, 2] < depth / 2)]
    intruding[:, 3] = np.where(intruding[:, 2] < DOUBTFUL_SHARE * depth, depth + NEIGHBOUR_SHOWN_SP * space, depth / 2)
    if faces_staff:
        doubtful = (words[:, 2:].mean(axis=1) > DOUBTFUL_SHARE * depth) & (np.maximum(width, height) > DOT_SP * space)
        words[doubtful, 3] = depth + NEIGHBOUR_SHOWN_SP * space
    marks = np.concatenate([blobs[attached], words[ours], intruding])[:, [0, 1, 3]]
    foreign = theirs[labels]
    foreign[: depth // 2] = False
    foreign |= (loose & ~ours[word_labels]) | their_marks[labels]
    return marks, words[ours & text][:, :2], grown(foreign, 2, 2) & (foreign | ~ink), blobs[joined, :2]


def _end_of_lines(inked_rows: Mask, space: float) -> float:
    end = (NEAR_SP - LINE_GAP_SP) * space
    for row in np.flatnonzero(inked_rows):
        if row - end > LINE_GAP_SP * space:
            break
        end = max(end, float(row))
    return end


def _widest_white(inked_rows: Mask) -> float:
    """The row at which the widest run of white rows starts; 0 if there is none."""
    inked = np.concatenate([[-1], np.flatnonzero(inked_rows), [len(inked_rows)]])
    return float(inked[np.diff(inked).argmax()] + 1)
