"""Chant is named as unread, and adds no bars."""

import json
import random

import pymupdf
import pytest
from support.plans import FLUTE, musicxml, notes, plan
from support.proofreading import printed

from scorewright.core.errors import InputError
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.pdf.page import read_symbols
from scorewright.pipeline import api

TUNE = plan("C5/4 D5 E5 F5", "G5/4. F5/8 E5/4 D5", "C5/1", parts=FLUTE)
SPACE = 6


def draw_chant(page, top, lines=4, barlines=True):
    """Squares, some with a tail, and runs of lozenges."""
    dice, bottom = random.Random(top), top + (lines - 1) * SPACE
    for line in range(lines):
        page.draw_line((50, top + line * SPACE), (540, top + line * SPACE), width=0.5)
    for x in (210, 380, 540) if barlines else ():
        page.draw_line((x, top), (x, bottom), width=0.7)
    for n, x in enumerate(range(70, 530, 17)):
        y = top + dice.randrange(2 * lines - 1) * SPACE / 2
        if n % 7 > 4:
            page.draw_polyline([(x, y - 3), (x + 2, y), (x, y + 3), (x - 2, y)], fill=0, width=0.1, closePath=True)
        else:
            page.draw_rect((x - 2.3, y - 2.3, x + 2.3, y + 2.3), color=None, fill=0)
        if n % 7 == 4:
            page.draw_line((x + 2.1, y), (x + 2.1, y + 9), width=0.5)
    page.insert_text((65, bottom + 16), "Ky - ri - e   e - le - i - son")


@pytest.fixture(scope="module")
def tune(tmp_path_factory):
    return printed(tmp_path_factory.mktemp("tune"), TUNE)


def with_page_of_chant(tune, lines=4):
    document = pymupdf.open(tune)
    page = document.new_page()
    for top in (100, 170, 240):
        draw_chant(page, top, lines)
    document.insert_pdf(pymupdf.open(tune))
    return document


def as_scan(document):
    scan = pymupdf.open()
    for page in document:
        picture = page.get_pixmap(dpi=200, clip=(0, 0, 595, 320), colorspace=pymupdf.csGRAY)
        scan.new_page(width=595, height=320).insert_image((0, 0, 595, 320), pixmap=picture)
    return scan


@pytest.mark.parametrize(("form", "lines"), [(lambda pdf: pdf, 4), (as_scan, 4), (lambda pdf: pdf, 5)])
def test_a_page_of_chant_is_unread_and_moves_no_later_bar(tune, tmp_path, form, lines):
    form(with_page_of_chant(tune, lines)).save(tmp_path / "book.pdf")
    drafted = api.draft([tmp_path / "book.pdf"], output_dir=tmp_path / "work")
    assert (drafted.status, drafted.bars, drafted.remaining) == ("needs_review", 6, "")
    assert list(drafted.unread) == ["2"]
    assert "chant" in drafted.unread["2"]
    assert [page.bar_count for page in read_piece(drafted.workdir).pages] == [3, 0, 3]
    assert len(json.loads((drafted.workdir / "plan.json").read_text())["parts"]) == 1


@pytest.mark.parametrize("barlines", [True, False])
def test_a_line_of_chant_among_others_is_left_out_and_named(tune, barlines):
    page = pymupdf.open(tune)[0]
    draw_chant(page, 400, barlines=barlines)
    reading = assemble([read_symbols(page, "1")])
    assert notes(musicxml(reading.plan)) == notes(musicxml(TUNE))
    assert [(each.kind, each.bar, each.severity) for each in reading.findings] == [("unread", 3, "warning")]


def test_chant_alone_is_refused_for_what_it_is():
    page = pymupdf.open().new_page()
    draw_chant(page, 100)
    with pytest.raises(InputError, match="chant"):
        assemble([read_symbols(page, "1")])
