"""Lines, hairpins, slurs and barlines, from masks and ink that are drawn here."""

import cv2
import numpy as np
import pytest

from scorewright.ingest.layout.model import Bar, Staff, System
from scorewright.omr.model.symbols import Box, PageSymbols, Word
from scorewright.omr.scan.measuring.ink import Ink
from scorewright.omr.scan.measuring.straighten import TracedStaff
from scorewright.omr.scan.network.classes import MASKS, PEAKS
from scorewright.omr.scan.network.detections import CELLS_A_SPACE, Detections
from scorewright.omr.scan.signs.barlines import add_barlines
from scorewright.omr.scan.signs.curves import find_curves
from scorewright.omr.scan.signs.hairpins import find_hairpins
from scorewright.omr.scan.signs.lines import add_lines

SPACE, WIDTH, HEIGHT = 20, 60, 20
STAFF = Staff(2 * SPACE, 58 * SPACE, 12 * SPACE, 16 * SPACE, 5, SPACE)


class Page:
    """Places are in staff spaces."""

    def __init__(self):
        self.image = np.full((HEIGHT * SPACE, WIDTH * SPACE), 255, np.uint8)
        cells = (round(HEIGHT * CELLS_A_SPACE), round(WIDTH * CELLS_A_SPACE))
        self.seen = Detections(SPACE, {peak: [] for peak in PEAKS}, {mask: np.zeros(cells, np.uint8) for mask in MASKS})
        self.staves, self.symbols = [TracedStaff(STAFF, self.seen)], PageSymbols("1", WIDTH, HEIGHT, 1)

    def ink(self, *points):
        cv2.polylines(self.image, [np.int32(np.array(points) * SPACE)], False, 0, 3)

    def mask(self, name, *points):
        places = np.int32((np.array(points) * CELLS_A_SPACE - 0.5) * 16)
        cv2.polylines(self.seen.masks[name], [places], False, 255, 1, cv2.LINE_AA, 4)


@pytest.mark.parametrize(("slope", "way"), [(0, -1), (0.15, 1), (-0.1, 1)])
def test_an_octave_line_is_followed_under_a_slur_to_its_hook(slope, way):
    page, end = Page(), 5 + 20 * slope
    page.symbols.words.append(Word("8va", Box(8.5, 4.6, 9.7, 6.2), 6.2, 2))
    for across in np.arange(0, 20.1, 0.5):
        page.ink(*[(10 + across, 5 + across * slope)] * 2)
    for down in (0.45, 0.9):
        page.ink((30, end + way * down), (30, end + way * (down + 0.1)))
    page.ink((16, 4 + 6 * slope), (24, 6 + 14 * slope))
    add_lines(Ink(page.image, SPACE), page.seen, page.staves, page.symbols)
    line, hook = page.symbols.strokes
    assert line.dashed
    assert line.end == pytest.approx((30, end), abs=0.3)
    assert np.sign(hook.start.y + hook.end.y - 2 * end) == way


def test_hairpins_that_meet_under_a_slur_are_told_apart():
    page = Page()
    for mouth in (7.4, 8.6):
        page.mask("hairpin", (10, 8), (20, mouth), (30, 8))
    page.mask("hairpin", (8, 6.3), (34, 6.3))
    found = sorted(find_hairpins(page.seen), key=lambda hairpin: hairpin.box.x)
    assert [hairpin.grows for hairpin in found] == [True, False]
    assert [hairpin.box.x for hairpin in found] == pytest.approx([15, 25], abs=1)


def test_a_slur_that_fades_in_its_middle_is_one():
    page = Page()
    for xs in (np.linspace(10, 22), np.linspace(28, 40)):
        page.mask("curve", *zip(xs, 5 + (xs - 25) ** 2 / 60, strict=True))
    (curve,) = find_curves(page.seen, page.staves)
    assert (curve.start.x, curve.end.x) == pytest.approx((10, 40), abs=0.6)


@pytest.mark.parametrize(("is_corrected", "likely"), [(False, [2, 20, 40, 58]), (True, [2, 20, 58])])
def test_the_network_adds_a_barline_unless_the_layout_was_corrected(is_corrected, likely):
    page = Page()
    for x in (20, 40, 58):
        page.ink((x, 12), (x, 16))
        page.mask("barline", (x, 12), (x, 16))
    system = System([STAFF], [Bar(2 * SPACE, 20 * SPACE), Bar(20 * SPACE, 58 * SPACE)])
    add_barlines([(system, page.staves)], page.image, page.seen, page.symbols, is_corrected)
    assert sorted(s.start.x for s in page.symbols.strokes if s.confidence > 0.5) == pytest.approx(likely, abs=0.3)
