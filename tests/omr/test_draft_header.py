import pytest
from support.plans import PIANO, compiled, plan

from scorewright.core.errors import UsageError
from scorewright.omr.draft_header import set_instruments


def test_a_name_for_each_staff_parts_a_brace():
    first = {"key": {"*": 0, "p": 1}, "fl": "F5/1", "p.1": "F4/1", "p.2": "F3/1", "doubt": {"p.2": "faint"}}
    document = plan(first, {"p.1": "G3/1", "p.2": "=p.1"}, parts=[{"id": "fl", "name": "Flute"}, *PIANO])
    set_instruments(document, ["", "alto", "bass"])
    result = compiled(document)
    assert result.errors == []
    assert [(part.instrument.family, str(*part.clefs)) for part in result.score.parts[1:]] == [
        ("voice", "treble"),
        ("voice", "bass"),
    ]
    assert [staff.voices[0][0].notes[0].name for staff in result.score.bars[0].staves] == ["F5", "F#4", "F#3"]
    assert document["bars"][0]["doubt"] == {"staff_3": "faint"}


def test_staves_that_share_notes_stay_one_part():
    with pytest.raises(UsageError, match=r"name each$"):
        set_instruments(plan({"p.1": "C4/2 G3!staff:2"}, parts=PIANO), ["alto", "bass"])
