"""Small things that change a great deal, measured in the ink: a clef's 8, a second dot, a tremolo's bars."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import linear_regression, median

import cv2
import numpy as np

from scorewright.omr.scan.ink import Ink
from scorewright.omr.scan.sighting import Peak, Sighting
from scorewright.omr.scan.stems import Stem
from scorewright.omr.scan.straighten import Rail, nearest_rail
from scorewright.omr.scan.vocabulary import CLASSES
from scorewright.omr.symbols import Beam, Box, Point

# Below the staff, a G clef's tail ends before the first of these depths, and an 8 under it before the second.
EIGHT_DEPTHS_SP = (2.25, 3.7)
MOST_EIGHT_GAP_SP, EIGHT_WIDTHS_SP = 0.35, (0.4, 1.3)
DOT_SP, TWO_DOTS_SP, DOT_PITCHES_SP = (0.25, 0.6), (0.85, 1.25), (0.42, 0.95)
TREMOLO_GAPS_SP = (2.0, 16.0)
THINNEST_BAR_SP, BAR_PITCH_SP, BAR_THICKNESS_SP = 0.3, 0.76, 0.48
LEAST_BEAM_MASK, LEAST_LONE_BEAM_MASK = 0.25, 0.7
_PLAIN, _TENOR = CLASSES.index("clef-g"), CLASSES.index("clef-g8vb")


def tell_tenor_clefs(peaks: Sequence[Peak], rails: Sequence[Rail], ink: Ink) -> None:
    for peak in (peak for peak in peaks if peak.name in ("clef-g", "clef-g8vb")):
        names = peak.chances["name"]
        name, other = (
            (_TENOR, _PLAIN) if _has_eight(peak, nearest_rail(rails, peak.x, peak.y), ink) else (_PLAIN, _TENOR)
        )
        names[name], names[other] = names[name] + names[other], 0


def _has_eight(clef: Peak, rail: Rail, ink: Ink) -> bool:
    foot = rail.bottom + clef.y - rail.straightened(clef.x, clef.y)
    below = ink.down(foot, foot + 5 * rail.space, clef.x, 0.9)
    depth = 0.0
    for start, end in ink.runs(below):
        if start - depth > MOST_EIGHT_GAP_SP or depth > EIGHT_DEPTHS_SP[0] * rail.space:
            break
        depth = end
    if not EIGHT_DEPTHS_SP[0] < depth / rail.space < EIGHT_DEPTHS_SP[1]:
        return False
    lowest = ink.across(clef.x - 1.3, clef.x + 1.3, foot + depth - 0.3, 0.3)
    return EIGHT_WIDTHS_SP[0] < int(lowest.sum()) / ink.space / rail.space < EIGHT_WIDTHS_SP[1]


def twin_dots(peaks: Sequence[Peak], ink: Ink) -> list[Peak]:
    """The network's peaks lie too far apart to show both dots of a double-dotted note."""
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
    """The rim of a hollow head is as thick as a dot."""
    return abs(peak.x - x) < max(peak.width / 2, 0.35) and abs(peak.y - y) < peak.height / 2 + 0.2


def _is_dot(x: float, y: float, ink: Ink) -> bool:
    column = ink.down(y - 0.7, y + 0.7, x, 0)
    return any(start < 0.7 < end and DOT_SP[0] < end - start < DOT_SP[1] for start, end in ink.runs(column))


def tremolo_bars(lone_stems: Sequence[Stem], ink: Ink, sighting: Sighting) -> list[Beam]:
    """Those that float between the stems of two half notes."""
    halves = [stem for stem in lone_stems if all(head.peak.name == "head-half" for head, _ in stem.heads)]
    bars = []
    for number, stem in enumerate(halves):
        mates = (s for s in halves[number + 1 :] if s.x > stem.x + 1.5 and s.heads[0][0].rail is stem.heads[0][0].rail)
        if (later := next(mates, None)) and TREMOLO_GAPS_SP[0] < later.x - stem.x < TREMOLO_GAPS_SP[1]:
            found = _bars_between(stem, later, ink)
            # A heavy staff line is as thick as one bar.
            least = LEAST_BEAM_MASK if len(found) > 1 else LEAST_LONE_BEAM_MASK
            if all(sighting.along("beam", bar.start, bar.end, 2).mean() > least for bar in found):
                bars += found
    return bars


def _bars_between(stem: Stem, later: Stem, ink: Ink) -> list[Beam]:
    middle, reach, tips = (stem.x + later.x) / 2, (later.x - stem.x) / 6 + 0.2, (stem.y + later.y) / 2
    # Between stems that point apart, the bars are level with the middles of both.
    reaches = (-0.9, 2.8) if stem.lean == later.lean else (-1.6, 1.6)
    top, bottom = sorted(tips + stem.lean * each for each in reaches)
    window = ink.within(Box(middle - reach, top, middle + reach, bottom)).astype(np.uint8)
    heads = (head.peak for each in (stem, later) for head, _ in each.heads)
    if not window.size or any(abs(head.x - middle) < reach + 0.5 and top < head.y < bottom for head in heads):
        return []
    solid = cv2.morphologyEx(window, cv2.MORPH_OPEN, np.ones((max(round(THINNEST_BAR_SP * ink.space), 2), 1), np.uint8))
    spans = [(runs[0][0], runs[-1][1]) for column in solid.T if (runs := ink.runs(column > 0))]
    heights = [end - start for start, end in spans]
    if len(spans) < solid.shape[1] or np.ptp(np.percentile(heights, (15, 85))) > 0.35:
        return []
    starts = [start for start, _ in spans]
    y, slope = top + median(starts), linear_regression([n / ink.space for n in range(len(starts))], starts).slope
    count, reach = min(round((median(heights) + 0.25) / BAR_PITCH_SP), 4), (later.x - stem.x) / 2 - 0.6
    levels = (y + BAR_THICKNESS_SP / 2 + BAR_PITCH_SP * bar for bar in range(count))
    return [
        Beam(
            Point(middle - reach, level - slope * reach), Point(middle + reach, level + slope * reach), BAR_THICKNESS_SP
        )
        for level in levels
    ]
