"""Each page's bar numbers, page number and rehearsal marks. A label counts only as one of a series that adds up."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple, TypeVar

from scorewright.ingest.numbered.piece import PiecePage, PieceSystem
from scorewright.omr.verify.counting.tally import Step, TalliedBar, count_to, miss_of
from scorewright.omr.verify.evidence.labels import Label
from scorewright.omr.verify.evidence.printed import PrintedPage, Spot

# How far a label's middle lies above or below its system. A framed one is often pushed further.
MAX_RISE_SP, MAX_FRAMED_RISE_SP = 4.6, 9.0
# A line's number stands this near to the line's left end, and a rehearsal mark to its barline.
LINE_START_SP, BARLINE_SP = 3.0, 2.5
# The type of one series differs in size by no more than this share.
SAME_SIZE = 0.08
# Fingerings, tuplets and figures stay below this.
LEAST_TELLING_NUMBER = 10
LEAST_AGREEMENTS = 2
# Numbers further apart than this do not confirm each other.
MOST_BARS_APART = 200
LEAST_RISES, STEADY_SHARE, MOST_BARS_A_LINE = 3, 0.8, 24
# Two numbers in the margin that lie further apart need others in sequence to be taken for page numbers.
MOST_LOST_PAGES = 8
_OFTEN_SKIPPED = (9, 10)

Zone = Literal["line start", "over", "under"]


class Landmark(NamedTuple):
    # The number, or a letter's position in the alphabet.
    value: int
    label: Label
    bar: TalliedBar

    @property
    def spot(self) -> Spot:
        return Spot(self.bar.printed.page.id, self.label.box)


@dataclass(eq=False)
class MusicPage:
    page: PiecePage
    printed: PrintedPage
    bars: list[TalliedBar]
    # The pages with no bars since the last music page: blank, text, or skipped by a correction.
    passed_over: list[PiecePage]
    # From the left and the top.
    bar_numbers: list[Landmark] = field(default_factory=list)
    rehearsal_marks: list[Landmark] = field(default_factory=list)
    number: Landmark | None = None


def find_landmarks(pages: Sequence[MusicPage]) -> None:
    placed = [each for page in pages for each in _placed(page)]
    by_id = {page.page.id: page for page in pages}
    numbers = _bar_numbers(pages, placed)
    for number in numbers:
        by_id[number.spot.page].bar_numbers.append(number)
    taken = {number.spot for number in numbers}
    for mark in _rehearsal_marks([(zone, each) for zone, each in placed if each.spot not in taken], by_id):
        by_id[mark.spot.page].rehearsal_marks.append(mark)
    for number in _page_numbers(pages, taken):
        by_id[number.spot.page].number = number


def steps_between(bars: Sequence[TalliedBar], numbers: Sequence[Landmark]) -> list[Step | None]:
    """For each number, the count from the one before it."""
    index = {bar: n for n, bar in enumerate(bars)}
    return [
        count_to(before.value if before else None, bars[index[before.bar] if before else 0 : index[n.bar] + 1], n.value)
        for before, n in zip([None, *numbers], numbers, strict=False)
    ]


def marks_skipped(before: Landmark, mark: Landmark) -> list[int] | None:
    """The values between two rehearsal marks; None if they do not rise. Many editions have no I or no J."""
    if mark.value <= before.value:
        return None
    between = range(before.value + 1, mark.value)
    return [n for n in between if mark.label.text.isdecimal() or (n - 1) % 26 + 1 not in _OFTEN_SKIPPED]


def _placed(page: MusicPage) -> Iterator[tuple[Zone, Landmark]]:
    by_number = {bar.printed.number: bar for bar in page.bars}
    for label in (label for label in page.printed.labels if not label.margin):
        box, text = label.box, label.text
        value = int(text) if text.isdecimal() else ord(text[0]) - ord("A") + 1 + 26 * (len(text) - 1)
        for system in page.page.systems:
            if zone := _zone(label, system):
                x = box.x + BARLINE_SP * system.space
                bar = next((bar for bar in system.bars if x < bar.right), None)
                bar = system.bars[0] if zone == "line start" else bar
                if bar and bar.number in by_number and (text.isdecimal() or _is_at_a_barline(label, system)):
                    yield zone, Landmark(value, label, by_number[bar.number])


def _zone(label: Label, system: PieceSystem) -> Zone | None:
    box, space = label.box, system.space
    reach = (MAX_FRAMED_RISE_SP if label.is_framed else MAX_RISE_SP) * space
    if not system.left - LINE_START_SP * space < box.right or box.left > system.right:
        return None
    if 0 < system.top - box.y < reach:
        if box.left < system.left + LINE_START_SP * space and label.text.isdecimal():
            return "line start"
        return "over" if label.is_alone else None
    return "under" if 0 < box.y - system.bottom < MAX_RISE_SP * space and label.is_alone else None


def _is_at_a_barline(label: Label, system: PieceSystem) -> bool:
    x, reach = label.box.x, BARLINE_SP * system.space
    return label.is_framed or x < system.header_right + reach or any(abs(x - bar.left) < reach for bar in system.bars)


_Key = TypeVar("_Key", bound=Hashable)


def _series(keyed: Iterable[tuple[_Key, Landmark]]) -> Iterator[tuple[_Key, list[Landmark]]]:
    """Group landmarks by key and font, in bar order. Of several at a bar, the lowest on the page is kept."""
    groups: dict[tuple[_Key, object], list[list[Landmark]]] = defaultdict(list)
    for key, each in keyed:
        sizes, size = groups[key, each.label.style], each.label.size
        if alike := next((own for own in sizes if abs(own[0].label.size - size) <= SAME_SIZE * size), None):
            alike.append(each)
        else:
            sizes.append([each])
    for (key, _), sizes in groups.items():
        for own in sizes:
            ordered = sorted(own, key=lambda each: (each.bar.printed.number, each.label.box.y))
            yield key, list({each.bar: each for each in ordered}.values())


def _bar_numbers(pages: Sequence[MusicPage], placed: list[tuple[Zone, Landmark]]) -> list[Landmark]:
    """The series that agrees most often with our count."""
    bars = [bar for page in pages for bar in page.bars]
    exact = {page.page.id for page in pages if page.printed.is_exact}
    # Rehearsal numbers that give the bar stand at line starts and within lines alike.
    keyed = [
        ("over" if each.label.is_framed and zone == "line start" else zone, each)
        for zone, each in placed
        if each.label.text.isdecimal()
        if zone == "line start" or each.label.is_framed or each.spot.page in exact or each.value >= LEAST_TELLING_NUMBER
    ]
    ranked = []
    for zone, found in _series(keyed):
        is_exact_start = zone == "line start" and all(number.spot.page in exact for number in found)
        numbers = _without_strays(bars, found, needs_support=not is_exact_start)
        if (agreed := _agreements(bars, numbers, is_exact_start)) is not None:
            ranked.append(((agreed, zone == "line start"), numbers))
        elif zone == "line start" and (steady := _steadily_rising(found)):
            ranked.append(((0, False), steady))
    return max(ranked, key=lambda each: each[0])[1] if ranked else []


def _agreements(bars: Sequence[TalliedBar], numbers: list[Landmark], is_exact_start: bool) -> int | None:
    """How many numbers agree with our count, or None if too few do. Those at exported line starts need fewer."""
    steps = [(step, number) for step, number in zip(steps_between(bars, numbers), numbers, strict=True) if step]
    agreed = sum(not step.miss and (step.start is not None or is_exact_start) for step, _ in steps)
    against = sum(bool(step.miss) and step.is_plain for step, _ in steps)
    if is_exact_start:
        is_trusted = agreed >= against - LEAST_AGREEMENTS and (agreed > 0 or not _are_not_bar_numbers(numbers, steps))
    else:
        is_telling = any(number.value >= LEAST_TELLING_NUMBER for number in numbers)
        is_trusted = agreed >= max(LEAST_AGREEMENTS, against) and is_telling
    return agreed if is_trusted else None


def _steadily_rising(numbers: list[Landmark]) -> list[Landmark]:
    """The numbers that rise from line to line as bar numbers do, even if our count is wrong in every line."""
    rising = [pair for pair in pairwise(numbers) if 1 < pair[1].value - pair[0].value <= MOST_BARS_A_LINE]
    if len(rising) < max(LEAST_RISES, STEADY_SHARE * (len(numbers) - 1)):
        return []
    return list({number.bar: number for pair in rising for number in pair}.values())


def _are_not_bar_numbers(numbers: list[Landmark], steps: list[tuple[Step, Landmark]]) -> bool:
    """Whether the numbers go up by one, like exercises or verses, or stand only at first systems, like pages."""
    rises = [number.value - step.start for step, number in steps if step.start is not None]
    if rises and median(rises) in (0, 1):
        return True
    pages = [(number.bar.printed.page, number.bar.printed.number) for number in numbers]
    return all(len(page.systems) > 1 and bar <= page.systems[0].bars[0].number for page, bar in pages)


def _without_strays(bars: Sequence[TalliedBar], numbers: list[Landmark], needs_support: bool) -> list[Landmark]:
    """Drop a number whose neighbours agree across it. With `needs_support`, also one that no neighbour confirms."""
    index = {bar: n for n, bar in enumerate(bars)}

    def agree(first: Landmark, second: Landmark) -> bool:
        start, stop = index[first.bar], index[second.bar] + 1
        return stop - start <= MOST_BARS_APART and not miss_of(first.value, bars[start:stop], second.value)

    kept: list[Landmark] = []
    for n, number in enumerate(numbers):
        later = numbers[n + 1 : n + 3]
        follows = bool(kept) and agree(kept[-1], number)
        is_bridged = bool(kept) and any(agree(kept[-1], other) for other in later[: 1 + needs_support])
        if follows or (not is_bridged and (not needs_support or any(agree(number, other) for other in later))):
            kept.append(number)
    return kept


def _rehearsal_marks(placed: list[tuple[Zone, Landmark]], pages: dict[str, MusicPage]) -> list[Landmark]:
    """The longest series that is in sequence within every page, as chord symbols and a song's form letters are not."""
    keyed = [
        (each.label.text.isdecimal(), each)
        for zone, each in placed
        if zone != "under" and (each.label.is_framed or not each.label.text.isdecimal())
    ]
    best: list[Landmark] = []
    for are_numbers, marks in _series(keyed):
        pairs = [(before, mark) for before, mark in pairwise(marks) if mark.value > 1]
        if any(before.spot.page == mark.spot.page and marks_skipped(before, mark) != [] for before, mark in pairs):
            continue
        values = sorted({mark.value: mark for mark in marks}.values(), key=lambda mark: mark.value)
        in_sequence = sum(marks_skipped(*pair) == [] for pair in pairwise(values))
        is_sure = marks[0].label.is_framed and all(pages[mark.spot.page].printed.is_exact for mark in marks)
        least = int(are_numbers) if is_sure else LEAST_AGREEMENTS
        if in_sequence >= least and len(marks) > len(best):
            best = marks
    return best


