"""Bars from the middle of a line are shown with the clef, key and metre that hold there."""

import cv2
import numpy as np
import pytest
from PIL import Image
from support.plans import compiled, saved
from support.proofreading import changed, copied, prepared

from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.views.parts import PlanSoFar
from scorewright.pipeline.api import view
from scorewright.pipeline.proofreading.engraving import engrave
from scorewright.pipeline.proofreading.printed_changes import PrintedChanges

CHANGING = {
    "parts": [{"id": "pf", "name": "Piano"}],
    "bars": [
        {"bar": 1, "time": "2/4", "key": 2, "length": "pickup", "pf.1": "A4/4", "pf.2": "D3/4"},
        {"bar": 2, "pf.1": "D5/4 E5", "pf.2": "D3/4 A2"},
        {"bar": 3, "pf.1": "F5/4 E5", "pf.2": "D3/4 !clef:treble F4"},
        {"bar": 4, "key": -3, "pf.1": "G4/4 B4", "pf.2": "E4/2"},
        {"bar": 5, "time": "3/4", "pf.1": "C5/2.", "pf.2": "E4/4 F4 G4"},
        {"bar": 6, "pf.1": "B4/2.", "pf.2": "!clef:tenor C4/2."},
        {"bar": 7, "pf.1": "E5/2.", "pf.2": "G3/2."},
        {"bar": 8, "starts": "line", "pf.1": "G4/4 A4 B4", "pf.2": "C4/2."},
        {"bar": 9, "pf.1": "C5/4 B4 A4", "pf.2": "B3/2."},
        {"bar": 10, "pf.1": "G4/4 A4 B4", "pf.2": "A3/2."},
        {"bar": 11, "pf.1": "E4/2.", "pf.2": "G3/2."},
    ],
}
CHANGES = [(3, "clef", 1), (4, "key", 0), (4, "key", 1), (5, "clef", 1), (5, "metre", 0), (5, "metre", 1)]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("exported"), CHANGING)


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("scan"), CHANGING, as_scan=True)


def black_signs(picture):
    """For each staff, the height in staff spaces of each black sign in the yellow strip, from the left."""
    pixels = np.asarray(Image.open(picture.path).convert("RGB")).astype(int)
    ys, xs = np.nonzero(pixels[..., 0] > pixels[..., 2] + 40 + 255 * (pixels[..., 1] < 100))
    black = pixels[ys.min() : ys.max(), xs.min() : xs.max()].max(axis=2) < 100
    lines = np.flatnonzero(np.diff((pixels[ys.min() : ys.max(), xs.max() - 2].max(axis=1) < 225).astype(int)) > 0)
    space = np.median(np.diff(lines))
    upright = cv2.morphologyEx(black.astype(np.uint8), cv2.MORPH_OPEN, np.ones((round(space / 3), 1), np.uint8))
    staves = []
    for half in np.array_split(upright, 2):
        # Past the barline and the brace.
        inked = half[:, round(0.7 * space) + np.flatnonzero(upright.mean(axis=0) > 0.5)[0] :]
        _, _, runs, _ = cv2.connectedComponentsWithStats(inked.any(axis=0)[None].astype(np.uint8))
        heights = [np.ptp(np.flatnonzero(inked[:, left : left + width].any(axis=1))) for left, _, width, *_ in runs[1:]]
        staves.append([height / space for height in heights if height > 1.5 * space])
    return staves


@pytest.mark.parametrize("form", ["exported", "scan"])
def test_each_change_is_found_on_the_page_with_no_plan(form, request):
    workdir = Workdir.open(request.getfixturevalue(form))
    [page] = read_piece(workdir.path).pages
    first, second = (
        [s for s in PrintedChanges(workdir, PlanSoFar())(page, system, ()) if s.is_change] for system in page.systems
    )
    bars = [next(bar.number for bar in page.systems[0].bars if sign.left < bar.right) for sign in first]
    assert sorted((bar, sign.kind, sign.staff) for bar, sign in zip(bars, first, strict=True)) == CHANGES
    assert second == []


@pytest.mark.parametrize("options", [{"compare": True}, {}])
def test_only_the_signs_in_force_are_black(exported, options):
    def signs(bar):
        return black_signs(view(exported, bars=bar, **options).pictures[0])

    (treble, *sharps), (bass, *_) = signs(3)
    assert (treble > 6, len(sharps), bass < 4) == (True, 2, True)
    # The bass clef has given way to a small treble clef after the key.
    upper, (*sharps, small_treble) = signs(4)
    assert (len(upper), len(sharps), 4.5 < small_treble < treble) == (3, 2, True)
    # The upper staff has its clef, three flats and the metre; the lower one's tenor clef comes last.
    upper, lower = signs(7)
    assert (len(upper), upper[0], max(lower) < 4.5) == (5, pytest.approx(treble, abs=0.3), True)
    assert len(lower) > 4


def test_a_change_that_only_the_plan_has_fades_a_scans_clef_but_not_an_exported_one(exported, scan, tmp_path):
    document = changed(CHANGING, {9: {"pf.1": "C5/4 !clef:alto B4 A4"}})
    for name, workdir in (("exported", exported), ("scan", scan)):
        saved(work := copied(workdir, tmp_path / name), document)
        for options in ({"compare": True}, {}):
            picture = view(work, bars=11, **options).pictures[0]
            assert ("new clef from bar 9" in picture.caption) == (name == "scan")
            assert (max(black_signs(picture)[0]) > 6) == (name == "exported")


def test_the_caption_gives_musescores_number_too(exported):
    assert view(exported, bars=3, compare=True).pictures[0].caption.startswith("Bar 3 (in MuseScore, bar 2), pf")


def test_an_engraving_never_numbers_the_bars_of_its_excerpt():
    bars = [{"bar": n, "time": "1/4", "s": "C5/4"} if n == 1 else {"bar": n, "s": "C5/4"} for n in range(1, 90)]
    score = compiled({"parts": [{"id": "s", "instrument": "flute"}], "bars": bars}).score
    assert b">64<" not in engrave(score, range(10, 90), score.parts, 400).svg()
