"""A built score has its source's lines and pages, judged by where MuseScore puts the bars of the saved file."""

import random
from dataclasses import dataclass

import pytest
from support.plans import PIANO, compiled, plan
from support.programs import real_musescore, real_musescore_4

from scorewright.core.score.source_layout import PageGeometry, SourceLayout
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.mscx.file import load_file
from scorewright.editor.musescore.program import MuseScore
from scorewright.editor.outputs.building.build import build_mscz
from scorewright.editor.outputs.building.fitting import even_starts
from scorewright.editor.outputs.building.frames import title_style
from scorewright.editor.outputs.building.positions import boxes_by_bar, line_starts, page_starts

A4 = PageGeometry(210, 297, 15, 15, 15, 15, 1.75)
QUARTERS = "C5/4 D5 E5 F5"
SIXTEENTHS = "C5/16 D5 E5 F5" + " G5 F5 E5 D5" * 3


@dataclass
class Look:
    lines: list[int]
    pages: list[int]
    size: float
    note: str


@pytest.fixture(params=[real_musescore, real_musescore_4], ids=["usual", "4"])
def musescore(request):
    return request.param()


@pytest.fixture
def build(musescore, tmp_path):
    def build(document, lines=(), pages=(), paper=A4):
        source = SourceLayout(len(document["bars"]), True, (1, *lines), (1, *pages), geometry=paper)
        path = tmp_path / "score.mscz"
        built = build_mscz(compiled(document, source).score, claim(path), musescore)
        assert built.dropped == []
        musescore.write_all([(path, positions := tmp_path / "score.mpos")])
        saved = read_mscz(path)
        boxes = boxes_by_bar(positions, saved)
        size = round(saved.page.staff_space / paper.staff_space, 2)
        return Look(line_starts(boxes), page_starts(boxes), size, built.layout_note)

    return build


def test_a_score_that_fits_is_laid_out_once_and_keeps_the_usual_spacing(build, monkeypatch, tmp_path):
    targets, write_all = [], MuseScore.write_all

    def noting(self, jobs, **options):
        targets.extend(target.suffix for _, target in jobs)
        return write_all(self, jobs, **options)

    monkeypatch.setattr(MuseScore, "write_all", noting)
    assert build(plan(*[QUARTERS] * 6), lines=[3, 5], pages=[5]) == Look([3, 5], [5], 1, "")
    # The last is the test's own.
    assert targets == [".mscz", ".mpos", ".mpos"]
    assert load_file(tmp_path / "score.mscz").style.find("minNoteDistance") is None


def test_only_a_dense_line_gets_less_stretch(build, tmp_path):
    assert build(plan(*[SIXTEENTHS] * 3, *[QUARTERS] * 3), lines=[6]) == Look([6], [], 1, "")
    measures = load_file(tmp_path / "score.mscz").root.iterfind("Score/Staff/Measure")
    assert [measure.find("stretch") is not None for measure in measures] == [True] * 5 + [False]


def test_a_score_built_without_musescore_keeps_a_dense_line_when_opened(musescore, tmp_path):
    source = SourceLayout(6, True, (1, 6), (1,), geometry=A4)
    score, path = compiled(plan(*[SIXTEENTHS] * 3, *[QUARTERS] * 3), source).score, tmp_path / "score.mscz"
    build_mscz(score, claim(path), None)
    musescore.write_all([(path, positions := tmp_path / "score.mpos")])
    assert line_starts(boxes_by_bar(positions, score)) == [6]


def test_a_hymn_keeps_its_staves_by_smaller_words(build):
    words = "C5/4'Praise' D5'through' E5'night' F5'and'"
    assert build(plan(*[words] * 10), lines=[6]) == Look([6], [], 1, "")


def test_a_full_page_under_a_title_keeps_its_size(build):
    document = plan(*[{"p.1": QUARTERS, "p.2": "C3/1"}] * 8, parts=PIANO, title="Study", composer="Anon.")
    assert build(document, lines=range(2, 9), pages=[8]) == Look([*range(2, 9)], [8], 1, "")


def test_one_line_that_cannot_fit_is_halved_and_shrinks_nothing(build):
    look = build(plan(*[SIXTEENTHS] * 6, *[QUARTERS] * 8), lines=range(7, 15))
    assert (look.lines, look.pages, look.size) == ([4, *range(7, 15)], [], 1)
    assert look.note == "MuseScore needs more room, so lines also break before bar 4"


def test_pages_that_cannot_fit_leave_no_line_on_a_page_of_its_own(build):
    low = PageGeometry(210, 90, 15, 15, 10, 10, 1.75)
    look = build(plan(*[QUARTERS] * 18), lines=range(2, 19), pages=[7, 13], paper=low)
    lines_by_page = [stop - start for start, stop in zip([1, *look.pages], look.pages, strict=False)]
    assert (look.lines, look.size, min(lines_by_page) > 2) == ([*range(2, 19)], 1, True)
    assert "pages differ from the plan's" in look.note


def test_a_bar_too_wide_for_any_size_is_listed(build):
    look = build(plan({"time": "16/4", "s": "C5/64" + " D5 E5 F5 G5" * 63 + " C5 D5 E5"}))
    assert "the notes of bar 1 " in look.note


def test_musescore_4_holds_a_line_that_is_too_dense_for_its_padding(tmp_path):
    musescore, path = real_musescore_4(), tmp_path / "score.mscz"
    bars = ["C5/16 D5 E5 F5" + " G5 F5 E5 D5" * 2] * 5
    document = plan({"time": "3/4", "s": bars[0]}, *bars[1:], "C5/2.")
    score = compiled(document, SourceLayout(6, True, (1, 6), (1,), geometry=A4)).score
    assert build_mscz(score, claim(path), musescore).layout_note == ""
    assert len(load_file(path).root.findall("Score/SystemLocks/systemLock")) == 1


def test_lines_are_divided_within_themselves_and_about_evenly():
    rng = random.Random(1)
    for _ in range(200):
        widths = {number: rng.uniform(3, 30) for number in range(5, rng.randint(7, 16))}
        (start,) = even_starts(widths, 2)
        first = sum(width for number, width in widths.items() if number < start)
        assert min(widths) < start <= max(widths)
        assert abs(2 * first - sum(widths.values())) <= max(widths.values())


def test_a_long_title_is_made_to_fit_the_page():
    titles = ("Air", "Variations on an Old Harvest Song, for the Left Hand Alone, with a Fugue")
    short, long = (title_style(compiled(plan("R", title=title)).score)["titleFontSize"] for title in titles)
    assert (short, round(long)) == (22, 14)


def test_a_page_cut_down_to_its_music_gets_a_border():
    assert PageGeometry(130, 150, 1, 0, 2, 3, 1.5).uncropped() == PageGeometry(150, 170, 11, 10, 12, 13, 1.5)
    assert A4.uncropped() == A4