def _page_numbers(pages: Sequence[MusicPage], taken: set[Spot]) -> list[Landmark]:
    """The series that runs most like page numbers."""
    found = (
        Landmark(int(label.text), label, page.bars[0])
        for page in pages
        for label in page.printed.labels
        if label.margin
    )
    places = {page.page.id: n for n, page in enumerate(pages, 1)}
    best: tuple[tuple[int, int], list[Landmark]] = (0, 0), []
    for _, numbers in _series((each.label.margin, each) for each in found if each.spot not in taken):
        numbers = _without_misread(numbers, places)
        rises = [after - before for before, after in pairwise(sorted(number.value for number in numbers))]
        in_place = sum(number.value == number.bar.printed.page.input_page for number in numbers)
        rank = rises.count(1) + in_place, sum(0 < rise <= MOST_LOST_PAGES for rise in rises)
        if rank > best[0]:
            best = rank, numbers
    return best[1]


def _without_misread(numbers: list[Landmark], places: dict[str, int]) -> list[Landmark]:
    offsets = [number.value - places[number.spot.page] for number in numbers]
    between = {n for n in range(1, len(numbers) - 1) if offsets[n - 1] == offsets[n + 1] != offsets[n]}
    return [number for n, number in enumerate(numbers) if n not in between]
