"""The strip shown before bars from the middle of a line: its start, then each clef, key and metre changed since."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from scorewright.ingest.arrays import Gray
from scorewright.ingest.numbered.piece import Carried, PiecePage, PieceSystem
from scorewright.ingest.views.surroundings import Surroundings, make_pale

SignKind = Literal["clef", "key", "metre"]
Columns = tuple[float, float]

# Clefs and their octave signs stay this near their staff, and keys and metres nearer. Ink beyond belongs to the bars.
REACH_SP: dict[SignKind, float] = {"clef": 3.0, "key": 2.0, "metre": 1.0}
# Where the reader did not find the opening clef, it is taken to end here.
CLEF_END_SP = 3.8
# The line's first barline and bracket end here.
BARLINE_END_SP = 0.5
SIGN_ROOM_SP = 0.2
BETWEEN_SIGNS_SP = 0.5
STAFF_LINE_SP = 0.1


@dataclass(frozen=True)
class Sign:
    """A clef, key or metre of a system, in pixels of the page."""

    kind: SignKind
    # An index into the system's staves.
    staff: int
    left: float
    right: float
    # False for those with which the line opens.
    is_change: bool = True
    # False if only the plan tells of it. Its place is then a guess, and it cannot be cut out.
    is_found: bool = True


# Takes what each staff carries, if that is known.
FindSigns = Callable[[PiecePage, PieceSystem, Sequence[Carried]], Sequence[Sign]]


@dataclass(frozen=True)
class Opening:
    around: Surroundings
    signs: Sequence[Sign]
    # Indexes of the staves that are shown.
    staves: Sequence[int]
    # Where the cut of the line's start begins, and where the bars that are shown do.
    left: float
    bars_left: float

    @cached_property
    def changes(self) -> list[Sign]:
        """The changes between the line's start and the bars shown, from the left."""
        passed = (sign for sign in self.signs if sign.is_change and (sign.left + sign.right) / 2 < self.bars_left)
        return sorted((sign for sign in passed if sign.staff in self.staves), key=lambda sign: sign.left)

    @cached_property
    def in_force(self) -> list[Sign]:
        return list({(sign.staff, sign.kind): sign for sign in self.changes}.values())

    @property
    def width(self) -> int:
        """The strip's width in pixels of the page."""
        return _pixels((self.left, self.around.opening_right)) + sum(self._gap + _pixels(cut) for cut in self._cuts)

    def place(self, x: float) -> float | None:
        """Where a column of the page lies in the crop, if it does."""
        if self.left <= x <= self.around.opening_right:
            return x - self.left
        before = _pixels((self.left, self.around.opening_right))
        for cut in self._cuts:
            before += self._gap
            if cut[0] <= x <= cut[1]:
                return before + x - cut[0]
            before += _pixels(cut)
        return None

    def crop(self, run: range, rows: tuple[float, float]) -> Gray:
        """The strip's image for these neighbouring staves. A sign that no longer holds is pale."""
        pieces = [self._start(run, rows)]
        for cut in self._cuts:
            pieces += [self._ruled(run, rows, self._gap), self._signs_in(cut, run, rows)]
        return np.hstack(pieces)

    @property
    def _gap(self) -> int:
        return round(BETWEEN_SIGNS_SP * self.around.system.space)

    @cached_property
    def _joined(self) -> dict[Sign, Columns]:
        """The changes in force, and the clef in which such a key is written."""
        signs, room = list(self.in_force), SIGN_ROOM_SP * self.around.system.space
        for key in (sign for sign in self.in_force if sign.kind == "key" and sign.is_found):
            signs += [s for s in self.changes if (s.kind, s.staff) == ("clef", key.staff) and s.left < key.left][-1:]
        return {sign: (sign.left - room, sign.right + room) for sign in signs if sign.is_found}

    @cached_property
    def _cuts(self) -> list[Columns]:
        """The column ranges to cut out, merged where they overlap so that aligned signs stay aligned."""
        cuts: list[Columns] = []
        for left, right in sorted(self._joined.values()):
            if cuts and left < cuts[-1][1]:
                cuts[-1] = cuts[-1][0], max(cuts[-1][1], right)
            else:
                cuts.append((left, right))
        return cuts

    def _start(self, run: range, rows: tuple[float, float]) -> Gray:
        system = self.around.system
        gray = self.around.crop(run, (self.left, rows[0], self.around.opening_right, rows[1]))
        away = np.ones(len(gray), np.bool_)
        for index in run:
            away[self._rows_of(index, rows, REACH_SP["clef"])] = False
        gray[away, max(round(system.left + BARLINE_END_SP * system.space - self.left), 0) :] = 255
        for sign in (sign for sign in self.in_force if sign.staff in run):
            columns = _within(self._opening_columns(sign), self.left)
            make_pale(gray, (self._rows_of(sign.staff, rows, REACH_SP[sign.kind]), columns))
        return gray

    def _opening_columns(self, change: Sign) -> Columns:
        """The columns of the opening sign that `change` replaces."""
        system, end = self.around.system, self.around.opening_right
        own = {sign.kind: sign for sign in self.signs if sign.staff == change.staff and not sign.is_change}
        room = SIGN_ROOM_SP * system.space
        clef_end = own["clef"].right + room if "clef" in own else system.left + CLEF_END_SP * system.space
        key_end = min(own["metre"].left - room, end) if "metre" in own else end
        if change.kind == "clef":
            return system.left + BARLINE_END_SP * system.space, clef_end
        return (clef_end, key_end) if change.kind == "key" else (key_end, end)

    def _signs_in(self, cut: Columns, run: range, rows: tuple[float, float]) -> Gray:
        """The signs in this cut, on blank staves, since other staves have notes in the same columns."""
        printed, gray = self.around.crop(run, (cut[0], rows[0], cut[1], rows[1])), self._ruled(run, rows, _pixels(cut))
        for sign, columns in self._joined.items():
            if sign.staff in run and cut[0] <= columns[0] < cut[1]:
                place = self._rows_of(sign.staff, rows, REACH_SP[sign.kind]), _within(columns, cut[0])
                gray[place] = printed[place]
                if sign not in self.in_force:
                    make_pale(gray, place)
        return gray

    def _ruled(self, run: range, rows: tuple[float, float], width: int) -> Gray:
        gray = np.full((_pixels(rows), width), 255, np.uint8)
        for staff in self.around.system.staves[run.start : run.stop]:
            half = max(STAFF_LINE_SP * staff.space, 1) / 2
            for y in np.linspace(staff.top, staff.bottom, staff.lines):
                gray[_within((y - half, y + half), rows[0])] = 0
        return gray

    def _rows_of(self, index: int, rows: tuple[float, float], reach_sp: float) -> slice:
        staff = self.around.system.staves[index]
        return _within((staff.top - reach_sp * staff.space, staff.bottom + reach_sp * staff.space), rows[0])


def missing_changes_caption(opening: Opening) -> str:
    """For a caption: a sentence for each change in force that the picture lacks."""
    system, sentences = opening.around.system, []
    for sign in (sign for sign in opening.in_force if not sign.is_found):
        bar = next((bar for bar in system.bars if sign.left < bar.right), system.bars[-1])
        sentences.append(f" The plan has a new {sign.kind} from bar {bar.label} that is not shown here; view that bar.")
    return "".join(dict.fromkeys(sentences))


def _pixels(edges: tuple[float, float]) -> int:
    return max(round(edges[1]) - round(edges[0]), 1)


def _within(edges: tuple[float, float], origin: float) -> slice:
    return slice(max(round(edges[0]) - round(origin), 0), max(round(edges[1]) - round(origin), 0))
