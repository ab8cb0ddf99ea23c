"""A new draft follows the corrections, on an exported page too."""

import json
import shutil

import pytest
from support.plans import plan
from support.proofreading import printed

from scorewright.pipeline import api
from scorewright.pipeline.operations.correct import correct

DUET = [{"id": "fl", "name": "Flute"}, {"id": "ob", "name": "Oboe"}]
BARS = [
    {"fl": "C5/2 D5", "ob": "E4/2 F4"},
    {"fl": "E5/1", "ob": "G4/1"},
    {"fl": "R"},
    {"starts": "line", "fl": "F5/1", "ob": "A4/1"},
    {"fl": "G5/1", "ob": "B4/1"},
]


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duet")
    return api.draft([printed(folder, plan(*BARS, parts=DUET))], output_dir=folder / "work").workdir


def redrafted(workdir, folder, correction):
    work = shutil.copytree(workdir, folder / "work")
    assert "`draft` again" in correct(work, [correction]).text()
    return api.draft([work]), json.loads((work / "plan.json").read_text())["bars"]


@pytest.mark.parametrize(
    ("correction", "count", "oboe"),
    [
        ("bar 2: drop", 4, ["E4/2 F4", "A4/1", "B4/1"]),
        ("bar 3: rest 4", 8, ["E4/2 F4", "G4/1", "A4/1", "B4/1"]),
        ("page 1 system 2: drop", 3, ["E4/2 F4", "G4/1"]),
        ("page 1 system 2: drop staff 2", 5, ["E4/2 F4", "G4/1"]),
    ],
)
def test_what_is_dropped_or_counted_is_so_in_the_plan(drafted, tmp_path, correction, count, oboe):
    result, bars = redrafted(drafted, tmp_path, correction)
    assert (result.bars, [bar["oboe"] for bar in bars if "oboe" in bar]) == (count, oboe)
    assert "bars" not in [each.kind for each in result.findings if "printed" not in each.message]


def test_barlines_come_and_go(drafted, tmp_path):
    merged, bars = redrafted(drafted, tmp_path / "a", "bars 4-5: merge")
    assert (merged.bars, "A4" in str(bars[3]), "B4" in str(bars[3])) == (4, True, True)
    split, _ = redrafted(drafted, tmp_path / "b", "bar 5: split at 30")
    assert split.bars == 6


def test_a_correction_that_the_reader_cannot_follow_is_named(drafted, tmp_path):
    result, _ = redrafted(drafted, tmp_path, "page 1 system 2: parts 2, 1")
    assert ['"page 1 system 2: parts 2, 1"' in note for note in result.notes] == [True]


def test_a_bar_that_is_dropped_from_a_scan_takes_its_notes_along(scanned_draft, tmp_path):
    before = json.loads((scanned_draft / "plan.json").read_text())["bars"]
    _, bars = redrafted(scanned_draft, tmp_path, "bar 3: drop")
    assert [bar["piano.2"] for bar in bars] == [bar["piano.2"] for bar in before if bar["bar"] != 3]
