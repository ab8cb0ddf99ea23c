"""The part of a scene around one place, with the gaps between its symbols narrowed as on a crowded plate."""

from bisect import bisect_right
from dataclasses import replace

from scorewright.omr.model.symbols import Beam, Box, Curve, Point, Stroke
from training.detector.scene import Group, Note, Scene

# How far across and down the part reaches, in staff spaces.
REACH_SP = (24, 10)
HALF_HEAD_SP, FLAG_SP, LEAST_STUB_SP = 0.65, 0.9, 0.85


class _Squeeze:
    def __init__(self, filled: list[tuple[float, float]], centre: float, kept_gap: float, share: float) -> None:
        self._knots, self._moved = [centre - 1000], [0.0]
        reached = min(filled)[0] if filled else centre
        for left, right in sorted(filled):
            if left - reached > kept_gap:
                self._knots += [reached + kept_gap / 2, left - kept_gap / 2]
                self._moved += [self._moved[-1], self._moved[-1] + (left - reached - kept_gap) * (1 - share)]
            reached = max(reached, right)
        self._knots.append(centre + 1000)
        self._moved.append(self._moved[-1])
        self._back = 0.0
        self._back = centre - self(centre)

    def __call__(self, x: float) -> float:
        n = bisect_right(self._knots, x)
        share = (x - self._knots[n - 1]) / (self._knots[n] - self._knots[n - 1])
        return x - self._moved[n - 1] - share * (self._moved[n] - self._moved[n - 1]) + self._back

    def box(self, box: Box) -> Box:
        return Box(self(box.left), box.top, self(box.right), box.bottom)

    def point(self, point: Point) -> Point:
        return Point(self(point.x), point.y)

    def curve(self, curve: Curve) -> Curve:
        start, end = self.point(curve.start), self.point(curve.end)
        skew = curve.middle.x - (curve.start.x + curve.end.x) / 2
        return Curve(start, Point((start.x + end.x) / 2 + skew / 2, curve.middle.y), end)

    def group(self, group: Group) -> Group:
        first, last = group.notes[0], group.notes[-1]
        width, squeezed = max(last.x - first.x, 0.1), max(self(last.x) - self(first.x), 0.1)

        def point(x: float, y: float) -> Point:
            """Move a beam, and keep it straight."""
            slid = (self(x) - self(first.x)) / squeezed - (x - first.x) / width
            return Point(self(x), y + (last.tip - first.tip) * slid)

        def note(old: Note) -> Note:
            x, tip = point(old.x, old.tip)
            return old._replace(x=x, tip=tip, heads=tuple(head._replace(x=self(head.x)) for head in old.heads))

        def beam(old: Beam) -> Beam:
            """A stub keeps most of its length."""
            start, end = point(*old.start), point(*old.end)
            at_stems = [any(abs(each.x - x) < 0.2 for each in group.notes) for x, _ in (old.start, old.end)]
            stub = complex(1, (last.tip - first.tip) / squeezed) * max(end.x - start.x, LEAST_STUB_SP)
            if not at_stems[0]:
                start = Point(end.x - stub.real, end.y - stub.imag)
            elif not at_stems[1]:
                end = Point(start.x + stub.real, start.y + stub.imag)
            return Beam(start, end, old.thickness)

        beams = [beam(each) for each in group.beams]
        return Group([note(each) for each in group.notes], beams, self.box(group.box))


def squeezed(scene: Scene, x: float, y: float, kept_gap: float, share: float) -> Scene:
    """Of each gap, `kept_gap` stays, and `share` of the rest. The place itself does not move."""
    left, top, right, bottom = x - REACH_SP[0], y - REACH_SP[1], x + REACH_SP[0], y + REACH_SP[1]

    def is_near(box: Box) -> bool:
        return box.top < bottom and box.bottom > top and box.left < right and box.right > left

    groups = [group for group in scene.groups if is_near(group.box)]
    glyphs = [glyph for glyph in scene.glyphs if is_near(glyph.box)]
    barlines, words = list(filter(is_near, scene.barlines)), [word for word in scene.words if is_near(word.box)]
    filled = [(box.left, box.right) for box in (*barlines, *(each.box for each in glyphs), *(w.box for w in words))]
    for group in groups:
        filled += [(head.x - HALF_HEAD_SP, head.x + HALF_HEAD_SP) for note in group.notes for head in note.heads]
        filled += [(note.x, note.x + FLAG_SP) for note in group.notes if note.hooks and not group.beams]
    move = _Squeeze(filled, x, kept_gap, share)
    return Scene(
        [move.box(staff) for staff in scene.staves if staff.top < bottom + 8 and staff.bottom > top - 8],
        [move.group(group) for group in groups],
        [replace(glyph, box=move.box(glyph.box)) for glyph in glyphs],
        [move.box(box) for box in barlines],
        [
            Stroke(move.point(s.start), move.point(s.end), s.width, s.dashed)
            for s in scene.lines
            if top < s.start.y < bottom
        ],
        [move.curve(curve) for curve in scene.curves if top - 4 < curve.middle.y < bottom + 4],
        [replace(hairpin, box=move.box(hairpin.box)) for hairpin in scene.hairpins if is_near(hairpin.box)],
        [replace(word, box=move.box(word.box)) for word in words],
    )
