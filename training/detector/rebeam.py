"""Beams as old engravers cut them: steeper, heavier, further apart and nearer to the heads."""

from scorewright.omr.model.symbols import Beam, Point
from training.detector.house_style import House
from training.detector.scene import Group

STEEPEST = 0.65
USUAL_PITCH_SP = 0.78


def rebeamed(group: Group, house: House) -> Group:
    notes, lean = group.notes, group.notes[0].lean
    first, last = notes[0], notes[-1]
    if not group.beams or any(note.lean != lean or note.small for note in notes) or last.x - first.x < 0.5:
        return group
    nearest = [note.heads[0 if lean > 0 else -1].y for note in notes]
    old_slope = (last.tip - first.tip) / (last.x - first.x)
    heads_slope = min(max((nearest[-1] - nearest[0]) / (last.x - first.x), -STEEPEST), STEEPEST)
    slope = old_slope + house.beam_following * (heads_slope - old_slope)
    clearance = house.dice.uniform(1.1, 2.6) + house.beam * house.beam_scale
    needs = [clearance + (note.hooks - 1) * USUAL_PITCH_SP * house.beam_scale for note in notes]
    starts = [y - lean * need - slope * (note.x - first.x) for note, y, need in zip(notes, nearest, needs, strict=True)]
    start = min(starts) if lean > 0 else max(starts)
    # Stems far longer than they need be were clearing another voice.
    if lean * (start - first.tip) > 2.5:
        start = first.tip

    def moved(point: Point) -> Point:
        depth = point.y - first.tip - old_slope * (point.x - first.x)
        return Point(point.x, start + slope * (point.x - first.x) + depth * house.beam_scale)

    beams = [Beam(moved(beam.start), moved(beam.end), beam.thickness * house.beam_scale) for beam in group.beams]
    return Group([note._replace(tip=start + slope * (note.x - first.x)) for note in notes], beams, group.box)
