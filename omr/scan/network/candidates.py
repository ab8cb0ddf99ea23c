"""Turns the network's peaks into candidate symbols: drops the weak and the duplicate ones, and gives confidences."""

from collections import defaultdict
from collections.abc import Iterable

from scorewright.omr.scan.network.classes import CLASSES
from scorewright.omr.scan.network.detections import Peak

# A peak with a lower `presence` is not a symbol.
LEAST_PRESENCE = 0.45
LEAST_ALTERNATIVE = 0.03
# A peak of this strength or more counts as certain.
FULL_STRENGTH = 0.55
# Two peaks nearer than this share of the smaller's size, both across and down, are one symbol.
SAME_SHARE = 0.45


def presence(peak: Peak, choice: str = "name") -> float:
    """The probability that a symbol is there: the geometric mean of the peak's strength and the classifier's vote."""
    return float((min(peak.strength / FULL_STRENGTH, 1) * (1 - peak.chance(choice, 0))) ** 0.5)


def confidence(peak: Peak) -> float:
    names = peak.chances["name"][1:]
    return presence(peak) * float(names.max() / max(names.sum(), 1e-9))


def alternatives(peak: Peak) -> tuple[tuple[str, float], ...]:
    chances = peak.chances["name"]
    ranked = (chances[1:].argsort()[::-1][1:4] + 1).tolist()
    return tuple((CLASSES[n], float(chances[n])) for n in ranked if chances[n] > LEAST_ALTERNATIVE)


def distinct(peaks: Iterable[Peak]) -> list[Peak]:
    """The strong enough peaks, from the left, with only the strongest of those that overlap."""
    kept: dict[int, list[Peak]] = defaultdict(list)
    for peak in sorted((peak for peak in peaks if presence(peak) >= LEAST_PRESENCE), key=lambda peak: -peak.strength):
        column = int(peak.x // 2)
        if not any(_is_same(peak, other) for near in (column - 1, column, column + 1) for other in kept[near]):
            kept[column].append(peak)
    return sorted((peak for column in kept.values() for peak in column), key=lambda peak: peak.x)


def _is_same(peak: Peak, other: Peak) -> bool:
    across, down = min(peak.width, other.width), min(peak.height, other.height)
    return abs(peak.x - other.x) < SAME_SHARE * max(across, 1) and abs(peak.y - other.y) < SAME_SHARE * max(down, 1)
