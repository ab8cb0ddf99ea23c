"""A staff may fit another number of beats into a bar than the others do."""

from shlex import split as words

import pytest
from lxml import etree
from support.plans import plan
from support.saved_scores import made_by_musescore, open_in_3

from scorewright.core.errors import UsageError
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.mscx.elements.staves import staves_of
from scorewright.editor.mscx.elements.walk import put
from scorewright.pipeline.operations.edit import edit
from scorewright.pipeline.operations.passages import write_passage

PARTS = [{"id": "flute", "name": "Flute"}, {"id": "oboe", "name": "Oboe"}]
QUARTER = "<Chord><durationType>quarter</durationType><Note><pitch>72</pitch><tpc>14</tpc></Note></Chord>"


@pytest.fixture
def three_against_two(tmp_path):
    path = made_by_musescore(tmp_path, plan(*[{"flute": "R", "oboe": "D5/2"}] * 3, parts=PARTS, time="2/4"))
    with edit_score(path, "the flute in 3/4") as file:
        flute = staves_of(file)[0]
        for tag, value in (("sigN", 3), ("stretchN", 3), ("stretchD", 2)):
            put(flute.body.find(".//TimeSig"), tag, value)
        for rest in flute.body.findall(".//Rest"):
            for _ in range(3):
                rest.addprevious(etree.fromstring(QUARTER))
            rest.getparent().remove(rest)
    return path


def test_bars_and_the_other_staves_can_be_changed(three_against_two):
    write_passage(three_against_two, {"bar": 2, "oboe": "E5/4 F5"})
    edit(three_against_two, words("insert_bars before=2 delete_bars bars=1 append_bars part=oboe position=1"))
    (score,) = open_in_3(three_against_two)
    assert [sound.name for sound in score.sounds(1)] == ["E5", "F5", "D5"]
    assert len(score.sounds(2)) == 6


def test_its_own_bars_are_refused(three_against_two):
    with pytest.raises(UsageError, match="bar 2, flute: the staff has a time signature of its own"):
        write_passage(three_against_two, {"bar": 2, "flute": "E5/2"})
    with pytest.raises(UsageError, match="time signature of its own"):
        edit(three_against_two, ["time=4/4"])
