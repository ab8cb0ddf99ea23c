"""Ties that a program draws in several paths."""

import math
from pathlib import Path

import pymupdf
import pytest

from scorewright.omr.pdf.page import read_symbols

HOST = Path(__file__).with_name("lilypond.pdf")
SPACE = 5


def page_with(draw):
    page = pymupdf.open(stream=HOST.read_bytes())[0]
    before = read_symbols(page, "1")
    draw(page, before.staves[0].left + 100, before.staves[-1].bottom + 40)
    after = read_symbols(page, "1")
    return after.curves[len(before.curves) :], len(after.glyphs) - len(before.glyphs)


def dashes(bow):
    def draw(page, x, y):
        def at(share, drop=0):
            return x + 8 * SPACE * share, y - bow * SPACE * math.sin(math.pi * share) + drop

        for n in range(9):
            start, end = n / 8.65, (n + 0.65) / 8.65
            page.draw_polyline([at(start), at(end), at(end, 0.9), at(start, 0.9)], color=None, fill=0, closePath=True)
            page.draw_line(at(start, 0.45), at(end, 0.45), width=0.3)

    return draw


@pytest.mark.parametrize(("bow", "count"), [(1, 1), (-1, 1), (0, 0)])
def test_filled_dashes_in_an_arch_are_one_curve(bow, count):
    curves, glyphs = page_with(dashes(bow))
    assert ([(curve.dashed, (curve.start.y - curve.middle.y) * bow > 0) for curve in curves], glyphs) == (
        [(True, True)] * count,
        0,
    )


def test_the_outline_of_a_tie_is_no_further_symbol():
    def draw(page, x, y):
        for margins in ([0], [0.15, -0.15]):
            shape = page.new_shape()
            for m in margins:
                shape.draw_bezier((x - m, y), (x + 4, y - 3 - m), (x + 10, y - 3 - m), (x + 14 + m, y))
                shape.draw_bezier((x + 14 + m, y), (x + 10, y - 1.5 + m), (x + 4, y - 1.5 + m), (x - m, y))
            shape.finish(color=None, fill=0, even_odd=True)
            shape.commit()

    curves, glyphs = page_with(draw)
    assert (len(curves), glyphs) == (1, 0)
