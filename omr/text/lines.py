"""Grouping blobs into lines of text, from their sizes and positions alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median, quantiles

import numpy as np

from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import Box, union
from scorewright.omr.text.blobs import Blob

LEAST_LETTER_SP, WIDEST_STACK_SP, THICKEST_STACKED_SP = 0.5, 2.5, 0.65
# A line of nothing wider than this is the remains of stems or barlines.
WIDEST_STUB_SP = 0.4
# The share of its box that a letter inks, which a slur or a hairpin does not.
LEAST_FILL = 0.17
# In letter heights: the widest blob of touching letters, and the widest gap within a run.
WIDEST_BLOB, WIDEST_GAP = 7.0, 0.9
SAME_BASELINE_SP = 0.3
# In heights of a line's tall letters: how far it reaches above and below its baseline.
HIGHEST, DEEPEST = 1.6, 0.55
# A line of so many letters is known to be text, and may take in ink that touches the music.
LEAST_SURE_LETTERS = 4


@dataclass(eq=False)
class Run:
    """Letters that stand close together."""

    blobs: list[Blob]
    box: Box
    baseline: float = 0.0
    # The height of its tallest letters above the baseline.
    height: float = 0.0

    def set_baseline(self, y: float) -> None:
        self.baseline, self.height = y, max(1.0, _decile([y - blob.box.top for blob in self.blobs], 9))


@dataclass(eq=False)
class Line:
    """Runs on one baseline, however far apart: a verse under a staff is one line."""

    runs: list[Run]
    # All its blobs from the left, with dots, accents and hyphens.
    blobs: list[Blob] = field(default_factory=list)

    @property
    def letters(self) -> int:
        return sum(max(1, round(run.box.width / run.height / 0.7)) for run in self.runs)

    @cached_property
    def height(self) -> float:
        return _decile([run.height for run in self.runs for _ in run.blobs], 7)

    @cached_property
    def _knots(self) -> np.ndarray:
        runs = sorted((run for run in self.runs if len(run.blobs) > 2), key=lambda run: run.box.x) or self.runs[:1]
        return np.array([[run.box.x for run in runs], [run.baseline for run in runs]])

    def baseline_at(self, x: float) -> float:
        """The baseline's y at `x`, since a scan's lines bend a little."""
        return float(np.interp(x, self._knots[0], self._knots[1]))


def _decile(values: list[float], tenths: int) -> float:
    return quantiles(values, n=10, method="inclusive")[tenths - 1] if len(values) > 1 else values[0]


def find_lines(blobs: Sequence[Blob], space: float) -> list[Line]:
    blobs = _with_stacks_joined(blobs, space)
    runs = _runs([blob for blob in blobs if not blob.attached and _may_be_letter(blob, space)])
    _settle_baselines(runs, space)
    lines = [line for line in _lines(runs, space) if max(run.box.width for run in line.runs) > WIDEST_STUB_SP * space]
    lines.sort(key=lambda line: -line.letters)
    boxes = np.array([blob.box for blob in blobs]).reshape(-1, 4)
    taken: set[Blob] = set()
    for line in lines:
        line.runs = [run for run in line.runs if not taken.issuperset(run.blobs)]
        if line.runs:
            line.blobs = sorted(_members(line, blobs, boxes, taken), key=lambda blob: blob.box.left)
            taken.update(line.blobs)
    return [line for line in lines if line.blobs]


def _with_stacks_joined(blobs: Sequence[Blob], space: float) -> list[Blob]:
    """Make one blob of flat strokes over each other, as in ニ and ミ. Each alone is a hyphen."""
    free = (
        blob for blob in blobs if not (blob.attached or blob.ruled) and blob.box.height < THICKEST_STACKED_SP * space
    )
    flat = ByPlace((b for b in free if 1.6 * b.box.height < b.box.width < WIDEST_STACK_SP * space), lambda b: b.box.x)
    used: set[Blob] = set()
    stacks = []
    for top in sorted(flat.items, key=lambda blob: blob.box.top):
        column = flat.between(top.box.x - top.box.width / 4, top.box.x + top.box.width / 4)
        stack = [blob for blob in column if 0 <= blob.box.y - top.box.y < 1.3 * top.box.width and blob not in used]
        if len(stack) > 1 and top not in used:
            used.update(stack)
            stacks.append(Blob(top.label, union(blob.box for blob in stack), sum(blob.area for blob in stack), False))
    return [*(blob for blob in blobs if blob not in used), *stacks]


def _may_be_letter(blob: Blob, space: float) -> bool:
    box = blob.box
    return (
        box.height >= LEAST_LETTER_SP * space
        and box.width <= WIDEST_BLOB * box.height
        and blob.area >= LEAST_FILL * box.width * box.height
    )


def _runs(letters: Sequence[Blob]) -> list[Run]:
    runs: list[Run] = []
    open_runs: list[Run] = []
    for blob in sorted(letters, key=lambda blob: blob.box.left):
        open_runs = [run for run in open_runs if blob.box.left - run.box.right < 3 * run.box.height]
        level = (run for run in open_runs if run.box.top < blob.box.bottom and blob.box.top < run.box.bottom)
        fits = [(fit, run) for run in level if (fit := _fit(run, blob.box)) > 0]
        if fits:
            run = max(fits, key=lambda pair: pair[0])[1]
            run.blobs.append(blob)
            run.box = run.box.joined(blob.box)
        else:
            runs.append(Run([blob], blob.box))
            open_runs.append(runs[-1])
    for run in runs:
        run.set_baseline(_baseline(run))
    return runs


def _fit(run: Run, box: Box) -> float:
    last = union(blob.box for blob in run.blobs[-2:])
    small, large = sorted((last.height, box.height))
    shared = (min(last.bottom, box.bottom) - max(last.top, box.top)) / small
    return shared if shared > 0.6 and large < 3 * small and box.left - run.box.right < WIDEST_GAP * small else 0


def _baseline(run: Run) -> float:
    """The bottom edge that most of the run's width shares. The upper wins a tie, since the lower is a descender's."""
    boxes = [blob.box for blob in run.blobs]
    lowest, height = max(box.bottom for box in boxes), run.box.height

    def level_with(bottom: float) -> list[Box]:
        return [box for box in boxes if abs(box.bottom - bottom) <= 0.1 * height]

    def support(bottom: float) -> float:
        return sum(box.width for box in level_with(bottom)) * (1 + 0.5 * (lowest - bottom) / height)

    return median(box.bottom for box in level_with(max(dict.fromkeys(box.bottom for box in boxes), key=support)))


def _settle_baselines(runs: Sequence[Run], space: float) -> None:
    """Stand a run on its first letter if more neighbours do. The rest may be raised, as in C13, or have tails."""
    reach = SAME_BASELINE_SP * space
    level = [run for run in runs if abs(run.blobs[0].box.bottom - run.baseline) < reach]
    plain, firsts = ByPlace(level, lambda run: run.baseline), ByPlace(runs, lambda run: run.blobs[0].box.bottom)

    def support(run: Run, y: float, others: ByPlace[Run]) -> int:
        alike = (
            other for other in others.between(y - reach, y + reach) if 0.6 < other.box.height / run.box.height < 1.6
        )
        return sum(other is not run for other in alike)

    for run in set(runs).difference(level):
        first = run.blobs[0].box
        # Several chords in a row may all have raised figures.
        for_first = support(run, first.bottom, plain) + (support(run, first.bottom, firsts) > 1)
        if first.height > 0.6 * run.box.height and for_first > support(run, run.baseline, plain):
            run.set_baseline(first.bottom)


def _lines(runs: Sequence[Run], space: float) -> list[Line]:
    lines: list[Line] = []
    for run in sorted(runs, key=lambda run: (-len(run.blobs), -run.box.width)):
        for line in (line for line in lines if abs(line.runs[0].baseline - run.baseline) < run.box.height + space):
            nearest = min(line.runs, key=lambda other: abs(other.box.x - run.box.x) / len(other.blobs))
            if _shares_baseline(run, nearest.baseline, line.runs[0].height, space):
                if run.baseline - nearest.baseline > SAME_BASELINE_SP * space:
                    run.set_baseline(nearest.baseline)
                line.runs.append(run)
                break
        else:
            lines.append(Line([run]))
    return lines


def _shares_baseline(run: Run, baseline: float, height: float, space: float) -> bool:
    drop = run.baseline - baseline
    # A lone letter, or a few that have run together, may have a tail.
    deepest = DEEPEST * height if len(run.blobs) < 4 and run.box.top < baseline - 0.5 * height else 0
    level = -SAME_BASELINE_SP * space < drop < max(SAME_BASELINE_SP * space, deepest)
    return level and 0.5 * height < run.height - max(drop, 0) < 1.65 * height


def _members(line: Line, blobs: Sequence[Blob], boxes: np.ndarray, taken: set[Blob]) -> set[Blob]:
    """The line's letters, and the accents, punctuation and broken pieces that belong with them."""
    own = {blob for run in line.runs for blob in run.blobs} - taken
    loose: list[Blob] = []
    height, is_sure = line.height, line.letters >= LEAST_SURE_LETTERS
    top, bottom = min(run.box.top for run in line.runs), max(run.box.bottom for run in line.runs)
    for index in np.flatnonzero((boxes[:, 3] > top - height) & (boxes[:, 1] < bottom + height)).tolist():
        blob = blobs[index]
        if blob in taken or blob in own:
            continue
        box, baseline = blob.box, line.baseline_at(blob.box.x)
        gap = min(max(run.box.left - box.right, box.left - run.box.right) for run in line.runs) / height
        if box.top < baseline - HIGHEST * height or box.bottom > baseline + DEEPEST * height:
            continue
        if blob.attached:
            stands = box.top < baseline - 0.45 * height and box.bottom > baseline - 0.15 * height
            belongs = is_sure and stands and gap < 0.45 and box.width < WIDEST_BLOB * box.height
        elif box.bottom < baseline - 0.6 * height:
            belongs = gap < 0.3 and box.width < height
        elif box.top > baseline + 0.1 * height and gap < 0 and box.width < 0.6 * height:
            # The end of a y, whose hairline has faded.
            belongs = True
        elif box.top > baseline - 0.1 * height and box.height > 0.25 * height:
            # The tail of a g, broken off.
            belongs = gap < 0.3 and box.width < height and box.top < baseline + 0.2 * height
        else:
            is_dash = is_sure and box.height < 0.3 * height and box.width > box.height
            belongs = box.top < baseline + 0.15 * height and (gap < 0.7 or is_dash)
        if belongs:
            own.add(blob)
        elif is_sure and not blob.attached and box.width < height and box.top > baseline - 1.3 * height:
            loose.append(blob)
    return own | {blob for blob in loose if any(_is_broken_from(blob.box, other.box, height) for other in own)}


def _is_broken_from(top: Box, foot: Box, height: float) -> bool:
    """Whether two blobs are one letter, parted where a hairline has faded."""
    return foot.left < top.x < foot.right and foot.width < height and abs(foot.top - top.bottom) < 0.15 * height
