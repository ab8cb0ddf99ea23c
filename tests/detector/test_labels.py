"""The labels of the detector's training tiles, painted and cut from scans."""

import shutil
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from support.plans import musicxml, notes
from support.proofreading import SONG, printed, scanned

from scorewright.omr.scan.network.classes import CLASSES, HEADS
from training.detector.print_labels import label_scan
from training.detector.print_samples import PrintSamples

HERE = Path(__file__).parent
TILES = 300


def names(labels):
    return [CLASSES[label.choices["name"]] for label in labels if "name" in label.choices]


def test_every_kind_of_sign_is_painted_and_labelled():
    pytest.importorskip("verovio")
    from training.detector.everyday_shapes import load_everyday_shapes
    from training.detector.glyph_shapes import load_glyph_shapes
    from training.detector.samples import Samples
    from training.detector.scene import read_scenes

    try:
        shapes = load_glyph_shapes() | load_everyday_shapes()
    except FileNotFoundError as error:
        pytest.skip(str(error))
    samples = Samples(read_scenes(HERE.parent / "omr/assemble/figures_lilypond.pdf"), shapes, 1)
    labels = [label for _ in range(TILES) for label in samples.draw().labels]
    for kind in (
        "finger-6",
        "figure-",
        "string-",
        "head-slash",
        "head-x",
        "metronome-",
        "frame",
        "grid",
        "bar-repeat-",
    ):
        assert any(name.startswith(kind) for name in names(labels)), kind
    assert any(label.choices.get("small") for label in labels)


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    return scanned(printed(tmp_path_factory.mktemp("song"), SONG))


def test_tiles_of_a_scan_have_ink_under_their_heads(song):
    (page,) = label_scan(song)
    heads = sum(name in HEADS for name in names(page.labels))
    assert len(notes(musicxml(SONG))) - 3 <= heads <= len(notes(musicxml(SONG)))
    samples, darkness = PrintSamples([page], 1), []
    for tile in (samples.draw() for _ in range(40)):
        black = (label for label in tile.labels if names([label]) == ["head-black"])
        darkness += [tile.ink[int(label.y), int(label.x)] for label in black]
    assert np.mean(np.array(darkness) > 128) > 0.9


def test_a_bar_that_differs_from_its_truth_teaches_no_empty_paper(song, tmp_path):
    other = deepcopy(SONG)
    other["bars"][0]["pf.2"] = "D3/2 B2"
    unsound = []
    for name, truth in (("same", SONG), ("other", other)):
        (tmp_path / f"{name}.musicxml").write_bytes(etree.tostring(musicxml(truth)))
        (page,) = label_scan(Path(shutil.copy(song, tmp_path / f"{name}.jpg")))
        unsound.append(set(page.unsound))
    (box,) = unsound[1] - unsound[0]
    assert box.top < page.staves[2][0] < box.bottom
    assert box.left < min(label.x for label in page.labels if label.peak == "tip") < box.right
