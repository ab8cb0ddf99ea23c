"""Syllables that touch, whose start happens to lie where Verovio starts every syllable."""

from typing import NamedTuple

import pytest

from scorewright.omr.assemble.words.syllables import cut_at_hyphens, part_under_notes
from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import Box, Word


class Note(NamedTuple):
    x: float
    middle: float


@pytest.mark.parametrize(
    ("left", "are_centred", "expected"),
    [(-0.45, True, ["no", "ble"]), (-0.45, False, ["noble"]), (0, True, ["noble"])],
)
def test_only_a_word_that_starts_at_its_note_is_a_melisma_among_centred_syllables(left, are_centred, expected):
    (whole,) = cut_at_hyphens(Word("noble", Box(left, 0, left + 5.5, 1.5), 1.5, 2.2))
    notes = ByPlace([Note(0, 0.65), Note(2.75, 3.4)], lambda note: note.x)
    assert [part.text for part in part_under_notes(whole, notes, are_centred)] == expected


def test_kerning_does_not_part_a_melismas_syllable():
    extents = ((0, 0.18), (0.18, 0.37), (0.36, 0.72), (0.69, 1))
    (whole,) = cut_at_hyphens(Word("like", Box(0, 0, 3.2, 1.5), 1.5, 2.2, extents=extents))
    assert part_under_notes(whole, ByPlace([Note(0, 0.65), Note(2.3, 2.95)], lambda note: note.x), True) == [whole]
