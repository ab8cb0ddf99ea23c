"""Messages that say where a system's bars may be wrong."""

import numpy as np

from scorewright.ingest.layout.barlines import DOUBT_MARGIN, Barline
from scorewright.ingest.layout.model import System

# A bar this many times as wide as any other on its page may hide a barline.
WIDE_BAR = 1.7
MIN_BARS_TO_COMPARE = 8


def barline_doubts(system: System, barlines: list[Barline], near_misses: list[Barline]) -> list[str]:
    doubts = []
    for number, bar in enumerate(system.bars, 1):
        if any(line.score < DOUBT_MARGIN and abs(line.x - bar.right) < 1 for line in barlines):
            doubts.append(f"the barline that ends its {ordinal(number)} bar is faint or crowded, and may be a stem")
        if any(max(bar.left, system.header_right) < line.x < bar.right for line in near_misses):
            doubts.append(f"a stroke in its {ordinal(number)} bar was taken for a stem, and may be a barline")
    return doubts


def width_doubts(system: System, page: list[System]) -> list[str]:
    def widths(of: System) -> list[float]:
        return [bar.right - max(bar.left, of.header_right) for bar in of.bars]

    everywhere = [width for other in page for width in widths(other)]
    if len(everywhere) < MIN_BARS_TO_COMPARE or len(system.bars) < 3:
        return []
    own = widths(system)
    widest = int(np.argmax(own))
    usual = max(float(np.percentile(everywhere, 85)), sorted(own)[-2])
    if own[widest] > WIDE_BAR * usual and system.bars[widest].count == 1 and system.carried_from is None:
        return [f"its {ordinal(widest + 1)} bar is unusually wide, so a barline may have been missed"]
    return []


def ordinal(number: int) -> str:
    """Such as "2nd". Messages name a bar by its place in the system, since corrections change its number."""
    suffix = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
