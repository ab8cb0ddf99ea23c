"""Staves of one to three lines, alone on a page."""

import cv2
import numpy as np
import pytest

from scorewright.ingest.layout.detect import find_layout
from scorewright.ingest.layout.orientation import upside_down_score

SPACE = 18


def percussion_page(lines, reach):
    """Two lines of four bars with no clef. A lone line's barlines stand out by `reach` staff spaces."""
    page = np.full((2200, 1600), 255, np.uint8)
    for top in (400, 700):
        bottom = top + SPACE * (lines - 1)
        for y in range(top, bottom + 1, SPACE):
            page[y : y + 2, 150:1450] = 0
        for right in range(475, 1451, 325):
            page[top - round(reach * SPACE) : bottom + round(reach * SPACE) + 2, right - 3 : right] = 0
            for x in range(right - 260, right - 40, 65):
                cv2.ellipse(page, (x, top), (12, 9), -20, 0, 360, 0, -1)
                page[top - 3 * SPACE : top, x + 10 : x + 12] = 0
    return page


@pytest.mark.parametrize(("lines", "reach"), [(1, 1), (1, 2), (2, 0), (3, 0)])
def test_every_bar_is_found(lines, reach):
    systems = find_layout(percussion_page(lines, reach)).systems
    assert [([staff.lines for staff in system.staves], len(system.bars)) for system in systems] == [([lines], 4)] * 2


def test_the_closing_barlines_show_which_way_is_up():
    page = percussion_page(1, 1)
    turned = np.ascontiguousarray(page[::-1, ::-1])
    assert upside_down_score(page, find_layout(page)) < 0 < upside_down_score(turned, find_layout(turned))
