"""Barlines and metres that a scan leaves in doubt are settled by the lengths of the bars."""

import copy
from dataclasses import replace

import pytest
from support.plans import musicxml, notes, plan
from support.printed_plans import printed_symbols

from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import DIGITS, Point

MARCH, WALTZ = "C5/4 D5 E5 F5", "C5/4 D5 E5"
PLANS = {
    "march": plan(*[MARCH] * 4),
    "change": plan(*[MARCH] * 3, {"s": MARCH, "barline": "double"}, {"time": "3/4", "s": WALTZ}, *[WALTZ] * 7),
    "triplets": plan(*["3:2h{C5/8 D5 E5} " * 4] * 8),
}


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    return printed_symbols(tmp_path_factory.mktemp("printed"), PLANS)


def as_scan(printed, name):
    return replace(copy.deepcopy(printed[name][0]), is_scanned=True)


def is_right(page, name):
    return notes(musicxml(assemble([page]).plan)) == notes(musicxml(PLANS[name]))


def second_barline(page):
    staff = page.staves[0]
    ends = pytest.approx((staff.top, staff.bottom), abs=staff.space / 4)
    return sorted((s for s in page.strokes if (s.start.y, s.end.y) == ends), key=lambda s: s.start.x)[1]


def test_an_unlikely_barline_is_taken_between_two_full_bars(printed):
    page = as_scan(printed, "march")
    second_barline(page).confidence = 0.2
    assert is_right(page, "march")


def test_a_likely_barline_is_dropped_in_the_middle_of_a_bar(printed):
    page = as_scan(printed, "march")
    line, heads = second_barline(page), sorted(g.box.x for g in page.glyphs if g.name == "head-black")
    x = (heads[5] + heads[6]) / 2
    page.strokes.append(replace(line, start=Point(x, line.start.y), end=Point(x, line.end.y), confidence=0.7))
    assert is_right(page, "march")


def test_a_change_of_metre_that_was_not_seen_is_found_and_doubted(printed):
    page = as_scan(printed, "change")
    opening = page.staves[0].left + 10 * page.staves[0].space
    page.glyphs = [
        g for g in page.glyphs if g.name not in DIGITS or (g.box.x < opening and g.box.y < page.staves[0].bottom)
    ]
    bars = assemble([page]).plan["bars"]
    assert bars[4]["time"] == "3/4"
    assert "time signature is unclear" in str(bars[4])


def test_triplets_with_no_numbers_do_not_overrule_the_printed_metre(printed):
    assert is_right(as_scan(printed, "triplets"), "triplets")
