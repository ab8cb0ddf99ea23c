"""Beams as old engravers cut them: steeper, heavier, further apart and nearer to the heads."""

from scorewright.omr.model.symbols import Beam, Point
from training.detector.house_style import HouseStyle
from training.detector.scene import Group

STEEPEST = 0.65
USUAL_PITCH_SP = 0.78


def rebeamed(group: Group, style: HouseStyle) -> Group:
    notes, lean = group.notes, group.notes[0].lean
    first, last = notes[0], notes[-1]
    if not group.beams or any(note.lean != lean or note.small for note in notes) or last.x - first.x < 0.5:
        return group
    nearest = [note.heads[0 if lean > 0 else -1].y for note in notes]
    old_slope = (last.tip - first.tip) / (last.x - first.x)
    heads_slope = min(max((nearest[-1] - nearest[0]) / (last.x - first.x), -STEEPEST), STEEPEST)
    slope = old_slope + style.beam_following * (heads_slope - old_slope)
    clearance = style.dice.uniform(1.1, 2.6) + style.beam * style.beam_scale
    needs = [clearance + (note.hooks - 1) * USUAL_PITCH_SP * style.beam_scale for note in notes]
    starts = [y - lean * need - slope * (note.x - first.x) for note, y, need in zip(notes, nearest, needs, strict=True)]
    start = min(starts) if lean > 0 else max(starts)
    # Stems far longer than they need be were clearing another voice.
    if lean * (start - first.tip) > 2.5:
        start = first.tip

    def moved(point: Point) -> Point:
        depth = point.y - first.tip - old_slope * (point.x - first.x)
        return Point(point.x, start + slope * (point.x - first.x) + depth * style.beam_scale)

    beams = [Beam(moved(beam.start), moved(beam.end), beam.thickness * style.beam_scale) for beam in group.beams]
    return Group([note._replace(tip=start + slope * (note.x - first.x)) for note in notes], beams, group.box)
