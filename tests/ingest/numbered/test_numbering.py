import subprocess
import sys

import pytest
from support.drawn_pages import DrawnPage, make_workdir, plain_page

from scorewright.ingest.numbered.numbering import read_piece, source_layout
from scorewright.ingest.records.manifest import Page, read_manifest, write_manifest


def test_bars_count_through_the_pages_with_music(tmp_path):
    second = plain_page(2)
    second.systems[0].bars[1].count = 6
    layout = source_layout(make_workdir(tmp_path, DrawnPage(kind="text"), plain_page(1), second))
    assert (layout.bar_count, layout.complete, layout.multi_bar_rests) == (17, True, {6: 6})
    assert (layout.system_starts, layout.page_starts) == ((1, 5, 14), (1, 5))
    assert (layout.most_staves, layout.hides_staves) == (2, False)


def test_a_bar_split_over_a_line_break_has_one_number(tmp_path):
    page = plain_page(2)
    last = page.systems[0].bars[-1]
    page.systems[0].carried_from = (last.left + last.right) / 2
    systems = read_piece(make_workdir(tmp_path, page)).pages[0].systems
    assert [[bar.number for bar in system.bars] for system in systems] == [[1, 2, 3, 4, 5], [5, 6, 7, 8]]


def test_numbers_stop_at_a_pending_page(tmp_path):
    make_workdir(tmp_path, plain_page(1), plain_page(1), plain_page(1))
    assert source_layout(tmp_path).bar_count == 12
    manifest = read_manifest(tmp_path)
    manifest.pages[1] = Page("2", "book.pdf", "originals/book.pdf", 2)
    write_manifest(tmp_path, manifest)
    assert (source_layout(tmp_path).bar_count, source_layout(tmp_path).complete) == (4, False)
    assert read_piece(tmp_path).pages[2].bar_numbers == []


@pytest.mark.parametrize(
    ("dpi", "paper", "space"), [(205.5, (210, 297), 1.98), (None, (210, 297), 1.94), (20, (210, 297), 1.94)]
)
def test_paper_and_staff_size_come_from_the_page_or_else_fill_a4(tmp_path, dpi, paper, space):
    manifest = read_manifest(make_workdir(tmp_path, plain_page(4)))
    manifest.pages[0].dpi = dpi
    write_manifest(tmp_path, manifest)
    geometry = source_layout(tmp_path).geometry
    assert (geometry.width, geometry.height) == paper
    assert geometry.staff_space == pytest.approx(space, abs=0.01)
    line_sp = (geometry.width - geometry.left - geometry.right) / geometry.staff_space
    assert line_sp == pytest.approx(1500 / 16, abs=0.5)


def test_the_layout_is_read_without_the_image_libraries(tmp_path):
    code = (
        "import sys, pathlib; from scorewright.ingest.numbered.numbering import source_layout\n"
        "import scorewright.pipeline.operations.correct\n"
        "print(source_layout(pathlib.Path(sys.argv[1])).bar_count, {'cv2', 'numpy', 'pymupdf'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, make_workdir(tmp_path, plain_page())], text=True)
    assert printed.strip() == "12 set()"
