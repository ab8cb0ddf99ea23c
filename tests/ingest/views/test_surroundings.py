import cv2
import numpy as np
import pytest
from support.drawn_pages import SPACE, DrawnPage, make_workdir

from scorewright.ingest.layout.model import StaffGroup
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.views.surroundings import Surroundings


@pytest.fixture
def page():
    """Staves at 300-364 and 588-652, and a second system from 900."""
    return DrawnPage().system(300, gap=14).system(900)


def surroundings(folder, page, system=0):
    found = read_piece(make_workdir(folder, page)).pages[0]
    return Surroundings(page.image, found, found.systems[system])


def is_shown(around, staff, box, columns=(500, 850)):
    staves = range(staff, staff + 1)
    top, bottom = around.rows(staves, *columns)
    left, right = around.columns(staves, *columns)
    inside = left <= box[0] and top <= box[1] and box[2] <= right and box[3] <= bottom
    return inside and np.array_equal(around.crop(staves, box), around.image[box[1] : box[3], box[0] : box[2]])


def test_every_verse_goes_with_the_staff_above_however_near_the_next(tmp_path, page):
    verses = [page.text("Amen", 560, 420 + 38 * verse) for verse in range(5)]
    around = surroundings(tmp_path, page)
    assert all(is_shown(around, 0, verse) for verse in verses)


def test_verses_under_the_last_staff_are_followed_down_but_a_footer_is_not(tmp_path, page):
    last = page.systems[1].staves[1].bottom
    verses = [page.text("Amen", 560, last + 60 + 38 * verse) for verse in range(6)]
    footer = page.text("plate", 560, last + 380)
    around = surroundings(tmp_path, page, 1)
    assert all(is_shown(around, 1, verse) for verse in verses)
    assert not is_shown(around, 1, footer)


def test_high_notes_raise_only_their_own_bar(tmp_path, page):
    page.note(600, 300 - 7 * SPACE, 330)
    around = surroundings(tmp_path, page)
    assert is_shown(around, 0, (590, 300 - 7 * SPACE - 7, 610, 300))
    assert around.rows(range(1), 850, 1200)[0] > 300 - 3 * SPACE


def test_a_word_that_straddles_a_barline_is_whole(tmp_path, page):
    word = page.text("espressivo", 815, 270)
    assert word[2] > 850 + 4 * SPACE
    assert is_shown(surroundings(tmp_path, page), 0, word)


def test_a_dynamic_that_touches_the_next_staffs_stem_is_not_lost(tmp_path, page):
    dynamic = page.text("ff", 600, 410)
    page.note(600, 600, 405)
    assert is_shown(surroundings(tmp_path, page), 0, dynamic)


def test_the_line_aboves_dynamic_is_left_out(tmp_path, page):
    theirs, ours = page.text("pp", 600, 700), page.text("Adagio", 600, 860)
    around = surroundings(tmp_path, page, 1)
    assert is_shown(around, 0, ours)
    assert not is_shown(around, 0, theirs)


def test_a_mark_midway_is_shown_with_the_other_staff_in_pale(tmp_path, page):
    mark = page.text("mf", 600, 490)
    around = surroundings(tmp_path, page)
    assert is_shown(around, 1, mark)
    assert around.rows(range(1, 2), 500, 850)[0] < 364
    assert 150 < around.crop(range(1, 2), (510, 360, 520, 368)).min() < 220


def is_pale(around, staff, box):
    return around.crop(range(staff, staff + 1), box).min() > 150


def test_a_line_of_pedal_marks_goes_whole_with_the_system_above(tmp_path, page):
    page.note(620, 725, 640)
    pedals = [page.text("Ped", x, 770) for x in (600, 750, 900)]
    tempo = page.text("Adagio", 1250, 860)
    around = surroundings(tmp_path, page, 1)
    assert [is_pale(around, 0, pedal) for pedal in pedals] == [True] * 3
    assert is_shown(around, 0, tempo, columns=(1200, 1600))


def test_the_next_staffs_slur_and_dot_are_pale_and_a_hairpin_beside_its_notes_is_not(tmp_path, page):
    for x in (600, 680, 950, 1030):
        page.note(x, 550, 610)
    cv2.ellipse(page.image, (640, 535), (40, 14), 0, 180, 360, 0, 2)
    cv2.circle(page.image, (700, 550), 3, 0, -1)
    cv2.polylines(page.image, [np.array([(1030, 515), (950, 525), (1030, 535)])], False, 0, 2)
    around = surroundings(tmp_path, page)
    assert (is_pale(around, 0, (600, 515, 680, 537)), is_pale(around, 0, (696, 546, 705, 555))) == (True, True)
    assert is_shown(around, 0, (950, 515, 1030, 535), columns=(850, 1200))


@pytest.mark.parametrize("stem_start", [364, 378])
def test_a_beam_across_a_brace_is_black_with_its_notes_even_if_the_stem_is_broken(tmp_path, page, stem_start):
    page.systems[0].groups.append(StaffGroup("brace", 1, 2))
    page.note(600, 364, 372).note(650, 612, 500)
    page.image[stem_start:500, 590:593] = page.image[494:502, 590:660] = 0
    around = surroundings(tmp_path, page)
    assert is_shown(around, 0, (585, 364, 665, 622))
    assert is_pale(around, 0, (780, 585, 840, 655))


def test_the_opening_holds_the_longest_key_of_any_staff(tmp_path, page):
    for x in range(165, 265, 18):
        page.image[590:630, x : x + 13] = 0
    assert 268 <= surroundings(tmp_path, page).opening_right < 278


def test_a_line_whose_key_was_missed_is_shown_as_far_as_the_others(tmp_path, page):
    usual = page.system(1400).systems[1].header_right
    page.systems[0].header_right = usual - 3 * SPACE
    assert surroundings(tmp_path, page).opening_right == pytest.approx(usual, abs=2)
