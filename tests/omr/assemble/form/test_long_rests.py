"""A multi-bar rest takes its own figure, whatever else stands over it."""

import copy

import pytest
from support.counted_pages import word_at
from support.plans import plan
from support.printed_plans import printed_symbols

from scorewright.omr.assemble.page import read_page
from scorewright.omr.model.symbols import Point, Stroke


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    document = plan({"multirest": 6}, {}, {}, {}, {}, {}, "C5/1", "R", "D5/1")
    return printed_symbols(tmp_path_factory.mktemp("printed"), {"part": document})["part"][0]


@pytest.fixture
def page(printed):
    return copy.deepcopy(printed)


def counts(page):
    return [bar.count for bar in read_page(page).systems[0].bars]


def figure_of(page):
    return next(glyph for glyph in page.glyphs if glyph.name == "digit-6")


@pytest.mark.parametrize("has_figure", [True, False])
@pytest.mark.parametrize("before", [["="], ["=", "ca."]])
def test_not_a_tempo(page, before, has_figure):
    figure, staff = figure_of(page), page.staves[0]
    y = staff.top - 3 * staff.space
    page.words.append(word_at(page, "120", figure.box.x, y, 1.7))
    for n, text in enumerate(reversed(before), 1):
        page.words.append(word_at(page, text, figure.box.x - 3.5 * n * staff.space, y, 1.7))
    if not has_figure:
        page.glyphs.remove(figure)
    assert counts(page) == [6 if has_figure else 1, 1, 1, 1]
    assert [tempo.figures[-3:] for tempo in read_page(page).tempos] == ["120"]


def test_not_a_rehearsal_number(page):
    figure, staff = figure_of(page), page.staves[0]
    word = word_at(page, "17", figure.box.x, staff.top - 2 * staff.space, 1.7)
    page.words.append(word)
    for x in (word.box.left - 2, word.box.right + 2):
        page.strokes.append(Stroke(Point(x, word.box.top - 2), Point(x, word.box.bottom + 2), 0.5))
    page.glyphs.remove(figure)
    assert counts(page) == [1, 1, 1, 1]


def test_not_a_bar_number_over_a_whole_rest(page):
    [rest] = [glyph for glyph in page.glyphs if glyph.name.startswith("rest")]
    page.words.append(word_at(page, "8", rest.box.x, page.staves[0].top - page.staves[0].space))
    assert counts(page) == [6, 1, 1, 1]


def test_its_own_figure_may_be_in_a_text_font(page):
    figure = figure_of(page)
    page.glyphs.remove(figure)
    page.words.append(word_at(page, "6", figure.box.x, figure.box.bottom, 1.7))
    assert counts(page) == [6, 1, 1, 1]
