"""Lines that a printer driver drew as bundles of hairlines."""

import pymupdf
import pytest

from scorewright.omr.pdf.content.ink import read_ink
from scorewright.omr.pdf.lines.hairlines import join_hairlines
from scorewright.omr.pdf.lines.segments import segment_of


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
