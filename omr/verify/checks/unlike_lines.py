"""Scanned lines that have little in common with their bars. One finding says so, in place of one for each note."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from scorewright.core.describing.bar_labels import BarLabels
from scorewright.core.ranges import name_bars
from scorewright.omr.assemble.common.model import System
from scorewright.omr.model.plain_words import page_words
from scorewright.omr.verify.alignment.notes import Overlay
from scorewright.omr.verify.disputes.dispute import Dispute

# The share of a line's notes and heads together that must be matched.
LEAST_SHARE_MATCHED = 0.5
# A line with fewer faulty bars may simply be misread, unless its page has another line with this many.
LEAST_BARS = 3


def check_likeness(overlays: Iterable[Overlay], labels: BarLabels) -> Iterator[Dispute]:
    by_line: dict[System, list[Overlay]] = defaultdict(list)
    for overlay in (overlay for overlay in overlays if not overlay.is_exact):
        by_line[overlay.cells[0].row.system].append(overlay)
    unlike = {system: own for system, own in by_line.items() if _is_unlike(own)}
    long_ones = {
        system for system, own in unlike.items() if len({o.bars[0].number for o in _faulty(own)}) >= LEAST_BARS
    }
    for system, own in unlike.items():
        if any(system.page is other.page for other in long_ones):
            bars = {bar.number for overlay in own for bar in overlay.bars}
            first, *later = sorted(bars)
            page = own[0].cells[0].page
            text = (
                f"few notes of {name_bars(bars)} are found in their line of page {page.id}; the print may be too poor "
                "to check, its staves or barlines misplaced (`view --overlay`), or the bars from another place"
            )
            spots = [page.spot(system.box)]
            account = (
                f"few notes of {labels.names(bars)} are found in their line of {page_words(page.id)}; the print may "
                "be too poor to check, so compare the whole line"
            )
            yield Dispute(
                first, 0, "bars", "unlike", text, spots=spots, later_bars=later, is_whole_bar=True, account=account
            )


def _faulty(overlays: list[Overlay]) -> list[Overlay]:
    return [overlay for overlay in overlays if overlay.lone_notes or overlay.lone_heads]


def _is_unlike(overlays: list[Overlay]) -> bool:
    matched = sum(len(match.notes) + len(match.heads) for overlay in overlays for match in overlay.matches)
    lone = sum(len(overlay.lone_notes) + len(overlay.lone_heads) for overlay in overlays)
    # With one staff right, the line is legible and the right one, and the other staves are misread.
    right = {each.staves for each in overlays if len(each.matches) > 1} - {each.staves for each in _faulty(overlays)}
    return matched < LEAST_SHARE_MATCHED * (matched + lone) and not right
