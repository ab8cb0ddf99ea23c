"""Making the lines and pages of a saved score break where the plan says.

Spacing is tightened first, and only in the direction that lacks room. Then the staves shrink, for as long as that
costs less than the lines and pages that it saves. What still does not fit is broken anew, and listed.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path

from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Score
from scorewright.editor.mscx.elements.walk import Element, add, measures_of, remove
from scorewright.editor.mscx.file import load_file
from scorewright.editor.musescore.contents import ONSETS_SUFFIX
from scorewright.editor.musescore.program import MuseScore
from scorewright.editor.outputs.building.positions import (
    Box,
    boxes_by_bar,
    crowded_and_alone,
    is_crowded,
    least_bar_width,
    least_line_width,
    line_starts,
    page_starts,
    read_boxes,
)
from scorewright.editor.outputs.building.tightening import FIRST_WITH_LOCKS, TIGHTEST, Tightening, tighten

_SCALES = (0.95, 0.9, 0.85, 0.8)
_SMALLEST_STAFF_SPACE_MM = 1.0
# Notes off the page or on top of each other are worse than small ones.
_SCALES_FOR_A_WIDE_BAR = (*_SCALES, 0.72, 0.64, 0.57, 0.5)
# Costs are shares of the staves' size: for having a fault at all, and for having it on every line or page.
_BROKEN_LINE_COST, _ADDED_PAGE_COST, _COST_OF_ALL = 0.06, 0.1, 0.5
_WIDE_BAR_COST = 1
# A line is locked only if this share of it holds its notes, since other voices and signs need room too.
_LOCKED_FILL = 0.9


@dataclass(frozen=True)
class _Trial:
    """How MuseScore laid the score out with one tightening."""

    tightening: Tightening
    boxes: dict[int, Box]
    # The first bars of the lines and pages that MuseScore added to the plan's.
    added_lines: set[int]
    added_pages: set[int]
    wide_bars: set[int]

    @property
    def fits(self) -> bool:
        return not (self.added_lines or self.added_pages or self.wide_bars)

    @property
    def cost(self) -> float:
        cost = 1 - self.tightening.scale + _WIDE_BAR_COST * len(self.wide_bars)
        if self.added_lines:
            cost += _BROKEN_LINE_COST + _COST_OF_ALL * len(self.added_lines) / len(line_starts(self.boxes))
        if self.added_pages:
            cost += _ADDED_PAGE_COST + _COST_OF_ALL * len(self.added_pages) / len(page_starts(self.boxes))
        return cost


def needs_fitting(score: Score) -> bool:
    return score.has_all_breaks or any(bar.starts or is_crowded(bar) for bar in score.bars)


def fit_lines(draft: Path, score: Score, saved: Score, positions: Path, musescore: MuseScore) -> str:
    """Change the draft until it has the plan's lines and pages, and return what is to be said of the result.

    `saved` and `positions` are what MuseScore made of the draft. If that fits, MuseScore is not run again.
    """
    fitter = _Fitter(draft, score, saved, positions, musescore)
    trial = fitter.judge(Tightening())
    if trial.fits:
        return ""
    while tighter := fitter.tighter(trial):
        trial = fitter.lay_out(tighter)
    best = fitter.shrunk(trial)
    if best.added_lines or best.added_pages:
        best = fitter.broken_anew(best)
    else:
        fitter.write(best.tightening)
    return _describe(best, fitter.version[0])


def tighten_unseen(draft: Path, score: Score) -> None:
    """With no MuseScore to say what fits, give a printed source's lines and pages the tightening that hardly shows."""
    if not score.has_all_breaks:
        return
    # MuseScore would not stretch a short last line out again.
    lines = _planned_lines(score)[:-1]
    file = load_file(draft)
    tighten(file, score, Tightening(across=1, down=1, dense_lines=frozenset(lines)))
    draft.write_bytes(file.packed())


