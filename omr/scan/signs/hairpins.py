"""Hairpins: pairs of straight lines in the network's mask that end level with each other and draw together."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from scorewright.omr.model.symbols import Box, Hairpin, Point, contains, height_at
from scorewright.omr.scan.measuring.tracing import trace
from scorewright.omr.scan.network.detections import Detections

LEAST_ARM_SP, LONGEST_BREAK_SP = 1.0, 2.0
LEAST_STRENGTH = 0.4
# How far a straight line may stray from its course.
ASIDE_SP = 0.22
OPENINGS_SP = (0.4, 2.4)
# The mouth is at least this much wider than the other end.
LEAST_SPREAD_SP = 0.25


class _Arm(NamedTuple):
    start: Point
    end: Point

    def at(self, x: float) -> float:
        return height_at(self.start, self.end, x)

    @property
    def length(self) -> float:
        return self.end.x - self.start.x


def find_hairpins(detections: Detections) -> list[Hairpin]:
    paths = (path for path in trace(detections.masks["hairpin"]) if path[:, 2].mean() > LEAST_STRENGTH)
    arms = _mended([arm for path in paths for arm in _straight_parts(path)])
    pairs = sorted(combinations(arms, 2), key=lambda pair: -min(arm.length for arm in pair))
    hairpins: list[Hairpin] = []
    used: set[_Arm] = set()
    for pair in pairs:
        if used.isdisjoint(pair) and (hairpin := _wedge(*pair, detections)):
            used.update(pair)
            x, y = hairpin.box.x, hairpin.box.y
            if not any(contains(known.box, Box(x, y, x, y)) for known in hairpins):
                hairpins.append(hairpin)
    return hairpins


def _straight_parts(path: np.ndarray) -> Iterator[_Arm]:
    """Two hairpins that touch, mouth to mouth or point to point, are traced as one bent line."""
    corners = cv2.approxPolyDP(path[:, :2].astype(np.float32), ASIDE_SP, closed=False)[:, 0].tolist()
    arms = (_Arm(Point(*start), Point(*end)) for start, end in pairwise(corners))
    return (arm for arm in arms if arm.length > LEAST_ARM_SP)


def _mended(arms: list[_Arm]) -> list[_Arm]:
    """Join the pieces of each broken line."""
    whole: list[_Arm] = []
    for arm in sorted(arms):
        for index, before in enumerate(whole):
            joined = _Arm(before.start, arm.end)
            is_next = -LEAST_ARM_SP < arm.start.x - before.end.x < LONGEST_BREAK_SP
            if is_next and all(abs(joined.at(x) - y) < ASIDE_SP / 2 for x, y in (before.end, arm.start)):
                whole[index] = joined
                break
        else:
            whole.append(arm)
    return whole


def _wedge(one: _Arm, other: _Arm, detections: Detections) -> Hairpin | None:
    """Near the point the two lines run together, so one of them may stop short there."""
    left, right = max(one.start.x, other.start.x), min(one.end.x, other.end.x)
    if right - left < LEAST_ARM_SP:
        return None
    grows = abs(one.at(right) - other.at(right)) > abs(one.at(left) - other.at(left))
    ends = (sorted(arm[side].x for arm in (one, other)) for side in (0, 1))
    (start, late_start), (early_end, end) = ends
    mouth, point, ragged = (right, start, end - early_end) if grows else (left, end, late_start - start)
    wide, narrow = (one.at(x) - other.at(x) for x in (mouth, point))
    wide, narrow = abs(wide), narrow * np.sign(wide)
    if ragged > max(LONGEST_BREAK_SP, (right - left) / 2) or not OPENINGS_SP[0] < wide < OPENINGS_SP[1]:
        return None
    if not -wide < narrow < wide - LEAST_SPREAD_SP:
        return None
    if narrow < OPENINGS_SP[0] + ASIDE_SP:
        # The mask joins the lines before they meet, and runs on as one.
        beyond = point + (point - mouth) / 2
        axis = [(x, (one.at(x) + other.at(x)) / 2) for x in (point, beyond)]
        point += (beyond - point) * float(
            np.cumprod(detections.along("hairpin", axis[0], axis[1]) > LEAST_STRENGTH).mean()
        )
        start, end, narrow = min(start, point), max(end, point), 0
    heights = [y for _, y in (*one, *other)]
    box = Box(start, min(heights), end, max(heights))
    return Hairpin(box, grows, float(narrow / wide), 0.9)
