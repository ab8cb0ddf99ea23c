"""Hairpins, from pairs of thin lines that start and end together and draw apart."""

from scorewright.omr.model.symbols import Box, Hairpin, Stroke
from scorewright.omr.pdf.lines.staves import Scale

SAME_END_SP = 0.35
LEAST_LENGTH_SP = 0.7
WIDEST_OPENING_SP = 3.0
LEAST_SPREAD_SP = 0.12
STEEPEST = 0.9


def take_hairpins(strokes: list[Stroke], scale: Scale) -> list[Hairpin]:
    """Find the hairpins, and remove their lines from `strokes`."""
    slanted = sorted((s for s in strokes if _may_be_leg(s, scale.usual)), key=lambda stroke: stroke.start.x)
    hairpins, used = [], set()
    for index, one in enumerate(slanted):
        space = scale.space_at(one.start.y)
        for other in slanted[index + 1 :]:
            if one in used or other.start.x - one.start.x > SAME_END_SP * space:
                break
            if other not in used and (hairpin := _between(one, other, space)):
                hairpins.append(hairpin)
                used |= {one, other}
    strokes[:] = [stroke for stroke in strokes if stroke not in used]
    return hairpins


def _may_be_leg(stroke: Stroke, space: float) -> bool:
    run, rise = stroke.end.x - stroke.start.x, abs(stroke.end.y - stroke.start.y)
    return run >= LEAST_LENGTH_SP * space and 0.02 * space < rise < STEEPEST * run


def _between(one: Stroke, other: Stroke, space: float) -> Hairpin | None:
    left, right = one.start.y - other.start.y, one.end.y - other.end.y
    narrow, wide = sorted((abs(left), abs(right)))
    crossed = left * right < 0 and narrow > 0.15 * space
    if abs(one.end.x - other.end.x) > SAME_END_SP * space or crossed:
        return None
    if wide > WIDEST_OPENING_SP * space or wide - narrow < LEAST_SPREAD_SP * space:
        return None
    heights = (one.start.y, one.end.y, other.start.y, other.end.y)
    box = Box(one.start.x, min(heights), max(one.end.x, other.end.x), max(heights))
    return Hairpin(box, abs(right) > abs(left), narrow / wide if narrow > 0.1 * space else 0.0)
