"""Stems that fade before they reach their beam."""

import numpy as np

from scorewright.omr.scan.network.detections import CELLS_A_SPACE, Detections, Peak
from scorewright.omr.scan.notes.beams import beamed_groups
from scorewright.omr.scan.notes.heads import Head
from scorewright.omr.scan.notes.stems import Stem

BEAM_Y = 2


def stem(x, y, hooks, strength):
    """A stem up that ends at `y`. One with hooks is said to be beamed on both sides."""
    sides = np.eye(2)[hooks]
    tip = Peak(x, y, 1, 1, strength, {"lean": np.eye(3)[1], "beam-left": sides, "beam-right": sides})
    head = Head(Peak(x - 0.5, 8, 1.2, 1, 1, {"small": np.eye(2)[0]}), None, 0, 8, 1, [])
    return Stem(x, y, 1, tip, [(head, 1)], np.eye(5)[hooks])


def counts_under_a_beam(middle):
    beam = np.zeros((60, 60), np.uint8)
    beam[int(BEAM_Y * CELLS_A_SPACE) :][:3] = 255
    stems = [stem(2, BEAM_Y, 1, 1), middle, stem(8, BEAM_Y, 1, 1)]
    groups = beamed_groups(stems, Detections(11, {}, {"beam": beam}))
    return [[int(each.hooks.argmax()) for each in group] for group in groups]


def test_a_faded_stem_joins_the_beam_over_it():
    assert counts_under_a_beam(stem(5, 5.5, 0, 0.1)) == [[1, 1, 1]]


def test_a_stem_with_a_clear_end_is_another_voices():
    assert counts_under_a_beam(stem(5, 5.5, 0, 1)) == [[1, 1], [0]]
