"""Lines that a printer driver drew as bundles of hairlines."""

import pymupdf
import pytest

from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.symbols import Box
from scorewright.omr.pdf.content.ink import read_ink
from scorewright.omr.pdf.lines.hairlines import join_hairlines
from scorewright.omr.pdf.lines.percussion_staves import percussion_staves
from scorewright.omr.pdf.lines.segments import segment_of
from scorewright.omr.pdf.lines.staves import Row


def test_each_bundle_is_one_segment_and_other_lines_stay():
    page = pymupdf.open().new_page()
    pen = page.new_shape()
    for n in range(9):
        pen.draw_line((50, 100 + n * 0.06), (300, 100 + n * 0.06))
    for n in range(41):
        pen.draw_line((80, 80 + n * 0.06), (110, 76 + n * 0.06))
    for y in (120, 125, 130):
        pen.draw_line((50, y), (300, y))
    pen.finish(width=0.06, closePath=False)
    pen.commit()
    paths = join_hairlines(read_ink(page).paths)
    widths = [segment_of(contour, path).width for path in paths for contour in path.contours]
    assert widths == pytest.approx([0.54, 2.46, 0.06, 0.06, 0.06], abs=0.01)


def test_hairlines_that_are_each_a_path_are_joined_too():
    page = pymupdf.open().new_page()
    for y in (*(100 + n * 0.06 for n in range(9)), 120, 125):
        page.draw_line((50, y), (300, y), width=0.06)
    paths = join_hairlines(read_ink(page).paths)
    widths = [segment_of(contour, path).width for path in paths for contour in path.contours]
    assert widths == pytest.approx([0.54, 0.06, 0.06], abs=0.01)


def test_rules_that_crowd_one_another_are_no_percussion_staves():
    rows = [Row(y, 50, 300, 0.1, []) for y in (100, 100.2, 100.4, 160)]
    barlines = [Box(299.8, 95, 300.2, 105), Box(299.8, 155, 300.2, 165)]
    assert [staff.top for staff in percussion_staves(rows, [], barlines, 5)] == [160]


@pytest.mark.parametrize(("others", "count"), [([], 1), ([Row(56, 201, 300, 0.5, [])], 0)])
def test_a_first_ending_whose_end_the_second_crosses_is_no_percussion_staff(others, count):
    uprights = [Box(199.7, 60, 200.2, 67), Box(200.7, 56, 201.2, 63)]
    found = percussion_staves([Row(60, 100, 200, 0.5, []), *others], [Staff(50, 500, 90, 110, 5, 5)], uprights, 5)
    assert len(found) == count
