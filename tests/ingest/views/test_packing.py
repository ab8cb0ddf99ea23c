import random
from collections import Counter

import pytest
from support.drawn_pages import LEFT, RIGHT, DrawnPage, make_workdir, plain_page

from scorewright.ingest.layout.model import StaffGroup
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.views.canvas import fits
from scorewright.ingest.views.packing import pack
from scorewright.ingest.views.parts import PlanSoFar
from scorewright.ingest.views.selection import Selection
from scorewright.ingest.views.strips import best_space_px, stack_size
from scorewright.ingest.views.surroundings import Surroundings


def stacks_of(folder, drawn, **wanted):
    piece = read_piece(make_workdir(folder, drawn))
    selection = Selection(PlanSoFar(), piece.most_staves, lambda *_: (), **wanted)
    return list(
        pack(
            (passage, Surroundings(drawn.image, page, system))
            for page, system in piece.systems()
            for passage in selection.passages(page, system)
        )
    )


@pytest.mark.parametrize("seed", range(12))
def test_every_wanted_bar_of_every_wanted_staff_is_shown_once_at_reading_size(tmp_path, seed):
    dice = random.Random(seed)
    count, gap = dice.choice([1, 2, 3, 5, 12, 31]), dice.randint(4, 12)
    barlines = [*sorted(dice.sample(range(LEFT + 250, RIGHT - 150, 150), dice.randint(0, 6))), RIGHT]
    drawn = DrawnPage(height=500 + count * (gap + 4) * 16).system(250, count, barlines, gap)
    bars = frozenset(dice.sample(range(1, len(barlines) + 1), dice.randint(1, len(barlines))))
    staves = frozenset(dice.sample(range(1, count + 1), dice.randint(1, count)))

    stacks = stacks_of(tmp_path, drawn, bars=bars, staves=staves)

    widths = Counter()
    for stack in stacks:
        assert 22 <= best_space_px(stack) <= 32
        assert fits(*stack_size(stack, best_space_px(stack)))
        for strip in stack:
            for span in strip.spans:
                widths.update({(span.bar.number, staff + 1): span.right - span.left for staff in strip.staves})
    printed = drawn.systems[0].bars
    assert widths == pytest.approx({(n, s): printed[n - 1].right - printed[n - 1].left for n in bars for s in staves})


def test_short_lines_share_a_picture(tmp_path):
    stacks = stacks_of(tmp_path, plain_page(6, staves=1))
    assert sum(map(len, stacks)) == 12
    assert len(stacks) == 4


def test_a_brace_is_not_divided(tmp_path):
    drawn = DrawnPage(height=3000).system(200, 12)
    drawn.systems[0].groups = [StaffGroup("brace", first, first + 1) for first in range(2, 12, 2)]
    stacks = stacks_of(tmp_path, drawn)
    assert {strip.staves[0] for stack in stacks for strip in stack} - {0} <= {1, 3, 5, 7, 9, 11}
    assert max(strip.staves[0] for stack in stacks for strip in stack) > 0
