"""Tempos, rehearsal marks, endings and counts, against a part that MuseScore printed from the right plan."""

import pytest
from support.proofreading import changed, findings, prepared, reordered

PART = {
    "parts": [{"id": "tp", "name": "Trumpet in C"}],
    "bars": [
        {"bar": 1, "time": "6/8", "tempo": "Maestoso (4.=c. 60-66) marcato", "multirest": 3},
        {"bar": 2},
        {"bar": 3},
        {"bar": 4, "rehearsal": "A", "repeat": "start", "tp": "C5/4. D5"},
        {"bar": 5, "volta": "1,2", "repeat": "end", "tp": "E5/4. F5"},
        {"bar": 6, "volta": "3", "tp": "G5/2."},
        {"bar": 7, "starts": "line", "repeat": "start", "tempo": "Allegro", "tp": "G4/4. A4"},
        {"bar": 8, "repeat": "end", "times": 4, "tp": "B4/4. C5!tech'x4'"},
        {"bar": 9, "tp": "D5/4. B4"},
        {"bar": 10, "jump": "D.C.", "tp": "C5/2."},
    ],
}


@pytest.fixture(scope="module")
def part(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("part"), PART)


def test_the_right_plan_has_no_finding(part, tmp_path):
    assert findings(part, tmp_path, PART) == []


@pytest.mark.parametrize(
    ("bar", "fields", "words"),
    [
        (1, {"tempo": "Maestoso"}, "a metronome mark of c. 60-66 to a dotted quarter note, which the plan lacks"),
        (1, {"tempo": "Maestoso 4=60"}, "the plan a metronome mark of 60 to a quarter note"),
        (9, {"tempo": "4=90"}, "the plan has a metronome mark of 90 to a quarter note, which is not on the page"),
        (7, {"tempo": "Adagio"}, "the page has the tempo “Allegro”, the plan “Adagio”"),
        (4, {"rehearsal": None}, "the rehearsal mark A, which the plan lacks"),
        (4, {"rehearsal": "B"}, "the rehearsal mark A, the plan B"),
        (9, {"rehearsal": "B"}, "the rehearsal mark B, which is not on the page"),
        (5, {"volta": "1"}, "an ending for passes 1, 2, the plan an ending for pass 1"),
        (6, {"volta": None}, "an ending for pass 3, which the plan lacks"),
        (9, {"volta": "5"}, "an ending for pass 5, which is not on the page"),
        (8, {"times": None}, "a repeat that is played 4 times, the plan 2 times"),
        (10, {"jump": None}, "“D.C.”, which the plan lacks"),
    ],
)
def test_a_slip_is_one_finding(part, tmp_path, bar, fields, words):
    [found] = findings(part, tmp_path, changed(PART, {bar: fields}))
    assert found[0] == bar
    assert words in found[3]


@pytest.mark.parametrize("count", [2, 4])
def test_a_miscounted_rest_is_found(part, tmp_path, count):
    document = reordered(changed(PART, {1: {"multirest": count}}), [1, *[2] * (count - 1), *range(4, 11)])
    assert [kind for _, _, kind, _ in findings(part, tmp_path, document)] == ["bars"]
