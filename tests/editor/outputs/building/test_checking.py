"""The comparison with what MuseScore saved must see each kind of loss. Here the file is spoilt by hand."""

import random

import pytest
from support.plans import PIANO, compiled, plan
from support.random_music import random_plan

from scorewright.core.comparing.losses import lost_in
from scorewright.editor.mscx.elements.walk import add, remove
from scorewright.editor.outputs.building.adapt import adapt_for_musescore
from scorewright.editor.outputs.building.checking import read_saved
from scorewright.editor.outputs.building.writing import write_mscx

BARS = [
    {"p.1": ["F#5/2!stem:up r", "C4/1"], "p.2": "C3/1"},
    {"movement": "II", "p.1": "C5/1", "p.2": "C3/1"},
]


def losses(document, spoil=lambda root: None):
    score = compiled(document).score
    root = write_mscx(score, adapt_for_musescore(score).halves, {})
    spoil(root)
    return [str(loss) for loss in lost_in(read_saved(root, "score"), score)]


def without(path):
    return lambda root: remove(root.find(path))


def move_voice_to_other_staff(root):
    root.find("Score/Staff[2]/Measure").append(root.find("Score/Staff[1]/Measure/voice[2]"))


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (move_voice_to_other_staff, "the staff or voice of notes in p (bar 1)"),
        (lambda root: add(root.find(".//Chord"), "staffMove", 1), "the staff or voice of notes in p (bar 1)"),
        (without(".//StemDirection"), "stems in p (bar 1)"),
        (without(".//Rest"), "rests in p (bar 1)"),
        (without(".//Accidental"), "printed accidentals in p (bar 1)"),
        (without(".//LayoutBreak"), "the start of a movement (bar 2)"),
        (without(".//StaffType/small"), "the small size of the staff in p (bar 1)"),
    ],
)
def test_each_kind_of_loss_is_seen(spoil, expected):
    document = plan(*BARS, parts=[PIANO[0] | {"small": True}])
    assert (losses(document), losses(document, spoil)) == ([], [expected])


@pytest.mark.parametrize("seed", range(20))
def test_random_music_reads_back_as_it_was_written(seed):
    assert losses(random_plan(random.Random(seed), bar_count=6)) == []
