"""What a working directory keeps of the user's files, and what it leaves alone of theirs."""

import hashlib
import json
import shutil

import numpy as np
import pillow_heif
import pymupdf
import pytest
from PIL import Image
from support.page_files import book, first_system, save
from support.private_files import SECRET, everything_in, tagged_jpeg

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.editor.edits.gate import Output
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.views import gallery
from scorewright.pipeline.operations.prepare import prepare
from scorewright.pipeline.operations.view import view


@pytest.fixture(scope="module")
def first_page(tmp_path_factory):
    """A book whose second page is secret, with its first page prepared."""
    folder = tmp_path_factory.mktemp("book")
    document = pymupdf.open(book(folder / "plain.pdf", "mbm"))
    document[1].add_freetext_annot((50, 50, 400, 90), SECRET.decode())
    document.save(folder / "book.pdf")
    prepare([folder / "book.pdf"], output_dir=folder / "work", pages="1")
    return folder


@pytest.fixture
def source(first_page):
    return first_page / "book.pdf"


@pytest.fixture
def work(first_page, tmp_path):
    return shutil.copytree(first_page / "work", tmp_path / "work")


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def holds(folder, text):
    return any(text in everything_in(path) for path in files_in(folder))


def test_a_private_photo_leaves_no_tag_no_path_and_no_open_picture(tmp_path):
    (photo := tmp_path / "photo.jpg").write_bytes(tagged_jpeg(Image.fromarray(np.rot90(first_system()))))
    photo.chmod(0o600)
    (broken := tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (there := tmp_path / "there").mkdir(0o755)
    for work in (tmp_path / "new", there):
        result = prepare([photo, broken], output_dir=work)
        assert (result.bars, "broken.pdf is damaged" in result.failed["2"]) == (6, True)
        assert view(work, bars=1).pictures
        assert (holds(work, SECRET), holds(work, str(tmp_path).encode())) == (False, False)
        assert {path.stat().st_mode & 0o077 for path in files_in(work) if path.stat().st_size} == {0}
    assert ((tmp_path / "new").stat().st_mode & 0o777, there.stat().st_mode & 0o777) == (0o700, 0o755)


def test_pages_that_were_left_out_can_be_added_later(source, work):
    assert not holds(work, SECRET)
    result = prepare([source], output_dir=work, pages="1,3")
    assert (result.bars, result.draftable, holds(work, SECRET)) == (12, "1-2", False)
    assert [(page.id, page.source_page) for page in Workdir.open(work).pages] == [("1", 1), ("2", 3)]
    prepare([source], output_dir=work, pages="1,3,2")
    assert holds(work, SECRET)


def test_a_whole_copy_of_the_last_release_is_read_and_is_cut_down_once_the_file_is_given(source, work):
    manifest = json.loads((work / "manifest.json").read_text())
    del manifest["sources"][0]["copy_digest"], manifest["pages"][0]["digests"]
    (work / "manifest.json").write_text(json.dumps(manifest))
    copy = shutil.copy(source, work / "originals/0001.pdf")
    shutil.rmtree(work / "pages")
    assert (prepare([work]).bars, copy.read_bytes() == source.read_bytes()) == (6, True)
    assert (prepare([source], output_dir=work, pages="1").bars, holds(work, SECRET)) == (6, False)


def test_other_pages_take_our_review_page_of_the_earlier_ones_with_them(source, work):
    Output(work / "review.html").write("pictures of page 1")
    prepare([source], output_dir=work, pages="3")
    assert not (work / "review.html").exists()
    (work / "review.html").write_text("mine")
    assert "review.html may show" in prepare([source], output_dir=work, pages="1").notes[-1]
    assert (work / "review.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["manifest.json", "draft.json", "dismissed.json", "corrections.json", "views/a.png"])
def test_a_folder_with_files_of_our_names_is_left_as_it_is(source, tmp_path, name):
    (theirs := tmp_path / name).parent.mkdir(exist_ok=True)
    theirs.write_text('{"version": 1}')
    with pytest.raises(ScorewrightError, match=f"{name.split('/')[0]} .*is not"):
        prepare([source], output_dir=tmp_path)
    assert (files_in(tmp_path), theirs.read_text()) == ([theirs], '{"version": 1}')


@pytest.mark.parametrize("name", ["originals/0001.pdf", "originals/more.pdf", "pages/0001.png", "views/p1.abcdef.png"])
def test_other_pages_never_take_a_persons_file_with_them(source, work, name):
    (work / name).parent.mkdir(exist_ok=True)
    (work / name).write_text("mine")
    with pytest.raises(UsageError, match=f"{name} was added or changed"):
        prepare([source], output_dir=work, pages="3")
    assert (work / name).read_text() == "mine"


def test_a_copy_that_was_written_on_is_not_made_again(source, work):
    (copy := work / "originals/0001.pdf").write_bytes(mine := copy.read_bytes() + b"% my notes")
    with pytest.raises(UsageError, match="move it away"):
        prepare([source], output_dir=work, pages="1,3")
    assert (copy.read_bytes(), len(Workdir.open(work).pages)) == (mine, 1)


def test_a_retouched_page_outlasts_turning_it(work):
    mine = save(work / "pages/0001.png", first_system()).read_bytes()
    assert "pages/0001.png was changed" in prepare([work], turn="1").notes[0]
    assert ((work / "pages/0001.png").read_bytes(), Workdir.open(work).pages[0].enhanced) == (mine, "pages/0001-2.png")


def test_a_view_that_was_drawn_on_is_neither_replaced_nor_forgotten(work, monkeypatch):
    drawn_on, untouched = (view(work, bars=bar).pictures[0].path for bar in (1, 2))
    digest = hashlib.sha256(drawn_on.read_bytes()).digest()
    drawn_on.write_text("mine")
    monkeypatch.setattr(gallery, "KEPT", 1)
    again = view(work, bars=1).pictures[0].path
    assert (drawn_on.read_text(), untouched.exists()) == ("mine", False)
    assert hashlib.sha256(again.read_bytes()).digest() == digest


def test_pages_are_added_to_a_copy_that_has_another_ending(tmp_path):
    pillow_heif.register_heif_opener()
    page = Image.fromarray(first_system())
    page.save(source := tmp_path / "book.heic", save_all=True, append_images=[page])
    prepare([source], output_dir=(work := tmp_path / "work"), pages="1")
    (work / "originals/0001.tif").rename(work / "originals/0001.heic")
    (work / "manifest.json").write_text((work / "manifest.json").read_text().replace("0001.tif", "0001.heic"))
    prepare([source], output_dir=work)
    assert [(page.original, page.state) for page in Workdir.open(work).pages] == [("originals/0001.heic", "ready")] * 2
