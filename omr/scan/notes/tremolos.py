"""Finds the strokes of a two-note tremolo, which float between two stems."""

from collections.abc import Sequence
from statistics import linear_regression, median

import cv2
import numpy as np

from scorewright.omr.model.symbols import Beam, Box, Point
from scorewright.omr.scan.measuring.ink import Ink
from scorewright.omr.scan.measuring.straighten import TracedStaff
from scorewright.omr.scan.network.detections import Detections, Peak
from scorewright.omr.scan.notes.stems import Stem

GAPS_SP = (1.5, 16.0)
THINNEST_BAR_SP, BAR_PITCH_SP, BAR_THICKNESS_SP = 0.3, 0.76, 0.48
LEAST_BEAM_MASK, LEAST_LONE_BEAM_MASK = 0.25, 0.7
# Strokes further than this from a stem are not on it.
OFF_STEM_SP = 0.8


def tremolo_bars(lone_stems: Sequence[Stem], peaks: list[Peak], ink: Ink, detections: Detections) -> list[Beam]:
    """The strokes between two half notes or two quarters. Short ones were detected as glyphs, and leave `peaks`."""
    plain = [stem for stem in lone_stems if _is_half(stem) or not stem.hooks.argmax()]
    strokes, bars = [peak for peak in peaks if peak.name.startswith("trem-")], []
    for number, stem in enumerate(plain):
        mates = (other for other in plain[number + 1 :] if other.x > stem.x + GAPS_SP[0])
        later = next((other for other in mates if _staff_of(other) is _staff_of(stem)), None)
        if not later or later.x > stem.x + GAPS_SP[1] or _is_half(later) != _is_half(stem):
            continue
        space = _space_between(stem, later)
        inner = space.left + OFF_STEM_SP, space.right - OFF_STEM_SP
        if peak := next((p for p in strokes if inner[0] < p.x < inner[1] and space.top < p.y < space.bottom), None):
            count = int(peak.name[-1])
            bars += _bars(space, peak.y - BAR_PITCH_SP * (count - 1) / 2, 0, count)
            strokes.remove(peak)
            peaks.remove(peak)
        else:
            bars += _measured_bars(stem, later, ink, detections)
    return bars


def _is_half(stem: Stem) -> bool:
    return stem.heads[0][0].peak.name == "head-half"


def _staff_of(stem: Stem) -> TracedStaff:
    return stem.heads[0][0].staff


def _space_between(stem: Stem, later: Stem) -> Box:
    # Between stems that point apart, the bars are level with the middles of both.
    reaches = (-0.9, 2.8) if stem.lean == later.lean else (-1.6, 1.6)
    top, bottom = sorted((stem.y + later.y) / 2 + stem.lean * each for each in reaches)
    return Box(stem.x, top, later.x, bottom)


def _measured_bars(stem: Stem, later: Stem, ink: Ink, detections: Detections) -> list[Beam]:
    space = _space_between(stem, later)
    reach = space.width / 6 + 0.2
    window = ink.within(space._replace(left=space.x - reach, right=space.x + reach)).astype(np.uint8)
    heads = (head.peak for each in (stem, later) for head, _ in each.heads)
    is_hidden = any(abs(head.x - space.x) < reach + 0.5 and space.top < head.y < space.bottom for head in heads)
    if not window.size or is_hidden:
        return []
    solid = cv2.morphologyEx(window, cv2.MORPH_OPEN, np.ones((max(round(THINNEST_BAR_SP * ink.space), 2), 1), np.uint8))
    # Lower down there may be the second note's accidental.
    spans = [_stack(runs[:: stem.lean]) for column in solid.T if (runs := ink.runs(column > 0))]
    starts, heights = [start for start, _ in spans], [end - start for start, end in spans]
    if len(spans) < max(solid.shape[1], 2) or np.ptp(np.percentile(heights, (15, 85))) > 0.35:
        return []
    slope = linear_regression([n / ink.space for n in range(len(starts))], starts).slope
    count = min(round((median(heights) + 0.25) / BAR_PITCH_SP), 4)
    bars = _bars(space, space.top + median(starts) + BAR_THICKNESS_SP / 2, slope, count)
    # A heavy staff line is as thick as one bar.
    least = LEAST_BEAM_MASK if count > 1 else LEAST_LONE_BEAM_MASK
    are_beams = all(detections.along("beam", bar.start, bar.end, 2).mean() > least for bar in bars)
    return bars if are_beams and (count > 1 or _is_half(stem)) else []


def _stack(runs: list[list[float]]) -> tuple[float, float]:
    """The top and bottom of the first run and of those that follow it closely."""
    top, bottom = runs[0]
    for start, end in runs[1:]:
        if max(start - bottom, top - end) > BAR_THICKNESS_SP:
            break
        top, bottom = min(top, start), max(bottom, end)
    return top, bottom


def _bars(space: Box, first: float, slope: float, count: int) -> list[Beam]:
    reach = space.width / 2 - 0.6
    return [
        Beam(Point(space.x - reach, y - slope * reach), Point(space.x + reach, y + slope * reach), BAR_THICKNESS_SP)
        for y in (first + BAR_PITCH_SP * bar for bar in range(count))
    ]
