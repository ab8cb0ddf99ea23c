"""Pages that are in the input twice, as copies or as two scans."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from scorewright.omr.verify.alignment.outlines import shared
from scorewright.omr.verify.counting.landmarks import MusicPage

# Shares of their runs of notes, and of their words, that two scans of one page have in common.
SAME_NOTES, SAME_WORDS = 0.7, 0.5
# Fewer runs of notes say too little, as do fewer words.
LEAST_RUNS, LEAST_WORDS = 8, 8


def find_doubles(pages: Sequence[MusicPage]) -> dict[MusicPage, MusicPage]:
    """Each page that repeats an earlier one, with that one."""
    seen: dict[Hashable, list[MusicPage]] = defaultdict(list)
    doubles = {}
    for page in pages:
        alike = seen[tuple(len(system.staves) for system in page.page.systems)]
        if first := next((other for other in alike if _is_same(other, page)), None):
            doubles[page] = first
        else:
            alike.append(page)
    return doubles


def _is_same(first: MusicPage, second: MusicPage) -> bool:
    """Whether the pages are copies. The same music with other words, bar numbers or part name is not a copy."""
    one, other = first.printed, second.printed
    if one.is_exact and other.is_exact:
        return one.words == other.words and one.runs == other.runs and (bool(one.words) or _says_enough(one.runs))
    if _are_numbered_apart(first, second) or not _says_enough(one.runs) or _likeness(one.runs, other.runs) < SAME_NOTES:
        return False
    return max(one.words.total(), other.words.total()) < LEAST_WORDS or _likeness(one.words, other.words) >= SAME_WORDS


def _says_enough(runs: Counter[Hashable]) -> bool:
    return len(runs) >= LEAST_RUNS


def _likeness(first: Counter[Hashable], second: Counter[Hashable]) -> float:
    return 2 * shared(first, second) / (first.total() + second.total())


def _are_numbered_apart(first: MusicPage, second: MusicPage) -> bool:
    if first.number and second.number and first.number.value != second.number.value:
        return True
    one, other = ({number.value for number in page.bar_numbers} for page in (first, second))
    return bool(one and other) and one.isdisjoint(other)
