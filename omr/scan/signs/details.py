"""Two details that are measured in the page image: the 8 under a clef, and the second dot of a note."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from scorewright.omr.scan.measuring.ink import Ink
from scorewright.omr.scan.measuring.straighten import TracedStaff, nearest_staff
from scorewright.omr.scan.network.classes import CLASSES
from scorewright.omr.scan.network.detections import Peak

# Below the staff, a G clef's tail ends before the first of these depths, and an 8 under it before the second.
EIGHT_DEPTHS_SP = (2.25, 3.7)
MOST_EIGHT_GAP_SP, EIGHT_WIDTHS_SP = 0.35, (0.4, 1.3)
# A handwritten clef's long tail measures like an 8, and only the network knows it.
LEAST_TENOR_CHANCE = 0.01
DOT_SP, TWO_DOTS_SP, DOT_PITCHES_SP = (0.25, 0.6), (0.85, 1.25), (0.42, 0.95)
_PLAIN, _TENOR = CLASSES.index("clef-g"), CLASSES.index("clef-g8vb")


def resolve_octave_clefs(peaks: Sequence[Peak], staves: Sequence[TracedStaff], ink: Ink) -> None:
    for peak in (peak for peak in peaks if peak.name in ("clef-g", "clef-g8vb")):
        names = peak.chances["name"]
        is_tenor = names[_TENOR] > LEAST_TENOR_CHANCE and _has_eight(peak, nearest_staff(staves, peak.x, peak.y), ink)
        name, other = (_TENOR, _PLAIN) if is_tenor else (_PLAIN, _TENOR)
        names[name], names[other] = names[name] + names[other], 0


def _has_eight(clef: Peak, staff: TracedStaff, ink: Ink) -> bool:
    foot = staff.bottom + clef.y - staff.straightened(clef.x, clef.y)
    below = ink.down(foot, foot + 5 * staff.space, clef.x, 0.9)
    depth = 0.0
    for start, end in ink.runs(below):
        if start - depth > MOST_EIGHT_GAP_SP or depth > EIGHT_DEPTHS_SP[0] * staff.space:
            break
        depth = end
    if not EIGHT_DEPTHS_SP[0] < depth / staff.space < EIGHT_DEPTHS_SP[1]:
        return False
    lowest = ink.across(clef.x - 1.3, clef.x + 1.3, foot + depth - 0.3, 0.3)
    return EIGHT_WIDTHS_SP[0] < int(lowest.sum()) / ink.space / staff.space < EIGHT_WIDTHS_SP[1]


def find_second_dots(peaks: Sequence[Peak], ink: Ink) -> list[Peak]:
    """Find the second dots of double-dotted notes, which lie too close for the network to give two peaks."""
    twins = []
    for dot in (peak for peak in peaks if peak.name == "dot"):
        left = dot.x - 1.5
        blobs = []
        for start, end in ink.runs(ink.across(left, dot.x + 1.5, dot.y, 0.02)):
            # Spread ink may join the two.
            count = 2 if TWO_DOTS_SP[0] < end - start < TWO_DOTS_SP[1] else int(DOT_SP[0] < end - start < DOT_SP[1])
            width = (end - start) / max(count, 1)
            blobs += [(left + start + (n + 0.5) * width, width) for n in range(count) if start > 0 and end < 2.95]
        for (x, width), (next_x, next_width) in pairwise(blobs):
            is_pair = DOT_PITCHES_SP[0] < next_x - x < DOT_PITCHES_SP[1] and abs(width - next_width) < 0.15
            if is_pair and x - 0.3 < dot.x < next_x + 0.3 and _is_dot(x, dot.y, ink) and _is_dot(next_x, dot.y, ink):
                own, other = sorted((x, next_x), key=lambda each: abs(each - dot.x))
                if not any(_covers(peak, other, dot.y) for peak in peaks if peak is not dot):
                    dot.x = own
                    twins.append(replace(dot, x=other))
                break
    return twins


def _covers(peak: Peak, x: float, y: float) -> bool:
    """Whether the point lies on this peak's symbol. The rim of a hollow head is as thick as a dot."""
    return abs(peak.x - x) < max(peak.width / 2, 0.35) and abs(peak.y - y) < peak.height / 2 + 0.2


def _is_dot(x: float, y: float, ink: Ink) -> bool:
    column = ink.down(y - 0.7, y + 0.7, x, 0)
    return any(start < 0.7 < end and DOT_SP[0] < end - start < DOT_SP[1] for start, end in ink.runs(column))
