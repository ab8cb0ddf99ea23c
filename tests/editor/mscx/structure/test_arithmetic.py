"""Intervals and note values."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorewright.core.errors import UsageError
from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.signs import parse_metre
from scorewright.core.notation.time import WHOLE, value_of
from scorewright.editor.mscx.structure.intervals import name_interval, of_fifths, of_semitones, parse_interval
from scorewright.editor.mscx.structure.splitting import note_values


@pytest.mark.parametrize(
    ("text", "steps", "semitones"),
    [
        ("M2", 1, 2),
        ("−m3", -2, -3),
        ("A4", 3, 6),
        ("d5", 4, 6),
        ("down a perfect fourth", -3, -5),
        ("Minor 3rd down", -2, -3),
        ("octave", 7, 12),
        ("up an octave", 7, 12),
        ("+M9", 8, 14),
    ],
)
def test_intervals_as_people_write_them(text, steps, semitones):
    interval = parse_interval(text)
    assert interval == Transposition(steps, semitones) == parse_interval(name_interval(interval))


@pytest.mark.parametrize("text", ["2", "third", "P3", "M5", "M0", ""])
def test_an_interval_is_never_guessed(text):
    with pytest.raises(UsageError, match="no interval"):
        parse_interval(text)


@pytest.mark.parametrize("fifths", range(-14, 15))
def test_the_way_to_a_key(fifths):
    up, down, nearest = (of_fifths(fifths, way) for way in ("up", "down", "nearest"))
    assert {up.fifths, down.fifths, nearest.fifths} == {fifths}
    assert -12 <= down.chromatic <= 0 <= up.chromatic <= 12
    assert abs(nearest.chromatic) <= 6


def test_semitones_lead_to_the_simpler_key():
    for key in range(-7, 8):
        for semitones in set(range(-23, 24)) - {-12, 0, 12}:
            assert abs(key + of_semitones(semitones, key).fifths) <= 6


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(["2/4", "3/4", "4/4", "3/8", "6/8", "9/8", "12/8", "5/8", "3/2", "6/4"]), st.data())
def test_note_values_add_up(time, data):
    metre, unit = parse_metre(time), WHOLE // 64
    start = data.draw(st.integers(0, metre.length // unit - 1))
    length = unit * data.draw(st.integers(1, metre.length // unit - start))
    lengths = note_values(start * unit, length, metre, is_rest=data.draw(st.booleans()))
    assert sum(lengths) == length
    assert all(value_of(each)[1] <= 1 for each in lengths)


def test_rests_show_the_beat():
    eighth = WHOLE // 8
    assert note_values(eighth, 7 * eighth, parse_metre("4/4"), True) == [eighth, 2 * eighth, 4 * eighth]
    assert note_values(2 * eighth, 4 * eighth, parse_metre("6/8"), False) == [eighth, 3 * eighth]
