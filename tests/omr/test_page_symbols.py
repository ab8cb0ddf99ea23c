import pytest
from support.page_files import book, first_system, save

from scorewright.ingest.numbering import read_piece
from scorewright.ingest.workdir import Workdir
from scorewright.omr import symbol_store
from scorewright.omr.page_symbols import symbols_of_pages
from scorewright.pipeline import api
from scorewright.pipeline.operations.correct import correct


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    pages = [book(folder / "drawn.pdf", "m"), save(folder / "scan.png", first_system())]
    work = api.prepare(pages, output_dir=folder / "work").workdir
    read(work, deadline=None)
    return work


def read(work, deadline=0.0):
    """By default there is no time to read anything, so only what was kept comes back."""
    return symbols_of_pages(Workdir.open(work), read_piece(work).pages, deadline)


def test_symbols_are_kept_and_lie_on_the_staves_of_the_clean_page(work):
    kept = read(work)

    assert (kept.drawn, kept.pending, kept.unread) == ({"1"}, [], {})
    for page in read_piece(work).pages:
        assert [staff.top for staff in kept.symbols[page.id].staves] == pytest.approx(
            [staff.top for staff in page.systems[0].staves], abs=1.5
        )


def test_another_reader_or_format_reads_every_page_again(work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(symbol_store, "_reader_digest", lambda reader: "a later release")
        assert read(work).pending == ["1", "2"]
    monkeypatch.setattr(symbol_store, "VERSION", symbol_store.VERSION + 1)
    assert read(work).pending == ["1", "2"]


def test_a_damaged_file_is_made_again(work):
    before = read(work).symbols["1"]
    (work / "symbols" / "1.drawn.json").write_text('{"format": ')

    after = read(work, deadline=None).symbols["1"]

    assert [(glyph.name, glyph.box) for glyph in after.glyphs] == [(glyph.name, glyph.box) for glyph in before.glyphs]


def test_a_correction_has_only_its_scanned_page_read_again(work):
    correct(work, ["bars 8-9: merge", "bars 2-3: merge"])

    assert read(work).pending == ["2"]
