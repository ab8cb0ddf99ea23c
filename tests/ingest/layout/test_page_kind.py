import cv2
import numpy as np
import pytest

from scorewright.ingest.layout.detect import find_layout
from scorewright.ingest.layout.model import PageLayout
from scorewright.ingest.layout.orientation import upside_down_score


def paper():
    return np.full((2200, 1600), 255, np.uint8)


def written(page, pitch=50):
    for y in range(300, 1900, pitch):
        cv2.putText(
            page,
            "All that this little hymnal holds is listed in the table",
            (180, y),
            cv2.FONT_HERSHEY_COMPLEX,
            1.2,
            0,
            2,
        )
    return page


def test_dust_a_page_number_and_a_scanner_shadow_leave_a_page_blank():
    page = paper()
    page[:, :30] = 0
    page[tuple(np.random.default_rng(0).integers(100, 1500, (2, 200)))] = 0
    cv2.putText(page, "12", (780, 2050), cv2.FONT_HERSHEY_COMPLEX, 1.2, 0, 2)
    assert find_layout(page) == PageLayout("blank")


def test_one_word_is_text():
    page = cv2.putText(paper(), "Sonatas", (600, 900), cv2.FONT_HERSHEY_COMPLEX, 3, 0, 4)
    assert find_layout(page) == PageLayout("text")


@pytest.mark.parametrize("pitch", [36, 50, 90])
@pytest.mark.parametrize("uprights", [(), (150, 700, 1100, 1450)])
def test_ruled_text_and_tables_are_not_music(pitch, uprights):
    page = written(paper(), pitch)
    for y in range(308 - pitch, 1908, pitch):
        page[y : y + 2, 150:1450] = 0
    for x in uprights:
        page[308 - pitch : y, x : x + 2] = 0
    assert find_layout(page) == PageLayout("text")


def test_a_small_table_is_not_music():
    page = paper()
    for row in range(5):
        page[500 + 44 * row : 502 + 44 * row, 150:1450] = 0
        cv2.putText(
            page,
            "Flute part, second copy" if row < 4 else "",
            (170, 533 + 44 * row),
            cv2.FONT_HERSHEY_COMPLEX,
            0.9,
            0,
            2,
        )
    for x in (150, 700, 1100, 1448):
        page[500:678, x : x + 2] = 0
    assert find_layout(page) == PageLayout("text")


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (60, 60), (200, 150), (700, 700)])
@pytest.mark.parametrize("fill", ["white", "black", "noise", "stripes"])
def test_any_picture_gets_an_answer(size, fill):
    page = np.full(size, 0 if fill == "black" else 255, np.uint8)
    if fill == "noise":
        page = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    if fill == "stripes":
        page[::12] = 0
    layout = find_layout(page)
    assert layout.systems == []
    assert upside_down_score(page, layout) == 0
