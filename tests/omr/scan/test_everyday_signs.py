"""The signs of everyday music on worn scans: diagrams, slashes, crosses and fingerings."""

import json

import numpy as np
import pytest
from support.plans import musicxml, notes, plan
from support.proofreading import printed, scanned

from scorewright.omr.scan.network.classes import CLASSES
from scorewright.omr.scan.network.detections import Peak
from scorewright.omr.scan.network.kindred import settle_shapes
from scorewright.pipeline.api import transcribe

CHART = plan(
    "C5/4!chord:C!diagram:x32010 D5 E5!chord:G!diagram:320003 D5",
    "A4/2!chord:D!diagram:xx0232 F4!chord:F!diagram'1 3 3 2 1 1 barre 1'",
    "B4/4!head:slash!stem:none " * 4,
    "B4/4.!head:slash B4/8!head:slash B4/4!head:slash B4!head:slash",
    {"s": "C5/8!head:x C5!head:x C5!head:x C5!head:x G4/4!head:x r", "starts": "line"},
    "C5/4!finger:1 D5!finger:2 E5!finger:3 F5!finger:4",
    "G5/2!finger:5 C5!finger:1",
    parts=[{"id": "s", "instrument": "flute"}],
)


@pytest.fixture(scope="module")
def chart(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chart")
    result = transcribe([scanned(printed(folder, CHART))], output_path=folder / "read.musicxml")
    return musicxml(json.loads((result.workdir / "plan.json").read_text()))


def test_the_notes_come_back(chart):
    assert notes(chart) == notes(musicxml(CHART))


@pytest.mark.parametrize("path", ["notehead", "frame-note/*", "barre/@type"])
def test_the_signs_come_back(chart, path):
    def found(root):
        return [[getattr(each, "text", each) for each in bar.xpath(f".//{path}")] for bar in root.iter("measure")]

    assert found(chart) == found(musicxml(CHART))
    assert any(found(chart))


def test_no_fingering_is_wrong_and_at_most_one_is_left_out(chart):
    read, wanted = (
        {(n, note.findtext(".//fingering")) for n, note in enumerate(root.iter("note"))}
        for root in (chart, musicxml(CHART))
    )
    assert all(finger is None for _, finger in read - wanted)
    assert len(wanted - read) <= 1


def diamond(chance):
    names = np.zeros(len(CLASSES))
    names[[CLASSES.index("head-diamond-white"), CLASSES.index("head-half")]] = chance, 1 - chance
    return Peak(0, 0, 1, 1, 1, {"name": names})


def test_a_doubtful_shape_is_an_oval_unless_the_page_has_sure_ones():
    alone, among = [diamond(0.7)], [diamond(0.7), diamond(0.99), diamond(0.99), diamond(0.99)]
    settle_shapes(alone)
    settle_shapes(among)
    assert (alone[0].name, among[0].name) == ("head-half", "head-diamond-white")
