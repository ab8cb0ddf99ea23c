"""Habits of old engravers that a scan's check must not take for slips."""

from types import SimpleNamespace

import pytest
from support.plans import compiled

from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import Box, Glyph
from scorewright.omr.verify.checks.timing import check_timing
from scorewright.omr.verify.disputes.dispute import REPORTED
from scorewright.omr.verify.disputes.weighing import unwritten_mark
from scorewright.omr.verify.evidence.written import written_notes

STAFF = Box(0, 10, 100, 14)


def head_at(x, y):
    return Box(x, y - 0.5, x + 1.3, y + 0.5)


@pytest.mark.parametrize(
    ("mark", "heads", "at", "is_reported"),
    [
        ("tenuto", [14, 16], 15, False),
        ("tenuto", [10, 7.5], 9, False),
        ("tenuto", [14], 15, True),
        ("tenuto", [14, 15], 16.2, True),
        ("stacc", [12, 10], 9.55, False),
        ("stacc", [12], 10.5, True),
    ],
)
def test_a_ledger_line_and_a_heads_rim_are_no_articulations(mark, heads, at, is_reported):
    name = "dot" if mark == "stacc" else mark
    glyphs = ByPlace([Glyph(name, Box(20.4, at - 0.1, 20.9, at + 0.1), 0.99)], lambda glyph: glyph.box.x)
    cell = SimpleNamespace(
        page=SimpleNamespace(is_exact=False, glyphs=glyphs),
        row=SimpleNamespace(box=STAFF),
        heads=[SimpleNamespace(box=head_at(20, y)) for y in heads],
    )
    assert (unwritten_mark(cell, mark, head_at(20, heads[0]), is_sung=False) >= REPORTED) == is_reported


def timing_findings(upper, upper_xs, lower, lower_xs, is_exact):
    parts = [{"id": "fl", "name": "Flute"}, {"id": "ob", "name": "Oboe"}]
    notes = written_notes(
        compiled({"parts": parts, "bars": [{"bar": 1, "time": "2/4", "fl": upper, "ob": lower}]}).score
    )
    page, row, head = SimpleNamespace(is_exact=is_exact), SimpleNamespace(system=1), SimpleNamespace(fret=None)
    matches = [
        SimpleNamespace(notes=[note], heads=[SimpleNamespace(x=x, page=page, row=row, head=head, spot=None)])
        for staff, xs in enumerate((upper_xs, lower_xs))
        for note, x in zip(notes[1, staff], xs, strict=True)
    ]
    return [each for each in check_timing([SimpleNamespace(matches=matches)]) if each.certainty >= REPORTED]


@pytest.mark.parametrize("is_exact", [False, True])
def test_two_against_three_may_be_in_line_on_a_scan(is_exact):
    triplets = "3:2{C5/8 D5 E5} 3:2{C5/8 D5 E5}"
    found = timing_findings(triplets, range(0, 18, 3), "C5/8 D5 E5 F5", [0, 3, 9, 12], is_exact)
    assert len(found) == is_exact


def test_plain_values_in_line_are_still_held_to_their_beats():
    assert timing_findings("C5/8. D5/16 E5/8. F5/16", [0, 3, 9, 12], "C5/8 D5 E5 F5", [0, 3, 9, 12], False)
