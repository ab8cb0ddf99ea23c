import pytest
from support.page_files import book, first_system, save

from scorewright.core.workers import Workers
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.pages import symbol_store
from scorewright.omr.pages.page_symbols import symbols_of_pages
from scorewright.pipeline import api
from scorewright.pipeline.operations.correct import correct


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    pages = [book(folder / "drawn.pdf", "m"), save(folder / "scan.png", first_system())]
    work = api.prepare(pages, output_dir=folder / "work").workdir
    read(work)
    return work


def read(work):
    return symbols_of_pages(Workdir.open(work), read_piece(work).pages)


def read_again(work, monkeypatch):
    """The pages that a reader is asked for, because what was kept of them is of no use."""
    asked = {}

    def run(_workers, _function, calls):
        asked.update({page.id: page for _, page, *_ in calls})
        return []

    monkeypatch.setattr(Workers, "run", run)
    read(work)
    return list(asked)


def test_symbols_are_kept_and_lie_on_the_staves_of_the_clean_page(work, monkeypatch):
    assert read_again(work, monkeypatch) == []
    kept = read(work)

    assert (kept.drawn, kept.unread) == ({"1"}, {})
    for page in read_piece(work).pages:
        assert [staff.top for staff in kept.symbols[page.id].staves] == pytest.approx(
            [staff.top for staff in page.systems[0].staves], abs=1.5
        )


def test_another_reader_or_format_reads_every_page_again(work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(symbol_store, "_reader_digest", lambda reader: "a later release")
        assert read_again(work, patch) == ["1", "2"]
    monkeypatch.setattr(symbol_store, "VERSION", symbol_store.VERSION + 1)
    assert read_again(work, monkeypatch) == ["1", "2"]


def test_a_damaged_file_is_made_again(work):
    before = read(work).symbols["1"]
    (work / "symbols" / "1.drawn.json").write_text('{"format": ')

    after = read(work).symbols["1"]

    assert [(glyph.name, glyph.box) for glyph in after.glyphs] == [(glyph.name, glyph.box) for glyph in before.glyphs]


def test_a_correction_has_only_its_scanned_page_read_again(work, monkeypatch):
    correct(work, ["bars 8-9: merge", "bars 2-3: merge"])

    assert read_again(work, monkeypatch) == ["2"]
