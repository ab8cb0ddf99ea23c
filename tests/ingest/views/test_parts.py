import pytest

from scorewright.core.errors import UsageError
from scorewright.ingest.views.parts import ScoreStaff, staves_named

STAVES = [
    ScoreStaff("cl", "cl", "Clarinetti in A", "clarinet in A"),
    ScoreStaff("bcl", "bcl", "Bass Clarinet", "bass clarinet"),
    ScoreStaff("piano.1", "piano", "Piano", "piano"),
    ScoreStaff("piano.2", "piano", "Piano", "piano"),
    ScoreStaff("vn1", "vn1", "Violino I", "violin"),
    ScoreStaff("vn2", "vn2", "Violino II", "violin"),
    ScoreStaff("va", "va", "Viola", "viola"),
    ScoreStaff("vc", "vc", "Violoncello", "cello"),
    ScoreStaff("s", "s", "Сопрано", "soprano"),
]


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("2", [2]),
        ("7-", [7, 8, 9]),
        ("violas", [7]),
        ("Bratschen", [7]),
        ("celli", [8]),
        ("violins", [5, 6]),
        ("2nd violins", [6]),
        ("Violin I", [5]),
        ("piano", [3, 4]),
        ("piano.2", [4]),
        ("strings", [5, 6, 7, 8]),
        ("bass clarinet", [2]),
        ("сопрано", [9]),
        ("VC, 1-2; viola", [8, 1, 2, 7]),
    ],
)
def test_staves_are_found_as_people_type_them(typed, numbers):
    assert staves_named(typed, STAVES, len(STAVES)) == numbers


@pytest.mark.parametrize("typed", ["oboes", "violin 3", "??"])
def test_an_unknown_part_lists_those_there_are(typed):
    with pytest.raises(UsageError, match="1 cl, 2 bcl"):
        staves_named(typed, STAVES, len(STAVES))


def test_names_need_a_plan():
    with pytest.raises(UsageError, match="no plan yet"):
        staves_named("violas", [], 4)