class _Fitter:
    def __init__(self, draft: Path, score: Score, saved: Score, positions: Path, musescore: MuseScore) -> None:
        self.draft, self.score, self.saved, self.positions, self.musescore = draft, score, saved, positions, musescore
        self.untouched = draft.read_bytes()
        self.version = load_file(draft).version
        self.planned_lines = _planned_lines(score)
        self.planned_pages = _runs(score, [bar.number for bar in score.bars if bar.starts == "page"])

    def write(self, tightening: Tightening) -> None:
        self.draft.write_bytes(self.untouched)
        file = load_file(self.draft)
        tighten(file, self.score, tightening)
        self.draft.write_bytes(file.packed())

    def lay_out(self, tightening: Tightening) -> _Trial:
        self.write(tightening)
        self.musescore.write_all([(self.draft, self.positions)])
        return self.judge(tightening)

    def judge(self, tightening: Tightening) -> _Trial:
        boxes = boxes_by_bar(self.positions, self.saved)
        return _Trial(tightening, boxes, *self._added_breaks(boxes), self._wide_bars(boxes, tightening))

    def tighter(self, trial: _Trial) -> Tightening | None:
        """The next tightening that leaves the staves their size, if any is needed and left."""
        old = new = trial.tightening
        broken = _holding(self.planned_lines, trial.added_lines)
        if broken or trial.wide_bars:
            new = replace(new, across=min(old.across + 1, TIGHTEST), dense_lines=old.dense_lines | broken)
        if lockable := {line for line in broken & old.dense_lines if self._may_lock(line, old)}:
            new = replace(new, locked_lines=old.locked_lines | lockable)
            if lockable == broken and not trial.wide_bars:
                new = replace(new, across=old.across)
        full = _holding(self.planned_pages, trial.added_pages)
        # A page may be too full only because one of its lines broke.
        if full - _holding(self.planned_pages, trial.added_lines) or (full and (new == old or not old.down)):
            new = replace(new, down=min(old.down + 1, TIGHTEST))
        return None if new == old else new

    def shrunk(self, tightest: _Trial) -> _Trial:
        """The least costly of `tightest` and its trials with smaller staves."""
        best = trial = tightest
        space = tightest.tightening.page_of(self.score).staff_space
        for scale in _SCALES_FOR_A_WIDE_BAR:
            is_readable = scale in _SCALES and space * scale >= _SMALLEST_STAFF_SPACE_MM
            if trial.fits or 1 - scale >= best.cost or not (is_readable or trial.wide_bars):
                break
            smaller = replace(tightest.tightening, scale=scale)
            may_mend_breaks = is_readable and (trial.added_lines or trial.added_pages)
            if not may_mend_breaks and all(self._must_overlap(n, trial.boxes[n], smaller) for n in trial.wide_bars):
                continue
            trial = self.lay_out(smaller)
            if trial.cost < best.cost and (is_readable or len(trial.wide_bars) < len(best.wide_bars)):
                best = trial
        return best

    def broken_anew(self, trial: _Trial) -> _Trial:
        """Leave no bar alone on a line, and no line alone on a page, for a break that has lost its sense."""
        self.write(trial.tightening)
        file = load_file(self.draft)
        measures = measures_of(file.root.findall("Score/Staff")[0])
        for line in _holding(self.planned_lines, trial.added_lines):
            widths = {n: least_bar_width(self.score.bars[n - 1]) for n in line if n in trial.boxes}
            for number in even_starts(widths, 1 + len(trial.added_lines.intersection(line))):
                before = measures[number - 2]
                add(add(before, "LayoutBreak", at=len(before.findall("eid"))), "subtype", "line")
        if trial.added_pages and self.score.has_all_breaks:
            for bar in self.score.bars[min(trial.added_pages) :]:
                if bar.starts == "page" and bar.movement is None:
                    _end_only_the_line(measures[bar.number - 2])
        self.draft.write_bytes(file.packed())
        self.musescore.write_all([(self.draft, self.positions)])
        return self.judge(trial.tightening)

    def _added_breaks(self, boxes: dict[int, Box]) -> tuple[set[int], set[int]]:
        """Those of lines and those of pages. None count if the plan leaves most of the breaking to MuseScore."""
        lines, pages = line_starts(boxes), set(page_starts(boxes))
        added_lines = set(lines) - {line.start for line in self.planned_lines}
        added_pages = pages - {page.start for page in self.planned_pages}
        if self.score.has_all_breaks:
            return added_lines, added_pages
        if not any(bar.starts for bar in self.score.bars):
            return set(), set()
        if any(len(added_lines.intersection(line)) > 1 for line in self.planned_lines):
            return set(), set()
        barely_spills = len(pages) == 1 and pages <= set(lines[-2:])
        return added_lines, added_pages if len(self.planned_pages) > 1 or barely_spills else set()

    def _wide_bars(self, boxes: dict[int, Box], tightening: Tightening) -> set[int]:
        """The box of a bar that is wider than its line still ends at the margin."""
        alone = crowded_and_alone(boxes, self.score)
        wide = {number for number, box in alone.items() if self._must_overlap(number, box, tightening)}
        # MuseScore 4 squeezes any bar into its line, and 3 lets the notes run on.
        if self.version[0] >= 4 or len(wide) == len(alone):
            return wide
        self.musescore.write_all([(self.draft, path := self.draft.with_suffix(ONSETS_SUFFIX))])
        onsets = read_boxes(path)
        path.unlink()
        return {number for number, box in alone.items() if any(map(box.ends_before, onsets))}

    def _must_overlap(self, number: int, box: Box, tightening: Tightening) -> bool:
        """Whether a bar that has a line to itself is too full for it. The box shows how much the parts' names take."""
        page = tightening.page_of(self.score)
        length = (page.width - page.right) * box.width / (box.x + box.width)
        return least_line_width([self.score.bars[number - 1]]) > length / page.staff_space

    def _may_lock(self, line: range, tightening: Tightening) -> bool:
        """Without padding, syllables would run together. A multi-bar rest has no identity for a lock to name."""
        bars = self.score.bars[line.start - 1 : line.stop - 1]
        events = (event for bar in bars for staff_bar in bar.staves for event in staff_bar.events)
        if self.version < FIRST_WITH_LOCKS or any(bar.multirest for bar in bars):
            return False
        page = tightening.page_of(self.score)
        room = _LOCKED_FILL * (page.width - page.left - page.right) / page.staff_space
        return least_line_width(bars) <= room and not any(event.lyrics for event in events)


