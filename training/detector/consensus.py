"""What the shipped detector finds on a scan, averaged over several views of the page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray
from scorewright.ingest.layout.model import Staff
from scorewright.omr.scan.network.classes import CHOICES, PEAKS
from scorewright.omr.scan.network.detections import Detections, Peak, detect

# Each view's zoom, and how much of the way its ink is spread (above 0) or thinned.
VIEWS = ((1.0, 0.0), (0.92, -0.4), (1.14, 0.0), (1.06, 0.5))
# Peaks of different views that are this near are of one symbol.
SAME_SP = 0.42


def agreed_detections(image: Gray, staves: Sequence[Staff]) -> Detections:
    """A view that misses a symbol counts as a peak of no strength."""
    views = [_seen(image, staves, zoom, spread) for zoom, spread in VIEWS]
    peaks = {kind: [_mean(same) for same in _matched([view.peaks[kind] for view in views])] for kind in PEAKS}
    masks = {}
    for name, first in views[0].masks.items():
        total = sum(cv2.resize(view.masks[name], first.shape[::-1]).astype(np.uint16) for view in views)
        masks[name] = np.asarray(total // len(views), np.uint8)
    return Detections(views[0].space, peaks, masks)


def _seen(image: Gray, staves: Sequence[Staff], zoom: float, spread: float) -> Detections:
    if spread:
        changed = (cv2.erode if spread > 0 else cv2.dilate)(image, np.ones((3, 3), np.uint8))
        image = np.asarray(cv2.addWeighted(image, 1 - abs(spread), changed, abs(spread), 0), np.uint8)
    seen = detect(image, [replace(staff, space=staff.space / zoom) for staff in staves])
    for peak in (peak for peaks in seen.peaks.values() for peak in peaks):
        peak.x, peak.y, peak.width, peak.height = (each / zoom for each in (peak.x, peak.y, peak.width, peak.height))
    return seen


def _matched(views: list[list[Peak]]) -> list[list[Peak]]:
    """The peaks of each symbol, with at most one from each view."""
    columns: dict[int, list[dict[int, Peak]]] = defaultdict(list)
    numbered = ((view, peak) for view, peaks in enumerate(views) for peak in peaks)
    for view, peak in sorted(numbered, key=lambda each: -each[1].strength):
        near = (same for column in range(int(peak.x) - 1, int(peak.x) + 2) for same in columns[column])
        if same := next((same for same in near if _is_same(next(iter(same.values())), peak)), None):
            same.setdefault(view, peak)
        else:
            columns[int(peak.x)].append({view: peak})
    return [list(same.values()) for column in columns.values() for same in column]


def _is_same(one: Peak, other: Peak) -> bool:
    return abs(one.x - other.x) < SAME_SP and abs(one.y - other.y) < SAME_SP * max(one.height / 2, 1)


def _mean(same: list[Peak]) -> Peak:
    weights = [peak.strength for peak in same]
    x, y, width, height = (
        fmean(each, weights) for each in zip(*((p.x, p.y, p.width, p.height) for p in same), strict=True)
    )
    chances = {choice: np.mean([peak.chances[choice] for peak in same], axis=0) for choice in CHOICES}
    return Peak(x, y, width, height, sum(weights) / len(VIEWS), chances)
