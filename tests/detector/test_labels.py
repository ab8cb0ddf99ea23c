"""The labels of the detector's training tiles."""

import shutil
from pathlib import Path

import pytest

from scorewright.omr.scan.network.classes import CLASSES

HERE = Path(__file__).parent
TILES = 200


@pytest.fixture(scope="module")
def tiles():
    pytest.importorskip("verovio")
    if not shutil.which("lilypond"):
        pytest.skip("the tiles are painted with LilyPond's fonts, and it is not installed")
    from training.detector.glyph_shapes import load_glyph_shapes
    from training.detector.new_shapes import load_new_shapes
    from training.detector.samples import Samples
    from training.detector.scene import read_scenes

    scenes = read_scenes(HERE.parent / "omr/assemble/figures_lilypond.pdf")
    shapes = load_glyph_shapes() | load_new_shapes()
    sources = {new: Samples(scenes, shapes, 1, new_signs=new) for new in (False, True)}
    return {new: [samples.draw() for _ in range(TILES if new else 30)] for new, samples in sources.items()}


def test_every_kind_of_new_sign_is_labelled(tiles):
    signs = [sign for tile in tiles[True] for sign in tile.signs]
    for kind in (
        *("figure-6", "figure-sharp", "finger-1", "finger-i", "string-", "head-slash", "staff-1", "staff-tab"),
        *("metronome-", "frame", "grid-dot", "fret-", "bar-repeat-2"),
    ):
        assert any(sign.name.startswith(kind) for sign in signs), kind
    assert any(sign.is_small for sign in signs)


def test_ordinary_tiles_show_only_the_shipped_classes(tiles):
    names = {sign.name for tile in tiles[False] for sign in tile.signs}
    assert "fingering" in names
    assert names <= set(CLASSES)