def _planned_lines(score: Score) -> list[range]:
    return _runs(score, [bar.number for bar in score.bars if bar.starts or bar.movement is not None])


def _runs(score: Score, starts: list[int]) -> list[range]:
    """The score's bars, cut before each of `starts`."""
    return [range(start, stop) for start, stop in pairwise(sorted({1, *starts, len(score.bars) + 1}))]


def _holding(runs: list[range], bars: set[int]) -> set[range]:
    return {run for run in runs if not bars.isdisjoint(run)}


def even_starts(widths: dict[int, float], count: int) -> set[int]:
    """The bars before which to break, so that these bars make `count` lines about equally full."""
    numbers, ends = list(widths), list(accumulate(widths.values()))
    middles = [end - width / 2 for end, width in zip(ends, widths.values(), strict=True)]
    indexes = (bisect_left(middles, ends[-1] * share / count) for share in range(1, count))
    return {numbers[min(max(index, 1), len(numbers) - 1)] for index in indexes}


def _end_only_the_line(measure: Element) -> None:
    """The page break stands in the measure, or in a frame of text after it, which ends the line in any case."""
    for subtype in measure.xpath("LayoutBreak/subtype[. = 'page']"):
        subtype.text = "line"
    if (frame := measure.getnext()) is not None and frame.tag == "VBox":
        remove(*frame.findall("LayoutBreak"))


def _describe(trial: _Trial, version: int) -> str:
    notes = []
    if trial.tightening.scale < 1:
        notes.append(f"the staves are at {trial.tightening.scale:.0%} of their size, so that the music fits")
    if trial.wide_bars:
        fault = "overlap" if version >= 4 else "run past the margin"
        notes.append(f"the notes of {name_bars(trial.wide_bars)} {fault}; divide the bar, or use a wider page")
    if trial.added_lines:
        notes.append(f"MuseScore needs more room, so lines also break before {name_bars(trial.added_lines)}")
    if trial.added_pages:
        notes.append(f"pages differ from the plan's, and turn before {name_bars(trial.added_pages)}")
    return "; ".join(notes)
